package pipeline

import (
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

// border is the coverage of a page that has no gaps. It is the product of one factor for the column and one for the row,
// and those differ from 1 only near the edges. So a small blank page has them all, and no stage need run.
type border struct {
	page image.Point
	// across and down are the factors of the small page.
	across, down []float32
}

// measure finds the factors for a page of that size, unless it has them.
func (b *border) measure(r physicalRecipe, page, reach image.Point) error {
	// Nodes lie on the even pixels, so the far edge of the small page must be as even or odd as the page's.
	small := image.Pt(min(page.X, 2*reach.X+2+page.X&1), min(page.Y, 2*reach.Y+2+page.Y&1))
	if b.page = page; small == image.Pt(len(b.across), len(b.down)) {
		return nil
	}
	coverage, middle := r.coverage(r.presmooth(raster.NewReader(raster.NewPlane(small.X, small.Y))), nil), small.Div(2)
	if err := coverage.Start(image.Rect(0, middle.Y, small.X, middle.Y+1)); err != nil {
		return err
	}
	across := slices.Clone(coverage.Next(raster.Rows{}).Data[:small.X])
	if err := coverage.Start(image.Rect(middle.X, 0, middle.X+1, small.Y)); err != nil {
		return err
	}
	b.across, b.down = across, make([]float32, small.Y)
	for y := range b.down {
		b.down[y] = coverage.Next(raster.Rows{}).Data[0] / across[middle.X] // or the middle would count twice
	}
	return nil
}

// factor returns that of place i among length.
func factor(small []float32, i, length int) float32 {
	return small[max(min(i, len(small)/2), i-length+len(small))]
}

func (b *border) column(x int) float32 { return factor(b.across, x, b.page.X) }
func (b *border) row(y int) float32    { return factor(b.down, y, b.page.Y) }
