package cbp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

const (
	// A peak stands out by this many spreads, and is at least this share of the typical one.
	peakSpreads, peakShare = 4.5, 0.3
	// mostPeaks is as many as an average needs.
	mostPeaks = 400
)

// peak is a place in a signal where an event of unknown shape seems to be.
type peak struct {
	y        []float64
	at, size float64
}

// sample returns n values a step apart, from a time relative to the peak, by cubic interpolation.
// The signal's end values go on beyond it.
func (p peak) sample(from, step float64, n int) []float64 {
	values := make([]float64, n)
	y := func(i int) float64 { return p.y[min(max(i, 0), len(p.y)-1)] }
	for k := range values {
		t := p.at + from + float64(k)*step
		i := int(math.Floor(t))
		u, a, b, c, d := t-float64(i), y(i-1), y(i), y(i+1), y(i+2)
		values[k] = b + u*(c-a+u*(2*a-5*b+4*c-d+u*(3*(b-c)+d-a)))/2
	}
	return values
}

// vertex returns where the parabola through three values a step apart peaks, in steps from the middle one.
func vertex(before, middle, after float64) float64 {
	if curvature := before - 2*middle + after; curvature < 0 {
		return (before - after) / (2 * curvature)
	}
	return 0
}

// curvature returns minus the second difference of y over a distance, after averaging over as much twice.
// It is blind to a baseline's level and slope, and zero near the ends.
func curvature(y []float64, distance int) []float64 {
	x := slices.Clone(y)
	for range 2 {
		sums := floats.CumSum(make([]float64, len(x)+1), append([]float64{0}, x...))
		x = x[:max(0, len(x)-distance+1)]
		floats.SubTo(x, sums[min(distance, len(sums)):], sums[:len(x)])
	}
	out := make([]float64, len(y))
	for i := distance; i+distance < len(x); i++ {
		out[i+distance-1] = (2*x[i] - x[i-distance] - x[i+distance]) / float64(distance*distance)
	}
	return out
}

// findPeaks returns the large peaks and troughs at the scale at which they stand out most.
// That scale is about the standard deviation of a Gaussian as wide as their main lobe.
func findPeaks(stretches [][]float64) (best []peak, scale float64) {
	var cleaned [][]float64
	longest, total := 0, 0
	sharpest, _ := Gauss(minWidth)
	ratio := glitchRatio([]*Template{sharpest})
	for _, y := range stretches {
		if len(y) > 2*glitchReach {
			y = slices.Clone(y)
			floats.AddConst(-y[0], y)
			removeGlitches(y, ratio)
			cleaned, longest, total = append(cleaned, y), max(longest, len(y)), total+len(y)
		}
	}
	floor, bestMerit := noiseFloor(cleaned), 0.0
	for distance := 1; distance <= min(longest/8, MaxTemplateLength/8); distance += max(1, distance*2/5) {
		var peaks []peak
		var some []float64
		for _, y := range cleaned {
			c := curvature(y, distance)
			some = append(some, thinnedTo(c[min(2*distance, len(c)):max(min(2*distance, len(c)), len(c)-2*distance)], maxNoiseSamples/len(cleaned)+8)...)
			peaks = append(peaks, extrema(y, c, 3*distance)...)
		}
		sizes := make([]Event, len(peaks))
		for i, p := range peaks {
			sizes[i].Amplitude = p.size
		}
		noise := max(robust.Spread(some), 2*floor/math.Sqrt(float64(distance)))
		sizes = slices.DeleteFunc(sizes, func(e Event) bool { return e.Amplitude <= peakSpreads*noise })
		typical := typicalAmplitude(sizes)
		peaks = slices.DeleteFunc(peaks, func(p peak) bool { return p.size <= max(peakSpreads*noise, peakShare*typical) })
		// In a clean signal every scale stands out without end, so the noise is at least a share of the peaks.
		merit := typical * math.Sqrt(float64(len(peaks))) / max(noise, typical/100) * math.Sqrt(typical)
		// Noise has a few such peaks too, but only just that tall.
		byChance := typical < (peakSpreads+1.5)*noise && len(peaks) < 10+total/(2000*distance)
		if merit > bestMerit && !byChance {
			best, bestMerit, scale = peaks, merit, max(1, float64(distance)/2)
		}
	}
	return thinnedTo(best, mostPeaks), scale
}

// extrema returns the places where c is farther from zero than anywhere within a distance.
func extrema(y, c []float64, within int) (peaks []peak) {
	for i := 1; i+1 < len(c); i++ {
		size := math.Abs(c[i])
		if size <= math.Abs(c[i-1]) || size < math.Abs(c[i+1]) {
			continue
		}
		if floats.Norm(c[max(0, i-within):min(len(c), i+within+1)], math.Inf(1)) == size {
			peaks = append(peaks, peak{y, float64(i) + vertex(math.Abs(c[i-1]), size, math.Abs(c[i+1])), size})
			i += within
		}
	}
	return peaks
}
