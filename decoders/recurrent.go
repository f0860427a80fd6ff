package decoders

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Recurrent is a decoder that sharpens each vector step by step, and then decodes it as "ml" does.
// Its coherence and evidence are those of its input.
type Recurrent interface {
	Decoder
	// Last tells how the latest Decode ended. The rows last until the next.
	Last() Iteration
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
	ml      Decoder
	spare   Estimates
}

// newRecurrent wraps a scheme whose kernel's arguments include args.
func newRecurrent(n int, args *iterationArgs, iterate func(width int)) Decoder {
	args.circle = newCircle(n)
	return &recurrent{args: args, iterate: iterate, ml: newWindowed(chooseML)(n, 0)}
}

func (d *recurrent) Decode(dst Estimates, c raster.Rows) {
	a, width := d.args, len(dst.Orientation)
	if len(d.spare.Orientation) < width {
		d.spare = NewEstimates(width)
		a.sharpened = kernel.Rows(raster.NewRows(a.circle.n, width))
		a.steps, a.unsettled = raster.NewRow(width), raster.NewRow(width)
	}
	a.channels, a.steps, a.unsettled = checked(c, a.circle.n), a.steps[:width], a.unsettled[:width]
	d.iterate(width)
	d.ml.Decode(dst, c)
	dst.Coherence, dst.Evidence = d.spare.Coherence, d.spare.Evidence
	d.ml.Decode(dst, raster.Rows(a.sharpened))
}

func (d *recurrent) Last() Iteration {
	return Iteration{raster.Rows(d.args.sharpened), d.args.steps, d.args.unsettled}
}
