package pipeline

import (
	"cmp"
	"errors"
	"math"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/pipeline/internal/fusion"
	"github.com/orientpipe/orientpipe/raster"
)

// Row is a stretch of one row, as [Pool.Sweep] hands it out. It lasts until the visit returns.
type Row struct {
	// X and Y locate the first of Width pixels.
	X, Y, Width int

	page            *Prepared
	recipe          Recipe
	decoder         *decoders.Decoder
	samples, labels []float32
	// A pixel's mass is divided by its coverage times rowCoverage.
	coverage    []float32
	rowCoverage float32
	// channels is empty until it is asked for if there are nodes. Its mass is then the strength.
	channels  raster.Rows
	nodes     *filters.Lattice
	strength  []float32
	decoding  nodeDecoding
	crossings crossings

	scratch, vectors raster.Rows
}

// The rows of Row.scratch.
const (
	evidenceRow = iota
	orientationRow
	coherenceRow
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
	r.decoding.start()
}

// Decode decodes the row with a decoder for its channel count, or with the recipe's if that is nil.
// With second, a decoder that can looks for crossings. The run lasts until the row is decoded again.
// With [Auto], the decoder is given only the even columns of the even rows, and without second each of those once.
func (r *Row) Decode(decoder *decoders.Decoder, second bool) (run raster.Run, err error) {
	if r.page == nil {
		return run, errNoRow
	}
	a := finishArgs{coverageArgs: coverageArgs{r.coverage, r.rowCoverage}, largestValid: r.page.largestValid, unit: float32(1 / r.page.gain)}
	if decoder = cmp.Or(decoder, r.decoder); r.nodes == nil {
		run, err = decoder.Decode(r.channels, r.Width, second)
		a.decoded, a.mass, a.strength = run, decoder.Mass(), decoder.Mass()
	} else {
		run, err = r.decodeNodes(&a, decoder, second)
	}
	if err != nil {
		return raster.Run{}, err
	}
	run.X, run.Y, run.Samples, run.Labels, run.Evidence = r.X, r.Y, r.samples, r.labels, r.scratch.Row(evidenceRow)[:r.Width]
	a.Run = run
	if a.Labels == nil {
		a.Labels = r.scratch.Row(onesRow)
	}
	switch r.recipe.Weight {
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

// decodeNodes gives a what is to be finished, and returns the rows for the result.
func (r *Row) decodeNodes(a *finishArgs, decoder *decoders.Decoder, second bool) (run raster.Run, err error) {
	pixels := func(rows raster.Rows, plane int) []float32 { return rows.Row(plane)[r.X&1:][:r.Width] }
	decoded, err := r.decoding.decode(r.nodes, decoder)
	if err != nil {
		return run, err
	}
	if second {
		found, err := r.crossings.find(decoded, r.nodes.Nodes.Dx(), decoder)
		if err != nil {
			return run, err
		}
		if found.Count > 0 {
			run.Second, run.SecondCoherence = pixels(found, 0), pixels(found, 1)
		}
	}
	a.decoded, a.mass, a.strength = run, pixels(decoded, weightPlane), r.strength
	a.decoded.Orientation, a.decoded.Coherence = pixels(decoded, anglePlane), pixels(decoded, coherencePlane)
	run.Orientation, run.Coherence = r.scratch.Row(orientationRow)[:r.Width], r.scratch.Row(coherenceRow)[:r.Width]
	return run, nil
}

// Channels returns the averaged channels, at a scale that suits float32.
func (r *Row) Channels() raster.Rows {
	if r.page == nil {
		return raster.Rows{}
	}
	if r.channels.Data == nil {
		r.vectors.Resize(r.recipe.Channels+1, r.Width)
		fusion.Rescale(r.vectors, r.nodes.Interpolate(), r.strength, r.Width)
		r.channels = r.vectors
		r.channels.Count--
	}
	return r.channels
}

func (r *Row) checkColumn(x int) error {
	if r.page == nil {
		return errNoRow
	}
	return fault.CheckRange("column", x, r.X, r.X+r.Width)
}

// CopyChannel puts channel j from column x on in dst, scaled so that the channels sum to the evidence, in the file's
// intensity units, to the power of the recipe's weight. It is NaN where the latest decoding was.
func (r *Row) CopyChannel(dst []float32, j, x int) error {
	if err := cmp.Or(r.checkColumn(x), fault.CheckRange("channel", j, 0, r.recipe.Channels-1)); err != nil {
		return err
	}
	// The factor itself may be beyond float32.
	root := float32(math.Sqrt(math.Pow(r.page.info.Unit/r.page.gain, r.recipe.Weight)))
	r.copyScaled(dst, x, r.Channels().Row(j), root, coverageArgs{r.coverage, r.rowCoverage})
	return nil
}

// CopyScale puts the sigma at which each pixel was measured, from column x on, in dst. With [Auto], that is
// the mean over the levels that count in it, from 3 to 24. It is NaN where the latest decoding was.
func (r *Row) CopyScale(dst []float32, x int) error {
	if err := r.checkColumn(x); err != nil {
		return err
	}
	sigmas := r.scratch.Row(scaledRow)
	if r.nodes == nil {
		buffer.Fill(sigmas, float32(r.recipe.Sigma))
	} else {
		last := r.Channels().Count
		sigmas = r.vectors.Row(last)
	}
	r.copyScaled(dst, x, sigmas, 1, coverageArgs{r.scratch.Row(onesRow), 1})
	return nil
}

func (r *Row) copyScaled(dst []float32, x int, src []float32, root float32, coverage coverageArgs) {
	scaled := r.scratch.Row(scaledRow)[:r.Width]
	scale.Run(&scaleArgs{scaled, src, r.scratch.Row(evidenceRow), root, coverage}, r.Width)
	stream(dst, scaled[x-r.X:])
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
	decoded raster.Run
	// A pixel has an estimate if it has mass, and its evidence comes from its strength.
	mass, strength     []float32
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
		evidence := k.Var(a.covered(k, k.Load(&a.strength)))
		k.Repeat(&a.squares, func() { evidence.Set(evidence.Mul(evidence.Value)) })
		k.Repeat(&a.roots, func() { evidence.Set(evidence.Sqrt()) })
		k.Store(&a.Evidence, valid.OrNaN(evidence.Mul(k.Param(&a.unit))))
		k.Store(&a.Orientation, valid.OrNaN(k.Load(&a.decoded.Orientation)))
		k.Store(&a.Coherence, valid.OrNaN(k.Load(&a.decoded.Coherence)))
		if second {
			k.Store(&a.Second, valid.OrNaN(k.Load(&a.decoded.Second)))
			k.Store(&a.SecondCoherence, valid.OrNaN(k.Load(&a.decoded.SecondCoherence)))
		}
	}
}
