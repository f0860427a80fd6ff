package filters

import (
	"image"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/mix"
	"github.com/orientpipe/orientpipe/raster"
)

// Smooth blurs a picture with a Gaussian of sigma pixels, which is cut at 4 sigma.
// A result is missing exactly where its stencil touches a missing pixel or the outside.
func Smooth(picture raster.Stage, sigma float64) raster.Stage { return SmoothXY(picture, sigma, sigma) }

// SmoothXY is Smooth with one sigma along the rows, and another down the columns.
func SmoothXY(picture raster.Stage, across, down float64) raster.Stage {
	if instead := checkGaussian(picture, across, down); instead != nil {
		return instead
	}
	return newSmoother(picture, gaussian(across, gaussianRadius(across)), gaussian(down, gaussianRadius(down)))
}

func newSmoother(picture raster.Stage, across, down []float32) raster.Stage {
	return &smoother{src: picture, radius: image.Pt(len(across)/2, len(down)/2), across: across, down: down}
}

type smoother struct {
	stencil
	across, down   []float32
	width          int
	column, result raster.Rows
}

func (s *smoother) Layout() raster.Layout { return s.layout(1) }

func (s *smoother) Start(area image.Rectangle) error {
	s.width = area.Dx()
	s.column.Resize(1, s.width+2*s.radius.X+kernel.Block)
	s.result.Resize(1, s.width)
	return s.start(area)
}

func (s *smoother) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		dst = s.result
	}
	mix.Rows(s.column.Data, s.next(), s.down, s.width+2*s.radius.X)
	across(dst.Data, s.column.Data, s.across, s.width)
	return dst
}
