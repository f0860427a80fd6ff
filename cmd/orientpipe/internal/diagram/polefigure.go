package diagram

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/orientpipe/orientpipe/internal/lettering"
	"github.com/orientpipe/orientpipe/volume"
)

// PoleFigure is a Panel that shows directions in Lambert's equal-area projection.
// The rim lies in the slices, as they are displayed, and the centre points along z.
type PoleFigure struct {
	Title string
	// Shares are those of the bins of package volume. With none, it is the key to that package's colours.
	Shares []float64
}

func (PoleFigure) size() vg.Point { return vg.Point{X: 300, Y: 240} }

func (p PoleFigure) draw(c draw.Canvas) error {
	if len(p.Shares) != 0 && (len(p.Shares) != volume.Bins || !(slices.Min(p.Shares) >= 0 && slices.Max(p.Shares) > 0)) {
		return fmt.Errorf("pole figure %q needs a share for each bin", p.Title)
	}
	const labelRoom, barWidth = 14, 62
	c = drawTitle(c, p.Title)
	disc, scale := c, colourScale(false)
	shade := func(bin int) color.Color {
		rgba := volume.Colour(volume.InBin(bin, 0.5, 0.5))
		return color.RGBA{rgba[0], rgba[1], rgba[2], rgba[3]}
	}
	if p.Shares != nil {
		// The scale reaches at least twice isotropy, so that an even spread looks even.
		most := max(2, slices.Max(p.Shares)*volume.Bins)
		shade = func(bin int) color.Color {
			return scale.At(0, int(math.Round((1-p.Shares[bin]*volume.Bins/most)*float64(scale.Rect.Dy()-1))))
		}
		bar := newPlot(Axis{}, Axis{Label: "Density (1 is isotropic)"})
		bar.HideX()
		bar.Y.Min, bar.Y.Max = 0, most
		bar.Add(backdrop{scale})
		bar.Draw(draw.Crop(c, c.Size().X-barWidth, 0, labelRoom, -labelRoom))
		disc = draw.Crop(c, 0, -barWidth-labelRoom, 0, 0)
	}
	centre, radius := disc.Center(), min(disc.Size().X, disc.Size().Y)/2-labelRoom
	place := func(u [3]float64) vg.Point {
		return centre.Add(vg.Point{X: vg.Length(u[volume.X]), Y: vg.Length(-u[volume.Y])}.Scale(radius / vg.Length(math.Sqrt(1+u[volume.Z]))))
	}
	for bin := range volume.Bins {
		// Each reaches a little into the next, which covers it, so that no seam shows.
		outer := 1.15
		if bin >= 4*(volume.Rings-1)*(volume.Rings-1) {
			outer = 1
		}
		var outline []vg.Point
		for _, corner := range [][2]float64{{0, -0.05}, {outer, -0.05}, {outer, 0.5}, {outer, 1.05}, {0, 1.05}, {0, 0.5}} {
			outline = append(outline, place(volume.InBin(bin, corner[0], corner[1])))
		}
		c.FillPolygon(shade(bin), outline)
	}
	var guides vg.Path
	for _, elevation := range []float64{30, 60} {
		sin, cos := math.Sincos(elevation * math.Pi / 180)
		ring := place([3]float64{cos, 0, sin})
		guides.Move(ring)
		guides.Arc(centre, ring.X-centre.X, 0, 2*math.Pi)
		c.FillText(textStyle(tickSize-2, color.White), place([3]float64{-cos / math.Sqrt2, cos / math.Sqrt2, sin}).Add(vg.Point{X: -5, Y: -5}), lettering.Degrees(int(elevation)))
	}
	c.SetLineStyle(draw.LineStyle{Color: color.White, Width: 0.4, Dashes: []vg.Length{1.5, 1.5}})
	c.Stroke(guides)
	c.FillText(textStyle(labelSize, lettering.Ink), centre.Add(vg.Point{X: radius + labelRoom/2}), "x")
	c.FillText(textStyle(labelSize, lettering.Ink), centre.Add(vg.Point{Y: -radius - labelRoom/2}), "y")
	c.FillText(textStyle(labelSize, color.White), centre, "z")
	return nil
}
