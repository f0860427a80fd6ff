package volume

import "image"

// The axes, which index a Point and every other triple.
const (
	X = iota
	Y
	Z
)

// Point is a place or a size, in voxels or in cells.
type Point [3]int

// Box holds the points from Min up to Max, without Max.
type Box struct{ Min, Max Point }

// Len returns its length along an axis.
func (b Box) Len(axis int) int { return max(0, b.Max[axis]-b.Min[axis]) }

// Empty reports whether it holds no point.
func (b Box) Empty() bool { return b.Len(X) == 0 || b.Len(Y) == 0 || b.Len(Z) == 0 }

// Intersect returns what two boxes share.
func (b Box) Intersect(other Box) Box {
	for axis := range b.Min {
		b.Min[axis], b.Max[axis] = max(b.Min[axis], other.Min[axis]), min(b.Max[axis], other.Max[axis])
	}
	return b
}

func (b Box) grow(by Point) Box {
	for axis := range by {
		b.Min[axis], b.Max[axis] = b.Min[axis]-by[axis], b.Max[axis]+by[axis]
	}
	return b
}

func (b Box) rect() image.Rectangle { return image.Rect(b.Min[X], b.Min[Y], b.Max[X], b.Max[Y]) }

// split cuts a box along an axis into at most so many parts, each but the last a multiple of unit long.
func (b Box) split(axis, count, unit int) (parts []Box) {
	units := ceilDiv(b.Len(axis), unit)
	count = min(count, units)
	for i := range count {
		part := b
		part.Min[axis], part.Max[axis] = b.Min[axis]+i*units/count*unit, min(b.Max[axis], b.Min[axis]+(i+1)*units/count*unit)
		parts = append(parts, part)
	}
	return parts
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
