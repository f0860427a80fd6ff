package cbp

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

const (
	// The model is settled on an excerpt of this many samples, or of this many of the baseline's pieces.
	excerptSamples, excerptPieces = 4096, 4
	maxPasses                     = 12
	// Another pass is worth its time when the noise has changed by such a factor. The threshold is at over
	// four σ, so the larger moves it by half a σ. The excerpt is cheap, and among dense events it falls slowly.
	excerptChange, wholeChange = 1.05, 1.15
)

// solveAutomatic explains y as glitches, a baseline, events and coloured noise. It overwrites y.
func (s *Solver) solveAutomatic(ctx context.Context, y []float64) (*Result, error) {
	level := robust.Median(thinnedTo(y, maxProbes))
	floats.AddConst(-level, y)
	if checkFinite(y, 0) != nil {
		return nil, errors.New("the samples span more than a 64-bit float can hold")
	}
	glitches := removeGlitches(y, s.glitchRatio)
	t := newTrace(y, s.options.Noise, &s.refiner.baseline)
	excerpt := t.excerpt(max(min(len(y)/4, 2*excerptSamples), excerptSamples, excerptPieces*s.refiner.baseline.spacing), &s.refiner.baseline)
	suited, f, err := s.suit(ctx, excerpt)
	if err != nil {
		return nil, err
	}
	if excerpt != t {
		// This errs towards the events, where it hides faint ones for a while. The other way it would cost a comb of them.
		s.refiner.baseline.settle(t.medians, t.y, max(t.floor, excerpt.spread(f.residual)))
		if suited.coverage(f) > 1 { // with no gaps, it is too high everywhere by about as much
			floats.AddConst((sum(f.Baseline)-sum(excerpt.medians))/float64(len(excerpt.y)), t.medians)
		}
		if f, err = suited.alternate(ctx, t, t.medians, f.next, wholeChange); err != nil {
			return nil, err
		}
	}
	if err := suited.finish(ctx, t, f); err != nil {
		return nil, err
	}
	for i := 0; i < len(f.Events) && suited != s; i++ { // an event keeps its height and its peak
		e, given := &f.Events[i], s.templates[f.Events[i].Template]
		ratio := math.Abs(suited.templates[e.Template].peak / given.peak)
		e.Amplitude, e.AmplitudeError = ratio*e.Amplitude, ratio*e.AmplitudeError
		e.Position += (1 - suited.stretch) * given.peakTime
	}
	sortEvents(f.Events)
	f.Glitches = glitches
	f.rescale(t.unit, level)
	return f.Result, nil
}

// suit fits an excerpt, and returns the solver whose templates are as wide as its events.
func (s *Solver) suit(ctx context.Context, t *trace) (suited *Solver, f *fit, err error) {
	const rounds = 3
	suited = s
	for round := 1; ; round++ {
		if f, err = suited.explore(ctx, t); err != nil || round == rounds {
			return suited, f, err
		}
		kept := suited.refiner.save()
		factor, err := suited.findStretch(ctx, f)
		if suited.refiner.restore(kept); err != nil || factor == 1 {
			return suited, f, err
		}
		wider := &Solver{options: s.options, stretch: suited.stretch * factor}
		if wider.prepare(stretchAll(s.templates, wider.stretch, nil)) != nil { // the user's spacing does not suit them
			return suited, f, nil
		}
		suited = wider
	}
}

// finish deals with what the templates do not fit, and completes the result.
func (s *Solver) finish(ctx context.Context, t *trace, f *fit) error {
	var err error
	switch f.kind {
	case rough:
		err = s.dropMismatch(ctx, f.noise)
	case bursts:
		err = s.refiner.splitBursts(ctx)
	case exact:
	}
	if err != nil {
		return err
	}
	s.refiner.finish(f.next.sigma)
	s.collect(f, t, f.Baseline)
	if f.kind != bursts {
		s.joinWaves(t, f)
	}
	floats.SubTo(f.Fit, t.y, f.residual)
	f.Noise, f.Rough, f.Stretch = f.next.sigma, f.kind == rough, s.stretch
	f.Doubts = s.doubt(f.Result, t.y)
	return nil
}
