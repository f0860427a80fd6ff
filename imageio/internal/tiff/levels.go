package tiff

import (
	"cmp"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

// mostLevels is more than halving the largest page can give.
const mostLevels = 32

// levels returns the reduced copies of the picture at offset, among its sub-directories and those that follow it.
// A slide's label and overview lie there too, and are known by their other shape. What cannot be read is left out.
func (t *reader) levels(offset int64, following []int64, colour int) (levels []stored.Picture) {
	full := t.directory(offset)
	whole, _, err := t.describe(full)
	if err != nil {
		return nil
	}
	for _, at := range slices.Concat(full.ints(tagSubIFDs, mostLevels), following[:min(len(following), mostLevels)]) {
		d := t.directory(at)
		l, colours, err := t.describe(d)
		if err != nil || colour >= len(colours) || l.Width >= whole.Width || d.int(tagNewSubfileType, 0)&maskFile != 0 {
			continue
		}
		// Each side may have been rounded by a pixel.
		shape := float64(whole.Height) / float64(whole.Width)
		if math.Abs(float64(l.Width)*shape-float64(l.Height)) <= 1+shape {
			l.Colour = colours[colour]
			levels = append(levels, stored.Picture{
				Width: l.Width, Height: l.Height, Memory: l.Memory(),
				Open: func(request stored.Request) (raster.Source, error) { return t.open(at, 0, colour, request) },
			})
		}
	}
	slices.SortStableFunc(levels, func(a, b stored.Picture) int { return cmp.Compare(b.Width, a.Width) })
	return levels
}
