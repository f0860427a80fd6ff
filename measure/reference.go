package measure

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// Reference is a direction at every place, against which orientations are measured. Package regions has two.
type Reference interface {
	// At returns the direction at a pixel, and its distance in pixel widths from what it refers to. It is called concurrently.
	At(x, y float64) (degrees, distance float64)
}

// referenceStep is the spacing in pixels at which a reference is asked. It is interpolated in between.
const referenceStep = 8

// ReferenceGrid holds a reference over a rectangle. The zero value is ready for Load.
type ReferenceGrid struct {
	// lattice is in steps.
	lattice image.Rectangle
	points  []referencePoint
}

type referencePoint struct {
	doubled  complex128
	distance float64
}

func (p referencePoint) towards(q referencePoint, share float64) referencePoint {
	return referencePoint{p.doubled + scaled(q.doubled-p.doubled, share), p.distance + (q.distance-p.distance)*share}
}

// Load covers an area.
func (g *ReferenceGrid) Load(reference Reference, area image.Rectangle) {
	g.lattice = image.Rectangle{area.Min.Div(referenceStep), area.Max.Div(referenceStep)}.Inset(-2)
	for i := range buffer.Resize(&g.points, g.lattice.Dx()*g.lattice.Dy()) {
		at := g.lattice.Min.Add(image.Pt(i%g.lattice.Dx(), i/g.lattice.Dx())).Mul(referenceStep)
		degrees, distance := reference.At(float64(at.X), float64(at.Y))
		g.points[i] = referencePoint{doubled(degrees), distance}
	}
}

// at returns a point of the area. Its doubled angle is shorter than 1 where the direction turns.
func (g *ReferenceGrid) at(x, y float64) referencePoint {
	x, y = x/referenceStep-float64(g.lattice.Min.X), y/referenceStep-float64(g.lattice.Min.Y)
	column, row := int(x), int(y)
	upper, lower := g.points[row*g.lattice.Dx()+column:], g.points[(row+1)*g.lattice.Dx()+column:]
	return upper[0].towards(upper[1], x-float64(column)).towards(lower[0].towards(lower[1], x-float64(column)), y-float64(row))
}

// Subtract sets dst to some orientations less the reference's, in [-90, 90). They run rightwards from (x, y), within the area.
func (g *ReferenceGrid) Subtract(dst, orientations []float32, x, y int) {
	for i, angle := range orientations {
		if dst[i] = angle; !math.IsNaN(float64(angle)) {
			if dst[i] = float32(wrap(float64(angle) - halved(g.at(float64(x+i), float64(y)).doubled))); dst[i] == 90 {
				dst[i] = -90
			}
		}
	}
}
