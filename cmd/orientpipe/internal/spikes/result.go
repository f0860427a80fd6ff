package spikes

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

// result is what is stored of one input. A number that does not exist is NaN.
type result struct {
	// Failed says that a page could not be scanned.
	Failed  bool
	Message string

	Lines, Events, Uncertified int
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
	messages                       []string
	noises, blurs, deltas, lambdas []float64
	slack                          float64
	// squares is the residual's sum of squares over samples, in units of each line's noise.
	squares, samples float64
	varies           bool
	stop             cbp.Stop
}

func (t *tally) add(line scanline) {
	t.Lines++
	t.Events += len(line.Events)
	t.noises, t.deltas, t.lambdas = append(t.noises, line.Noise), append(t.deltas, line.Delta), append(t.lambdas, line.Lambda)
	t.Objective += line.Objective
	t.slack += line.Objective * line.Gap
	if line.Stop != cbp.Certified {
		t.Uncertified++
		t.stop = line.Stop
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

// warn puts a message in the summary and on the terminal.
func (t *tally) warn(task *batch.Task, format string, args ...any) {
	t.messages = append(t.messages, fmt.Sprintf(format, args...))
	task.Notef(format, args...)
}

// misfit returns the residual's root mean square, in units of the noise.
func (t *tally) misfit() float64 { return math.Sqrt(t.squares / t.samples) }

func (t *tally) finish(task *batch.Task) result {
	t.Noise, t.Blur, t.Delta, t.Lambda = median(t.noises), median(t.blurs), median(t.deltas), median(t.lambdas)
	t.Residual = t.Noise * t.misfit()
	if t.slack > 0 {
		t.Gap = t.slack / t.Objective
	}
	switch {
	case t.Uncertified > 0:
		t.warn(task, "not certified: on %d of %d lines the solver %v, with a duality gap of %.2g; a larger --lambda helps", t.Uncertified, t.Lines, t.stop, t.Gap)
	case t.Events > 0 || t.Failed:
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
	slices.Sort(values)
	return values[len(values)/2]
}

// eventColumns start every table of events.
var eventColumns = []string{"line", "position", "amplitude", "template", "position_se", "amplitude_se"}

// startEvent writes the cells of eventColumns.
func startEvent(table *batch.CSV, line int, e cbp.Event, template string) *batch.CSV {
	return table.Int(line).Fixed(e.Position, 5).Float(e.Amplitude, 7).Text(template).Float(e.PositionError, 3).Float(e.AmplitudeError, 3)
}
