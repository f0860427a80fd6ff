package regions

import (
	"cmp"
	"math"
	"slices"
)

// pointTree is a k-d tree with a box for each node. Without those, a point far from a curved outline would visit most of it.
type pointTree struct {
	points []outlinePoint
	// The children of node i are 2i+1 and 2i+2, and have half its points each.
	boxes []box
}

type box struct{ left, top, right, bottom float32 }

const leafPoints = 8

func newPointTree(points []outlinePoint) pointTree {
	t := pointTree{points, make([]box, 1+4*len(points)/leafPoints)}
	t.split(0, points)
	return t
}

func (t *pointTree) split(node int, points []outlinePoint) {
	b := box{points[0].x, points[0].y, points[0].x, points[0].y}
	for _, p := range points {
		b = box{min(b.left, p.x), min(b.top, p.y), max(b.right, p.x), max(b.bottom, p.y)}
	}
	if t.boxes[node] = b; len(points) <= leafPoints {
		return
	}
	if b.right-b.left > b.bottom-b.top {
		slices.SortFunc(points, func(a, b outlinePoint) int { return cmp.Compare(a.x, b.x) })
	} else {
		slices.SortFunc(points, func(a, b outlinePoint) int { return cmp.Compare(a.y, b.y) })
	}
	t.split(2*node+1, points[:len(points)/2])
	t.split(2*node+2, points[len(points)/2:])
}

type search struct {
	x, y float32
	best outlinePoint
	// least is the squared distance to best.
	least float32
}

func (t *pointTree) nearest(x, y float32) outlinePoint {
	s := search{x, y, t.points[0], math.MaxFloat32}
	t.visit(&s, 0, t.points)
	return s.best
}

func (s *search) squaredDistance(b box) float32 {
	dx, dy := max(0, b.left-s.x, s.x-b.right), max(0, b.top-s.y, s.y-b.bottom)
	return float32(dx*dx) + float32(dy*dy) // the conversions forbid fusing, for equal bits everywhere
}

func (t *pointTree) visit(s *search, node int, points []outlinePoint) {
	if len(points) <= leafPoints {
		for _, p := range points {
			if d := float32((p.x-s.x)*(p.x-s.x)) + float32((p.y-s.y)*(p.y-s.y)); d < s.least {
				s.best, s.least = p, d
			}
		}
		return
	}
	halves := [2][]outlinePoint{points[:len(points)/2], points[len(points)/2:]}
	distances, nearer := [2]float32{s.squaredDistance(t.boxes[2*node+1]), s.squaredDistance(t.boxes[2*node+2])}, 0
	if distances[1] < distances[0] {
		nearer = 1
	}
	for _, half := range [2]int{nearer, 1 - nearer} {
		if distances[half] < s.least {
			t.visit(s, 2*node+1+half, halves[half])
		}
	}
}
