package cbp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// The noise's level is measured in windows of this many durations, and at least this many samples.
	loudDurations, loudSamples = 8, 96
	// A window is taken as it is from surelyLoud times the usual level, and as usual up to byChance times.
	byChance, surelyLoud = 1.5, 2
)

// loudness is the noise in each window of a trace over the usual one: above 1 in a burst of muscle noise, say.
// It is nil if there is no such window.
type loudness []float64

// measureLoudness works on what is unexplained so far, filtered so that events reach few of its samples.
func (s *Solver) measureLoudness(t *trace, unexplained []float64, noise noiseModel) loudness {
	count := len(unexplained) / int(max(loudSamples, loudDurations*s.duration))
	if count < 3 || t.given > 0 {
		return nil
	}
	filter := noise.taps
	if noise.white() {
		filter = differenceWeights(4)
	}
	x := whiten(make([]float64, len(unexplained)), unexplained, filter)
	// Noise that is below what is assumed anyway needs no allowance.
	usual := max(t.spread(x), t.floor*floats.Norm(filter, 2)) * noise.assumed / noise.sigma
	l := make(loudness, count)
	for k := range l {
		ratio := spread(thinnedTo(x[k*len(x)/count:(k+1)*len(x)/count], loudSamples)) / usual
		l[k] = max(1, min(ratio, 1+(ratio-byChance)*(surelyLoud-1)/(surelyLoud-byChance)))
	}
	if slices.Max(l) == 1 {
		return nil
	}
	return l
}

// at interpolates at a position in a trace of n samples. A loud window counts as loud up to its ends.
func (l loudness) at(position float64, n int) float64 {
	if l == nil {
		return 1
	}
	place := min(max(position+0.5, 0)/float64(n), 1-1e-12) * float64(len(l))
	k := int(place)
	left, right := max(l[max(k-1, 0)], l[k]), max(l[k], l[min(k+1, len(l)-1)])
	return left + (place-float64(k))*(right-left)
}

// even divides x by the loudness.
func (l loudness) even(x []float64) {
	for i := 0; l != nil && i < len(x); i++ {
		x[i] /= l.at(float64(i), len(x))
	}
}

// fellTo reports whether some window has turned out far quieter: it was events that made it loud.
func (l loudness) fellTo(next loudness) bool {
	for k, before := range l {
		if before > surelyLoud && (next == nil || before > surelyLoud*next[k]) {
			return true
		}
	}
	return false
}
