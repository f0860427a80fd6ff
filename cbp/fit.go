package cbp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// fit explains a trace as a baseline, events, and a residual that is the noise.
type fit struct {
	// Result has the events, with amplitudes of the plain templates, and the convex solve's figures.
	*Result
	// The events were found under noise and loud. Their residual gives the next model.
	noise, next noiseModel
	loud        loudness
	residual    []float64
	kind        fitKind
}

// cost is minus twice the log-likelihood, plus a price for each event. That is lower in a crowd, where one is expected.
func (f *fit) cost() float64 {
	const sizePrice = 4.5 // of stating an amplitude, and a position within a sample
	samples, events := float64(len(f.residual)), float64(len(f.Events))
	price := min(pairEvidence, sizePrice+2*math.Log(samples/max(1, events)))
	return levinson(autocovariance(f.residual), len(f.residual)).cost + price*events
}

// findEvents solves the convex problem on the whitened signal, and refines its events and the baseline.
func (s *Solver) findEvents(ctx context.Context, t *trace, baseline []float64, noise noiseModel, loud loudness) (f *fit, err error) {
	convex := s.convex
	if !noise.white() {
		if convex, err = s.options.newConvex(noise.templates); err != nil {
			return nil, err
		}
	}
	mu, err := s.options.penalty(noise.assumed, t.unit, 1)
	if err != nil {
		return nil, err
	}
	f = &fit{noise: noise, loud: loud, residual: floats.SubTo(make([]float64, len(t.y)), t.y, baseline)}
	target := whiten(buffer.Resize(&s.whitened, len(t.y)), f.residual, noise.taps)
	loud.even(target)
	if f.Result, err = convex.result(ctx, target, noise.assumed, mu, s.options.tolerance()); err != nil {
		return nil, err
	}
	r := &s.refiner
	r.start(target, noise.templates, s.options.Signed)
	if err := r.add(ctx, f.Events, noise.sigma); err != nil {
		return nil, err
	}
	if err := s.addFaint(ctx, convex, t, noise); err != nil {
		return nil, err
	}
	s.collect(f, t, baseline)
	return f, nil
}

// addFaint looks, away from the large events, for those that the penalty hid for their sake,
// or that lay under the first baseline.
func (s *Solver) addFaint(ctx context.Context, convex *convex, t *trace, noise noiseModel) error {
	const gain = 4.0 / 3 // so that noise alone seldom costs a second refinement
	r := &s.refiner
	if noise.assumed <= gain*noise.sigma && r.rebased < noise.sigma {
		return nil
	}
	away := s.whitened
	copy(away, r.residual.values)
	for _, e := range r.events {
		if leastNoise*math.Abs(e.Amplitude) > noise.sigma {
			first, end := r.templates[e.Template].covers(e.Position, len(away))
			clear(away[first:end])
		}
	}
	mu, err := s.options.penalty(max(noise.sigma, leastNoise*floats.Norm(away, math.Inf(1))), t.unit, gain)
	if err != nil {
		return err
	}
	faint, err := convex.solve(ctx, away, mu, s.options.tolerance())
	if err != nil || len(faint.events) == 0 {
		return err
	}
	return r.add(ctx, faint.events, noise.sigma)
}

// collect takes the refiner's events into f, and fits the baseline to what they leave.
func (s *Solver) collect(f *fit, t *trace, baseline []float64) {
	r := &s.refiner
	f.Events = slices.Clone(r.events)
	for i := range f.Events {
		e := &f.Events[i]
		scale := f.loud.at(e.Position, len(t.y)) / f.noise.gains[e.Template]
		e.Amplitude, e.AmplitudeError = scale*e.Amplitude, scale*e.AmplitudeError
	}
	floats.SubTo(f.residual, t.y, baseline)
	addEvents(f.residual, f.Events, s.templates, -1)
	buffer.Fill(buffer.Resize(&r.weights, len(t.y)), 1)
	r.baseline.remove(f.residual, r.weights, outlying(f.residual, f.noise.assumed))
	f.Baseline = slices.Clone(baseline)
	r.baseline.addTo(f.Baseline, 1)
}

// addEvents adds the events' waveforms, times a weight, to a signal.
func addEvents(signal []float64, events []Event, templates []*Template, weight float64) {
	l := localFit{templates: templates, residual: column{values: signal}}
	for _, e := range events {
		l.memory.reset()
		value, _ := l.render(e)
		value.addTo(l.residual, weight*e.Amplitude)
	}
}
