package spikes

import (
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/internal/robust"
)

// result is what is stored of one input. A number that does not exist is NaN.
type result struct {
	// Failed says that a page could not be scanned.
	Failed  bool
	Message string

	Lines, Events, Weak, Uncertified int
	// Templates is what was learnt or fitted, as --template takes it. Stretch is 0 for an image.
	Templates string
	Stretch   float64
	// Noise, Blur, Delta and Lambda are medians over the lines.
	Noise, Blur, Delta, Lambda float64
	Residual, Objective, Gap   float64

	Pictures []picture
}

// picture holds the suffixes of what the report shows, and of what a click on that opens.
type picture struct{ Shown, Full string }

// tally gathers the lines of an input into its result.
type tally struct {
	result
	messages                                  []string
	noises, blurs, deltas, lambdas, stretches []float64
	// lineFailed says that a part of the line in hand was not certified.
	lineFailed bool
	background int
	slack      float64
	// squares is the residual's sum of squares over samples, in units of each line's noise.
	squares, samples float64
	varies           bool
	stop             cbp.Stop
}

// add takes a line, or a part of one.
func (t *tally) add(line scanline, begins bool) {
	t.noises, t.deltas, t.lambdas = append(t.noises, line.Noise), append(t.deltas, line.Delta), append(t.lambdas, line.Lambda)
	if line.Baseline != nil {
		t.stretches = append(t.stretches, line.Stretch)
	}
	t.Objective += line.Objective
	t.slack += line.Objective * line.Gap
	if t.lineFailed = t.lineFailed && !begins; line.Stop != cbp.Certified && !t.lineFailed {
		t.Uncertified++
		t.stop, t.lineFailed = line.Stop, true
	}
	previous := math.NaN()
	for i, v := range line.Samples {
		if miss := (v - line.Fit[i]) / line.Noise; !math.IsNaN(miss) {
			t.squares += miss * miss
			t.samples++
			t.varies = t.varies || v < previous || v > previous
			previous = v
		}
	}
}

func (t *tally) count(events []judged) {
	for _, e := range events {
		if e.reason == "" {
			t.Events++
		} else if t.Weak++; e.reason == background {
			t.background++
		}
	}
}

// warn puts a message in the summary and on the terminal.
func (t *tally) warn(task *batch.Task, format string, args ...any) {
	t.messages = append(t.messages, fmt.Sprintf(format, args...))
	task.Notef(format, args...)
}

// misfit returns the residual's root mean square, in units of the noise.
func (t *tally) misfit() float64 { return math.Sqrt(t.squares / t.samples) }

func (t *tally) finish(task *batch.Task) result {
	t.Noise, t.Blur, t.Delta, t.Lambda = median(t.noises), median(t.blurs), median(t.deltas), median(t.lambdas)
	t.Stretch = robust.Median(t.stretches)
	t.Residual = t.Noise * t.misfit()
	if t.slack > 0 {
		t.Gap = t.slack / t.Objective
	}
	if t.background > 0 {
		t.messages = append(t.messages, fmt.Sprintf("weak events that look like background: %d, in %s (--min-height sets the limit)", t.background, path.Base(task.Name)+weakSuffix))
	}
	switch {
	case t.Uncertified > 0:
		t.warn(task, "not certified: on %d of %d lines the solver %v, with a duality gap of %.2g; a larger --lambda helps", t.Uncertified, t.Lines, t.stop, t.Gap)
	case t.Events+t.Weak > 0 || t.Failed:
	case t.samples == 0:
		t.messages = append(t.messages, "no events: no line has 3 pixels in a row that are not missing")
	case !t.varies:
		t.messages = append(t.messages, "no events: every line is constant")
	default:
		t.messages = append(t.messages, "no events: nothing rises above the noise")
	}
	if !t.varies { // the solver then worked with stand-ins
		t.Noise, t.Blur, t.Lambda = math.NaN(), math.NaN(), math.NaN()
	}
	t.Message = strings.Join(t.messages, "; ")
	return t.result
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return robust.Median(values)
}
