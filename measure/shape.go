package measure

import (
	"math"
	"math/cmplx"
)

// Shape describes a region's outline by the ellipse that has the same second moments.
type Shape struct {
	// X and Y are the centroid in pixels, with the first pixel's centre at (0, 0).
	X, Y float64
	// Angle is that of the long axis, and NaN for a round shape. Elongation is the long axis over the short one.
	Angle, Elongation float64
}

// ToShape returns the mean's angle to the long axis of the region's shape, in [-90, 90), or NaN.
func (s Summary) ToShape() float64 {
	if s.Shape == nil {
		return math.NaN()
	}
	return wrap(s.Mean - s.Shape.Angle)
}

// moments are sums over a region's pixels. They are whole numbers, and so do not depend on the order of the runs.
type moments struct{ x, y, xx, xy, yy float64 }

// add takes n pixels from (x, y) rightwards.
func (m *moments) add(x, y, n float64) {
	sum := n*x + n*(n-1)/2
	*m = m.plus(moments{sum, n * y, n*x*(x+n-1) + n*(n-1)*(2*n-1)/6, sum * y, n * y * y})
}

func (m moments) plus(o moments) moments {
	return moments{m.x + o.x, m.y + o.y, m.xx + o.xx, m.xy + o.xy, m.yy + o.yy}
}

func (m moments) shape(pixels, aspect float64) *Shape {
	const withinPixel, round = 1.0 / 12, 1.001
	s := Shape{X: m.x / pixels, Y: m.y / pixels, Angle: math.NaN()}
	across, down := m.xx/pixels-s.X*s.X+withinPixel, (m.yy/pixels-s.Y*s.Y+withinPixel)*aspect*aspect
	axis := complex(across-down, -2*(m.xy/pixels-s.X*s.Y)*aspect)
	if s.Elongation = math.Sqrt((across + down + cmplx.Abs(axis)) / (across + down - cmplx.Abs(axis))); s.Elongation > round {
		s.Angle = halved(axis)
	}
	return &s
}
