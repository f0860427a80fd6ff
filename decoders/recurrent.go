package decoders

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Last tells where the latest Decode stopped, if the decoder is recurrent. Such a decoder sharpens each vector
// step by step, and then decodes it as "ml" does. Its coherence and mass are those of its input.
func (d *Decoder) Last() (last Iteration, isRecurrent bool) {
	if d == nil {
		return last, false
	}
	r, ok := d.scheme.(*recurrent)
	if !ok {
		return last, false
	}
	return Iteration{raster.Rows(r.args.sharpened), r.args.steps, r.args.unsettled}, true
}

// Iteration is where a recurrent decoder stopped.
type Iteration struct {
	// Channels are the sharpened vectors, at unit mass.
	Channels raster.Rows
	// Steps is the number of steps that each pixel took.
	Steps []float32
	// Unsettled is 1 where the steps ran out while the vector was still changing, and 0 elsewhere.
	Unsettled []float32
}

// iterationArgs is the part of a kernel's arguments that every recurrent scheme has.
type iterationArgs struct {
	channels, sharpened kernel.Rows
	steps, unsettled    []float32
	circle              circle
}

func (a *iterationArgs) store(k *kernel.Builder, scale, steps kernel.Value, unsettled kernel.Mask) {
	k.Store(&a.unsettled, unsettled.OrZero(k.Const(1)))
	k.Store(&a.steps, steps)
	row := k.Rows(&a.sharpened)
	a.circle.each(k, func(at kernel.Cursor) { row.Put(at.Load().Mul(scale)) })
}

type recurrent struct {
	args    *iterationArgs
	iterate func(width int)
	ml      scheme
	spare   raster.Rows
}

// newRecurrent wraps a scheme whose kernel's arguments include args.
func newRecurrent(n int, args *iterationArgs, iterate func(width int)) scheme {
	args.circle = newCircle(n)
	return &recurrent{args: args, iterate: iterate, ml: newWindowed(chooseML)(n, 0)}
}

func (d *recurrent) decode(dst estimates, c kernel.Rows) {
	a, width := d.args, len(dst.Orientation)
	if cap(a.steps) < width {
		a.sharpened = kernel.Rows(raster.NewRows(a.circle.n, width))
		a.steps, a.unsettled = raster.NewRow(width), raster.NewRow(width)
	}
	a.channels, a.steps, a.unsettled = c, a.steps[:width], a.unsettled[:width]
	d.iterate(width)
	d.ml.decode(dst, c)
	sharpened := newEstimates(&d.spare, width, false)
	sharpened.Orientation = dst.Orientation
	d.ml.decode(sharpened, a.sharpened)
}
