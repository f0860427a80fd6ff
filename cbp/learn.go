package cbp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

// MaxWaveforms is the most that [Learn] looks for.
const MaxWaveforms = 8

// Waveform is the typical shape of a kind of event, in the signal's units.
type Waveform struct {
	Samples []float64
	// Origin indexes the sample that is farthest from zero. Pass both to [SampledAt].
	Origin int
	// Peaks is how many the waveform was made from.
	Peaks int
}

// LearnOptions say what [Learn] looks for.
type LearnOptions struct {
	// Count is the number of waveforms. At zero it is as many as are clearly distinct.
	Count int
	// Signed takes a wave and its negative for one waveform.
	Signed bool
}

// Learn finds the waveforms of the events in some stretches of signal, largest first, by clustering
// their large peaks. Events that differ only in size share a waveform.
func Learn(ctx context.Context, stretches [][]float64, o LearnOptions) ([]Waveform, error) {
	if o.Count < 0 || o.Count > MaxWaveforms {
		return nil, fmt.Errorf("from 1 to %d waveforms can be learnt, not %d", MaxWaveforms, o.Count)
	}
	for _, y := range stretches {
		if err := checkFinite(y, 0); err != nil {
			return nil, err
		}
	}
	peaks, scale := findPeaks(stretches)
	if len(peaks) < max(1, o.Count) {
		return nil, fmt.Errorf("%w: %d stand clear of the noise", ErrNoPeaks, len(peaks))
	}
	l := learner{scale: scale, signed: o.Signed}
	best := l.cluster(peaks, nil)
	// With three kinds, two clusters are not distinct, so the search goes on a little past a failure.
	const patience = 2
	for clusters := best; len(clusters) < cmp.Or(o.Count, min(MaxWaveforms, len(best)+patience)); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		more, distinct := l.grow(peaks, clusters)
		if more == nil && o.Count > 0 {
			return nil, fmt.Errorf("the %d large peaks fall into %d kinds at most, not %d", len(peaks), len(clusters), o.Count)
		} else if more == nil {
			break
		}
		if clusters = more; distinct || o.Count > 0 {
			best = more
		}
	}
	var waveforms []Waveform
	for _, c := range best {
		waveforms = append(waveforms, l.waveform(c))
	}
	slices.SortStableFunc(waveforms, func(a, b Waveform) int { return cmp.Compare(floats.Norm(b.Samples, 2), floats.Norm(a.Samples, 2)) })
	return waveforms, nil
}

// ErrNoPeaks is what [Learn] reports for a signal without enough large events.
var ErrNoPeaks = errors.New("there are too few peaks to learn a template from")

// Lengths, in scales of the peaks. Shapes are compared on a coarse grid over the core, and may be shifted
// as far as from one lobe of a wave to the next.
const (
	coreScales, shiftScales, gridStep = 6, 3, 0.25
	coreSteps, shiftSteps             = int(coreScales / gridStep), int(shiftScales / gridStep)
	// tailScales is how far a waveform can reach.
	tailScales = 48
)

type learner struct {
	scale  float64
	signed bool
}

// waveform averages a cluster sample by sample, as far out as it stands clear of its own error.
func (l learner) waveform(c cluster) Waveform {
	const clear, leastShare, fewest = 3, 0.03, 6
	peaks := len(c.members)
	if peaks < fewest { // too few for a median to outvote an overlap, so take the one that stands out most sharply
		c.members = []member{slices.MaxFunc(c.members, func(a, b member) int {
			return cmp.Compare(a.size/math.Hypot(a.amplitude, a.misfit), b.size/math.Hypot(b.amplitude, b.misfit))
		})}
	}
	half := min(int(tailScales*l.scale), MaxTemplateLength/2-1)
	var amplitudes []float64
	for _, m := range c.members {
		amplitudes = append(amplitudes, m.amplitude)
	}
	slices.Sort(amplitudes)
	usual := amplitudes[len(amplitudes)/2]
	var rows [][]float64
	for _, m := range c.members {
		row := m.sample(-float64(half), 1, 2*half+1)
		// The level is read on both sides near the peak, since drift and neighbours are farther out.
		floats.AddConst(-robust.Median(slices.Clone(row[half-half/2:half+half/2+1])), row)
		floats.Scale(usual/m.amplitude, row)
		rows = append(rows, row)
	}
	w, errors := pointwiseMedian(rows)
	core := min(half, int(shiftScales*l.scale))
	top := half - core
	for i := top; i <= half+core; i++ {
		if math.Abs(w[i]) > math.Abs(w[top]) {
			top = i
		}
	}
	// The events rise from the level just before them. A tail may still be falling long after.
	floats.AddConst(-robust.Median(slices.Clone(w[max(0, top-int(12*l.scale)):max(1, top-int(coreScales*l.scale))])), w)
	least := max(leastShare*math.Abs(w[top]), clear*spread(slices.Clone(w[:half/2+1]))) // a hum does not average out
	var ends [2]int
	for side, step := range [2]int{-1, 1} {
		ends[side] = top
		for i := top; i >= 0 && i < len(w) && (i-ends[side])*step <= int(l.scale)+1; i += step {
			if math.Abs(w[i]) > max(clear*errors[i], least) {
				ends[side] = i
			}
		}
	}
	// A tail goes on under its error. It is followed while it keeps its sign, at most as far again, and led to zero.
	for side, step := range [2]int{-1, 1} {
		last, length := ends[side], (ends[side]-top)*step
		for next := last + step; next >= 0 && next < len(w) && (next-last)*step < length && w[next]*w[last] > 0; next += step {
			w[next], ends[side] = w[next]*(1-math.Pow(float64((next-last)*step)/float64(length), 4)), next
		}
	}
	first, end := max(0, ends[0]-int(l.scale)-1), min(len(w), ends[1]+int(l.scale)+2)
	return Waveform{Samples: w[first:end], Origin: top - first, Peaks: peaks}
}
