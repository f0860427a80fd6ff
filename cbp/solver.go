package cbp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Settings are the choices that signals and scanlines have in common. The zero value finds everything from the data.
type Settings struct {
	// Method is the interpolator.
	Method Method
	// Delta is the grid's spacing in samples. By default it is as wide as interpolating within 2% allows.
	Delta float64
	// Noise is the standard deviation σ of the samples' noise, which is then taken as white.
	// By default its colour is estimated too.
	Noise float64
	// Lambda is the penalty λ. By default an event must correlate with the residual by three times what noise does.
	Lambda float64
	// Raw asks for the convex solution alone: no baseline is removed, and no event is merged or refined.
	// An isolated amplitude is then low by λσ².
	Raw bool
	// Tolerance is the relative duality gap at which to stop: by default 1e-6 if Raw, and otherwise 1e-3,
	// or 0.3 on a photograph's scanlines.
	Tolerance float64
}

func (s Settings) check() error {
	if s.Method < Polar || s.Method > BP {
		return fmt.Errorf("unknown method %v", s.Method)
	}
	return errors.Join(checkPositive("spacing", s.Delta), checkPositive("noise", s.Noise),
		checkPositive("penalty", s.Lambda), checkPositive("tolerance", s.Tolerance))
}

// checkPositive lets zero pass, which stands for the default.
func checkPositive(name string, v float64) error {
	if v < 0 || math.IsNaN(v-v) {
		return fmt.Errorf("the %s must be a positive number, not %g", name, v)
	}
	return nil
}

func (s Settings) tolerance() float64 {
	if s.Raw {
		return cmp.Or(s.Tolerance, 1e-6)
	}
	return cmp.Or(s.Tolerance, 1e-3)
}

// penalty returns μ = λσ² for samples that were divided by unit, as sigma was.
// Noise correlates with a template by gain·σ.
func (s Settings) penalty(sigma, unit, gain float64) (float64, error) {
	mu := 3 * gain * sigma
	if s.Lambda > 0 {
		mu = s.Lambda * (sigma * unit) * sigma
	}
	if !(sigma > 1e-100 && sigma < 1e100 && mu > 1e-100 && mu < 1e100) {
		return 0, fmt.Errorf("a noise of %g and a penalty of %g are out of all proportion to samples of size %g",
			sigma*unit, cmp.Or(s.Lambda, mu/sigma/sigma/unit), unit)
	}
	return mu, nil
}

// Options describe what to look for in a signal. Only Templates is needed.
type Options struct {
	Templates []*Template
	// Signed allows negative amplitudes.
	Signed bool
	Settings
}

// Solver finds events in one signal after another. It owns its scratch space, so it is not safe for concurrent use.
type Solver struct {
	options Options
	// templates are the options', continued where they were cut off and stretched. Their duration is the longest.
	templates         []*Template
	stretch, duration float64
	glitchRatio       float64
	convex            *convex
	refiner           refiner

	scaled, whitened []float64
}

// NewSolver checks the options and prepares the grid.
func NewSolver(o Options) (*Solver, error) {
	if len(o.Templates) == 0 || slices.ContainsFunc(o.Templates, func(f *Template) bool { return f == nil || f.shape == nil }) {
		return nil, errors.New("a template is missing or zero: make one with Gauss, Sampled or their like")
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	o.Templates = slices.Clone(o.Templates)
	s, templates := &Solver{options: o, stretch: 1}, slices.Clone(o.Templates)
	for k, f := range templates {
		if !o.Raw {
			templates[k] = cmp.Or(f.continued, f)
		}
	}
	if err := s.prepare(templates); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Solver) prepare(templates []*Template) (err error) {
	s.templates, s.glitchRatio = templates, glitchRatio(templates)
	for _, f := range templates {
		s.duration = max(s.duration, f.duration())
	}
	s.refiner.baseline.spacing = int(knotDurations * max(4, s.duration))
	s.convex, err = s.options.newConvex(templates)
	return err
}

func (o Options) newConvex(templates []*Template) (*convex, error) {
	if o.Delta == 0 {
		o.Delta = automaticSpacing(o.Method, templates)
	}
	return newConvex(o.Method, templates, o.Delta, o.Signed)
}

// Solve finds the events in y with a new Solver.
func Solve(ctx context.Context, y []float64, o Options) (*Result, error) {
	s, err := NewSolver(o)
	if err != nil {
		return nil, err
	}
	return s.Solve(ctx, y)
}

// Solve finds the events in y. It is an error if a sample is not finite, or if y is shorter than a template.
// A solve that falls short of its tolerance is no error: see [Result.Stop].
func (s *Solver) Solve(ctx context.Context, y []float64) (*Result, error) {
	parts := []Part{{0, len(y), 0, len(y)}}
	if !s.options.Raw {
		parts = s.Parts(len(y))
	}
	var whole *Result
	var background Background
	for _, p := range parts {
		r, err := s.SolvePart(ctx, p, y[p.From:p.To])
		if err != nil || s.options.Raw {
			return r, err
		}
		if whole == nil {
			whole = r
		} else {
			whole.extend(r)
		}
		background.Add(r)
	}
	sortEvents(whole.Events)
	for _, e := range whole.Events {
		if background.Holds(e) {
			whole.Weak = append(whole.Weak, e)
		}
	}
	whole.Events = slices.DeleteFunc(whole.Events, background.Holds)
	return whole, nil
}

// constantNoise stands in for the noise of a constant signal.
const constantNoise = 1e-5

// solveRaw solves the paper's problem. It overwrites y.
func (s *Solver) solveRaw(ctx context.Context, y []float64) (*Result, error) {
	unit := unitOf(y, s.options.Noise)
	floats.Scale(1/unit, y)
	sigma := s.options.Noise / unit
	if sigma == 0 {
		sigma = cmp.Or(max(differenceNoise([][]float64{y}, 4), noiseFloor([][]float64{y})), constantNoise)
	}
	mu, err := s.options.penalty(sigma, unit, 1)
	if err != nil {
		return nil, err
	}
	r, err := s.convex.result(ctx, y, sigma, mu, s.options.tolerance())
	if err == nil {
		r.Doubts = s.doubt(r, y)
		r.rescale(unit, 0)
	}
	return r, err
}

// result solves, and puts the solution in the paper's units.
func (c *convex) result(ctx context.Context, y []float64, sigma, mu, tolerance float64) (*Result, error) {
	s, err := c.solve(ctx, y, mu, tolerance)
	if err != nil {
		return nil, err
	}
	return s.result(y, sigma, mu, c.delta), nil
}

func (s solution) result(y []float64, sigma, mu, delta float64) *Result {
	return &Result{
		Events: s.events, Fit: floats.SubTo(make([]float64, len(y)), y, s.residual),
		Noise: sigma, Lambda: mu / (sigma * sigma), Delta: delta, Stretch: 1,
		Objective: s.objective / (sigma * sigma), Gap: s.gap, Stop: s.stop,
	}
}

// rescale turns the result for (y - level)/unit into the one for y.
func (r *Result) rescale(unit, level float64) {
	for _, events := range [2][]Event{r.Events, r.Weak} {
		for i := range events {
			events[i].Amplitude *= unit
			events[i].AmplitudeError *= unit
		}
	}
	for i, v := range r.Fit {
		r.Fit[i] = level + unit*v
	}
	for i, v := range r.Baseline {
		r.Baseline[i] = level + unit*v
		r.Offset += r.Baseline[i] / float64(len(r.Baseline))
	}
	r.Noise *= unit
	r.Lambda /= unit
}
