// Package outputs renders any rectangle of a page as pictures and planes of numbers.
// It knows nothing of files or batches. Each output is one file, which registers it.
package outputs

import (
	"cmp"
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// Output describes something that can be rendered.
type Output struct {
	Name, Summary string
	// Planes returns how many planes of numbers it has. It is nil for a picture.
	Planes func(pipeline.Recipe) int
	// NeedsSecond says that it has nothing to show without a second orientation.
	NeedsSecond bool
	// NeedsReference says the same of a reference. Without one, it is blank.
	NeedsReference bool
	// Marks, if set, is the measure whose records for the whole page it draws. Such a picture comes from Renderer.Mark, and not from Render.
	Marks *measure.Kind
	// Previewed says that the report shows it in small.
	Previewed bool

	// rank is its place in lists.
	rank int
	// start returns the sink that fills dst.
	start func(p *pass, dst Rendered) sink
	// draw puts the records of Marks over dst.
	draw func(r *Renderer, dst *image.RGBA, records []any) error
}

// Rendered is an output over a rectangle: a picture with that Rect, or planes of that size.
type Rendered struct {
	Picture *image.RGBA
	Planes  []raster.Plane
}

// sink takes the parts of the runs that lie in the rectangle, and then finishes if it needs to.
type sink struct {
	take   func(row *pipeline.Row, run raster.Run) error
	finish func()
}

var all []*Output

func register(o Output) {
	all = append(all, &o)
	slices.SortFunc(all, func(a, b *Output) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.Name, b.Name)) })
}

// All lists the outputs, pictures first.
func All() []*Output { return slices.Clone(all) }

// IsPicture tells pictures from planes of numbers.
func (o *Output) IsPicture() bool { return o.Planes == nil }

func onePlane(pipeline.Recipe) int { return 1 }

// copying returns the start of an output that is one row of the runs.
func copying(row func(raster.Run) []float32) func(*pass, Rendered) sink {
	return func(p *pass, dst Rendered) sink {
		return sink{take: func(_ *pipeline.Row, run raster.Run) error {
			copy(p.under(run, dst.Planes[0]), row(run))
			return nil
		}}
	}
}
