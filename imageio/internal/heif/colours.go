package heif

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/raster"
)

// colours says how luma and chroma give red, green and blue, by the numbers of ITU-T H.273.
type colours struct {
	matrix            int
	fullRange, stated bool
}

const identityMatrix, bt709Matrix, bt601Matrix, bt2020Matrix = 0, 1, 6, 9

var jpegColours = colours{matrix: bt601Matrix, fullRange: true}

// source returns a part of a decoded picture, whose values are those of samples with that depth.
func source(img image.Image, crop image.Rectangle, c colours, depth int, component raster.Component) raster.Source {
	full := math.Ldexp(1, depth) - 1
	unit := full / 0xff
	switch img.(type) {
	case *image.RGBA64:
		unit = full / 0xffff
	case *image.Gray16:
		unit = 1
	}
	img = img.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(crop)
	src := raster.FromImage(img, component)
	if m, ok := img.(*image.YCbCr); ok {
		src = lumaChroma{m, c.weights(component)}
	}
	info := src.Info()
	info.Unit = unit
	return raster.WithInfo(src, info)
}

// weights returns a component's constant, and its factors on Y, Cb and Cr.
func (c colours) weights(component raster.Component) (w [4]float32) {
	red, blue := 0.299, 0.114
	switch c.matrix {
	case bt709Matrix:
		red, blue = 0.2126, 0.0722
	case bt2020Matrix:
		red, blue = 0.2627, 0.0593
	}
	luma, chroma, black := 1.0, 1.0, 0.0
	if !c.fullRange {
		luma, chroma, black = 255.0/219, 255.0/224, 16
	}
	green, toRed, toBlue := 1-red-blue, 2*(1-red)*chroma, 2*(1-blue)*chroma
	cb, cr := raster.Mix(component, 0, -blue/green*toBlue, toBlue), raster.Mix(component, toRed, -red/green*toRed, 0)
	if c.matrix == identityMatrix { // the planes are green, blue and red
		return [...]float32{float32(-black * luma), float32(raster.Mix(component, 0, luma, 0)), float32(raster.Mix(component, 0, 0, luma)), float32(raster.Mix(component, luma, 0, 0))}
	}
	return [...]float32{float32(-black*luma - 128*(cb+cr)), float32(luma), float32(cb), float32(cr)}
}

type lumaChroma struct {
	*image.YCbCr
	weights [4]float32
}

func (m lumaChroma) Info() raster.Info {
	return raster.Info{Width: m.Rect.Dx(), Height: m.Rect.Dy(), PixelAspect: 1, Unit: 1, Narrow: true}
}

func (m lumaChroma) Read(r image.Rectangle, dst []float32, stride int) error {
	shift, w := 1, m.weights
	if m.SubsampleRatio == image.YCbCrSubsampleRatio444 {
		shift = 0
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row, luma, chroma := dst[(y-r.Min.Y)*stride:][:r.Dx()], m.Y[m.YOffset(r.Min.X, y):], m.COffset(0, y)
		for i := range row {
			c := chroma + (r.Min.X+i)>>shift
			// The conversions forbid fusing, for equal bits everywhere.
			row[i] = max(0, min(255, w[0]+float32(w[1]*float32(luma[i]))+float32(w[2]*float32(m.Cb[c]))+float32(w[3]*float32(m.Cr[c]))))
		}
	}
	return nil
}
