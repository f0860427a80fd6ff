package regions

import (
	"errors"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/lapack/gonum"
)

// Each curve becomes the polygon that ImageJ makes of it, so that the same pixels lie inside.

func checkRings(rings [][]Point) error {
	const farthest = 1 << 24
	for _, ring := range rings {
		if slices.ContainsFunc(ring, func(p Point) bool { return !(max(math.Abs(p.X), math.Abs(p.Y)) < farthest) }) {
			return errors.New("a point lies far beyond any picture")
		}
	}
	return nil
}

func between(a, b Point, share float64) Point {
	return Point{a.X + share*(b.X-a.X), a.Y + share*(b.Y-a.Y)}
}

func distance(a, b Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// appendCubic halves a Bézier curve until it is flat.
func appendCubic(ring []Point, c [4]Point, depth int) []Point {
	const flatness, deepest = 0.01, 10
	dx, dy := c[3].X-c[0].X, c[3].Y-c[0].Y
	off := func(p Point) float64 {
		along := ((p.X-c[0].X)*dx + (p.Y-c[0].Y)*dy) / max(dx*dx+dy*dy, 1e-30)
		return distance(p, between(c[0], c[3], max(0, min(1, along))))
	}
	if depth == deepest || max(off(c[1]), off(c[2])) < flatness {
		return append(ring, c[3])
	}
	first, middle, last := between(c[0], c[1], 0.5), between(c[1], c[2], 0.5), between(c[2], c[3], 0.5)
	before, after := between(first, middle, 0.5), between(middle, last, 0.5)
	centre := between(before, after, 0.5)
	return appendCubic(appendCubic(ring, [4]Point{c[0], first, before, centre}, depth+1), [4]Point{centre, after, last, c[3]}, depth+1)
}

func roundedRectangle(r image.Rectangle, diameter float64) (ring []Point) {
	const circular = 4 * (math.Sqrt2 - 1) / 3 // how far a quarter circle's handles reach towards its corner
	left, top, right, bottom := float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)
	corners := []Point{{left, top}, {right, top}, {right, bottom}, {left, bottom}}
	if diameter == 0 || r.Empty() {
		return corners
	}
	for i, corner := range corners {
		towards := func(other Point) Point { return between(corner, other, min(0.5, diameter/2/distance(corner, other))) }
		from, to := towards(corners[(i+3)%4]), towards(corners[(i+1)%4])
		ring = appendCubic(append(ring, from), [4]Point{from, between(from, corner, circular), between(to, corner, circular), to}, 0)
	}
	return ring
}

// oval returns the edges of the pixels whose centres lie in the ellipse that fills r.
func oval(r image.Rectangle) []Point {
	var right, left []Point
	a, b := float64(r.Dx())/2, float64(r.Dy())/2
	for y := range r.Dy() {
		down := (float64(y) + 0.5 - b) / b
		inset, top := max(0, math.Ceil(a-0.5-a*math.Sqrt(1-down*down))), float64(r.Min.Y+y)
		if n := len(left); n > 0 && left[n-1].X == float64(r.Min.X)+inset {
			left[n-1].Y, right[n-1].Y = top+1, top+1
			continue
		}
		left = append(left, Point{float64(r.Min.X) + inset, top}, Point{float64(r.Min.X) + inset, top + 1})
		right = append(right, Point{float64(r.Max.X) - inset, top}, Point{float64(r.Max.X) - inset, top + 1})
	}
	slices.Reverse(left)
	return append(right, left...)
}

// ellipse takes the ends of the long axis.
func ellipse(axis [4]float32, aspect float64) (ring []Point) {
	const vertices = 72
	from, to := Point{float64(axis[0]), float64(axis[1])}, Point{float64(axis[2]), float64(axis[3])}
	centre := between(from, to, 0.5)
	dx, dy := to.X-centre.X, to.Y-centre.Y
	for i := range vertices {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / vertices)
		ring = append(ring, Point{centre.X + cos*dx - aspect*sin*dy, centre.Y + cos*dy + aspect*sin*dx})
	}
	return ring
}

// closedSpline is a cubic through the knots, whose parameter grows with the root of their distance. Knots are repeated at both ends to close it.
func closedSpline(knots []Point) (ring []Point) {
	const repeated, leastVertices, mostVertices = 7, 100, 1 << 20
	n := len(knots)
	extra := min(repeated, n)
	var at, xs, ys []float64
	var parameter, perimeter float64
	for i := -extra; i <= n+extra; i++ {
		knot, next := knots[(i+n)%n], knots[(i+n+1)%n]
		at, xs, ys = append(at, parameter), append(xs, knot.X), append(ys, knot.Y)
		if parameter += max(1e-3, math.Sqrt(distance(knot, next))); i >= 0 && i < n {
			perimeter += distance(knot, next)
		}
	}
	x, y := naturalSpline(at, xs), naturalSpline(at, ys)
	count := max(leastVertices, min(int(perimeter/2), mostVertices))
	for i := range count {
		t := at[extra] + (at[extra+n]-at[extra])*float64(i)/float64(count-1)
		ring = append(ring, Point{x.Predict(t), y.Predict(t)})
	}
	return ring
}

// naturalSpline solves for the second derivatives in linear time, where gonum's own takes cubic time.
func naturalSpline(at, values []float64) *interp.PiecewiseCubic {
	n := len(at)
	lower, diagonal, upper, bends := make([]float64, n-1), slices.Repeat([]float64{1}, n), make([]float64, n-1), make([]float64, n)
	step := func(i int) float64 { return at[i+1] - at[i] }
	slope := func(i int) float64 { return (values[i+1] - values[i]) / step(i) }
	for i := 1; i < n-1; i++ {
		lower[i-1], diagonal[i], upper[i], bends[i] = step(i-1), 2*(step(i-1)+step(i)), step(i), 6*(slope(i)-slope(i-1))
	}
	gonum.Implementation{}.Dgtsv(n, 1, lower, diagonal, upper, bends, 1) // it is diagonally dominant
	slopes := make([]float64, n)
	for i := range n - 1 {
		slopes[i] = slope(i) - step(i)*(2*bends[i]+bends[i+1])/6
	}
	spline := new(interp.PiecewiseCubic)
	spline.FitWithDerivatives(at, values, slopes) // the last, which is 0, lies beyond what is used
	return spline
}
