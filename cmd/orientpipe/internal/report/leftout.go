package report

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/raster"
)

// ShowLeftOut adds a picture of the page as it came, with the pixels that are not the sample tinted.
// Scan lines are not tinted: they show beside the levelled input.
func (p *Preview) ShowLeftOut(src raster.Source, leftOut func(x, y int) bool) error {
	grey, err := thumbnail.GreyPage(src, p.size, p.painter.Exposure.Contrast)
	if err != nil {
		return err
	}
	full, small := src.Info().Bounds().Size(), grey.Rect.Size()
	p.leftOut = image.NewRGBA(grey.Rect)
	draw.Draw(p.leftOut, grey.Rect, grey, grey.Rect.Min, draw.Src)
	for y := range small.Y {
		for x := range small.X {
			// The diagonal of a thumbnail's pixel crosses even a scar one line thick.
			from, to := image.Pt(x*full.X/small.X, y*full.Y/small.Y), image.Pt((x+1)*full.X/small.X, (y+1)*full.Y/small.Y)
			for at := from; at.X < to.X || at.Y < to.Y; at = at.Add(image.Pt(1, 1)) {
				if leftOut(min(at.X, to.X-1), min(at.Y, to.Y-1)) {
					v := grey.GrayAt(x, y).Y / 2
					p.leftOut.SetRGBA(x, y, color.RGBA{128 + v, v, 64 + v, 255})
					break
				}
			}
		}
	}
	return nil
}
