package volume

import (
	"context"

	"github.com/orientpipe/orientpipe/pipeline"
)

// Estimate returns the whole field of a stack, and its statistics. The field has the axis, the coherence and any further quantities.
func Estimate(ctx context.Context, stack Stack, r Recipe, further ...Quantity) (*Field, Summary, error) {
	p, err := Prepare(stack, nil, r)
	if err != nil {
		return nil, Summary{}, err
	}
	pool := pipeline.NewPool(0, 0)
	defer pool.Close()
	var whole *Field
	request := Request{Quantities: append([]Quantity{Axis, Coherence}, further...), Tally: &Tally{Along: Z}}
	request.Sink = func(part *Field) error {
		if whole == nil {
			whole = new(Field)
			whole.allocate(new(arena), p.cells, request.Quantities)
			whole.place(p, p.cells)
		}
		whole.copyFrom(part)
		return nil
	}
	if err := p.Sweep(ctx, pool, request); err != nil {
		return nil, Summary{}, err
	}
	return whole, request.Tally.Summaries()[0], nil
}

// copyFrom takes a part of the full width.
func (f *Field) copyFrom(part *Field) {
	first := part.Cells.Min
	for q := range quantities {
		for z := first[Z]; z < part.Cells.Max[Z] && f.Has(q); z++ {
			copy(f.from(q, 0, first[Y], z).Data, part.from(q, 0, first[Y], z).Data[:part.Cells.Len(Y)*q.Components()*f.stride])
		}
	}
}
