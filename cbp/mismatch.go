package cbp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

// fitKind says how far the templates can be trusted to tell close events apart.
type fitKind int

const (
	// exact: the residual is white noise, also under the events.
	exact fitKind = iota
	// rough: the events differ from the templates, and one event's error can pass for another event.
	rough
	// bursts: the events pile up too high for any one of them to be a neighbour's error.
	bursts
)

const (
	// leastMismatch is the share of an event's norm by which any template may be wrong, from rounding and interpolation.
	leastMismatch = 0.01
	// roughMismatch is the share of an event's norm by which a rough template may be wrong.
	// It balances waves that are split in two against pairs that are merged.
	roughMismatch = 1.0 / 3
	// burstPile is the number of events under one duration that makes a burst.
	// Mismatch alone splits a smooth wave into three at most, since that is all that can be told apart.
	burstPile = 4
)

// judge tells the kind of the refiner's present fit.
func (s *Solver) judge(t *trace, noise noiseModel) fitKind {
	r := &s.refiner
	if pile(r.events, s.duration) >= burstPile {
		return bursts
	}
	var squares, weights float64
	for _, e := range r.events {
		r.memory.reset()
		value, _ := r.render(e)
		for i, v := range value.values {
			w, left := e.Amplitude*e.Amplitude*v*v, r.residual.values[value.first+i]
			squares, weights = squares+w*left*left, weights+w
		}
	}
	// Under a filter, what is left over the noise also shows as more than the residual's own spread.
	level := t.spread(r.residual.values)
	if noise.white() {
		level = min(level, t.whiteNoise(r.residual.values))
	}
	limit := (1.25 + 5/math.Sqrt(float64(len(t.y)))) * max(level, t.given, t.floor)
	if squares > limit*limit*weights || t.spread(r.residual.values) > limit {
		return rough
	}
	// An event that is too wide is fitted as two, and leaves no trace. One that is too narrow cannot be.
	const narrowScore, narrowShare, fewestNarrow = -2.5, 0.015, 3 // by chance, 0.6% are
	_, scores := r.widthErrors(stretchAll(s.templates, math.Exp(stretchStep), noise.taps))
	narrow := floats.Count(func(z float64) bool { return z < narrowScore }, scores)
	if float64(narrow) > narrowShare*float64(len(scores))+fewestNarrow {
		return rough
	}
	return exact
}

// dropMismatch drops the events that could be errors of their neighbours' templates.
// The events that remain under the widest allowance show how large those errors are.
func (s *Solver) dropMismatch(ctx context.Context, noise noiseModel) error {
	// rarestError is in spreads of the events' widths. Real errors have far longer tails than Gaussian ones.
	const rarestError = 10
	// Where widths vary this much, as in a chromatogram, two wide peaks fill the gap between them with a third.
	// A few widths may vary so without showing it.
	const wildWidths, fewWidths = 0.14, 20
	r := &s.refiner
	kept := r.save()
	if err := r.dropMismatch(ctx, roughMismatch); err != nil {
		return err
	}
	errors, _ := r.widthErrors(stretchAll(s.templates, math.Exp(stretchStep), noise.taps))
	variation := robust.Spread(errors)
	mismatch := rarestError * variation
	if mismatch >= roughMismatch || len(errors) < 5 {
		if r.errorsAdd = variation > wildWidths || len(errors) < fewWidths; r.errorsAdd {
			r.thin(ctx)
		}
		return runSteps(ctx, r.mergeOddPairs)
	}
	r.restore(kept)
	return r.dropMismatch(ctx, max(leastMismatch, mismatch))
}

func (r *refiner) dropMismatch(ctx context.Context, mismatch float64) error {
	r.mismatch, r.reach = mismatch, 2*r.duration
	return runSteps(ctx, r.thin)
}

// mergeOddPairs serves events that are nearly all of one size, such as heartbeats. If one that is too small
// and its neighbour make one of the usual size, they are a single event that is unusually wide.
func (r *refiner) mergeOddPairs(ctx context.Context) {
	const fewest, usualSpreads, oddMismatch = 10, 2.5, 0.55
	var logs []float64
	typical := typicalAmplitude(r.events)
	for _, e := range r.events {
		if size := math.Abs(e.Amplitude); size > typical/4 {
			logs = append(logs, math.Log(size))
		}
	}
	if len(logs) < fewest {
		return
	}
	usual := math.Exp(robust.Median(logs))
	margin := math.Exp(usualSpreads * spread(logs))
	tooLarge := func(e Event) bool { return math.Abs(e.Amplitude) > usual*margin }
	r.mismatch, r.mergeReach = oddMismatch, r.duration
	for i := 0; i < len(r.events) && ctx.Err() == nil; i++ {
		if size := math.Abs(r.events[i].Amplitude); size == 0 || size > usual/margin {
			continue
		}
		if pair := slices.Clone(r.neighbourhood(i)); r.tryMerge(i) && slices.ContainsFunc(r.group(), tooLarge) {
			r.attempt(pair, math.Inf(1))
		}
	}
	r.events = compact(r.events)
}

// splitBursts asks less of a new event, since in a burst one is expected almost anywhere.
func (r *refiner) splitBursts(ctx context.Context) error {
	const burstEvidence = 4 // Akaike's price for two unknowns
	r.pairEvidence = burstEvidence
	return runSteps(ctx, r.split)
}

// pileExcess returns by how much the pile exceeds that of as many events at random in n samples. Pairs give 1.
func pileExcess(events []Event, duration float64, n int) float64 {
	span := 2 * duration
	return pile(events, span) - 1 - span*float64(len(events))/float64(n)
}

// pile returns how many events of like size lie within a span around an event, on average over their energy.
func pile(events []Event, span float64) float64 {
	var total, energy float64
	first := 0
	for _, e := range events {
		for events[first].Position < e.Position-span/2 {
			first++
		}
		var sizes, squares float64
		for k := first; k < len(events) && events[k].Position <= e.Position+span/2; k++ {
			sizes, squares = sizes+math.Abs(events[k].Amplitude), squares+events[k].Amplitude*events[k].Amplitude
		}
		total, energy = total+e.Amplitude*e.Amplitude*sizes*sizes/squares, energy+e.Amplitude*e.Amplitude
	}
	return total / max(energy, math.SmallestNonzeroFloat64)
}
