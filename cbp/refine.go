package cbp

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// pairEvidence is the fall in cost, in σ², that makes two events out of one.
	pairEvidence = 16
	// falseRate is about how often a sample of pure noise yields an event.
	falseRate = 1e-5
	// groupSize is the most events that are refined together, and maxNeighbours the most on either side
	// that make way in a trial.
	groupSize, maxNeighbours = 12, 4
)

// refiner turns a convex solution into the events that the data support. It lowers the cost
// RSS + (σ/a_max)²·Σa² on the true templates, and keeps an event only if it pays for itself.
type refiner struct {
	localFit
	// reach is the distance beyond which two events hardly affect each other's fit.
	reach, mergeReach float64
	// eventEvidence is the fall in cost, in σ², that an event must bring.
	eventEvidence, pairEvidence float64

	// mismatch is the share of an event's norm by which its template may be wrong, over about a duration.
	mismatch, duration float64
	// errorsAdd lets the neighbours on both sides of an event account for it together.
	errorsAdd bool

	events         []Event // an amplitude of zero marks a free place
	members        []int   // of the group in hand
	current, trial []Event

	baseline spline
	// rebased is about how far the baseline has moved, in an event's amplitude.
	rebased float64
	weights []float64
}

// start begins a fit to y, with no events.
func (r *refiner) start(y []float64, templates []*Template, signed bool) {
	r.templates, r.width, r.duration, r.mismatch = templates, math.Inf(1), 0, leastMismatch
	for _, f := range templates {
		r.width, r.duration = min(r.width, f.width), max(r.duration, f.duration())
	}
	r.reach, r.mergeReach = 1.5*r.duration, 0
	kinds := float64(len(templates))
	if signed {
		kinds *= 2
	}
	// Rice's formula for the rate at which filtered noise crosses a level.
	r.eventEvidence = max(pairEvidence, 2*math.Log(kinds/(2*math.Pi*r.width*falseRate)))
	r.events, r.pairEvidence, r.rebased, r.errorsAdd = nil, pairEvidence, 0, false
	r.residual.values = append(r.residual.values[:0], y...)
}

// add takes in the events of a convex solution for the residual, and refines the whole fit.
func (r *refiner) add(ctx context.Context, events []Event, sigma float64) error {
	events = Merge(events, r.width/2)
	addEvents(r.residual.values, events, r.templates, -1)
	r.events = compact(append(r.events, events...))
	var largest float64
	for _, e := range r.events {
		largest = max(largest, math.Abs(e.Amplitude))
	}
	largest += 3 * sigma // which the penalty took
	r.variance = sigma * sigma
	r.ridge = r.variance / (largest * largest)
	return runSteps(ctx, r.refineAll, r.rebase, r.prune, r.rebase, r.split, r.thin)
}

// thin prunes, and goes on while the baseline takes over what the dropped events had fitted.
func (r *refiner) thin(ctx context.Context) {
	const rounds = 6
	for round := range rounds {
		before := len(r.events)
		if r.prune(ctx); round > 0 && len(r.events) == before || !r.refitBaseline() {
			return
		}
		r.refineAll(ctx)
	}
}

// save returns the present fit, to go back to with restore.
func (r *refiner) save() refiner {
	kept := *r
	kept.events, kept.residual.values = slices.Clone(r.events), slices.Clone(r.residual.values)
	return kept
}

func (r *refiner) restore(kept refiner) { *r = kept }

func runSteps(ctx context.Context, steps ...func(context.Context)) error {
	for _, step := range steps {
		if step(ctx); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// refineAll refines each run of close events. A long run is taken in overlapping parts.
func (r *refiner) refineAll(ctx context.Context) {
	for first := 0; first < len(r.events) && ctx.Err() == nil; {
		r.members = append(r.members[:0], first)
		next := first + 1
		for ; next < len(r.events) && r.events[next].Position-r.events[next-1].Position < r.reach; next++ {
			if len(r.members) == groupSize {
				next -= groupSize / 2
				break
			}
			r.members = append(r.members, next)
		}
		r.attempt(r.group(), math.Inf(1))
		first = next
	}
	r.events = compact(r.events)
}

// rebase refits the baseline, and lets the events follow.
func (r *refiner) rebase(ctx context.Context) {
	if r.refitBaseline() {
		r.refineAll(ctx)
	}
}

// sum adds in order. The order of floats.Sum depends on the slice's address.
func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// prune tries to do without each event, weakest first: by merging it with a like one, or else by deleting it.
func (r *refiner) prune(ctx context.Context) {
	for before := -1; before != len(r.events); r.events = compact(r.events) {
		before = len(r.events)
		r.measure()
		var doubtful []int
		for i, e := range r.events {
			// Far above its standard error, an event is sure to be needed.
			if e.Amplitude*e.Amplitude < 4*r.allowance(i)*e.AmplitudeError*e.AmplitudeError {
				doubtful = append(doubtful, i)
			}
		}
		slices.SortStableFunc(doubtful, func(a, b int) int {
			return cmp.Compare(math.Abs(r.events[a].Amplitude), math.Abs(r.events[b].Amplitude))
		})
		for _, i := range doubtful {
			if ctx.Err() == nil && r.events[i].Amplitude != 0 && !r.tryMerge(i) {
				allowance := r.allowance(i)
				trial := r.neighbourhood(i)
				trial[0].Amplitude = 0
				r.attempt(trial, allowance)
			}
		}
	}
}

func (r *refiner) tryMerge(i int) bool {
	trial := r.neighbourhood(i)
	partner, distance := 0, max(2*r.width, r.mergeReach)
	for k := 1; k < len(trial); k++ {
		if d := math.Abs(trial[k].Position - trial[0].Position); d <= distance && alike(&trial[0], &trial[k]) {
			partner, distance = k, d
		}
	}
	if partner == 0 {
		return false
	}
	trial[partner] = merged(trial[partner], trial[0])
	trial[0].Amplitude = 0
	return r.attempt(trial, r.pairPrice(trial[partner].Amplitude))
}

// pairPrice returns the fall in cost, in σ², that makes two events out of one of this amplitude.
func (r *refiner) pairPrice(amplitude float64) float64 {
	return r.price(r.pairEvidence, amplitude)
}

func (r *refiner) price(evidence, amplitude float64) float64 {
	return max(evidence, r.mismatch*amplitude*r.mismatch*amplitude/r.variance)
}

// allowance returns the cost, in σ², that the error of a neighbour's template could leave at event i.
func (r *refiner) allowance(i int) float64 {
	var sides [2]float64
	group := r.neighbourhood(i)
	for _, e := range group[1:] {
		apart := (e.Position - group[0].Position) / r.duration
		side := &sides[math.Float64bits(apart)>>63]
		*side = max(*side, math.Abs(e.Amplitude)*math.Exp(-apart*apart/2))
	}
	if r.errorsAdd { // an event that is squeezed between two is the most suspect
		return r.price(r.eventEvidence, max(sides[0], sides[1])+2*min(sides[0], sides[1]))
	}
	return r.price(r.eventEvidence, max(sides[0], sides[1]))
}

// split tries each event as two.
func (r *refiner) split(ctx context.Context) {
	spaced := make([]Event, 2*len(r.events)) // with a free place after each
	for i, e := range r.events {
		spaced[2*i], spaced[2*i+1].Position = e, e.Position
	}
	r.events = spaced
	for i := 0; i < len(r.events) && ctx.Err() == nil; i += 2 {
		if r.events[i].Amplitude == 0 {
			continue
		}
		trial := r.neighbourhood(i)
		trial[0].Amplitude /= 2
		twin := trial[0]
		trial[0].Position -= r.width / 4
		twin.Position += r.width / 4
		r.members = append(r.members, i+1)
		r.attempt(append(trial, twin), -r.pairPrice(2*twin.Amplitude))
	}
	r.events = compact(r.events)
}

// neighbourhood makes a group of event i and those near it, and returns a copy of it with i first.
func (r *refiner) neighbourhood(i int) []Event {
	r.members = append(r.members[:0], i)
	for _, direction := range [2]int{-1, 1} {
		found := 0
		for k := i + direction; k >= 0 && k < len(r.events) && found < maxNeighbours; k += direction {
			if math.Abs(r.events[k].Position-r.events[i].Position) > r.reach {
				break
			}
			if r.events[k].Amplitude != 0 {
				r.members = append(r.members, k)
				found++
			}
		}
	}
	return r.group()
}

func (r *refiner) group() []Event {
	r.trial = r.trial[:0]
	for _, i := range r.members {
		r.trial = append(r.trial, r.events[i])
	}
	return r.trial
}

// attempt refines trial in place of the group, and keeps it if the cost rises by less than allowance·σ².
func (r *refiner) attempt(trial []Event, allowance float64) bool {
	r.current = r.current[:0]
	for _, i := range r.members {
		r.current = append(r.current, r.events[i])
	}
	if !r.replace(r.current, trial, allowance*r.variance) {
		return false
	}
	for k, i := range r.members {
		r.events[i] = trial[k]
	}
	return true
}

// measure sets the standard errors, from the inverse of the information matrix of all the events.
func (r *refiner) measure() {
	r.linearise(r.events)
	r.matrix.factor(0)
	r.matrix.invert()
	for i := range r.events {
		e := &r.events[i]
		e.AmplitudeError = math.Sqrt(r.variance * math.Abs(r.matrix.covariance(2*i, 2*i)))
		e.PositionError = math.Sqrt(r.variance*math.Abs(r.matrix.covariance(2*i+1, 2*i+1))) / math.Abs(e.Amplitude)
	}
}

// finish hands over the events, with their standard errors.
func (r *refiner) finish(sigma float64) []Event {
	r.ridge *= sigma * sigma / r.variance
	r.variance = sigma * sigma
	r.measure()
	return r.events
}
