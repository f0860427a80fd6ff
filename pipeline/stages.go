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
	channels, samples raster.Stage
	labels            raster.Stage // nil without a mask
	coverage          raster.Stage // nil unless the page has gaps
	gradient          *filters.SquaredGradient
}

// compose is steps 2 to 5 of docs/method.md. Step 1 is Pool.Prepare, and step 6 Row.Decode.
// mask may be nil, and gaps says that it is not, or that pixels are missing.
func (r physicalRecipe) compose(picture, mask raster.Stage, gaps bool) (s stages) {
	picture, s.samples = raster.Fork(picture)
	mask, s.labels = forkMask(mask)

	smooth := r.presmooth(picture)
	if gaps {
		var smoothToo, maskToo raster.Stage
		smooth, smoothToo = raster.Fork(smooth)
		mask, maskToo = forkMask(mask)
		s.coverage = r.coverage(smoothToo, maskToo)
	}
	s.gradient = r.scharr().Squared(smooth, mask)
	inner := r.average(s.gradient, r.Inner)
	encoded := channels.Encode(inner, r.Channels, r.Weight)
	s.channels = r.average(encoded, r.Sigma)
	return s
}

// coverage is the mass that an even texture would have, as a share of what it has far from any edge or gap.
func (r physicalRecipe) coverage(smooth, mask raster.Stage) raster.Stage {
	inner := r.average(r.scharr().Support(smooth, mask), r.Inner)
	return r.average(filters.Root(inner, int(math.Log2(2/r.Weight))), r.Sigma)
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

func (r physicalRecipe) reach() image.Point {
	return r.compose(new(raster.Reader), nil, false).channels.Layout().Reach
}
