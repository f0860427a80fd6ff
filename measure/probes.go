package measure

import (
	"slices"
	"sync"
)

// maxProbes bounds a region's probes, and with them the time that its summary takes.
const maxProbes = 1 << 16

// probe is a place on a sparse lattice: a pixel of the map, or a patch of nodes. The probes tell what the entries
// cannot, which is where votes came from.
type probe struct {
	column, row int32 // on the lattice
	// bin is that of its largest vote.
	bin              uint8
	level            uint16
	votes, coherence float32
	// resultant is Σ vote·exp(2i·angle) if there are several, and otherwise 0.
	resultant complex64
}

// probes are a region's, on every 2^thinning-th column and row of the lattice.
type probes struct {
	list     []probe
	thinning int
}

func (p *probes) add(q probe) {
	if p.keeps(&q) {
		p.list = append(p.list, q)
	}
}

func (p *probes) clone() probes { return probes{slices.Clone(p.list), p.thinning} }

// spareProbes holds the long lists of bands that have been merged.
var spareProbes sync.Pool

const worthKeeping = 1024

// reserve makes room for n more. It doubles, where append would copy a long list many more times.
func (p *probes) reserve(n int) {
	if cap(p.list)-len(p.list) < n && len(p.list)+n >= worthKeeping {
		if spare, _ := spareProbes.Get().(*[]probe); spare != nil && cap(*spare) >= len(p.list)+n {
			p.list = append((*spare)[:0], p.list...)
		}
	}
	if cap(p.list)-len(p.list) < n {
		p.list = slices.Grow(p.list, max(n, len(p.list)))
	}
}

// extend returns one more, of which the caller sets every field.
func (p *probes) extend() *probe {
	if len(p.list) == cap(p.list) {
		p.reserve(1)
	}
	p.list = p.list[:len(p.list)+1]
	return &p.list[len(p.list)-1]
}

func (p *probes) keeps(q *probe) bool { return p.keepsPlace(q.column, q.row) }

func (p *probes) keepsPlace(column, row int32) bool { return (column|row)&(1<<(p.thinning&31)-1) == 0 }

func (p *probes) merge(from probes) {
	for p.thinning < from.thinning {
		p.thin()
	}
	p.reserve(len(from.list) >> (2 * (p.thinning - from.thinning)))
	if p.thinning == from.thinning {
		p.list = append(p.list, from.list...)
	} else {
		for i := range from.list {
			if q := &from.list[i]; p.keeps(q) {
				p.list = append(p.list, *q)
			}
		}
	}
	p.bound()
	if cap(from.list) > worthKeeping {
		spare := from.list
		spareProbes.Put(&spare)
	}
}

// bound thins the probes until there are at most maxProbes.
func (p *probes) bound() {
	for len(p.list) > maxProbes {
		p.thin()
	}
}

func (p *probes) thin() {
	p.thinning++
	p.list = slices.DeleteFunc(p.list, func(q probe) bool { return !p.keeps(&q) })
}
