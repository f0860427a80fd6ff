package raster

import "image"

// Run is a stretch of one row of a [Field], whose planes say what the numbers mean. Its slices are nil or equally long.
type Run struct {
	// X and Y locate the first pixel on the page.
	X, Y                             int
	Orientation, Coherence, Evidence []float32
	Second, SecondCoherence          []float32
	// Samples is the picture under the run, and Labels the mask.
	Samples, Labels []float32
}

// Len returns the number of pixels.
func (r Run) Len() int { return max(len(r.Orientation), len(r.Samples)) }

// Within returns the part of the run that lies in area, which may have no pixels.
func (r Run) Within(area image.Rectangle) Run {
	from, to := max(0, area.Min.X-r.X), min(r.Len(), area.Max.X-r.X)
	if from >= to || r.Y < area.Min.Y || r.Y >= area.Max.Y {
		return Run{}
	}
	if to-from == r.Len() {
		return r
	}
	r.X += from
	for _, row := range [...]*[]float32{&r.Orientation, &r.Coherence, &r.Evidence, &r.Second, &r.SecondCoherence, &r.Samples, &r.Labels} {
		if *row != nil {
			*row = (*row)[from:to]
		}
	}
	return r
}
