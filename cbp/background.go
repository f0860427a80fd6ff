package cbp

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// sizeBin and sizeKernel are the histogram's step and smoothing, in the logarithm of the amplitude.
	sizeBin, sizeKernel = 0.02, 0.12
	// nearThreshold is twice the standard errors at which an event is just kept.
	nearThreshold = 8.5
	// valleyErrors is how deep a valley must be, in standard errors of the counts.
	valleyErrors = 2
)

// Background finds the weak events of one signal: a crowd that reaches down to the noise, with a valley in
// the amplitudes between it and larger events. Such are the P waves of an ECG, or the spikes of distant neurons.
// Each template has its own. The zero value is ready: Add all the events, and then ask.
type Background struct {
	crowds map[int]*crowd
}

// crowd is the amplitudes of one template's events.
type crowd struct {
	counts map[int]float64
	rough  bool
	// faintest is the smallest amplitude of an event near the threshold, or +Inf.
	faintest float64
	// limit is the amplitude below which an event is weak. It is NaN until it is asked for.
	limit float64
}

// Add counts the events of a result.
func (b *Background) Add(r *Result) {
	if b.crowds == nil {
		b.crowds = map[int]*crowd{}
	}
	for _, e := range r.Events {
		c, size := b.crowds[e.Template], math.Abs(e.Amplitude)
		if c == nil {
			c = &crowd{counts: map[int]float64{}, faintest: math.Inf(1)}
			b.crowds[e.Template] = c
		}
		if c.rough = c.rough || r.Rough; size > 0 {
			c.counts[int(math.Round(math.Log(size)/sizeBin))]++
		}
		if c.limit = math.NaN(); size < nearThreshold*r.Noise {
			c.faintest = min(c.faintest, size)
		}
	}
}

// Holds reports whether an event is one of the weak ones.
func (b *Background) Holds(e Event) bool {
	c := b.crowds[e.Template]
	if c == nil {
		return false
	}
	if math.IsNaN(c.limit) {
		if c.limit = c.valley(); c.faintest > c.limit {
			c.limit = 0
		}
		c.limit = max(c.limit, c.trifle())
	}
	return math.Abs(e.Amplitude) < c.limit
}

// valley returns the rarest amplitude between the two groups of Otsu's split, or zero if it is no valley.
func (c *crowd) valley() float64 {
	bins := slices.Sorted(maps.Keys(c.counts))
	var count, total float64
	for _, bin := range bins {
		count, total = count+c.counts[bin], total+c.counts[bin]*float64(bin)
	}
	var below, belowTotal, best, lower, upper float64
	for _, bin := range bins[:max(0, len(bins)-1)] {
		below, belowTotal = below+c.counts[bin], belowTotal+c.counts[bin]*float64(bin)
		low, high := belowTotal/below, (total-belowTotal)/(count-below)
		if between := below * (count - below) * (high - low) * (high - low); between > best {
			best, lower, upper = between, low, high
		}
	}
	if best == 0 {
		return 0
	}
	density := func(at int) (sum float64) {
		for _, bin := range bins {
			z := float64(bin-at) * sizeBin / sizeKernel
			sum += c.counts[bin] * math.Exp(-z*z/2)
		}
		return sum
	}
	densities := make([]float64, bins[len(bins)-1]+1-bins[0])
	for i := range densities {
		densities[i] = density(bins[0] + i)
	}
	from := int(math.Floor(lower)) - bins[0]
	cut := from + floats.MinIdx(densities[from:int(math.Floor(upper))+1-bins[0]])
	risesTo := func(side []float64) bool {
		peak := floats.Max(side)
		return peak-densities[cut] > valleyErrors*math.Sqrt(peak+densities[cut])
	}
	// Where the model is exact, a few small events are as real as the rest. Otherwise they need be no crowd.
	if !risesTo(densities[cut:]) || !c.rough && !risesTo(densities[:cut+1]) {
		return 0
	}
	return math.Exp(float64(bins[0]+cut) * sizeBin)
}

// trifle returns the amplitude below which a rough fit's events are ripples of the baseline beside the typical one.
// It is zero if they are the great majority, for then it is the large events that are artefacts.
func (c *crowd) trifle() float64 {
	const share, majority = 0.02, 0.9
	bins := slices.Sorted(maps.Keys(c.counts))
	if !c.rough || len(bins) == 0 {
		return 0
	}
	roots := make([]float64, len(bins)) // of the energies, relative to the largest event's
	for i, bin := range bins {
		roots[i] = math.Sqrt(c.counts[bin]) * math.Exp(float64(bin-bins[len(bins)-1])*sizeBin)
	}
	limit := share * math.Exp(float64(bins[energyQuantile(roots, 0.5)])*sizeBin)
	var below, count float64
	for _, bin := range bins {
		if count += c.counts[bin]; math.Exp(float64(bin)*sizeBin) < limit {
			below = count
		}
	}
	if below > majority*count {
		return 0
	}
	return limit
}
