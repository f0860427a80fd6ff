package cbp

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Event is one scaled and shifted copy of a template.
type Event struct {
	// Position is in samples, with the first sample at 0.
	Position float64
	// Amplitude multiplies the template, which has unit norm. On a scanline it is the height of the step or line.
	Amplitude float64
	// Template indexes Options.Templates. On a scanline it is Edge or Line.
	Template int
	// PositionError and AmplitudeError are standard errors, with the neighbouring events unknown too.
	// They are NaN in a raw solution.
	PositionError, AmplitudeError float64
	// Width is, for an edge on a scanline, the distance to the next edge of at least a third of its height,
	// if that goes the other way, and otherwise zero.
	// After a rising edge it is the width of a bright bar or fibre. WidthError is its standard error.
	Width, WidthError float64
	// Unlike marks a wave that no template fits. The event stands at its largest correlation.
	Unlike bool
}

// Stop says why a convex solve ended.
type Stop int

const (
	// Certified means that the duality gap is within the tolerance.
	Certified Stop = iota
	// PrecisionLimit means that rounding kept the gap above the tolerance: the penalty is tiny beside the signal.
	PrecisionLimit
	// WorkLimit means that the solver gave up, after work in proportion to the signal's length.
	WorkLimit
)

// String describes the reason.
func (s Stop) String() string {
	switch s {
	case Certified:
		return "certified"
	case PrecisionLimit:
		return "stopped at the limit of precision"
	case WorkLimit:
		return "stopped at the limit of work"
	}
	return fmt.Sprintf("Stop(%d)", int(s))
}

// Result is what was found in one signal.
type Result struct {
	// Events are in order of position.
	Events []Event
	// Weak are the events that look like background: see [Background]. They are part of the Fit.
	Weak []Event
	// Fit is the model at each sample, Baseline included.
	Fit []float64
	// Baseline is the slow level under the events, at each sample. It is nil in a raw solution, and on a scanline.
	Baseline []float64
	// Offset is the mean of the Baseline.
	Offset float64
	// Stretch is how many times wider than the templates the events were found to be: each is f((m - τ)/Stretch).
	// An amplitude still gives the height. It is 1 in a raw solution.
	Stretch float64
	// Rough says that the events differ from their templates by more than the noise.
	Rough bool
	// Glitches are the samples that stood out too sharply for an event, and were left out.
	Glitches []float64
	// Waves are the middles of the waves that no template fits. Each has at most one event.
	Waves []float64
	// Doubts are reasons not to trust the fit.
	Doubts Doubts
	// Noise, Lambda and Delta are the settings that were used, whether given or estimated.
	Noise, Lambda, Delta float64
	// Objective is ‖y - fit‖²/(2σ²) + λ·Σ|amplitude| at the convex solution, before any refinement.
	Objective float64
	// Gap is the relative duality gap: the optimum is at least Objective·(1 - Gap).
	Gap float64
	// Stop says why the convex solve ended. Unless it is Certified, Gap is above the tolerance.
	Stop Stop
}

func sortEvents(events []Event) {
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.Position, b.Position) })
}

// alike reports whether two events could be parts of one.
func alike(a, b *Event) bool {
	return a.Template == b.Template && (a.Amplitude > 0) == (b.Amplitude > 0)
}

// merged returns one event in place of two that are alike, at their amplitude-weighted position.
func merged(a, b Event) Event {
	total := a.Amplitude + b.Amplitude
	a.Position, a.Amplitude = a.Position+(b.Position-a.Position)*b.Amplitude/total, total
	return a
}

// compact drops the events whose amplitude is zero, and sorts the rest.
func compact(events []Event) []Event {
	events = slices.DeleteFunc(events, func(e Event) bool { return e.Amplitude == 0 })
	sortEvents(events)
	return events
}

// Merge joins events of the same template and sign that are within a distance of each other, closest
// first, at their amplitude-weighted position. It reuses the memory of events, and returns them in order.
func Merge(events []Event, within float64) []Event {
	type pair struct {
		left, right int
		distance    float64
	}
	var pairs []pair
	for {
		events, pairs = compact(events), pairs[:0]
		for i := range events {
			for k := i + 1; k < len(events) && events[k].Position-events[i].Position <= within; k++ {
				if alike(&events[i], &events[k]) {
					pairs = append(pairs, pair{i, k, events[k].Position - events[i].Position})
					break
				}
			}
		}
		if len(pairs) == 0 {
			return events
		}
		slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.distance, b.distance) })
		for _, p := range pairs {
			// A pair that an earlier merge has moved or used up waits for the next round.
			a, b := &events[p.left], &events[p.right]
			if a.Amplitude != 0 && b.Amplitude != 0 && math.Abs(b.Position-a.Position) <= p.distance {
				*a, b.Amplitude = merged(*a, *b), 0
			}
		}
	}
}
