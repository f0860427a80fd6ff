package cbp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// trace is a stretch of a signal without its glitches, scaled to size 1, and the places where its noise is measured.
type trace struct {
	y    []float64
	unit float64
	// medians is a first guess at the baseline.
	medians []float64
	// given is the user's noise, if any, and floor the least that is believed.
	given, floor float64
	// probes are evenly spaced samples outside long silences, which say nothing about the noise elsewhere.
	probes []int
}

// newTrace scales y in place.
func newTrace(y []float64, noise float64, baseline *spline) *trace {
	t := &trace{y: y, unit: unitOf(y, noise), medians: make([]float64, len(y))}
	// Dense events are sensitive to the last digits. Those are far below the noise floor, and differ with an offset.
	const resolution = 1 << 22
	for i, v := range y {
		y[i] = math.RoundToEven(v/t.unit*resolution) / resolution
	}
	// Noise that is finer than the rounding shows only as rare steps, which medians miss.
	lines := [][]float64{y}
	step, _ := smallestStep(lines)
	t.given, t.floor = noise/t.unit, cmp.Or(max(noiseFloor(lines), min(step/3, differenceNoise(lines, 4))), constantNoise)
	baseline.throughMedians(y)
	baseline.addTo(t.medians, 1)
	t.placeProbes(baseline.spacing)
	return t
}

// excerpt returns a stretch that is livelier than most, so that its noise is not too low for the rest.
func (t *trace) excerpt(size int, baseline *spline) *trace {
	count := len(t.y) / size
	if count < 2 {
		return t
	}
	energies, order := make([]float64, count), make([]int, count)
	for k := range energies {
		energies[k] = floats.Distance(t.y[k*size:][:size], t.medians[k*size:][:size], 1)
	}
	floats.ArgsortStable(energies, order)
	e, first := *t, size*order[count*3/4]
	e.y, e.medians = t.y[first:][:size], t.medians[first:][:size]
	e.placeProbes(baseline.spacing)
	return &e
}

// placeProbes passes over each window in which the signal is constant.
func (t *trace) placeProbes(window int) {
	t.probes = nil
	stride := len(t.y)/maxProbes + 1
	for first := 0; first < len(t.y); first += window {
		part := t.y[first:min(first+window, len(t.y))]
		if slices.ContainsFunc(part, func(v float64) bool { return v != part[0] }) {
			for i := (first + stride - 1) / stride * stride; i < first+len(part); i += stride {
				t.probes = append(t.probes, i)
			}
		}
	}
}

// correlations returns the products of a filter with x, centred on the probes where it fits.
func (t *trace) correlations(x, filter []float64) []float64 {
	outputs := make([]float64, 0, len(t.probes))
	for _, i := range t.probes {
		if i -= len(filter) / 2; i >= 0 && i+len(filter) <= len(x) {
			outputs = append(outputs, floats.Dot(filter, x[i:i+len(filter)]))
		}
	}
	return outputs
}

// spread is a robust standard deviation of x.
func (t *trace) spread(x []float64) float64 { return spread(t.correlations(x, []float64{1})) }

// whiteNoise is the noise that fourth differences show, which smooth events hardly reach.
func (t *trace) whiteNoise(x []float64) float64 {
	weights := differenceWeights(4)
	return spread(t.correlations(x, weights)) / floats.Norm(weights, 2)
}

// bandNoise returns the standard deviation of white noise that would correlate with the templates as much as x does.
func (t *trace) bandNoise(x []float64, templates []*Template) (sigma float64) {
	for _, f := range templates {
		sigma = max(sigma, spread(t.correlations(x, f.core(len(x)/2).values)))
	}
	return sigma
}

// largestCorrelation is about the amplitude of the largest event in x.
func (t *trace) largestCorrelation(x []float64, templates []*Template) (largest float64) {
	for _, f := range templates {
		largest = max(largest, floats.Norm(t.correlations(x, f.core(len(x)/2).values), math.Inf(1)))
	}
	return largest
}
