package pipeline

import (
	"math"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Row is a stretch of one row, as Sweep hands it out. It lasts until the visit returns.
type Row struct {
	// X and Y locate the first pixel.
	X, Y int
	// Samples is the disturbed picture, and Labels the mask, or nil.
	Samples, Labels []float32
	// Channels are the averaged channels, at a scale that suits float32. Several decoders can read them.
	Channels raster.Rows

	sweeper *sweeper
}

// Decode decodes the row with the recipe's decoder, and with second, looks for crossings if that can.
// The result lasts until the row is decoded again.
func (r *Row) Decode(second bool) raster.Run {
	return r.DecodeWith(r.sweeper.decoder, second && r.sweeper.bimodal)
}

// DecodeWith is Decode with another decoder for the recipe's channel count. second needs a bimodal one.
func (r *Row) DecodeWith(decoder decoders.Decoder, second bool) raster.Run {
	s, width := r.sweeper, len(r.Samples)
	all := &s.estimates
	a := finishArgs{samples: r.Samples, labels: r.Labels, present: s.page.present, unit: float32(1 / s.page.gain)}
	a.Estimates = decoders.Estimates{Orientation: all.Orientation[:width], Coherence: all.Coherence[:width], Evidence: all.Evidence[:width]}
	finishRow := finish
	if second {
		a.Second, a.SecondCoherence, finishRow = all.Second[:width], all.SecondCoherence[:width], finishWithSecond
	}
	if r.Labels == nil {
		a.labels = s.ones
	}
	switch s.recipe.Weight {
	case 0.5:
		a.squares = 1
	case 2:
		a.roots = 1
	}
	decoder.Decode(a.Estimates, r.Channels)
	finishRow.Run(&a, width)
	return raster.Run{
		X: r.X, Y: r.Y, Orientation: a.Orientation, Coherence: a.Coherence, Evidence: a.Evidence,
		Second: a.Second, SecondCoherence: a.SecondCoherence,
	}
}

// CopyEvidence puts the evidence of the latest decoding in dst, in the file's intensity units per pixel.
func (r *Row) CopyEvidence(dst []float32) {
	evidence := r.sweeper.estimates.Evidence
	if unit := r.sweeper.unit; unit != 1 {
		r.copyScaled(dst, evidence, unit)
	} else {
		stream(dst, evidence[:len(r.Samples)])
	}
}

// CopyChannel puts channel j in dst, scaled so that the channels sum to the evidence to the power of
// the recipe's weight. It is NaN where the latest decoding was.
func (r *Row) CopyChannel(dst []float32, j int) {
	s := r.sweeper
	r.copyScaled(dst, r.Channels.Row(j), math.Pow(s.unit/s.page.gain, s.recipe.Weight))
}

func (r *Row) copyScaled(dst, src []float32, factor float64) {
	s := r.sweeper
	root := float32(math.Sqrt(factor)) // the factor itself may be beyond float32
	scale.Run(&scaleArgs{s.scaled, src, s.estimates.Evidence, root}, len(r.Samples))
	stream(dst, s.scaled[:len(r.Samples)])
}

type scaleArgs struct {
	dst, src, evidence []float32
	root               float32
}

var scale = kernel.Define("scale", func(k *kernel.Builder, a *scaleArgs) {
	root := k.Param(&a.root)
	k.Store(&a.dst, k.Const(0).LessEqual(k.Load(&a.evidence)).OrNaN(k.Load(&a.src).Mul(root).Mul(root)))
})

type finishArgs struct {
	decoders.Estimates
	samples, labels []float32
	present, unit   float32
	squares, roots  int
}

var (
	finish           = kernel.Define("finish", describeFinish(false))
	finishWithSecond = kernel.Define("finishWithSecond", describeFinish(true))
)

// describeFinish undoes the weight's power and the gain, and blanks the pixels that get no estimate.
func describeFinish(second bool) func(*kernel.Builder, *finishArgs) {
	return func(k *kernel.Builder, a *finishArgs) {
		mass := k.Load(&a.Evidence)
		present := k.Load(&a.samples).Abs().LessEqual(k.Param(&a.present))
		valid := present.OrZero(k.Load(&a.labels).Abs().Above(0).OrZero(mass)).Above(0)
		evidence := k.Var(mass)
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
