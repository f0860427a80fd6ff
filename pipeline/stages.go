package pipeline

import (
	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/raster"
)

// stages are the ends of a recipe's chain, which a sweep pulls from side by side.
type stages struct {
	channels, samples raster.Stage
	labels            raster.Stage // nil without a mask
	gradient          *filters.SquaredGradient
}

// compose is steps 2 to 5 of docs/method.md. Step 1 is Pool.Prepare, and step 6 Row.Decode. mask may be nil.
func (r Recipe) compose(picture, mask raster.Stage) (s stages) {
	picture, s.samples = raster.Fork(picture)
	if mask != nil {
		mask, s.labels = raster.Fork(mask)
	}
	scharr, _ := filters.ParseGradient(r.Gradient)

	smooth := filters.Smooth(picture, r.Presmooth)
	s.gradient = scharr.Squared(smooth, mask)
	inner := filters.Average(s.gradient, r.Inner)
	encoded := channels.Encode(inner, r.Channels, r.Weight)
	s.channels = filters.Average(encoded, r.Sigma)
	return s
}
