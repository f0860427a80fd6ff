package visualize

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
)

// markRadius is half the width of a line that still shows when the whole page is on a screen.
func markRadius(setup measure.Setup) float64 {
	return max(0.9, float64(max(setup.Bounds.Dx(), setup.Bounds.Dy()))/1000)
}

// Regions draws over dst the outline of each region, and a line through its centroid along its mean.
// At an order of 1, a line is as long as the median region is wide.
func (p Painter) Regions(dst *image.RGBA, summaries []measure.Summary, setup measure.Setup) error {
	if dst == nil || len(summaries) == 0 {
		return nil
	}
	info, _ := raster.Describe(setup.Picture)
	var areas []int64
	for _, s := range summaries {
		areas = append(areas, s.Pixels)
	}
	slices.Sort(areas)
	longest := math.Sqrt(float64(areas[len(areas)/2]) / math.Pi)
	radius := max(0.7, min(1.5*markRadius(setup), longest/12))
	for _, mask := range setup.Masks() {
		if err := drawOutlines(dst, mask, max(1, int(radius/2+0.5))); err != nil {
			return err
		}
	}
	for _, s := range summaries {
		if centre := cmp.Or(s.Shape, &measure.Shape{X: float64(setup.Bounds.Dx()-1) / 2, Y: float64(setup.Bounds.Dy()-1) / 2}); !math.IsNaN(s.Mean) {
			newSegment(centre.X, centre.Y, s.Mean, longest*s.Order, info).draw(dst, radius, 1, p.lineColour(s.Mean))
		}
	}
	return nil
}

// drawOutlines whitens the pixels of a region that have another label within a width.
func drawOutlines(dst *image.RGBA, mask raster.Source, width int) error {
	if mask == nil {
		return nil
	}
	var labels raster.Window
	if err := labels.Load(mask, dst.Rect.Inset(-width)); err != nil {
		return err
	}
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		x0 := dst.Rect.Min.X
		above, below, left, right := labels.From(x0, y-width), labels.From(x0, y+width), labels.From(x0-width, y), labels.From(x0+width, y)
		for x, label := range labels.From(x0, y)[:dst.Rect.Dx()] {
			if (label > 0 || label < 0) && (above[x] != label || below[x] != label || left[x] != label || right[x] != label) {
				copy(dst.Pix[dst.PixOffset(x0+x, y):], "\xe0\xe0\xe0")
			}
		}
	}
	return nil
}

// Defects draws over dst an orange dot with a tail for each +1/2 defect, and a blue one with three arms for each -1/2.
func (p Painter) Defects(dst *image.RGBA, defects []measure.Defect, setup measure.Setup) {
	info, _ := raster.Describe(setup.Picture)
	radius := 1.5 * markRadius(setup)
	for i := 0; dst != nil && i < len(defects); i++ {
		d, arms, length, colour := defects[i], 1, 14*radius, [3]float64{1, 0.6, 0.1}
		if d.Charge < 0 {
			arms, length, colour = 3, 9*radius, [3]float64{0.3, 0.75, 1}
		}
		for arm := range arms {
			line := newSegment(d.X, d.Y, d.Axis+120*float64(arm), length/2, info)
			line.x, line.y = d.X+line.dx*line.half, d.Y+line.dy*line.half
			line.draw(dst, radius, 1, colour)
		}
		segment{d.X, d.Y, 1, 0, 0}.draw(dst, 2.5*radius, 1, colour)
	}
}
