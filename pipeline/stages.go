package pipeline

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/raster"
)

// stages are the ends of a recipe's chain, which a sweep pulls from side by side.
type stages struct {
	samples  raster.Stage
	labels   raster.Stage // nil without a mask
	coverage raster.Stage // nil unless the page has gaps
	// With one sigma, every pixel has its channels. With [Auto], only the nodes have, and the pixels their strength.
	// wide is for the crossings.
	channels, strength raster.Stage
	nodes, wide        *filters.Lattice
	// fineReach is how far the chain reads the picture itself, rather than a coarser level.
	fineReach image.Point

	// These take the page's gain.
	gradients []*filters.SquaredGradient
	noiseGain float32
}

// compose is steps 2 to 5 of docs/method.md. Step 1 is Pool.Prepare, and step 6 Row.Decode.
// gaps says that the page is masked, or that pixels are missing.
func (r physicalRecipe) compose(p *pyramid, masked, gaps bool) *stages {
	s, pictures := new(stages), raster.Branches(&p.picture, 3)
	var mask raster.Stage
	if s.samples = pictures[0]; masked {
		mask, s.labels = raster.Fork(&p.mask)
	}
	smooth := r.presmooth(pictures[1])
	if gaps {
		var smoothToo, maskToo raster.Stage
		smooth, smoothToo = raster.Fork(smooth)
		mask, maskToo = forkMask(mask)
		s.coverage = r.coverage(smoothToo, maskToo)
	}
	if r.Sigma == Auto {
		r.composeLevels(s, pictures[2], smooth, mask, &p.coarser)
	} else {
		s.channels = r.outer(r.encode(r.inner(r.gradient(s, smooth, mask))))
		s.fineReach = s.channels.Layout().Reach
	}
	return s
}

func (r physicalRecipe) gradient(s *stages, smooth, mask raster.Stage) raster.Stage {
	s.gradients = append(s.gradients, r.scharr().Squared(smooth, mask))
	return s.gradients[len(s.gradients)-1]
}

// inner is the average before encoding. With [Auto] it goes from pixels to nodes.
func (r physicalRecipe) inner(src raster.Stage) raster.Stage {
	if r.Sigma == Auto {
		return r.bell(r.Inner * r.Inner / 2).Halve(src)
	}
	return r.average(src, r.Inner)
}

func (r physicalRecipe) encode(squared raster.Stage) raster.Stage {
	return channels.Encode(squared, r.Channels, r.Weight)
}

// outer is the average after encoding.
func (r physicalRecipe) outer(src raster.Stage) raster.Stage {
	if r.Sigma == Auto {
		return r.bell(0.5).Blur(src)
	}
	return r.average(src, r.Sigma)
}

// coverage is the mass that an even texture would have, as a share of what it has far from any edge or gap.
func (r physicalRecipe) coverage(smooth, mask raster.Stage) raster.Stage {
	coverage := r.outer(filters.Root(r.inner(r.scharr().Support(smooth, mask)), int(math.Log2(2/r.Weight))))
	if r.Sigma == Auto {
		return filters.Double(coverage)
	}
	return coverage
}

func forkMask(mask raster.Stage) (raster.Stage, raster.Stage) {
	if mask == nil {
		return nil, nil
	}
	return raster.Fork(mask)
}

// physicalRecipe is a recipe for pixels of some shape. Its sigmas are in units of their longer side.
type physicalRecipe struct {
	Recipe
	aspect float64
}

// stretch returns how many pixels along a row, and down a column, are as long as the longer side of one.
func (r physicalRecipe) stretch() (across, down float64) { return max(1, r.aspect), max(1, 1/r.aspect) }

func (r physicalRecipe) scharr() filters.Gradient {
	g, _ := filters.ParseGradient(r.Gradient) // Validate tells
	return g
}

// presmooth also makes up, along the finer axis, for the gradient's own smoothing being narrower there.
func (r physicalRecipe) presmooth(picture raster.Stage) raster.Stage {
	sigma := func(stretch float64) float64 {
		return math.Hypot(r.Presmooth*stretch, r.scharr().Sigma()*math.Sqrt(stretch*stretch-1))
	}
	across, down := r.stretch()
	return filters.SmoothXY(picture, sigma(across), sigma(down))
}

func (r physicalRecipe) average(src raster.Stage, sigma float64) raster.Stage {
	across, down := r.stretch()
	return filters.AverageXY(src, sigma*across, sigma*down)
}

// reach returns how far a pixel of the picture can be from one whose estimate it affects.
func (r physicalRecipe) reach() image.Point {
	s := r.compose(new(pyramid), false, false)
	if s.nodes == nil {
		return s.fineReach
	}
	return s.nodes.Layout().Reach.Add(r.halvingReach().Mul(1<<(levelCount-1) - 1))
}
