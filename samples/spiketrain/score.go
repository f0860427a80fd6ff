package spiketrain

import (
	"math"
	"sort"

	"github.com/orientpipe/orientpipe/cbp"
)

// Score counts the mistakes of an estimate.
type Score struct {
	Events, Misses, FalsePositives int
}

// Add pools another score into s.
func (s *Score) Add(other Score) {
	s.Events += other.Events
	s.Misses += other.Misses
	s.FalsePositives += other.FalsePositives
}

// Errors returns misses plus false positives, for each true event.
func (s Score) Errors() float64 { return float64(s.Misses+s.FalsePositives) / float64(s.Events) }

// Match pairs as many estimates with true events as it can, one to one. By the paper's rule, a pair has
// the same template, is within 3 samples, and is within 1/√12 in amplitude. The estimates are in order.
func Match(truth, estimates []cbp.Event) Score {
	const maxDistance = 3
	maxDifference := 1 / math.Sqrt(12)
	// Both are indexed by estimate, and hold a true event's index plus one.
	owner, seenBy := make([]int, len(estimates)), make([]int, len(estimates))
	var assign func(i, search int) bool // by augmenting paths
	assign = func(i, search int) bool {
		want := truth[i]
		k := sort.Search(len(estimates), func(k int) bool { return estimates[k].Position >= want.Position-maxDistance })
		for ; k < len(estimates) && estimates[k].Position <= want.Position+maxDistance; k++ {
			e := estimates[k]
			if seenBy[k] == search || e.Template != want.Template || math.Abs(e.Amplitude-want.Amplitude) > maxDifference {
				continue
			}
			seenBy[k] = search
			if owner[k] == 0 || assign(owner[k]-1, search) {
				owner[k] = i + 1
				return true
			}
		}
		return false
	}
	matched := 0
	for i := range truth {
		if assign(i, i+1) {
			matched++
		}
	}
	return Score{Events: len(truth), Misses: len(truth) - matched, FalsePositives: len(estimates) - matched}
}

// PickPeaks is the usual alternative to a sparse fit: it correlates the signal with a template,
// and places an event on the parabola through each peak.
func PickPeaks(signal []float64, f *cbp.Template) []cbp.Event {
	lo, hi := f.Support()
	filtered := make([]float64, len(signal))
	for lag := int(math.Ceil(lo)); lag <= int(hi); lag++ {
		weight, _ := f.At(float64(lag))
		for i := max(0, -lag); i < min(len(signal), len(signal)-lag); i++ {
			filtered[i] += weight * signal[i+lag]
		}
	}
	var events []cbp.Event
	for i := 1; i+1 < len(filtered); i++ {
		if before, peak, after := filtered[i-1], filtered[i], filtered[i+1]; peak > 0 && peak > before && peak >= after {
			offset := (before - after) / (2 * (before - 2*peak + after))
			events = append(events, cbp.Event{Position: float64(i) + offset, Amplitude: peak - (before-after)*offset/4})
		}
	}
	return events
}
