package pipeline

import (
	"cmp"
	"errors"
	"math"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Row is a stretch of one row, as [Pool.Sweep] hands it out. It lasts until the visit returns.
type Row struct {
	// X and Y locate the first of Width pixels.
	X, Y, Width int
	// Channels are the averaged channels, at a scale that suits float32.
	Channels raster.Rows

	page            *Prepared
	decoder         *decoders.Decoder
	weight          float64
	samples, labels []float32
	// A pixel's mass is divided by its coverage times rowCoverage.
	coverage    []float32
	rowCoverage float32
	scratch     raster.Rows
}

// The rows of Row.scratch.
const (
	evidenceRow = iota
	onesRow
	coverageRow
	scaledRow
	scratchRows
)

var errNoRow = errors.New("a row must come from Pool.Sweep, and lasts only until its visit returns")

func (r *Row) start(x, width int) {
	r.X, r.Width = x, width
	r.scratch.Resize(scratchRows, width)
	buffer.Fill(r.scratch.Row(onesRow), 1)
}

// Decode decodes the row with a decoder for its channel count, or with the recipe's if that is nil.
// With second, a decoder that can looks for crossings. The run lasts until the row is decoded again.
func (r *Row) Decode(decoder *decoders.Decoder, second bool) (raster.Run, error) {
	if r.page == nil {
		return raster.Run{}, errNoRow
	}
	decoder = cmp.Or(decoder, r.decoder)
	run, err := decoder.Decode(r.Channels, len(r.samples), second)
	if err != nil {
		return run, err
	}
	run.X, run.Y, run.Samples, run.Labels, run.Evidence = r.X, r.Y, r.samples, r.labels, r.scratch.Row(evidenceRow)[:len(r.samples)]
	a := finishArgs{Run: run, mass: decoder.Mass(), coverageArgs: coverageArgs{r.coverage, r.rowCoverage}, largestValid: r.page.largestValid, unit: float32(1 / r.page.gain)}
	if a.Labels == nil {
		a.Labels = r.scratch.Row(onesRow)
	}
	switch r.weight {
	case 0.5:
		a.squares = 1
	case 2:
		a.roots = 1
	}
	if run.Second != nil {
		finishWithSecond.Run(&a, run.Len())
	} else {
		finish.Run(&a, run.Len())
	}
	return run, nil
}

// CopyChannel puts channel j from column x on in dst, scaled so that the channels sum to the evidence, in the file's
// intensity units, to the power of the recipe's weight. It is NaN where the latest decoding was.
func (r *Row) CopyChannel(dst []float32, j, x int) error {
	if r.page == nil {
		return errNoRow
	}
	if err := cmp.Or(fault.CheckRange("channel", j, 0, r.Channels.Count-1), fault.CheckRange("column", x, r.X, r.X+r.Width)); err != nil {
		return err
	}
	// The factor itself may be beyond float32.
	root := float32(math.Sqrt(math.Pow(r.page.info.Unit/r.page.gain, r.weight)))
	scaled := r.scratch.Row(scaledRow)[:len(r.samples)]
	scale.Run(&scaleArgs{scaled, r.Channels.Row(j), r.scratch.Row(evidenceRow), root, coverageArgs{r.coverage, r.rowCoverage}}, len(scaled))
	stream(dst, scaled[x-r.X:])
	return nil
}

type coverageArgs struct {
	coverage    []float32
	rowCoverage float32
}

// covered makes up for the part of a pixel's neighbourhood that has no gradient to average.
func (a *coverageArgs) covered(k *kernel.Builder, mass kernel.Value) kernel.Value {
	return mass.DivOrZero(k.Load(&a.coverage).Mul(k.Param(&a.rowCoverage)))
}

type scaleArgs struct {
	dst, src, evidence []float32
	root               float32
	coverageArgs
}

var scale = kernel.Define("scale", func(k *kernel.Builder, a *scaleArgs) {
	root := k.Param(&a.root)
	k.Store(&a.dst, k.Const(0).LessEqual(k.Load(&a.evidence)).OrNaN(a.covered(k, k.Load(&a.src)).Mul(root).Mul(root)))
})

type finishArgs struct {
	raster.Run
	coverageArgs
	mass               []float32
	largestValid, unit float32
	squares, roots     int
}

var (
	finish           = kernel.Define("finish", describeFinish(false))
	finishWithSecond = kernel.Define("finishWithSecond", describeFinish(true))
)

// describeFinish undoes the weight's power and the gain, and blanks the pixels that get no estimate.
func describeFinish(second bool) func(*kernel.Builder, *finishArgs) {
	return func(k *kernel.Builder, a *finishArgs) {
		mass := k.Load(&a.mass)
		inPicture := k.Load(&a.Samples).Abs().LessEqual(k.Param(&a.largestValid))
		valid := inPicture.OrZero(k.Load(&a.Labels).Abs().Above(0).OrZero(mass)).Above(0)
		evidence := k.Var(a.covered(k, mass))
		k.Repeat(&a.squares, func() { evidence.Set(evidence.Mul(evidence.Value)) })
		k.Repeat(&a.roots, func() { evidence.Set(evidence.Sqrt()) })
		k.Store(&a.Evidence, valid.OrNaN(evidence.Mul(k.Param(&a.unit))))
		rows := []*[]float32{&a.Orientation, &a.Coherence}
		if second {
			rows = append(rows, &a.Second, &a.SecondCoherence)
		}
		for _, row := range rows {
			k.Store(row, valid.OrNaN(k.Load(row)))
		}
	}
}
