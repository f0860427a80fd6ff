package cbp

import (
	"context"
	"errors"
	"slices"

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
		// Dense events of one sign raise the medians everywhere by about as much.
		floats.AddConst((sum(f.Baseline)-sum(excerpt.medians))/float64(len(excerpt.y)), t.medians)
		if f, err = suited.alternate(ctx, t, f.next, wholeChange); err != nil {
			return nil, err
		}
	}
	if err := suited.finish(ctx, t, f); err != nil {
		return nil, err
	}
	for i := range f.Events { // an event keeps its height
		e := &f.Events[i]
		ratio := suited.templates[e.Template].peak / s.templates[e.Template].peak
		e.Amplitude, e.AmplitudeError = ratio*e.Amplitude, ratio*e.AmplitudeError
	}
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

// explore starts with all of the signal taken for noise, so that false events never get to absorb it.
func (s *Solver) explore(ctx context.Context, t *trace) (*fit, error) {
	rest := floats.SubTo(make([]float64, len(t.y)), t.y, t.medians)
	f, err := s.alternate(ctx, t, s.estimateNoise(t, rest, t.largestCorrelation(rest, s.templates), 0), excerptChange)
	if err != nil || f.noise.white() {
		return f, err
	}
	// Events that come regularly are predictable, and pass for hum. So can a few that are crowded.
	// They are told by leaving white noise, and either gaps or a cheaper account of the signal.
	const sparse, lowStart = 0.4, 1.0 / 16
	white := max(t.floor, t.whiteNoise(rest))
	if t.given > 0 || t.bandNoise(f.residual, s.templates) < 2*white {
		return f, nil
	}
	kept := s.refiner.save()
	regular, err := s.findEvents(ctx, t, t.medians, whiteModel(s.templates, max(white, lowStart*t.bandNoise(rest, s.templates)), 0), nil)
	if err != nil {
		return nil, err
	}
	crowded := float64(len(regular.Events))*s.duration > sparse*float64(len(t.y))
	if crowded && regular.cost() > f.cost() || s.judge(t, regular.noise) != exact {
		s.refiner.restore(kept)
		return f, nil
	}
	return s.alternate(ctx, t, s.estimateNoise(t, regular.residual, typicalAmplitude(regular.Events), len(regular.Events)), excerptChange)
}

// alternate finds the events afresh under each new model of the noise, until that changes by less than a factor.
func (s *Solver) alternate(ctx context.Context, t *trace, noise noiseModel, factor float64) (*fit, error) {
	baseline := t.medians
	loud := s.measureLoudness(t, floats.SubTo(make([]float64, len(t.y)), t.y, baseline), noise)
	for pass, last := 1, maxPasses; ; pass++ {
		f, err := s.findEvents(ctx, t, baseline, noise, loud)
		if err != nil {
			return nil, err
		}
		f.next = s.estimateNoise(t, f.residual, typicalAmplitude(f.Events), len(f.Events))
		loud = s.measureLoudness(t, f.residual, f.next)
		settled := f.next.sigma*factor > noise.sigma && f.next.sigma < wholeChange*noise.sigma &&
			(noise.white() || !f.next.white()) && !f.loud.fellTo(loud)
		if settled || pass == last {
			f.kind = s.judge(t, noise)
			return f, nil
		}
		if pass > 1 && f.next.sigma > wholeChange*noise.sigma { // it swings, and the higher is the safer
			last = pass + 1
		}
		baseline, noise = f.Baseline, f.next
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

var _ = slices.Clone[[]int]
