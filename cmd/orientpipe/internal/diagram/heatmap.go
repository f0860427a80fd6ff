package diagram

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/lucasb-eyer/go-colorful"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

// HeatMap is a Panel that shows a table of values as colours, with a colour bar.
type HeatMap struct {
	Title string
	// The cells evenly fill the ranges of X and Y. Without a range, they stand at 0, 1, 2, ...
	X, Y Axis
	// Z labels and scales the colour bar.
	Z Axis
	// Values has the bottom row first. NaN is left white.
	Values [][]float64
	// Diverging takes a blue-to-red scale centred on 0, for signed values.
	Diverging bool
}

func (HeatMap) size() vg.Point { return vg.Point{X: 360, Y: 270} }

func (h HeatMap) draw(c draw.Canvas) error {
	if len(h.Values) == 0 || len(h.Values[0]) == 0 {
		return fmt.Errorf("heat map %q has no values", h.Title)
	}
	columns, rows := len(h.Values[0]), len(h.Values)
	bar := newPlot(Axis{}, h.Z)
	bar.HideX()
	for _, row := range h.Values {
		if len(row) != columns {
			return fmt.Errorf("heat map %q has rows of different lengths", h.Title)
		}
		for _, v := range row {
			if h.Z.holds(v) {
				bar.Y.Min, bar.Y.Max = min(bar.Y.Min, v), max(bar.Y.Max, v)
			}
		}
	}
	if h.Diverging && !h.Z.Log {
		bar.Y.Min, bar.Y.Max = min(bar.Y.Min, -bar.Y.Max), max(bar.Y.Max, -bar.Y.Min)
	}
	h.Z.setRange(&bar.Y, 0)

	scale := colourScale(h.Diverging)
	shades := scale.Rect.Dy()
	cells := lettering.White(columns, rows)
	for y, row := range h.Values {
		for x, v := range row {
			if h.Z.holds(v) {
				cells.SetRGBA(x, rows-1-y, scale.RGBAAt(0, int(math.Round((1-min(1, max(0, bar.Y.Norm(v))))*float64(shades-1)))))
			}
		}
	}
	p := newPlot(h.X, h.Y)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.5, float64(columns)-0.5, -0.5, float64(rows)-0.5
	if h.X.Log && !h.X.holds(h.X.Min) || h.Y.Log && !h.Y.holds(h.Y.Min) {
		return fmt.Errorf("heat map %q has a logarithmic axis with no range", h.Title)
	}
	h.X.setRange(&p.X, 0)
	h.Y.setRange(&p.Y, 0)
	p.Add(backdrop{cells})
	bar.Add(backdrop{scale})

	const barWidth = 66
	c = drawTitle(c, h.Title)
	main := draw.Crop(c, 0, -barWidth-8, 0, 0)
	h.X.slantCrowdedNames(&p.X, main.Size().X)
	p.Draw(main)
	bar.Draw(draw.Crop(c, c.Size().X-barWidth, 0, p.DataCanvas(main).Min.Y-c.Min.Y, 0))
	return nil
}

// colourScale returns the colours as a column, with the highest value's at the top.
// Both scales suit colour-blind readers; the sequential one follows viridis.
func colourScale(diverging bool) *image.RGBA {
	stops := []color.RGBA{{0xfd, 0xe7, 0x25, 255}, {0x5e, 0xc9, 0x62, 255}, {0x21, 0x91, 0x8c, 255}, {0x3b, 0x52, 0x8b, 255}, {0x44, 0x01, 0x54, 255}}
	if diverging {
		stops = []color.RGBA{{0xb2, 0x18, 0x2b, 255}, {0xf2, 0xf2, 0xf2, 255}, {0x21, 0x66, 0xac, 255}}
	}
	const shades = 255
	scale := image.NewRGBA(image.Rect(0, 0, 1, shades))
	for y := range shades {
		along := float64(y*(len(stops)-1)) / (shades - 1)
		stop := min(int(along), len(stops)-2)
		from, _ := colorful.MakeColor(stops[stop])
		to, _ := colorful.MakeColor(stops[stop+1])
		scale.Set(0, y, from.BlendOkLab(to, along-float64(stop)).Clamped())
	}
	return scale
}

// backdrop is a gonum plotter that fills the axes with a picture.
type backdrop struct{ image.Image }

func (b backdrop) Plot(c draw.Canvas, _ *plot.Plot) { drawImage(c, c.Rectangle, b.Image) }
