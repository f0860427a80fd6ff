package artefacts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

const (
	// The two halves of the lines must have this much more in common than sets them apart. Chance gives 1 ± 0.15.
	leastShared = 1.7
	// Scan lines are as rough as white noise, which has a roughness of 1. A blurred picture of stripes has far less.
	leastRoughness = 0.3
	// mostPeriodic is the autocorrelation above which they are a grating.
	mostPeriodic = 0.5
	// Beside what varies along a line, they are large enough to matter, and small enough not to be a bar code.
	leastBesideNoise, mostBesidePicture = 0.15, 3
	// mostScreened is enough lines to tell whether there are any.
	mostScreened = 256
)

// thirdDifference, of the steps between lines, is the fourth of their levels. It is scaled to keep white noise's size.
func thirdDifference(steps []float32) float32 {
	const norm = 8.3666 // √70
	return (steps[3] - steps[0] + 3*(steps[1]-steps[2])) / norm
}

// scanLineOffsets returns the level of each line, and takes that out of the steps, or is nil if there are no scan lines.
func (e *examination) scanLineOffsets(l lineSet) []float32 {
	if !halvesAgree(l) {
		return nil
	}
	common, segments := make([]float32, l.lines), make([]float32, 0, l.segments)
	for i := range common {
		common[i] = float32(math.NaN())
		if segments = slices.DeleteFunc(append(segments[:0], l.line(i)...), func(v float32) bool { return v-v != 0 }); len(segments) > 0 {
			common[i] = robust.Median(segments)
		}
	}
	rough := make([]float32, len(common)-3)
	for i := range rough {
		rough[i] = thirdDifference(common[i:])
	}
	size := robust.Spread(slices.Clone(rough))
	if size < leastRoughness*robust.Spread(slices.Clone(common))/math.Sqrt2 || isPeriodic(rough, size) ||
		size < leastBesideNoise*e.variationAlong(l, 0) || size > mostBesidePicture*e.variationAlong(l, 1) {
		return nil
	}
	offsets := make([]float32, l.lines+1)
	for i, step := range common {
		if step-step != 0 {
			step = 0
		}
		offsets[i+1] = offsets[i] + step
		for k := range l.segments {
			l.line(i)[k] -= step
		}
	}
	middle := robust.Median(slices.Clone(offsets))
	for i := range offsets {
		offsets[i] -= middle
	}
	return offsets
}

// halvesAgree reports whether the first and second halves of the lines share their fine changes from line to line.
func halvesAgree(l lineSet) bool {
	var sums, differences []float32
	for i := 0; i+4 <= l.lines; i += 1 + l.lines/mostScreened {
		var rough []float32
		for k := range l.segments {
			if v := thirdDifference([]float32{l.line(i)[k], l.line(i + 1)[k], l.line(i + 2)[k], l.line(i + 3)[k]}); v-v == 0 {
				rough = append(rough, v)
			}
		}
		var first, second float32
		half := len(rough) / 2
		for k := range half {
			first, second = first+rough[k], second+rough[half+k]
		}
		if half > 0 {
			sums, differences = append(sums, (first+second)/float32(half)), append(differences, (first-second)/float32(half))
		}
	}
	// Fewer lines leave more to chance.
	margin := float32(max(1, math.Sqrt(math.Sqrt(mostScreened/2/float64(max(1, len(sums)))))))
	return len(sums) >= leastSide && robust.Spread(sums) > leastShared*margin*robust.Spread(differences)
}

// isPeriodic reports whether values, of which most are about size, repeat beyond the reach of their own differences.
func isPeriodic(values []float32, size float32) bool {
	const firstLag, lastLag, outlier = 5, 40, 3
	held := make([]float64, len(values))
	for i, v := range values {
		if v-v == 0 {
			held[i] = float64(max(-outlier*size, min(outlier*size, v)))
		}
	}
	for lag := firstLag; lag <= min(lastLag, len(held)/4); lag++ {
		if math.Abs(floats.Dot(held[lag:], held[:len(held)-lag])) > mostPeriodic*floats.Dot(held, held) {
			return true
		}
	}
	return false
}

// variationAlong returns the standard deviation of the pixels along the lines, over a probe's shorter or longer distance.
// It is mostly noise over the first. Over the second it includes the sample, however sparse that is.
func (e *examination) variationAlong(l lineSet, distance int) float32 {
	var differences []float32
	var squares float64
	for _, p := range e.probes {
		d := p.across[distance]
		if l.transposed {
			d = p.down[distance]
		}
		if d-d == 0 {
			differences, squares = append(differences, d), squares+float64(d)*float64(d)
		}
	}
	if distance == 0 {
		return robust.Spread(differences) / math.Sqrt2
	}
	return float32(math.Sqrt(squares / float64(2*len(differences))))
}
