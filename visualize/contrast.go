package visualize

import "slices"

// Contrast maps samples to grey levels: Black and below to 0, White and above to 255.
// If the two are equal, that value is mid-grey. Missing samples are black.
type Contrast struct{ Black, White float32 }

// AutoContrast stretches samples so that about 0.2% of them are clipped at each end,
// or none if that would leave nothing to see.
func AutoContrast(samples []float32) Contrast {
	const wanted, oneIn = 2048, 500
	step := len(samples)/wanted | 1
	if c := extremes(samples, step, len(samples)/step/oneIn); c.White > c.Black {
		return c
	}
	return extremes(samples, 1, 0)
}

// extremes returns the range of every step-th sample, without the skip lowest and highest.
func extremes(samples []float32, step, skip int) Contrast {
	lowest, negatedHighest := make([]float32, 0, skip+1), make([]float32, 0, skip+1)
	for i := 0; i < len(samples); i += step {
		if v := samples[i]; v-v == 0 {
			lowest, negatedHighest = keepLowest(lowest, v), keepLowest(negatedHighest, -v)
		}
	}
	if len(lowest) == 0 {
		return Contrast{}
	}
	return Contrast{lowest[len(lowest)-1], -negatedHighest[len(lowest)-1]}
}

// keepLowest adds v to a sorted slice, and drops the highest value if the slice is at its capacity.
func keepLowest(sorted []float32, v float32) []float32 {
	if len(sorted) == cap(sorted) && v >= sorted[len(sorted)-1] {
		return sorted
	}
	i, _ := slices.BinarySearch(sorted, v)
	return slices.Insert(sorted[:min(len(sorted), cap(sorted)-1)], i, v)
}
