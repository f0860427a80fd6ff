package measure

import (
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// The Strength vote is taken from the picture, at a fine and at a coarse scale. A node is a place that votes:
// every second pixel of every second row at the fine scale, and every fourth at the coarse one.
const (
	fine = iota
	coarse
	scales
	// squareSide is the side of the squares whose nodes share a weight.
	squareSide = 8
	// nodeReach is how many pixels beyond a square can affect its nodes.
	nodeReach = 16
)

// scaleRecipes were tuned on drawn mats. Less averaging, or a lower power, lets clutter in. More lets a window that
// holds several fibres report their common trend, which overstates the order of a dense mat.
var scaleRecipes = [scales]struct {
	// spacing is between nodes, and correlationLength how far they are bound to agree, both in pixels.
	spacing           int
	correlationLength float64
	// power is that of a node's coherence in its vote.
	power int
}{fine: {2, 3, 5}, coarse: {4, 5, 3}}

// nodeStages returns the stage that gives each node of a scale its averaged squared gradient, and the one that takes the gain.
func nodeStages(picture raster.Stage, scale int) (raster.Stage, *filters.GaussianSquared) {
	sigma := 1.2
	if scale == coarse { // 2.4 pixels, with the blur of the halving
		picture, sigma = filters.Bell{Across: 1.5, Down: 1.5}.Halve(picture), 1.04
	}
	gradient := filters.NewGaussianSquared(picture, sigma, scale == coarse)
	return filters.Bell{Across: 1, Down: 1}.Halve(gradient), gradient
}

// The planes of a row of nodes: those of filters.GaussianSquared, the vote times its doubled angle, the vote itself,
// and the vote with its bin in the lowest byte, of which a patch keeps the largest.
const (
	realPlane = iota
	imaginaryPlane
	energyPlane
	noisePlane
	votedRealPlane
	votedImaginaryPlane
	votePlane
	bestPlane
	nodePlanes
)

type voteArgs struct {
	planes kernel.Rows
	// class is set to 0 where a node touches a missing pixel.
	class []int32
	// angle is a place at level 0.
	angle []int32
	vote  []float32
	power int
}

var castVotes = kernel.Define("castVotes", func(k *kernel.Builder, a *voteArgs) {
	planes, class := k.Rows(&a.planes), k.Ints(&a.class)
	x, y, energy, noise := planes.Next(), planes.Next(), planes.Next(), planes.Next()
	valid := energy.Add(noise).Finite()
	class.Store(valid.OrZero(class.Load()))
	// Dividing first keeps the squares in range.
	perEnergy := k.Const(1).Div(energy.AtLeast(kernel.Tiny))
	x, y = valid.OrZero(x.Mul(perEnergy)), valid.OrZero(y.Mul(perEnergy))
	coherence := x.Hypot(y)
	perLength := k.Var(valid.OrZero(energy).Sqrt())
	k.Repeat(&a.power, func() { perLength.Set(perLength.Mul(coherence.AtLeast(1e-3))) })
	planes.Put(perLength.Mul(x))
	planes.Put(perLength.Mul(y))
	vote := perLength.Mul(coherence)
	planes.Put(vote)
	k.Store(&a.vote, vote)
	const whole = Bins << stepBits
	steps := kernel.Turns(x, y, coherence).MulAdd(k.Const(whole), k.Const(whole/2)).Clamp(0, whole).Round()
	angle := steps.Below(whole).OrZero(steps).ToInt()
	planes.Put(vote.AtLeast(kernel.Tiny).And(k.Bits(^uint32(0xff))).Or(angle.ShiftRight(stepBits)))
	k.Ints(&a.angle).Store(angle)
})
