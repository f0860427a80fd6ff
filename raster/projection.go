package raster

import "fmt"

// Projection is a way to make one picture of a stack's slices. Missing pixels do not count.
type Projection string

// The projections, by the names that ParseProjection takes.
const (
	Maximum Projection = "max"
	Mean    Projection = "mean"
)

// ParseProjection returns the projection named max or mean.
func ParseProjection(name string) (Projection, error) {
	if p := Projection(name); p == Maximum || p == Mean {
		return p, nil
	}
	return "", fmt.Errorf("unknown projection %q: choose max or mean", name)
}

// BytesPerPixel returns the memory that the projection takes.
func (p Projection) BytesPerPixel() int64 {
	if p == Mean {
		return 8
	}
	return 4
}
