package measure

import (
	"image"
	"math"
)

// outlineReach is how many squares away the test for an outline looks.
const outlineReach = 2

// compass lists the eight neighbours in turn.
var compass = [8]image.Point{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

// outlines finds the squares where a textured object, such as a cell, ends at empty background. The step in brightness
// there is no fibre. A lone fibre has background on both sides, and so is no outline.
type outlines struct {
	// energy is each square's mean, row by row, and NaN for one with no nodes.
	energy []float32
	// least is the least of them, which in most pictures rules out any outline.
	least float32
	steps [len(compass)]int
}

func (o *outlines) start(width int) {
	o.energy, o.least = o.energy[:0], math.MaxFloat32
	for i, d := range compass {
		o.steps[i] = d.Y*width + d.X
	}
}

// add takes the patches of the next square.
func (o *outlines) add(patches []patch) {
	var energy, nodes float32
	for i := range patches {
		energy, nodes = energy+patches[i].planes[energyPlane], nodes+patches[i].nodes
	}
	if energy /= nodes; energy < o.least {
		o.least = energy
	}
	o.energy = append(o.energy, energy)
}

// Inside an outline, every square has far more than those outside, and not far less than the outline itself.
const outlineContrast, outlineEvenness = 100, 6

func (o *outlines) has(square int) bool {
	at := func(offset int) float32 { return o.energy[square+offset] }
	// Whichever way the inside lies, it has one of these four.
	if faint := outlineContrast * o.least; !(at(1) > faint || at(-1) > faint || at(o.steps[2]) > faint || at(-o.steps[2]) > faint) {
		return false
	}
	for i, step := range &o.steps {
		if !(outlineContrast*at(2*step) < at(-step)) {
			continue
		}
		left, right := o.steps[(i+7)%8], o.steps[(i+1)%8]
		outside := max(at(2*step), at(step+left), at(step+right))
		inside := min(at(-step), at(-left), at(-right), at(-2*step), at(-step-left), at(-step-right))
		if inside > outlineContrast*outside && inside > at(0)/outlineEvenness {
			return true
		}
	}
	return false
}
