package visualize

import (
	"cmp"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
)

// Glyphs draws vectors over dst as anti-aliased lines in the colour of their orientation, with a dark edge that
// shows on any background. A line's length goes with the square root of its coherence. It stays within its cell,
// unless the field's edge cuts that short. Weak ones fade, so that noise in the background does not catch the eye.
func (p Painter) Glyphs(dst *image.RGBA, vectors []measure.Vector, setup measure.Setup) {
	const edge, edgeOpacity = 0.8, 0.6
	const tint = 0.25 // of white, without which blue is lost on black
	info, _ := raster.Describe(setup.Picture)
	cell, opaqueFrom := float64(setup.CellSize()), float64(p.Exposure.Evidence)/4*cmp.Or(info.Unit, 1)
	radius := max(0.6, cell/20)
	longest := max(0.5, cell/2-radius-edge)
	for _, v := range vectors {
		opacity := 1.0
		if opaqueFrom > 0 {
			opacity = min(1, v.Evidence/opaqueFrom)
		}
		if opacity < 1.0/255 || dst == nil {
			continue
		}
		up, right := math.Sincos(v.Orientation * math.Pi / 180)
		up /= cmp.Or(info.PixelAspect, 1)
		norm := math.Hypot(right, up)
		line := segment{v.X, v.Y, right / norm, -up / norm, longest * math.Sqrt(v.Coherence)}
		red, green, blue := p.Colormap.At(v.Orientation)
		red, green, blue = red+(1-red)*tint, green+(1-green)*tint, blue+(1-blue)*tint
		reach := radius + edge + 0.5
		rows := line.half*math.Abs(line.dy) + reach
		for y := max(dst.Rect.Min.Y, int(math.Ceil(v.Y-rows))); y < dst.Rect.Max.Y && float64(y) <= v.Y+rows; y++ {
			left, right := line.span(float64(y), reach)
			for x := max(dst.Rect.Min.X, int(math.Ceil(left))); x < dst.Rect.Max.X && float64(x) <= right; x++ {
				inside := radius + 0.5 - line.distance(float64(x), float64(y))
				if inside+edge <= 0 {
					continue
				}
				core := opacity * unit(inside)
				keep := (1 - opacity*edgeOpacity*unit(inside+edge)) * (1 - core)
				pixel := dst.Pix[dst.PixOffset(x, y):][:3]
				pixel[0] = uint8(float64(pixel[0])*keep + 255*red*core + 0.5)
				pixel[1] = uint8(float64(pixel[1])*keep + 255*green*core + 0.5)
				pixel[2] = uint8(float64(pixel[2])*keep + 255*blue*core + 0.5)
			}
		}
	}
}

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
