package cbp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

const (
	// The blur is measured on this many patches of a scanline, each this many pixels long.
	patchCount, patchLength = 24, 80
	// defaultBlur serves when there is no edge to measure.
	defaultBlur = 1
	// blurRounds is how often the events are found: on the whole ladder, and then twice under the latest median.
	blurRounds = 3
	// eventPrice is the Bayesian information criterion's, ln(n) for each parameter of an event. A patch has
	// about 64 pixels that count, and a position counts twice, as it is searched for: 3 ln(64) is about 12.
	eventPrice = 12
)

// blurLadder is the blurs that are tried first, from a pixel's own width to what a patch can hold several edges of.
// They are at most 38% apart, so that tuneBlur, whose steps add up to 25%, reaches any blur from the nearest.
var blurLadder = []float64{0.4, 0.55, 0.7, 0.9, 1.15, 1.45, 1.8, 2.3, 3, 4, 5.3, 7}

// ScanlineNoise estimates the standard deviation of white noise in rows of intensities. It takes the
// median of eighth differences, which even close edges hardly reach. It is zero if every row is flat.
func ScanlineNoise(rows [][]float64) float64 {
	parts := allStretches(rows)
	return max(differenceNoise(parts, 8), noiseFloor(parts))
}

func allStretches(rows [][]float64) (parts [][]float64) {
	for _, row := range rows {
		for _, stretch := range stretches(row) {
			parts = append(parts, stretch)
		}
	}
	return parts
}

// Calibrate fills in the options' Noise and Blur, where they are zero, from some of an image's scanlines in order.
// If the edges turn out to be only roughly blurred steps, it sets Contrast and Misfit.
//
// The blur is the median over patches around the strongest edges. In each, it is the one under which
// the fewest events explain the most, so the edges need not be isolated. It is found up to about 8 pixels.
func Calibrate(ctx context.Context, rows [][]float64, o ScanOptions) (ScanOptions, error) {
	if err := o.Check(); err != nil || o.Raw && o.Noise > 0 && o.Blur > 0 {
		return o, err
	}
	parts := allStretches(rows)
	given := o
	step, extent := smallestStep(parts)
	if extent > 3*step {
		o.Rounding = step
	}
	patches := strongestPatches(parts)
	trial := ScanOptions{Lines: o.Lines, Noise: cmp.Or(o.Noise, ScanlineNoise(rows), 1)}
	// Under a wrong blur, a clean picture would be fitted down to the last digit.
	const leastShare = 1e-3
	along := trial.Noise
	trial.Noise = max(along, leastShare*extent)
	ladder, rounds := blurLadder, blurRounds
	if o.Blur > 0 {
		ladder, rounds = []float64{o.Blur}, 1
	}
	var noises []float64
	// Events that were found under too small a blur favour it, so each round finds them afresh.
	for range rounds {
		fits, err := fitPatches(ctx, patches, trial, ladder, o.Blur == 0)
		if err != nil {
			return o, err
		}
		var blurs []float64
		blurs, noises = describePatches(fits)
		ladder = []float64{cmp.Or(robust.Median(blurs), defaultBlur)}
	}
	o.Blur = cmp.Or(o.Blur, ladder[0])
	if o.Noise == 0 {
		o.Noise = along
		// Sharp, close edges do reach the differences, and then the fits leave much less.
		if left := max(robust.Median(noises), noiseFloor(parts)); len(noises) > 0 && left < 0.8*o.Noise {
			o.Noise = left
		}
	}
	if o.Raw || len(noises) == 0 {
		return o, nil
	}
	return o.orPhotograph(ctx, given, rows, patches, robust.Median(noises), trial)
}

// describePatches returns the blur and the residual of each patch that has events.
func describePatches(fits []patchFit) (blurs, noises []float64) {
	for _, fit := range fits {
		if fit.events > 0 {
			blurs, noises = append(blurs, fit.blur), append(noises, fit.noise)
		}
	}
	return blurs, noises
}

// strongestPatches cuts the rows into patches, and returns those with the largest steps.
func strongestPatches(parts [][]float64) [][]float64 {
	type patch struct {
		pixels   []float64
		contrast float64
	}
	var patches []patch
	for _, part := range parts {
		count := max(1, len(part)/patchLength)
		for k := range count {
			p := patch{pixels: part[k*len(part)/count : (k+1)*len(part)/count]}
			// A step at the very end of a patch is cut off, and does not count.
			for i := len(p.pixels) / 8; i+4 < len(p.pixels)-len(p.pixels)/8; i++ {
				p.contrast = max(p.contrast, math.Abs(p.pixels[i+4]-p.pixels[i]))
			}
			patches = append(patches, p)
		}
	}
	slices.SortStableFunc(patches, func(a, b patch) int { return cmp.Compare(b.contrast, a.contrast) })
	patches = slices.CompactFunc(patches, func(a, b patch) bool { return slices.Equal(a.pixels, b.pixels) })
	var strongest [][]float64
	for _, p := range patches[:min(patchCount, len(patches))] {
		if p.contrast >= patches[0].contrast/3 {
			strongest = append(strongest, p.pixels)
		}
	}
	return strongest
}

// patchFit is a description of a patch under one blur.
type patchFit struct {
	blur, noise float64
	events      int
	cost        float64
}

// fitPatches returns the best description of each patch over a ladder of blurs, and if tune is set between its rungs.
func fitPatches(ctx context.Context, patches [][]float64, o ScanOptions, ladder []float64, tune bool) ([]patchFit, error) {
	best := make([]patchFit, len(patches))
	features := make([][]feature, len(patches))
	scanners := make([]*Scanner, len(patches))
	for _, o.Blur = range ladder {
		scanner, err := NewScanner(o)
		if err != nil {
			return nil, err
		}
		for i, patch := range patches {
			if _, err := scanner.scanStretch(ctx, patch); err != nil {
				return nil, err
			}
			if fit := scanner.fit.describe(o.Noise); scanners[i] == nil || fit.cost < best[i].cost {
				best[i], scanners[i], features[i] = fit, scanner, slices.Clone(scanner.fit.features)
			}
		}
	}
	if !tune {
		return best, nil
	}
	for i, patch := range patches {
		if _, err := scanners[i].scanStretch(ctx, patch); err != nil {
			return nil, err
		}
		fit := stepFit{pixels: scanners[i].fit.pixels, sigma: scanners[i].fit.sigma, features: features[i]}
		best[i] = fit.tuneBlur(best[i], o.Noise)
	}
	return best, nil
}

// describe scores the present features. The cost is minus twice the log-likelihood, with the misfit taken
// as noise where it exceeds that, plus a price for each event.
func (f *stepFit) describe(noise float64) patchFit {
	f.solve(false)
	f.misfit()
	// The ends of a patch hold the tails of edges that lie outside it.
	margin := len(f.pixels.values) / 10
	inner := f.residual.values[margin : len(f.pixels.values)-margin]
	n, squares, events := float64(len(inner)), floats.Dot(inner, inner)/(f.sigma*f.sigma), 0
	for _, p := range f.features {
		if p.Position > float64(margin)/2 && p.Position < n+1.5*float64(margin) {
			events++
		}
	}
	cost := squares
	if squares > n {
		cost = n * (1 + math.Log(squares/n))
	}
	freedom := max(1, n-2*float64(events))
	return patchFit{f.blur, noise * math.Sqrt(squares/freedom), events, cost + eventPrice*float64(events)}
}

// tuneBlur searches between the rungs of the ladder, keeping the same features.
func (f *stepFit) tuneBlur(best patchFit, noise float64) patchFit {
	for step := 0.12; step > 0.005 && best.events > 0; step /= 2 {
		centre := best.blur
		for _, blur := range [2]float64{centre * (1 + step), max(MinBlur, centre/(1+step))} {
			kept := slices.Clone(f.features)
			f.setBlur(blur)
			f.move(3)
			if fit := f.describe(noise); fit.cost < best.cost {
				best = fit
				break
			}
			f.features = kept
		}
	}
	return best
}
