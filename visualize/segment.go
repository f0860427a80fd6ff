package visualize

import (
	"cmp"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/raster"
)

// unit clamps to [0, 1].
func unit(v float64) float64 {
	if v > 1 {
		return 1
	}
	if v > 0 {
		return v
	}
	return 0
}

// segment runs half pixels each way from (x, y) along the unit vector (dx, dy).
type segment struct{ x, y, dx, dy, half float64 }

func (s segment) distance(x, y float64) float64 {
	x, y = x-s.x, y-s.y
	across, beyond := x*s.dy-y*s.dx, math.Abs(x*s.dx+y*s.dy)-s.half
	if beyond <= 0 {
		return math.Abs(across)
	}
	return math.Sqrt(across*across + beyond*beyond)
}

// span bounds the points of row y that are within reach of the segment.
func (s segment) span(y, reach float64) (left, right float64) {
	width := s.half*math.Abs(s.dx) + reach
	left, right = s.x-width, s.x+width
	if slope := math.Abs(s.dy); slope > 1e-3 {
		crossing := s.x + (y-s.y)*s.dx/s.dy
		left, right = max(left, crossing-reach/slope), min(right, crossing+reach/slope)
	}
	return left, right
}

// newSegment takes the angle as it is in the sample, whose pixels need not be square.
func newSegment(x, y, degrees, half float64, picture raster.Info) segment {
	up, right := math.Sincos(degrees * math.Pi / 180)
	up /= cmp.Or(picture.PixelAspect, 1)
	norm := math.Hypot(right, up)
	return segment{x, y, right / norm, -up / norm, half}
}

// A line has a dark edge, so that it shows on any background.
const edge, edgeOpacity = 0.8, 0.6

func (s segment) draw(dst *image.RGBA, radius, opacity float64, colour [3]float64) {
	reach := radius + edge + 0.5
	rows := s.half*math.Abs(s.dy) + reach
	for y := max(dst.Rect.Min.Y, int(math.Ceil(s.y-rows))); y < dst.Rect.Max.Y && float64(y) <= s.y+rows; y++ {
		left, right := s.span(float64(y), reach)
		for x := max(dst.Rect.Min.X, int(math.Ceil(left))); x < dst.Rect.Max.X && float64(x) <= right; x++ {
			inside := radius + 0.5 - s.distance(float64(x), float64(y))
			if inside+edge <= 0 {
				continue
			}
			core := opacity * unit(inside)
			keep := (1 - opacity*edgeOpacity*unit(inside+edge)) * (1 - core)
			pixel := dst.Pix[dst.PixOffset(x, y):][:3]
			pixel[0] = uint8(float64(pixel[0])*keep + 255*colour[0]*core + 0.5)
			pixel[1] = uint8(float64(pixel[1])*keep + 255*colour[1]*core + 0.5)
			pixel[2] = uint8(float64(pixel[2])*keep + 255*colour[2]*core + 0.5)
		}
	}
}
