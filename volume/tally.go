package volume

import (
	"fmt"
)

// MaxRegions is the most labels that a Tally takes.
const MaxRegions = 10_000

// The terms that are summed over cells. Each is a whole number of 2^-termBits times its level's power of two.
const (
	// voteTerms are the gap times the outer product of the own axis, in space. The last three have half the gap added.
	voteTerms = 0
	// gradientTerms are the trace times the structure tensor over its own trace. The last three have half the trace added.
	gradientTerms = voteTerms + tensorPlanes
	// These are weighted by the gap and by the trace.
	supportTerm, planarityTerm = gradientTerms + tensorPlanes, supportTerm + 1
	terms                      = planarityTerm + 1
	// cellsTerm follows them in a layer's sums, and counts its cells.
	cellsTerm = terms

	termBits = 16
)

// Tally sums the votes of cells. Its sums are of integers, so the order of cells and parts changes no bit.
// It can be stored through encoding/gob, which is why its fields are exported. Set only Along.
type Tally struct {
	// Along is the axis of the profiles.
	Along int

	Pitch [3]float64
	Step  Point
	// Noise is the mean support that white noise would have.
	Noise float64
	// Layers has the terms of each layer of cells across that axis, and Histograms their gaps by bin.
	Layers     map[Layer]*[terms + 1]int64
	Histograms map[Class]*[Bins]int64
}

// Class is the cells of a region whose trace has one binary exponent, their level. Noise, fibres and bright grains fall in different ones.
type Class struct {
	Label float32
	Level int
}

// Layer is the cells of a class at one place along a Tally's axis.
type Layer struct {
	Class
	At int
}

func entryOf[K comparable, V any](m *map[K]*V, key K) *V {
	if *m == nil {
		*m = map[K]*V{}
	}
	if (*m)[key] == nil {
		(*m)[key] = new(V)
	}
	return (*m)[key]
}

func addTo(sums, more []int64) {
	for i, v := range more {
		sums[i] += v
	}
}

// Merge adds the tally of another part of the same volume.
func (t *Tally) Merge(part *Tally) error {
	t.Pitch, t.Step, t.Noise = part.Pitch, part.Step, part.Noise
	for layer, sums := range part.Layers {
		addTo(entryOf(&t.Layers, layer)[:], sums[:])
	}
	labels := map[float32]bool{}
	for class, histogram := range part.Histograms {
		addTo(entryOf(&t.Histograms, class)[:], histogram[:])
	}
	for class := range t.Histograms {
		labels[class.Label] = true
	}
	return checkRegions(len(labels))
}

func checkRegions(count int) error {
	if count > MaxRegions {
		return fmt.Errorf("the mask has over %d labels; a mask has one whole number for each region", MaxRegions)
	}
	return nil
}
