package regions

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/raster"
)

// Outline is a measure.Reference whose direction is along the nearest outline in a mask. Distances are negative inside.
type Outline struct {
	points pointTree
	aspect float64
}

// ErrNoOutline says that a mask is all one value.
var ErrNoOutline = errors.New("it has no outline: it is empty, or fills the picture")

// MaxOutline is the longest that a mask's outlines may be together, in pixels.
const MaxOutline = 1 << 23

// NewOutline traces where a mask's value changes, and smooths away the pixels' staircase. The picture's own edge is no outline.
func NewOutline(mask raster.Source) (*Outline, error) {
	info, err := raster.Describe(mask)
	if err != nil {
		return nil, err
	}
	order, labels, err := findSides(mask, info)
	if err != nil || order == nil {
		return nil, cmp.Or(err, ErrNoOutline)
	}
	var points []outlinePoint
	// Those that start at the picture's edge come first, so that what is left is closed.
	for _, closed := range []bool{false, true} {
		for _, s := range order {
			if atEdge := s.x == 0 || s.y == 0 || int(s.x) == info.Width || int(s.y) == info.Height; labels[s] != 0 && (closed || atEdge) {
				points = appendSmoothed(points, follow(s, labels), closed, info.PixelAspect)
			}
		}
	}
	return &Outline{newPointTree(points), info.PixelAspect}, nil
}

// side is that of a pixel. It starts at the corner (x, y), and has the pixel on its right.
type side struct {
	x, y    int32
	heading uint8
}

var headings = [4]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

// findSides returns the sides at which a region ends, in order, and each one's label.
func findSides(mask raster.Source, info raster.Info) (order []side, labels map[side]float32, err error) {
	labels = map[side]float32{}
	add := func(x, y int, heading uint8, label float32) {
		if label > 0 || label < 0 {
			order, labels[side{int32(x), int32(y), heading}] = append(order, side{int32(x), int32(y), heading}), label
		}
	}
	const rowsPerRead = 64
	var window raster.Window
	for top := 0; top < info.Height; top += rowsPerRead {
		if err := window.Load(mask, image.Rect(0, max(0, top-1), info.Width, min(info.Height, top+rowsPerRead))); err != nil {
			return nil, nil, err
		}
		for y := top; y < window.Rect.Max.Y; y++ {
			row, above := window.From(0, y)[:info.Width], window.From(0, max(0, y-1))
			for x, v := range row {
				if left := row[max(0, x-1)]; v != left {
					add(x, y+1, 3, v)
					add(x, y, 1, left)
				}
				if v != above[x] {
					add(x, y, 0, v)
					add(x+1, y, 2, above[x])
				}
			}
		}
		if len(order) > MaxOutline {
			return nil, nil, fmt.Errorf("its outlines are longer than the limit of %d pixels", MaxOutline)
		}
	}
	return order, labels, nil
}

// follow returns the middles of the sides from s on, and takes them out of labels.
func follow(s side, labels map[side]float32) (middles []Point) {
	for label := labels[s]; labels[s] == label; {
		delete(labels, s)
		step := headings[s.heading]
		middles = append(middles, Point{float64(s.x) + float64(step.X)/2, float64(s.y) + float64(step.Y)/2})
		x, y, heading := s.x+int32(step.X), s.y+int32(step.Y), s.heading
		for _, turn := range []uint8{3, 0, 1} { // left first, so that pixels which touch at a corner are one object
			if s = (side{x, y, (heading + turn) % 4}); labels[s] == label {
				break
			}
		}
	}
	return middles
}

// outlinePoint is in pixel widths from the first pixel's centre. Its normal points outwards.
type outlinePoint struct{ x, y, normalX, normalY float32 }

func appendSmoothed(points []outlinePoint, middles []Point, closed bool, aspect float64) []outlinePoint {
	const mostSigma = 5 // in sides
	n := len(middles)
	sigma := min(mostSigma, float64(n)/16+0.5) // a small object would shrink to a point
	at := func(i int) Point {
		switch {
		case closed:
			return middles[(i%n+n)%n]
		case i < 0: // an end goes on straight
			return between(middles[min(-i, n-1)], middles[0], 2)
		case i >= n:
			return between(middles[max(0, 2*n-2-i)], middles[n-1], 2)
		}
		return middles[i]
	}
	reach := int(3 * sigma)
	weights := make([]float64, 2*reach+1)
	for j := range weights {
		weights[j] = math.Exp(-math.Pow(float64(j-reach)/sigma, 2) / 2)
	}
	for i := range n {
		var total float64
		var mean, tangent Point
		for j, weight := range weights {
			p, moment := at(i+j-reach), weight*float64(j-reach)
			total, mean, tangent = total+weight, Point{mean.X + weight*p.X, mean.Y + weight*p.Y}, Point{tangent.X + moment*p.X, tangent.Y + moment*p.Y}
		}
		length := max(1e-9, math.Hypot(tangent.X, tangent.Y*aspect))
		points = append(points, outlinePoint{
			float32(mean.X/total - 0.5), float32((mean.Y/total - 0.5) * aspect), float32(tangent.Y * aspect / length), float32(-tangent.X / length),
		})
	}
	return points
}

// At implements measure.Reference.
func (o *Outline) At(x, y float64) (degrees, distance float64) {
	// The way to the nearest point is normal to the outline, but only the point's own normal says so precisely from near by.
	const near = 8
	y *= o.aspect
	p := o.points.nearest(float32(x), float32(y))
	dx, dy, normalX, normalY := x-float64(p.x), y-float64(p.y), float64(p.normalX), float64(p.normalY)
	outwards := math.Copysign(1, dx*normalX+dy*normalY)
	return direction(dx+outwards*near*normalX, dy+outwards*near*normalY) + 90, outwards * math.Hypot(dx, dy)
}
