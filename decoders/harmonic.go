package decoders

import (
	"math"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Kind{
		Name: "harmonic", Summary: "the highest mode of the channels' Fourier series; direct and nearly unbiased",
		Bimodal: true, make: newHarmonic,
	})
}

// A second mode counts if its density is this share of the first's, and it is this coherent.
const (
	secondShare     = 0.4
	secondCoherence = 0.2
)

// harmonic finds the highest maximum of
//
//	h(φ) = Σ_k Re(Z_k exp(-ikφ)),  Z_k = cos(πk/n) Σ_j c_j exp(2πijk/n),  k = 1..⌊(n-1)/2⌋.
//
// It works with 4h/n. Midway between two channels that is just their sum less 2Σc/n, so only the
// samples at the centres cost a transform. Parabolas through the 2n samples rank the maxima,
// and one Halley step refines the winner.
type harmonic struct {
	output
	channels kernel.Rows
	// Mirrored channels are folded into sums and differences, which halves both transforms.
	pairs, orders, centres int
	folded, spectrum       []float32
	samples                circle
	// Rows that pass from the search to the refinement: the Z_k, and the two modes.
	coefficients  kernel.Rows
	first, second []float32
	// Tables: each pair's share in the mass, the two transforms, where the samples lie,
	// and each order's factors in the three derivatives.
	shares, forward, inverse, positions, powers []float32
	// single is 4h/n at the maximum for one orientation of unit mass.
	single, turnsPerSpacing float32
}

func newHarmonic(n, _ int) scheme {
	d := &harmonic{
		output: newOutput(n), turnsPerSpacing: 1 / float32(n),
		folded: raster.NewRow(n * kernel.Slot), spectrum: raster.NewRow(n * kernel.Slot), samples: newCircle(n),
	}
	d.setCounts(n)
	d.coefficients, d.first, d.second = kernel.Rows(raster.NewRows(2*d.orders, chunk)), raster.NewRow(chunk), raster.NewRow(chunk)
	wave := func(j, k int, scale float64) []float32 {
		sin, cos := math.Sincos(2 * math.Pi * float64(j*k) / float64(n))
		return []float32{float32(scale * cos), float32(scale * sin)}
	}
	for j := 1; j <= d.pairs; j++ {
		d.shares = append(d.shares, 1)
	}
	if n%2 == 0 {
		d.shares[d.pairs-1] = 0.5 // this channel is its own mirror image
	}
	for k := 1; k <= d.orders; k++ {
		taper := 4 / float64(n) * math.Cos(math.Pi*float64(k)/float64(n))
		d.single += float32(taper * channels.Harmonic(k, n))
		frequency := 2 * math.Pi * float32(k) / float32(n)
		d.powers = append(d.powers, frequency, frequency*frequency, frequency*frequency*frequency/2)
		d.forward = append(d.forward, float32(taper))
		for j, share := range d.shares {
			d.forward = append(d.forward, wave(j+1, k, taper*float64(share))...)
		}
	}
	for j := range n {
		d.positions = append(d.positions, float32(toInteger+(j+1)*positionSteps))
	}
	for j := range d.centres {
		for k := 1; k <= d.orders; k++ {
			d.inverse = append(d.inverse, wave(j, k, 8)...)
		}
	}
	return d
}

func (d *harmonic) decode(dst estimates, c kernel.Rows) {
	for width := range d.chunks(dst, &d.channels, c) {
		findModes.Run(d, width)
		refineFirst.Run(d, width)
		if dst.Second != nil {
			refineSecond.Run(d, width)
		}
	}
}

func (d *harmonic) setCounts(n int) {
	d.samples.n, d.pairs, d.orders, d.centres = n, n/2, (n-1)/2, n/2+1
}

func usualHarmonic(d *harmonic) { d.setCounts(channels.DefaultCount) }

// level is what 4h/n lies below the samples.
func (d *harmonic) level(k *kernel.Builder, mass kernel.Value) kernel.Value {
	return mass.Add(mass).Mul(k.Param(&d.turnsPerSpacing))
}

// The search is wide and the refinement is one long chain, so they run best apart.
var findModes = kernel.Define("findModes", func(k *kernel.Builder, d *harmonic) {
	mass := d.transform(k)
	k.Store(&d.mass, mass)
	d.sampleCentres(k, d.level(k, mass).MulConst(8))
	first, second := d.rankMaxima(k)
	k.Store(&d.first, first.Value)
	k.Store(&d.second, second.Value)
}).Unrolled(usualHarmonic)

var refineFirst = kernel.Define("refineFirst", func(k *kernel.Builder, d *harmonic) {
	position, height := d.refine(k, mode{k.Load(&d.first)})
	mass := k.Load(&d.mass)
	k.Store(&d.first, height)
	d.storeCoherence(k, height.DivOrZero(mass.Mul(k.Param(&d.single))), mass)
	d.storeOrientation(k, position)
}).Unrolled(usualHarmonic)

var refineSecond = kernel.Define("refineSecond", func(k *kernel.Builder, d *harmonic) {
	// bar returns the height to beat, and how far the parabola clears it. That is good to a few percent.
	bar := func() (least, margin kernel.Value) {
		mass := k.Load(&d.mass)
		level := d.level(k, mass)
		least = k.Load(&d.first).Add(level).MulConst(secondShare).Sub(level).Max(mass.Mul(k.Param(&d.single)).MulConst(secondCoherence))
		return least, k.Load(&d.second).SubMul(least.Add(level), k.Const(8*0.95))
	}
	k.Store(&d.Second, k.Const(math.NaN()))
	k.Store(&d.SecondCoherence, k.Const(math.NaN()))
	_, margin := bar()
	k.If(margin.Above(0), func() { // most pixels have no candidate
		position, height := d.refine(k, mode{k.Load(&d.second)})
		least, margin := bar()
		counts := least.Less(margin.Above(0).OrZero(height))
		k.Store(&d.Second, counts.OrNaN(d.degrees(k, position)))
		k.Store(&d.SecondCoherence, counts.OrNaN(height.DivOrZero(k.Load(&d.mass).Mul(k.Param(&d.single))).AtMost(1)))
	})
}).Unrolled(usualHarmonic)

// transform fills spectrum and coefficients with the Z_k, and returns the mass.
func (d *harmonic) transform(k *kernel.Builder) kernel.Value {
	rising, falling := k.Rows(&d.channels), k.LastRow(&d.channels)
	first := rising.Next()
	mass := k.Var(first)
	folded, shares := k.Scratch(&d.folded), k.Table(&d.shares)
	k.Repeat(&d.pairs, func() {
		a, b := rising.Next(), falling.Load()
		falling.Step(-1)
		sum := a.Add(b)
		mass.Set(sum.MulAdd(shares.Next(), mass.Value))
		putPair(folded, sum, a.Sub(b))
	})
	spectrum, coefficients, forward := k.Scratch(&d.spectrum), k.Rows(&d.coefficients), k.Table(&d.forward)
	k.Repeat(&d.orders, func() {
		re, im := dotPairs(k, &d.folded, forward, &d.pairs, first.Mul(forward.Next()))
		putPair(spectrum, re, im)
		coefficients.Put(re)
		coefficients.Put(im)
	})
	return mass.Value
}

// sampleCentres fills samples with 8 times the value at each channel's centre, given 8 times its mean.
func (d *harmonic) sampleCentres(k *kernel.Builder, level kernel.Value) {
	rising, falling, inverse := d.samples.start(k), d.samples.end(k), k.Table(&d.inverse)
	k.Repeat(&d.centres, func() {
		even, odd := dotPairs(k, &d.spectrum, inverse, &d.orders, level)
		rising.Put(even.Add(odd))
		falling.Store(even.Sub(odd))
		falling.Step(-1)
	})
	d.samples.close(k)
}

func putPair(scratch kernel.Cursor, a, b kernel.Value) {
	scratch.StoreAt(0, a)
	scratch.StoreAt(1, b)
	scratch.Step(2)
}

// dotPairs multiplies count pairs of scratch entries by the next pairs of a table, and sums each side.
func dotPairs(k *kernel.Builder, scratch *[]float32, table kernel.Cursor, count *int, start kernel.Value) (first, second kernel.Value) {
	sums := [2]kernel.Var{k.Var(start), k.Var(k.Const(0))}
	entries := k.Scratch(scratch)
	k.Repeat(count, func() {
		for i, sum := range sums {
			sum.Set(entries.At(i).MulAdd(table.At(i), sum.Value))
		}
		entries.Step(2)
		table.Step(2)
	})
	return sums[0].Value, sums[1].Value
}

// A mode is its height with its position in the lowest bits, so that Max alone tracks the highest.
// The position counts from channel -2, in steps of 1/positionSteps spacings.
type mode struct{ kernel.Value }

const (
	positionSteps = 32
	positionMask  = 1<<11 - 1
	// Adding toInteger to a small number leaves it, rounded, in the lowest bits.
	toInteger = 1 << 23
)

func (m mode) position(k *kernel.Builder) kernel.Value {
	return m.And(k.Bits(positionMask)).ToFloat().MulAdd(k.Const(1.0/positionSteps), k.Const(-2))
}

// rankMaxima returns the two highest maxima, or a height of 0 for none. Each lies within half a spacing
// of a centre that is above its neighbours, on a parabola through that centre and the two midway samples.
func (d *harmonic) rankMaxima(k *kernel.Builder) (first, second mode) {
	highest, next := k.Var(k.Const(0)), k.Var(k.Const(0))
	// Each round takes in channel j, and looks at the centre of channel j-1.
	last, end := k.LastRow(&d.channels), d.samples.end(k)
	previous := k.Var(last.Load())
	last.Step(-1)
	before := k.Var(previous.Add(last.Load()))
	rise := k.Var(end.At(-1).Sub(end.At(-2)))
	row, positions := k.Rows(&d.channels), k.Table(&d.positions)
	d.samples.each(k, func(at kernel.Cursor) {
		c := row.Next()
		after := previous.Add(c)
		previous.Set(c)
		tilt, outer := after.Sub(before.Value), after.Add(before.Value)
		before.Set(after)
		centre := at.At(-1)
		// Backwards, in quarter spacings. The second term keeps it within two.
		offset := tilt.Div(outer.SubMul(centre, k.Const(0.25)).Min(tilt.Abs().MulAdd(k.Const(-0.5), k.Const(-kernel.Tiny))))
		height := centre.SubMul(offset, tilt)
		// Only a rise before a fall leaves the sign bit clear, so a plateau counts once.
		nextRise := at.At(0).Sub(centre)
		height = height.Or(rise.Or(nextRise.Neg()).And(k.Const(math.Copysign(0, -1))))
		rise.Set(nextRise)
		position := offset.MulAdd(k.Const(-positionSteps/4), positions.Next())
		packed := position.Xor(height).And(k.Bits(positionMask)).Xor(height)
		next.Set(packed.Min(highest.Value).Max(next.Value))
		highest.Set(packed.Max(highest.Value))
	})
	return mode{highest.Value}, mode{next.Value}
}

// refine takes a Halley step of at most a quarter spacing, and returns the new position and 4h/n there.
func (d *harmonic) refine(k *kernel.Builder, start mode) (refined, height kernel.Value) {
	position := start.position(k)
	stepCos, stepSin := position.Mul(k.Param(&d.turnsPerSpacing)).CosSin()
	cos, sin := k.Var(stepCos), k.Var(stepSin)
	value, slope, bend, skew := k.Var(k.Const(0)), k.Var(k.Const(0)), k.Var(k.Const(0)), k.Var(k.Const(0))
	coefficients, powers := k.Rows(&d.coefficients), k.Table(&d.powers)
	k.Repeat(&d.orders, func() {
		re, im := coefficients.Next(), coefficients.Next()
		inPhase, quadrature := re.MulAdd(cos.Value, im.Mul(sin.Value)), im.Mul(cos.Value).SubMul(re, sin.Value)
		value.Set(value.Add(inPhase))
		slope.Set(quadrature.MulAdd(powers.At(0), slope.Value))
		bend.Set(inPhase.MulAdd(powers.At(1), bend.Value))
		skew.Set(quadrature.MulAdd(powers.At(2), skew.Value))
		powers.Step(3)
		cross := cos.Mul(stepSin)
		cos.Set(cos.Mul(stepCos).SubMul(sin.Value, stepSin))
		sin.Set(sin.MulAdd(stepCos, cross))
	})
	newton := slope.DivOrZero(bend.Value).Clamp(-0.25, 0.25)
	step := slope.DivOrZero(skew.MulAdd(newton, bend.Value)).Clamp(-0.25, 0.25)
	return position.Add(step), step.MulConst(0.5).MulAdd(slope.Value, value.Value)
}
