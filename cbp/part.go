package cbp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A part has at least so many samples, and so many of its margins. The paper's problem is cut later,
	// since only the whole of it can be certified.
	partSamples, rawPartSamples, partMargins = 1 << 17, 1 << 19, 16
	// seam is how far apart, in samples, two parts can place the same event.
	seam = 1
)

// Part is a stretch of a long signal that is solved on its own, with its own noise and baseline.
type Part struct {
	// The part answers for the samples [First, End), and needs [From, To) for that.
	First, End, From, To int
}

// Parts cuts a signal of n samples, so that it need not be in memory at once, and so that several solvers can share it.
// [Solver.Solve] gives the same events as solving each part, [Result.Follow] and [Background] do, unless it is raw.
func (s *Solver) Parts(n int) []Part {
	margin, size := 2*s.refiner.baseline.spacing, partSamples
	if s.options.Raw {
		margin, size = 0, rawPartSamples
	}
	for _, f := range s.templates {
		margin = max(margin, 4*f.length())
	}
	parts := make([]Part, max(1, n/max(size, partMargins*margin)))
	for k := range parts {
		first, end := k*n/len(parts), (k+1)*n/len(parts)
		parts[k] = Part{first, end, max(0, first-margin), min(n, end+margin)}
	}
	return parts
}

// SolvePart finds the events of one part, given its samples [From, To). Positions count from the signal's start,
// and the fit and the baseline from First. No event is set apart as weak, since that depends on the whole signal.
func (s *Solver) SolvePart(ctx context.Context, p Part, y []float64) (*Result, error) {
	if err := s.check(p, y); err != nil {
		return nil, err
	}
	solve := s.solveAutomatic
	if s.options.Raw {
		solve = s.solveRaw
	}
	s.scaled = append(s.scaled[:0], y...)
	r, err := solve(ctx, s.scaled)
	if err == nil && p.End-p.First < len(y) {
		r.crop(p, y, s.options.Raw)
	}
	return r, err
}

func (s *Solver) check(p Part, y []float64) error {
	switch {
	case s.convex == nil:
		return errors.New("a solver must come from NewSolver")
	case len(y) != p.To-p.From || p.First < p.From || p.End < p.First || p.To < p.End:
		return fmt.Errorf("%d samples are not those of the part %+v", len(y), p)
	}
	for _, f := range s.options.Templates {
		if len(y) < f.samples {
			return fmt.Errorf("the signal has %d samples, and is shorter than its template, which has %d", len(y), f.samples)
		}
	}
	return checkFinite(y, p.From)
}

// crop turns the result for a part with its margins into the part's own.
func (r *Result) crop(p Part, y []float64, raw bool) {
	first, end := p.First-p.From, p.End-p.From
	from, to := float64(p.First), float64(p.End)
	if first == 0 {
		from = math.Inf(-1)
	}
	if end == len(y) {
		to = math.Inf(1)
	}
	for i := range r.Events {
		r.Events[i].Position += float64(p.From)
	}
	r.Events = slices.Clone(r.Events[eventsBefore(r.Events, from-seam):eventsBefore(r.Events, to)])
	for _, places := range []*[]float64{&r.Glitches, &r.Waves} {
		floats.AddConst(float64(p.From), *places)
		*places = slices.DeleteFunc(*places, func(at float64) bool { return at < from || at >= to })
	}
	r.Fit = r.Fit[first:end]
	if !raw {
		r.Baseline, r.Objective = r.Baseline[first:end], r.Objective*float64(end-first)/float64(len(y))
		return
	}
	r.Objective = math.Pow(floats.Distance(r.Fit, y[first:end], 2)/r.Noise, 2) / 2
	for _, e := range r.Events[eventsBefore(r.Events, from):] {
		r.Objective += r.Lambda * math.Abs(e.Amplitude)
	}
}

// Follow drops the events at the start of a part that the part before has found too.
func (r *Result) Follow(before *Result) {
	if len(before.Events) == 0 {
		return
	}
	last := before.Events[len(before.Events)-1].Position
	for _, e := range before.Events[eventsBefore(before.Events, last-3*seam):] {
		near := r.Events[:eventsBefore(r.Events, e.Position+seam)]
		if i := slices.IndexFunc(near, func(twin Event) bool { return alike(&twin, &e) && twin.Position > e.Position-seam }); i >= 0 {
			r.Events = slices.Delete(r.Events, i, i+1)
		}
	}
}

// extend appends the result of the next part.
func (r *Result) extend(next *Result) {
	next.Follow(r)
	share := float64(len(next.Fit)) / float64(len(r.Fit)+len(next.Fit))
	r.Noise, r.Lambda, r.Offset = r.Noise+share*(next.Noise-r.Noise), r.Lambda+share*(next.Lambda-r.Lambda), r.Offset+share*(next.Offset-r.Offset)
	r.Events, r.Fit, r.Baseline = append(r.Events, next.Events...), append(r.Fit, next.Fit...), append(r.Baseline, next.Baseline...)
	r.Glitches, r.Waves = append(r.Glitches, next.Glitches...), append(r.Waves, next.Waves...)
	r.Objective, r.Gap, r.Stop = r.Objective+next.Objective, max(r.Gap, next.Gap), max(r.Stop, next.Stop)
	r.Rough, r.Doubts = r.Rough || next.Rough, r.Doubts|next.Doubts
}
