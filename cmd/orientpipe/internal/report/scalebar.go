package report

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/number"
)

// ScaleBar is a round length under a picture, which fills a square box along its longer side.
type ScaleBar struct {
	Label string
	// Percent is of the box's width.
	Percent string
}

// NewScaleBar returns a bar of at most a third of a box that is so many micrometres wide, or nil if that is 0.
func NewScaleBar(box float64) *ScaleBar {
	if !(box > 0) || math.IsInf(box, 0) {
		return nil
	}
	decade := math.Pow(10, math.Floor(math.Log10(box/3)))
	length := decade
	for _, factor := range []float64{2, 5} {
		if factor*decade <= box/3 {
			length = factor * decade
		}
	}
	label := number.Significant(length, 3) + " µm"
	if length >= 1000 {
		label = number.Significant(length/1000, 6) + " mm"
	} else if length < 1 {
		label = number.Significant(length*1000, 3) + " nm"
	}
	return &ScaleBar{label, number.Fixed(100*length/box, 2)}
}
