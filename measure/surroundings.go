package measure

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// outlineReach is how many squares away the test for an outline looks.
const outlineReach = 2

// surroundings judges each square of a tile by the squares round it.
type surroundings struct {
	// energy is each square's mean, and NaN for one with no nodes. noise is its mean too, and class is NaN unless the square is one whole patch.
	energy, noise, class raster.Rows
	// The results for a row of squares. outline is positive where one ends there, and the means over nine squares are NaN unless they are all of one class.
	outline, meanEnergy, meanNoise []float32
}

func (s *surroundings) start(size image.Point) {
	for _, plane := range []*raster.Rows{&s.energy, &s.noise, &s.class} {
		plane.Resize(size.Y, size.X)
	}
	for _, row := range []*[]float32{&s.outline, &s.meanEnergy, &s.meanNoise} {
		buffer.Resize(row, kernel.Pad(size.X))
	}
}

// set takes the patches of a square that has so many nodes.
func (s *surroundings) set(column, row int, patches []patch, all int) {
	var energy, noise, nodes float32
	for i := range patches {
		energy, noise, nodes = energy+patches[i].planes[energyPlane], noise+patches[i].planes[noisePlane], nodes+patches[i].nodes
	}
	at, class := row*s.energy.Stride+column, float32(math.NaN())
	if len(patches) == 1 && nodes == float32(all) {
		class = float32(patches[0].class)
	}
	s.energy.Data[at], s.noise.Data[at], s.class.Data[at] = energy/nodes, noise/nodes, class
}

// judge makes the results for so many squares, which lie at least the reach inside the tile.
func (s *surroundings) judge(column, row, count int) {
	a := surroundingArgs{outline: s.outline, meanEnergy: s.meanEnergy, meanNoise: s.meanNoise}
	for i := range a.energy {
		at := (row+i-outlineReach)*s.energy.Stride + column - outlineReach
		a.energy[i], a.noise[i], a.class[i] = s.energy.Data[at:], s.noise.Data[at:], s.class.Data[at:]
	}
	findOutlines.Run(&a, count)
	averageAround.Run(&a, count)
}

type surroundingArgs struct {
	energy, noise, class           [2*outlineReach + 1][]float32
	outline, meanEnergy, meanNoise []float32
}

func neighbours(k *kernel.Builder, rows *[2*outlineReach + 1][]float32) func(d image.Point) kernel.Value {
	cursors := map[int]kernel.Cursor{}
	return func(d image.Point) kernel.Value {
		if _, found := cursors[d.Y]; !found {
			cursors[d.Y] = k.Row(&rows[outlineReach+d.Y])
		}
		return cursors[d.Y].At(outlineReach + d.X)
	}
}

// compass lists the eight neighbours in turn.
var compass = [8]image.Point{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

// findOutlines marks the squares where a textured object, such as a cell, ends at empty background. The step in brightness
// there is no fibre. A lone fibre has background on both sides, and so is no outline.
var findOutlines = kernel.Define("findOutlines", func(k *kernel.Builder, a *surroundingArgs) {
	// Inside an outline, every square has far more than those outside, and not far less than the outline itself.
	const contrast, evenness = 100, 6
	at, found := neighbours(k, &a.energy), k.Const(0)
	for i, step := range compass {
		left, right := compass[(i+7)%8], compass[(i+1)%8]
		outside, inside := k.Const(0), k.Const(math.MaxFloat32)
		for _, d := range []image.Point{step.Mul(2), step.Add(left), step.Add(right)} {
			outside = at(d).AtMost(math.MaxFloat32).Max(outside) // a square with no nodes is no background
		}
		for _, d := range []image.Point{step, left, right, step.Mul(2), step.Add(left), step.Add(right)} {
			inside = at(d.Mul(-1)).AtLeast(0).Min(inside)
		}
		found = found.Max(outside.MulConst(contrast).Less(inside).OrZero(inside))
	}
	k.Store(&a.outline, at(image.Point{}).Div(k.Const(evenness)).Less(found).OrZero(found))
})

var averageAround = kernel.Define("averageAround", func(k *kernel.Builder, a *surroundingArgs) {
	energy, noise, class := neighbours(k, &a.energy), neighbours(k, &a.noise), neighbours(k, &a.class)
	sumEnergy, sumNoise, own, unlike := energy(image.Point{}), noise(image.Point{}), class(image.Point{}), k.Const(0)
	for _, d := range compass {
		sumEnergy, sumNoise, unlike = sumEnergy.Add(energy(d)), sumNoise.Add(noise(d)), unlike.Add(class(d).Sub(own).Abs())
	}
	k.Store(&a.meanEnergy, unlike.Equal(k.Const(0)).OrNaN(sumEnergy.MulConst(1.0/9)))
	k.Store(&a.meanNoise, sumNoise.MulConst(1.0/9))
})
