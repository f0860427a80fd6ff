package filters

import (
	"image"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Smooth blurs a picture with a Gaussian of sigma pixels, which is cut at 4 sigma.
// A result is missing exactly where its stencil touches a missing pixel or the outside.
func Smooth(picture raster.Stage, sigma float64) raster.Stage {
	if instead := checkGaussian(picture, sigma); instead != nil {
		return instead
	}
	radius := gaussianRadius(sigma)
	return &smoother{stencil: stencil{src: picture, radius: radius}, weights: gaussian(sigma, radius)}
}

type smoother struct {
	stencil
	weights        []float32
	width          int
	column, result raster.Rows
}

func (s *smoother) Layout() raster.Layout { return s.layout(1) }

func (s *smoother) Start(area image.Rectangle) error {
	s.width = area.Dx()
	s.column.Resize(1, s.width+2*s.radius+kernel.Block)
	s.result.Resize(1, s.width)
	return s.start(area)
}

func (s *smoother) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		dst = s.result
	}
	mixOne.Run(&mixArgs{dst: [group][]float32{s.column.Data}, src: s.next(), weights: s.weights, taps: len(s.weights)}, s.width+2*s.radius)
	across(dst.Data, s.column.Data, s.weights, s.width)
	return dst
}
