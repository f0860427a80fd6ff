package filters

import (
	"image"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Double returns the stage that undoes [Bell.Halve]'s spacing: src's pixels become the even rows and columns,
// and those between are interpolated bilinearly.
func Double(src raster.Stage) raster.Stage {
	if src == nil {
		return raster.Refuse(nil)
	}
	return &doubler{Lattice: NewLattice(src)}
}

type doubler struct {
	*Lattice
	width int
}

func (d *doubler) Start(area image.Rectangle) error {
	d.width = area.Dx()
	return d.Lattice.Start(area)
}

func (d *doubler) Next(keep raster.Rows) raster.Rows {
	d.Advance()
	if keep.Data != nil {
		return keep.CopyFrom(d.Interpolate(), d.width)
	}
	return d.Interpolate()
}

// Lattice goes down an area of pixels, and holds the rows of nodes around the current one.
// Node (x, y) lies at pixel (2x, 2y).
type Lattice struct {
	// Y is the current row of pixels. Above and Below are the rows of nodes around it, and are the same if it is even.
	Y            int
	Above, Below raster.Rows
	// Nodes is what is pulled from the source.
	Nodes image.Rectangle

	src            raster.Stage
	planes, pulled int
	// skip is 1 if the area starts between two nodes.
	skip int
	// memory is for the two rows, unless src retains them.
	memory   [2]raster.Rows
	retained bool
	result   raster.Rows
}

// NewLattice returns a lattice whose nodes come from src.
func NewLattice(src raster.Stage) *Lattice {
	if src == nil {
		src = raster.Refuse(nil)
	}
	return &Lattice{src: src, planes: src.Layout().Planes, retained: raster.Retain(src, 2)}
}

// Layout is that of [Double].
func (l *Lattice) Layout() raster.Layout {
	layout := l.src.Layout()
	layout.Page.Width, layout.Page.Height = 2*layout.Page.Width, 2*layout.Page.Height
	layout.Reach = layout.Reach.Mul(2).Add(image.Pt(1, 1))
	return layout
}

// Start begins an area of pixels. Advance then goes to its first row.
func (l *Lattice) Start(area image.Rectangle) error {
	l.Nodes = image.Rect(area.Min.X>>1, area.Min.Y>>1, area.Max.X>>1+1, area.Max.Y>>1+1)
	l.Y, l.pulled, l.skip = area.Min.Y-1, l.Nodes.Min.Y, area.Min.X&1
	for i := 0; i < len(l.memory) && !l.retained; i++ {
		l.memory[i].Resize(l.planes, l.Nodes.Dx())
	}
	return l.src.Start(l.Nodes)
}

// Advance goes to the next row of pixels.
func (l *Lattice) Advance() {
	for l.Y++; l.pulled <= (l.Y+1)>>1; l.pulled++ {
		l.Above, l.Below = l.Below, l.src.Next(l.memory[l.pulled&1])
	}
	if l.Y&1 == 0 {
		l.Above = l.Below
	}
}

// Interpolate returns the current row of pixels, which lasts until the next call.
func (l *Lattice) Interpolate() raster.Rows {
	l.result.Resize(l.planes, 2*kernel.Pad(l.Nodes.Dx()))
	var a doubleArgs
	for plane := range l.planes {
		a.dst, a.above, a.below = l.result.Row(plane), l.Above.Row(plane), l.Below.Row(plane)
		doubleRow.Run(&a, l.Nodes.Dx())
	}
	return raster.Rows{Data: l.result.Data[l.skip:], Count: l.planes, Stride: l.result.Stride}
}

type doubleArgs struct{ dst, above, below []float32 }

var doubleRow = kernel.Define("doubleRow", func(k *kernel.Builder, a *doubleArgs) {
	above, below := k.Row(&a.above), k.Row(&a.below)
	left, right := above.At(0).Add(below.At(0)), above.At(1).Add(below.At(1))
	k.Pairs(&a.dst).StorePair(left.MulConst(0.5), left.Add(right).MulConst(0.25))
})
