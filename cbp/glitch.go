package cbp

import (
	"math"
	"slices"
)

const (
	// glitchNoises is how far a glitch stands out, in standard deviations of the change between samples.
	glitchNoises = 6
	// glitchReach is the samples on either side that are looked at.
	glitchReach = 6
)

// standsOut returns a sample's median of five, its distance from that, and the range of the nine medians around it.
func standsOut(y []float64, i int) (smooth, excess, swing float64) {
	lo, hi := math.Inf(1), math.Inf(-1)
	for centre := i - 4; centre <= i+4; centre++ {
		var five [5]float64
		for k := range five {
			at := max(centre+k-2, 2-centre-k) // mirrored at the ends
			five[k] = y[max(0, min(at, 2*len(y)-2-at))]
		}
		slices.Sort(five[:])
		if lo, hi = min(lo, five[2]), max(hi, five[2]); centre == i {
			smooth = five[2]
		}
	}
	return smooth, math.Abs(y[i] - smooth), hi - lo
}

// glitchRatio returns the excess over the swing that no event reaches.
func glitchRatio(templates []*Template) float64 {
	const safety = 3
	ratio := 1.0
	for _, f := range templates {
		samples := f.shifted(-f.peakTime, int(f.lo-f.peakTime)-glitchReach, f.length()+2*glitchReach)
		for i := range samples {
			if _, excess, swing := standsOut(samples, i); excess > 0.01*math.Abs(f.peak) {
				ratio = max(ratio, safety*excess/swing)
			}
		}
	}
	return ratio
}

// removeGlitches replaces by their median of five the samples that stand out more sharply than noise
// or an event can, one or two at a time, and returns where they were.
func removeGlitches(y []float64, ratio float64) (places []float64) {
	step, extent := smallestStep([][]float64{y})
	least := glitchNoises * max(differenceNoise([][]float64{y}, 1), min(step, extent/16)/2)
	var values []float64
	for i, v := range y {
		// A glitch is far from the sample two places before it, or after it at the start, and to the same side of both.
		before, after := v-y[max(0, min(len(y)-1, max(i-2, 2-i)))], v-y[max(0, min(i+2, 2*len(y)-4-i))]
		if (before > least/2 && after > least/2) || (before < -least/2 && after < -least/2) || i == 1 || i == len(y)-2 {
			if smooth, excess, swing := standsOut(y, i); excess > least+ratio*swing {
				places, values = append(places, float64(i)), append(values, smooth)
			}
		}
	}
	for k, i := range places {
		y[int(i)] = values[k]
	}
	return places
}
