package cbp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

// maxNoiseSamples is as many differences as the median needs: it is then good to 1%.
const maxNoiseSamples = 1 << 14

// maxProbes is the same for what is estimated again in each pass, to 2%.
const maxProbes = 1 << 12

// differenceWeights returns the filter that takes differences of an order.
func differenceWeights(order int) []float64 {
	weights := make([]float64, order+1)
	weights[0] = 1
	for k := 1; k <= order; k++ {
		weights[k] = -weights[k-1] * float64(order+1-k) / float64(k)
	}
	return weights
}

// differenceNoise estimates the standard deviation of white noise from the median size of the
// differences of an order, which smooth events hardly reach. It is zero if no stretch shows noise.
func differenceNoise(lines [][]float64, order int) float64 {
	weights := differenceWeights(order)
	total := 0
	for _, line := range lines {
		total += len(line)
	}
	stride := total/maxNoiseSamples + 1
	sizes := make([]float64, 0, total/stride+len(lines))
	for _, line := range lines {
		for i := 0; i+order < len(line); i += stride {
			stretch, repeats := line[i:i+order+1], 0
			for k, v := range stretch[1:] {
				if v == stretch[k] {
					repeats++
				}
			}
			// Clipped, padded or silent stretches say nothing about the noise elsewhere.
			if 2*repeats <= order {
				sizes = append(sizes, floats.Dot(weights, stretch))
			}
		}
	}
	return robust.Spread(sizes) / floats.Norm(weights, 2)
}

// spread is a robust standard deviation about the median. It overwrites values.
func spread(values []float64) float64 {
	floats.AddConst(-robust.Median(values), values)
	return robust.Spread(values)
}

// thinnedTo returns a copy of at most so many evenly spaced values.
func thinnedTo[T any](values []T, most int) []T {
	some := make([]T, min(len(values), most))
	for i := range some {
		some[i] = values[(2*i+1)*len(values)/(2*len(some))]
	}
	return some
}

// noiseFloor is the least noise that is assumed: that of rounding, and enough for a clean signal
// not to be fitted down to the last digit.
func noiseFloor(lines [][]float64) float64 {
	step, extent := smallestStep(lines)
	// A step that is much of the range is a feature, as in a two-level picture.
	return max(min(step, extent/16)/math.Sqrt(12), 1e-5*extent)
}

// smallestStep returns the step to which the samples were rounded, as far as their changes show it, and their range.
func smallestStep(lines [][]float64) (step, extent float64) {
	lo, hi, step := math.Inf(1), math.Inf(-1), math.Inf(1)
	for _, line := range lines {
		for i, v := range line {
			if v < lo {
				lo = v
			}
			if v > hi {
				hi = v
			}
			if change := math.Abs(v - line[max(i-1, 0)]); change > 0 && change < step {
				step = change
			}
		}
	}
	if math.IsInf(step, 1) {
		return 0, 0
	}
	return step, hi - lo
}

// unitOf returns the power of two by which samples and their noise are divided to be of size 1 at most,
// so that their squares neither overflow nor vanish.
func unitOf(samples []float64, noise float64) float64 {
	largest := noise
	for _, v := range samples {
		if v = math.Abs(v); v > largest {
			largest = v
		}
	}
	_, exponent := math.Frexp(largest)
	return math.Ldexp(1, min(max(exponent, -1022), 1023))
}
