package pipeline

import (
	"math"

	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/pipeline/internal/fusion"
	"github.com/orientpipe/orientpipe/raster"
)

// levelCount is enough for rows of dots. A fifth level adds nothing.
const levelCount = 4

// constants were tuned on patchworks, fibres and meshes. A higher gain, or a lower power on the coarse levels,
// resists more noise but loses thin fibres beside thick ones.
func constants(level int) fusion.Level {
	if level == 0 {
		return fusion.Level{Sigma: autoSigma, Power: 4, Gain: 12, Veto: 8}
	}
	return fusion.Level{Sigma: float32(int(autoSigma) << level), Power: 10, Gain: 2, Veto: 20}
}

// level is what one picture of the pyramid gives at its nodes, which are every second pixel of every second row.
type level struct {
	encoded raster.Stage
	// The gradient's energy goes to the level's own gate, to the finer level's, and to the estimate of noise.
	energy, energyForFiner, energyForNoise raster.Stage
}

func (r physicalRecipe) level(s *stages, smooth, mask raster.Stage) level {
	const energyPlane = 2
	inner := raster.Branches(r.inner(r.gradient(s, smooth, mask)), 4)
	energy := func(branch int) raster.Stage { return raster.Select(inner[branch], energyPlane, 1) }
	return level{r.encode(inner[0]), energy(1), energy(2), energy(3)}
}

// composeLevels is the estimator for a Sigma of [Auto]. smooth is the picture after presmoothing.
func (r physicalRecipe) composeLevels(s *stages, picture, smooth, mask raster.Stage, coarser *[levelCount - 1]raster.Reader) {
	levels, unsmoothed := []level{r.level(s, smooth, mask)}, r
	unsmoothed.Presmooth = 0 // the halving has done that
	for i := range coarser {
		levels = append(levels, r.level(s, unsmoothed.presmooth(&coarser[i]), nil))
	}
	fine, c := levels[0], constants(0)
	noise := fusion.Noise(filters.Roughness(picture), fine.energyForNoise, &s.noiseGain)
	gate := raster.Branches(fusion.FineGate(r.aroundCoarser(fine.energy), r.around(levels[1].energyForFiner), r.aroundCoarser(noise), r.Weight), 3)
	// The wide average is smooth enough for the next level's nodes, where it costs a quarter.
	narrow, narrowToo := raster.Fork(r.outer(fine.encoded))
	wide, wideToo := raster.Fork(r.bell(1).Halve(narrowToo))
	own, ownToo := raster.Fork(c.WeighFine(wide, gate[0]))
	fused := c.Fuse(own, ownToo, r.fuseCoarse(levels, 1), gate[1])
	doubledGate := filters.Double(gate[2])
	blended, blendedToo := raster.Fork(c.Blend(narrow, filters.Double(fused), doubledGate))

	s.wide = filters.NewLattice(wideToo)
	s.nodes = filters.NewLattice(r.outer(raster.Select(blended, 0, r.Channels+1)))
	s.strength = filters.Double(raster.Select(blendedToo, r.Channels+1, 1))
	s.fineReach = filters.Double(r.outer(doubledGate)).Layout().Reach // no path from the picture is longer
}

// fuseCoarse returns the vectors of level i, with what they accept of all coarser ones.
func (r physicalRecipe) fuseCoarse(levels []level, i int) raster.Stage {
	blur, c := r.bell(1).Blur, constants(i)
	wide, wideToo := raster.Fork(c.Weigh(blur(blur(levels[i].encoded))))
	own := blur(wide) // pure nodes on either side of a boundary fill it
	if i+1 == len(levels) {
		return own
	}
	gate := fusion.CoarseGate(r.aroundCoarser(levels[i].energy), r.around(levels[i+1].energyForFiner))
	return c.Fuse(own, wideToo, filters.Double(r.fuseCoarse(levels, i+1)), filters.Double(gate))
}

// around is the average over which a gate is judged, and aroundCoarser the same at the next level's nodes.
func (r physicalRecipe) around(plane raster.Stage) raster.Stage { return r.bell(1).Blur(plane) }

func (r physicalRecipe) aroundCoarser(plane raster.Stage) raster.Stage {
	return r.around(r.bell(1).Halve(plane))
}

// bell is a blur of that variance, in units of the pixels' longer side.
func (r physicalRecipe) bell(variance float64) filters.Bell {
	across, down := r.stretch()
	return filters.Bell{Across: variance * across * across, Down: variance * down * down}
}

// noiseGain returns the length of the gradient in white noise of a roughness of 1, taking all smoothing as one Gaussian.
func (r physicalRecipe) noiseGain() float64 {
	across, down := r.stretch()
	sigma := math.Hypot(r.Presmooth, r.scharr().Sigma())
	return 1 / (2 * math.SqrtPi * sigma * sigma * across * math.Sqrt(across*down) * filters.RoughnessGain)
}
