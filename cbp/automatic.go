package cbp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// baseline is a first guess at the level under the events: the median of the most crowded quarter
// of the samples. The plain median is too high when the events are many and all of one sign.
func baseline(y []float64) float64 {
	sorted := thinned(y)
	slices.Sort(sorted)
	quarter, best := len(sorted)/4, 0
	for i := range len(sorted) - quarter {
		if sorted[i+quarter]-sorted[i] < sorted[best+quarter]-sorted[best] {
			best = i
		}
	}
	return sorted[best+quarter/2]
}

// solveAutomatic starts from the convex solution and refines it. Strong events bias the first estimates
// of the noise and the offset, and hide weak events under their interpolation error. So while the fit
// shows that to have mattered, it looks for more events in the residual.
func (s *Solver) solveAutomatic(ctx context.Context, y []float64, unit float64) (*Result, error) {
	const (
		maxPasses = 12
		// A pass treats the noise as at least this share of the largest thing left to explain.
		interpolationError = 0.005
		// Another pass is worth its time when the noise estimate has fallen or risen by these factors.
		// The threshold is at three σ, so they move it by 0.3 to 0.45 σ.
		noiseFell, noiseRose = 0.85, 1.1
		// The noise counts as filtered when the residual's spread exceeds the white estimate by this factor,
		// which leaves room for templates that fit only roughly, and by this many of the two estimates' 1/√n errors.
		filteredRatio, filteredErrors = 1.25, 5
		// mostBandGain bounds the noise in the templates' band by the residual's spread, since events are in that band too.
		mostBandGain = 10
	)
	var area float64 // an offset correlates with a template by this much
	for _, f := range s.options.Templates {
		area = max(area, math.Abs(f.area()))
	}
	r := &s.refiner
	r.start(y)
	sigma := s.noise(y, y, unit)
	var result *Result
	coloured := false
	for pass := 0; pass < maxPasses || result == nil; pass++ {
		assumed := max(sigma, interpolationError*floats.Norm(r.residual.values, math.Inf(1)))
		mu, err := s.options.penalty(sigma, unit, assumed/sigma)
		if err != nil {
			return nil, err
		}
		found, err := s.convex.result(ctx, r.residual.values, sigma, mu, s.options.tolerance())
		if err != nil {
			return nil, err
		}
		result = cmp.Or(result, found)
		offset := r.offset
		if err := r.add(ctx, found.Events, assumed); err != nil {
			return nil, err
		}
		remaining := s.noise(y, r.residual.values, unit)
		if coloured {
			remaining = max(remaining, bandNoise(r.residual.values, s.options.Templates))
		}
		if remaining < noiseFell*sigma || coloured && remaining > noiseRose*sigma {
			sigma = remaining
			continue
		}
		if assumed > sigma || math.Abs(r.offset-offset)*area > sigma {
			continue
		}
		// Filtered noise hides from differences, but not from the residual. It must then be measured in
		// the templates' band, where false events would soak it up, so start again from an estimate that is too high.
		left := spread(r.residual.values)
		if coloured || s.options.Noise > 0 || left < (filteredRatio+filteredErrors/math.Sqrt(float64(len(y))))*max(sigma, remaining) {
			break
		}
		coloured, sigma, result = true, max(sigma, min(mostBandGain*left, bandNoise(y, s.options.Templates))), nil
		r.start(y)
	}
	// The first convex problem is the one reported, in terms of the final σ.
	ratio := result.Noise / sigma
	result.Noise, result.Lambda, result.Objective = sigma, result.Lambda*ratio*ratio, result.Objective*ratio*ratio
	result.Events, result.Offset = r.finish(sigma), r.offset
	floats.SubTo(result.Fit, y, r.residual.values)
	return result, nil
}
