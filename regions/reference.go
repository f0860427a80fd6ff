package regions

import (
	"cmp"
	"math"
)

// Centre is a measure.Reference whose direction is the radius from a point.
type Centre struct {
	// X and Y are in pixels, with the first pixel's centre at (0, 0).
	X, Y float64
	// PixelAspect is a pixel's height over its width. Zero means 1.
	PixelAspect float64
}

// At implements measure.Reference.
func (c Centre) At(x, y float64) (degrees, distance float64) {
	dx, dy := x-c.X, (y-c.Y)*cmp.Or(c.PixelAspect, 1)
	return direction(dx, dy), math.Hypot(dx, dy)
}

// direction returns the angle of a step to the right and down.
func direction(dx, dy float64) float64 { return math.Atan2(-dy, dx) * (180 / math.Pi) }
