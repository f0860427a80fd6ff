package cbp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// explore starts with all of the signal taken for noise, so that false events never get to absorb it.
func (s *Solver) explore(ctx context.Context, t *trace) (*fit, error) {
	rest := floats.SubTo(make([]float64, len(t.y)), t.y, t.medians)
	f, err := s.alternate(ctx, t, t.medians, s.estimateNoise(t, rest, t.largestCorrelation(rest, s.templates), 0), excerptChange)
	if err != nil || f.noise.white() {
		return f, err
	}
	white := max(t.floor, t.whiteNoise(rest))
	if t.given > 0 || t.bandNoise(f.residual, s.templates) < 2*white {
		return f, nil
	}
	// Events pass for coloured noise if they come regularly, or crowd together. So white noise is tried too,
	// and is believed if it is all that is left, and the events either stand clear or are a cheaper account.
	const sparse, lowStart, lopsidedPasses = 0.4, 1.0 / 16, 4
	kept, passes := s.refiner.save(), 1
	if s.lopsided(t, f) {
		passes = lopsidedPasses
	}
	noise, baseline := whiteModel(s.templates, max(white, lowStart*t.bandNoise(rest, s.templates)), 0), t.medians
	for range passes {
		other, err := s.findEvents(ctx, t, baseline, noise, nil)
		if err != nil {
			return nil, err
		}
		typical := typicalAmplitude(other.Events)
		if (s.coverage(other) < sparse && standClear(other) || other.cost() < f.cost()) && s.judge(t, noise) == exact {
			return s.alternate(ctx, t, other.Baseline, s.estimateNoise(t, other.residual, typical, len(other.Events)), excerptChange)
		}
		if s.doubt(other.Result, t.y)&Dense != 0 {
			break
		}
		noise, baseline = whiteModel(s.templates, max(t.floor, leastNoise*typical, t.whiteNoise(other.residual)), typical), other.Baseline
	}
	s.refiner.restore(kept)
	return f, nil
}

// standClear reports whether few events are near the threshold, as those that fit noise mostly are.
func standClear(f *fit) bool {
	near := 0
	for _, e := range f.Events {
		if math.Abs(e.Amplitude) < nearThreshold*f.noise.sigma {
			near++
		}
	}
	return 8*near < len(f.Events)
}

// coverage returns the number of events in a duration.
func (s *Solver) coverage(f *fit) float64 {
	return float64(len(f.Events)) * s.duration / float64(len(f.residual))
}

// lopsided reports whether the residual correlates with a whitened template more often far above the usual than below.
// Noise does not, and crowded events of one sign do.
func (s *Solver) lopsided(t *trace, f *fit) bool {
	const significance = 4
	x := whiten(make([]float64, len(t.y)), f.residual, f.noise.taps)
	return slices.ContainsFunc(f.noise.templates, func(g *Template) bool {
		return stat.Skew(t.correlations(x, g.core(len(x)/2).values), nil) > significance*math.Sqrt(6*max(1, g.width)/float64(len(x)))
	})
}

// alternate finds the events afresh under each new model of the noise, until that changes by less than a factor.
func (s *Solver) alternate(ctx context.Context, t *trace, baseline []float64, noise noiseModel, factor float64) (*fit, error) {
	loud := s.measureLoudness(t, floats.SubTo(make([]float64, len(t.y)), t.y, baseline), noise)
	for pass, last := 1, maxPasses; ; pass++ {
		f, err := s.findEvents(ctx, t, baseline, noise, loud)
		if err != nil {
			return nil, err
		}
		f.next = s.estimateNoise(t, f.residual, typicalAmplitude(f.Events), len(f.Events))
		loud = s.measureLoudness(t, f.residual, f.next)
		settled := f.next.sigma*factor > noise.sigma && f.next.sigma < wholeChange*noise.sigma &&
			(noise.white() || !f.next.white()) && !f.loud.fellTo(loud) && !s.sinking(f, baseline)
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

// sinking reports whether the baseline is still falling under a crowd of events, where it hides the lower ones.
func (s *Solver) sinking(f *fit, before []float64) bool {
	const crowded, fall = 0.5, 0.25
	return s.coverage(f) > crowded && sum(before)-sum(f.Baseline) > fall*f.noise.sigma*float64(len(before))
}
