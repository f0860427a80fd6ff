package cbp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// localFit refines the positions and amplitudes of a few events by Levenberg-Marquardt, with the others held still.
type localFit struct {
	templates []*Template
	// width is the smallest of the templates', which sets the scale of a step in position.
	width           float64
	variance, ridge float64
	residual        column // of the whole signal

	memory          arena
	columns         []column
	matrix          normalMatrix
	gradient, slope []float64
	moved           []Event
	// target is what the group in hand should explain, and misfit what it leaves.
	target, misfit, best column
}

// render returns the template of an event and its derivative in time, on the signal's samples.
func (l *localFit) render(e Event) (value, slope column) {
	f := l.templates[e.Template]
	first, end := f.covers(e.Position, len(l.residual.values))
	if e.Amplitude == 0 {
		end = first
	}
	value, slope = column{first, l.memory.take(end - first)}, column{first, l.memory.take(end - first)}
	f.render(e.Position, first, value.values, slope.values)
	return value, slope
}

func (l *localFit) renderAll(events []Event) {
	l.memory.reset()
	l.columns = l.columns[:0]
	for _, e := range events {
		value, slope := l.render(e)
		l.columns = append(l.columns, value, slope)
	}
}

// linearise sets up the normal equations of events against the residual, and returns their columns.
func (l *localFit) linearise(events []Event) []column {
	l.renderAll(events)
	l.buildEquations(events, l.residual)
	return l.columns
}

// buildEquations works from the rendered columns. Each event's unknowns are the change in its
// amplitude, and the change in its position times minus its amplitude.
func (l *localFit) buildEquations(events []Event, misfit column) {
	l.matrix.build(l.columns)
	buffer.Resize(&l.gradient, len(l.columns))
	for i, c := range l.columns {
		l.gradient[i] = c.dot(misfit)
	}
	for i, e := range events {
		l.matrix.rows[2*i][0] += l.ridge
		l.gradient[2*i] -= l.ridge * e.Amplitude
	}
}

// cost leaves in misfit what the rendered events do not explain of the target.
func (l *localFit) cost(events []Event) float64 {
	l.misfit = column{l.target.first, append(l.misfit.values[:0], l.target.values...)}
	var cost float64
	for i, e := range events {
		l.columns[2*i].addTo(l.misfit, -e.Amplitude)
		cost += l.ridge * e.Amplitude * e.Amplitude
	}
	return cost + floats.Dot(l.misfit.values, l.misfit.values)
}

// replace refines trial as a stand-in for current. If the cost rises by less than allowance,
// it brings the residual up to date and returns true.
func (l *localFit) replace(current, trial []Event, allowance float64) bool {
	// Events stay within [lo, hi], and so within the samples of the target.
	n := len(l.residual.values)
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, e := range current {
		lo, hi = min(lo, e.Position-3*l.width), max(hi, e.Position+3*l.width)
	}
	first, end := n, 0
	for _, e := range current {
		f := l.templates[e.Template]
		first, end = min(first, max(0, int(lo+f.lo)-1)), max(end, min(n, int(hi+f.hi)+2))
	}
	first = min(first, end)
	stretch := l.residual.values[first:end]
	l.target = column{first, append(l.target.values[:0], stretch...)}
	before := floats.Dot(stretch, stretch)
	l.renderAll(current)
	for i, e := range current {
		l.columns[2*i].addTo(l.target, e.Amplitude)
		before += l.ridge * e.Amplitude * e.Amplitude
	}
	cost := before
	if slices.EqualFunc(current, trial, samePlaceAndSize) {
		l.best = column{first, append(l.best.values[:0], stretch...)}
	} else {
		l.renderAll(trial)
		cost = l.cost(trial)
		l.best, l.misfit = l.misfit, l.best
	}
	if l.minimise(trial, cost, lo, hi, before, before+allowance) >= before+allowance {
		return false
	}
	copy(stretch, l.best.values)
	return true
}

func samePlaceAndSize(a, b Event) bool { return a.Position == b.Position && a.Amplitude == b.Amplitude }

// minimise improves the rendered events in place, given their cost and their misfit in best, and returns their new cost.
// It gives up early when that is not going to get below goal.
func (l *localFit) minimise(events []Event, cost, lo, hi, start, goal float64) float64 {
	const (
		maxSteps = 40
		// settled is the gain, in σ², that is not worth a step: each event is then within a twentieth of its standard error.
		settled = 0.003
		// hope is how much more than the linear model promises may yet be gained.
		hope = 500
	)
	damping := 1e-4
	for steps := 0; steps < maxSteps && damping < 1e4; steps++ {
		l.buildEquations(events, l.best)
		l.slope = append(l.slope[:0], l.gradient...)
		l.matrix.factor(damping)
		l.matrix.solve(l.gradient)
		promised := floats.Dot(l.slope, l.gradient)
		// A trial that must beat the start is at its optimum but for the change. One that may cost more has far to move.
		if promised < settled*l.variance*float64(len(events)) || cost-goal > hope*promised && (steps >= 2 || goal < start) {
			break
		}
		l.moved = append(l.moved[:0], events...)
		for i := range l.moved {
			if e := &l.moved[i]; e.Amplitude != 0 {
				shift := min(max(-l.gradient[2*i+1]/e.Amplitude, -l.width/2), l.width/2)
				e.Position = min(max(e.Position+shift, lo), hi)
				e.Amplitude *= max(1+l.gradient[2*i]/e.Amplitude, 0.05) // it keeps its sign
			}
		}
		l.renderAll(l.moved)
		gain := cost - l.cost(l.moved)
		if math.Abs(gain) < settled*l.variance {
			break
		}
		if !(gain > 0) {
			damping = max(10*damping, 1e-3)
			l.renderAll(events)
			continue
		}
		copy(events, l.moved)
		l.best, l.misfit = l.misfit, l.best
		cost, damping = cost-gain, damping/5
		if steps >= 3 && cost-goal > 2*maxSteps*gain {
			break
		}
	}
	return cost
}
