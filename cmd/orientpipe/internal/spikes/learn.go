package spikes

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
	"github.com/orientpipe/orientpipe/internal/number"
)

// Templates are learnt from at most so many samples of a file, in stretches of at most so many.
const learntSamples, learntStretch = 1 << 20, 1 << 16

// learningBytes is about what that takes.
const learningBytes = 50 * learntSamples

// learn finds a file's templates. It saves waveforms, and returns how to ask for the same again.
func (spec templateSpec) learn(ctx context.Context, task *batch.Task, set *signals.Set, signed bool) (templates []*cbp.Template, again []string, err error) {
	stretches, err := someStretches(set)
	if err != nil {
		return nil, nil, err
	}
	// A family has its own sign, so a wave that points the other way must still give its width.
	waveforms, err := cbp.Learn(ctx, stretches, cbp.LearnOptions{Count: spec.count, Signed: signed || spec.family != nil})
	if err != nil {
		return nil, nil, err
	}
	if spec.family != nil {
		f, text, err := spec.family.fit(waveforms[0])
		return []*cbp.Template{f}, []string{text}, err
	}
	for k, w := range waveforms {
		f, err := cbp.SampledAt(w.Samples, float64(w.Origin))
		if err != nil {
			return nil, nil, fmt.Errorf("of the waveform that was learnt, %w", err)
		}
		suffix := fmt.Sprintf(".template-%d.csv", k)
		templates, again = append(templates, f), append(again, task.Name+suffix)
		err = task.WriteFile(suffix, func(out io.Writer) error {
			table := batch.NewCSV(out, lagHeading, "value")
			for i, v := range w.Samples {
				table.Int(i-w.Origin).Float(v, -1).End()
			}
			return table.Flush()
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return templates, again, nil
}

// someStretches reads stretches that are spread evenly over the signals, and along them.
func someStretches(set *signals.Set) (stretches [][]float64, err error) {
	var total, passed, taken float64
	for k := range set.Count {
		total += float64(set.Len(k))
	}
	for k := range set.Count {
		n := set.Len(k)
		for i, count := 0, (n+learntStretch-1)/learntStretch; i < count; i++ {
			first, end := i*n/count, (i+1)*n/count
			if passed += float64(end - first); taken > learntSamples*(passed-float64(end-first))/total {
				continue
			}
			y, err := set.Read(k, first, end)
			if err != nil {
				return nil, err
			}
			bridgeMarkers(y, 0, 0)
			stretches, taken = append(stretches, y), taken+float64(len(y))
		}
	}
	return stretches, nil
}

// fit finds the member of the family that correlates best with a waveform, by a pattern search
// in the logarithms of its parameters and in its position.
func (kind family) fit(w cbp.Waveform) (*cbp.Template, string, error) {
	width := max(1, float64(len(w.Samples))/8)
	best := append(kind.start(width), 0)
	shift, model := len(best)-1, make([]float64, len(w.Samples))
	match := func(p []float64) float64 {
		f, err := kind.build(p)
		if err != nil {
			return 0
		}
		for i := range model {
			model[i], _ = f.At(float64(i-w.Origin) + f.PeakTime() - p[shift])
		}
		return math.Abs(stat.Correlation(model, w.Samples, nil))
	}
	score := match(best)
	for step := 0.5; step > 0.002; {
		before := score
		for k := range best {
			for _, change := range [2]float64{step, -step} {
				trial := slices.Clone(best)
				if trial[k] *= math.Exp(change); k == shift {
					trial[k] = best[k] + 2*change*width
				}
				if s := match(trial); s > score+1e-7 {
					best, score = trial, s
				}
			}
		}
		if !(score > before) {
			step /= 2
		}
	}
	var arguments []string
	for k, name := range kind.parameters {
		arguments = append(arguments, name+"="+number.Significant(best[k], 4))
	}
	text := strings.Join(arguments, ",")
	f, err := kind.parse(text) // as rounded, so that the text gives the same events
	return f, kind.name + ":" + text, err
}
