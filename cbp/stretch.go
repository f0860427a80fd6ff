package cbp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

const (
	// The templates are stretched by a factor from 1/mostStretch to mostStretch, if it is leastStretch from 1.
	leastStretch, mostStretch = 0.03, 4
	// stretchStep is the change in the logarithm of the width over which its effect is measured.
	stretchStep = 0.05
)

// stretched returns the template as much longer about its peak, at unit norm.
func (f *Template) stretched(factor float64) *Template {
	g := newTemplate(func(t float64) (float64, float64) {
		value, slope := f.lookUp(min(max(f.peakTime+(t-f.peakTime)/factor, f.lo), f.hi))
		return value, slope / factor
	}, f.peakTime+(f.lo-f.peakTime)*factor, f.peakTime+(f.hi-f.peakTime)*factor)
	g.samples = f.samples
	return g
}

func stretchAll(templates []*Template, factor float64, taps []float64) (all []*Template) {
	for _, f := range templates {
		if f = f.stretched(factor); len(taps) > 1 {
			f, _ = f.filtered(taps)
		}
		all = append(all, f)
	}
	return all
}

// widthErrors returns, for each large event, the logarithm of the stretch that its residual asks for, and the same
// in standard errors. Wider is the refiner's templates, stretched by one step.
func (r *refiner) widthErrors(wider []*Template) (errors, scores []float64) {
	other := localFit{templates: wider, residual: r.residual}
	typical := typicalAmplitude(r.events)
	for _, e := range r.events {
		if math.Abs(e.Amplitude) < typical/4 {
			continue
		}
		r.memory.reset()
		value, slope := r.render(e)
		other.memory.reset()
		wide, _ := other.render(e)
		first := min(value.first, wide.first)
		change := column{first, make([]float64, max(value.end(), wide.end())-first)}
		wide.addTo(change, 1)
		// Only the part of the change counts that the amplitude and the position cannot follow.
		for _, c := range []column{value, slope} {
			c.addTo(change, -c.dot(change)/max(c.dot(c), 1e-30))
		}
		norm := math.Sqrt(max(change.dot(change), 1e-30))
		along := change.dot(r.residual) / norm * math.Copysign(1, e.Amplitude)
		errors, scores = append(errors, stretchStep*along/(norm*math.Abs(e.Amplitude))), append(scores, along/math.Sqrt(r.variance))
	}
	return errors, scores
}

// findStretch returns the factor by which most events are wider than the templates, or 1.
// Left alone, a template that is too narrow fits each event as two. It uses up the refiner's fit.
func (s *Solver) findStretch(ctx context.Context, f *fit) (float64, error) {
	const rounds, significance = 12, 2.5
	const widestPair = 1.8 // two events that are farther apart are not merged
	r := &s.refiner
	if len(r.events) == 0 || f.kind == bursts || f.kind == exact && pileExcess(r.events, s.duration, len(f.residual)) < piledExcess/2 {
		return 1, nil
	}
	split, splitEvents := r.squares(), len(r.events)
	if err := r.dropMismatch(ctx, roughMismatch); err != nil {
		return 1, err
	}
	factor, doubt := 1.0, 0.0
	for range rounds {
		errors, _ := r.widthErrors(stretchAll(s.templates, factor*math.Exp(stretchStep), f.noise.taps))
		step := min(max(robust.Median(errors), -0.3), 0.3)
		if doubt = spread(errors) / math.Sqrt(float64(len(errors))); math.Abs(step) < leastStretch/6 {
			break
		}
		factor = min(max(factor*math.Exp(step), 1.0/mostStretch), mostStretch)
		templates := stretchAll(s.templates, factor, f.noise.taps)
		if slices.ContainsFunc(templates, func(g *Template) bool { return g.width < minWidth || g.length() > 2*MaxTemplateLength }) {
			return 1, nil
		}
		addEvents(r.residual.values, r.events, r.templates, 1)
		r.templates = templates
		addEvents(r.residual.values, r.events, r.templates, -1)
		if err := runSteps(ctx, r.refineAll, r.thin); err != nil {
			return 1, err
		}
	}
	if math.Abs(math.Log(factor)) < max(leastStretch, significance*doubt) {
		return 1, nil
	} else if f.kind != exact || s.stretch != 1 || factor > widestPair {
		return factor, nil
	}
	// Pairs that fit exactly are believed, unless fewer events that are wider fit as well.
	r.mismatch = leastMismatch
	for range 2 {
		if err := r.add(ctx, nil, f.noise.sigma); err != nil {
			return 1, err
		}
	}
	if freedom := 2 * float64(max(0, splitEvents-len(r.events))); r.squares()-split > freedom+2*math.Sqrt(2*freedom) {
		return 1, nil
	}
	return factor, nil
}

// squares is the residual's sum of squares, in σ².
func (r *refiner) squares() float64 {
	return floats.Dot(r.residual.values, r.residual.values) / r.variance
}
