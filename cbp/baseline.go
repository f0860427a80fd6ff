package cbp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/robust"
)

// knotDurations is the distance between a baseline's knots, in durations of the templates: too stiff to follow an event.
const knotDurations = 16

// spline fits slow curves to a signal: quadratic B-splines on evenly spaced knots.
type spline struct {
	// spacing is the least distance between knots, in samples.
	spacing      int
	matrix       normalMatrix
	coefficients []float64
}

// pieces returns how many parabolas cover n samples.
func (s *spline) pieces(n int) int { return max(1, n/s.spacing) }

// piece returns the samples [first, end) of piece k.
func (s *spline) piece(k, n int) (first, end int) {
	return k * n / s.pieces(n), (k + 1) * n / s.pieces(n)
}

func quadraticBasis(u float64) (b0, b1, b2 float64) {
	b0, b2 = (1-u)*(1-u)/2, u*u/2
	return b0, 1 - b0 - b2, b2
}

// remove fits a curve to a residual, and subtracts it. Each sample's rest is the part of a constant that the events
// cannot mimic there. Samples count less if they are far from the curve, so that a wave
// that was fitted badly does not drag it.
func (s *spline) remove(values, rest []float64, outlying float64) {
	const leastWeight = 0.02
	scale := 1 / outlying
	count := s.pieces(len(values)) + 2
	s.matrix.clearBand(count, 3)
	clear(buffer.Resize(&s.coefficients, count))
	for k := range count - 2 {
		first, end := s.piece(k, len(values))
		var g00, g01, g02, g11, g12, g22, v0, v1, v2 float64
		step := 1 / float64(end-first)
		for i, v := range values[first:end] {
			b0, b1, b2 := quadraticBasis((float64(i) + 0.5) * step)
			trust, share := 1/(1+v*scale*v*scale), rest[first+i]
			w := trust * max(share*share, leastWeight)
			v *= trust * share
			w0, w1 := w*b0, w*b1
			g00, g01, g02, g11, g12, g22 = g00+w0*b0, g01+w0*b1, g02+w0*b2, g11+w1*b1, g12+w1*b2, g22+w*b2*b2
			v0, v1, v2 = v0+v*b0, v1+v*b1, v2+v*b2
		}
		r, c := s.matrix.rows[k:], s.coefficients[k:]
		r[0][0], r[0][1], r[0][2] = r[0][0]+g00, r[0][1]+g01, r[0][2]+g02
		r[1][0], r[1][1], r[2][0] = r[1][0]+g11, r[1][1]+g12, r[2][0]+g22
		c[0], c[1], c[2] = c[0]+v0, c[1]+v1, c[2]+v2
	}
	s.matrix.factor(0)
	s.matrix.solve(s.coefficients)
	s.addTo(values, -1)
}

// outlying returns the size of a residual that counts half in the baseline.
func outlying(residual []float64, least float64) float64 {
	const spreads = 4
	return max(least, spreads*robust.Spread(thinnedTo(residual, maxProbes)))
}

// settle moves a baseline to where the samples crowd within the noise: into the gaps between events.
func (s *spline) settle(baseline, y []float64, noise float64) {
	rest, ones := floats.SubTo(make([]float64, len(y)), y, baseline), slices.Repeat([]float64{1}, len(y))
	for _, spreads := range []float64{4, 2, 2, 1.5, 1.5} {
		s.remove(rest, ones, spreads*noise)
	}
	floats.SubTo(baseline, y, rest)
}

// throughMedians makes a curve that events hardly move, as long as they are in the minority.
func (s *spline) throughMedians(y []float64) {
	pieces := s.pieces(len(y))
	c := buffer.Resize(&s.coefficients, pieces+2)
	for k := range pieces {
		first, end := s.piece(k, len(y))
		c[k+1] = robust.Median(thinnedTo(y[first:end], 64))
	}
	// One piece can lie wholly under a group of events.
	for k, medians := 2, slices.Clone(c); k < pieces; k++ {
		c[k] = robust.Median(slices.Clone(medians[k-1 : k+2]))
	}
	c[0], c[pieces+1] = c[1], c[pieces]
	if pieces > 1 {
		c[0], c[pieces+1] = 2*c[1]-c[2], 2*c[pieces]-c[pieces-1]
	}
}

// addTo adds the curve times a weight to a signal of the length that it was fitted to.
func (s *spline) addTo(signal []float64, weight float64) {
	for k := range len(s.coefficients) - 2 {
		first, end := s.piece(k, len(signal))
		c0, c1, c2, step := weight*s.coefficients[k], weight*s.coefficients[k+1], weight*s.coefficients[k+2], 1/float64(end-first)
		for i := range signal[first:end] {
			b0, b1, b2 := quadraticBasis((float64(i) + 0.5) * step)
			signal[first+i] += c0*b0 + c1*b1 + c2*b2
		}
	}
}

// refitBaseline takes a Gauss-Newton step in the baseline, with the events free to follow, and reports whether they must.
//
// Events can mimic part of a constant, and only the rest of it is evidence. A slow curve is locally
// constant, so that rest, squared, is the weight of each sample.
func (r *refiner) refitBaseline() (moved bool) {
	const negligible = 0.1 // of σ², in an event's amplitude
	columns := r.linearise(r.events)
	r.matrix.factor(1e-6)
	follow := make([]float64, len(columns))
	for i, c := range columns {
		follow[i] = sum(c.values)
	}
	r.matrix.solve(follow)
	rest := column{values: buffer.Resize(&r.weights, len(r.residual.values))}
	buffer.Fill(rest.values, 1)
	for i, c := range columns {
		c.addTo(rest, -follow[i])
	}
	r.baseline.remove(r.residual.values, rest.values, outlying(r.residual.values, math.Sqrt(r.variance)))
	var area float64 // a constant correlates with a template by this much
	for _, f := range r.templates {
		area = max(area, math.Abs(f.Area()))
	}
	c := r.baseline.coefficients
	shift := area * floats.Norm(c, 2) / math.Sqrt(float64(len(c)))
	r.rebased += shift
	return shift*shift > negligible*r.variance
}
