package diagram

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

// Chart is a Panel of series on two axes. Series with a name get a key, beside the data.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
	// XMarks and YMarks are where dashed guides cross the chart, such as at channel centres.
	XMarks, YMarks []float64

	// least is the room to leave beside the data, so that the charts of a column line up.
	least gutters
}

// gutters are the widths of a chart's vertical axis and of its key.
type gutters struct{ axis, key vg.Length }

// widerFonts leaves room for the font that an SVG gets on a machine without Arial or Liberation Sans.
const widerFonts = 1.12

const keySample = 22 // the width of a series' sample in the key, in points

func (ch Chart) size() vg.Point { return vg.Point{X: 360 + ch.keyWidth(), Y: 250} }

func (ch Chart) keyWidth() (width vg.Length) {
	for _, s := range ch.Series {
		if s.Name != "" {
			width = max(width, widerFonts*textStyle(tickSize, lettering.Ink).Width(s.Name)+keySample+14)
		}
	}
	return width
}

// build returns the chart's plot and its key.
func (ch Chart) build() (*plot.Plot, plot.Legend, error) {
	p := newPlot(ch.X, ch.Y)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color, grid.Horizontal.Width = nil, lettering.Faint, 0.5
	p.Add(grid, guides(ch))
	key := plot.NewLegend()
	key.TextStyle.Font, key.TextStyle.Color = lettering.Sans(tickSize), lettering.Ink
	key.Top, key.Left, key.ThumbnailWidth, key.Padding = true, true, keySample, 3
	for i, s := range ch.Series {
		if err := s.check(); err != nil {
			return nil, key, fmt.Errorf("chart %q, series %d: %w", ch.Title, i+1, err)
		}
		drawn := drawnSeries{Series: s, x: ch.X, y: ch.Y}
		if s.Color == 0 {
			drawn.Color = i + 1
		}
		p.Add(drawn)
		if s.Name != "" {
			key.Add(lettering.Printable(s.Name), drawn)
		}
	}
	ch.X.setRange(&p.X, 0.02)
	ch.Y.setRange(&p.Y, 0.05)
	return p, key, nil
}

func (ch Chart) gutters(p *plot.Plot) gutters {
	page := draw.Canvas{Max: ch.size()}
	return gutters{axis: p.DataCanvas(page).Min.X, key: ch.keyWidth()}
}

// alignCharts returns the panels of a grid with the charts in each column lined up.
func alignCharts(panels []Panel, columns int) []Panel {
	widest := make([]gutters, columns)
	for i, panel := range panels {
		if ch, ok := panel.(Chart); ok {
			if p, _, err := ch.build(); err == nil { // drawing reports the error
				own, all := ch.gutters(p), &widest[i%columns]
				all.axis, all.key = max(all.axis, own.axis), max(all.key, own.key)
			}
		}
	}
	panels = slices.Clone(panels)
	for i, panel := range panels {
		if ch, ok := panel.(Chart); ok {
			ch.least = widest[i%columns]
			panels[i] = ch
		}
	}
	return panels
}

func (ch Chart) draw(c draw.Canvas) error {
	p, key, err := ch.build()
	if err != nil {
		return err
	}
	own := ch.gutters(p)
	keyWidth := min(max(own.key, ch.least.key), c.Size().X/2)
	c = drawTitle(c, ch.Title)
	ch.X.slantCrowdedNames(&p.X, c.Size().X-keyWidth)
	p.Draw(draw.Crop(c, max(0, ch.least.axis-own.axis), -keyWidth, 0, 0))
	key.Draw(draw.Crop(c, c.Size().X-keyWidth+8, 0, 0, -4))
	return nil
}

// guides draws a chart's marks.
type guides Chart

func (g guides) Plot(c draw.Canvas, p *plot.Plot) {
	style := draw.LineStyle{Color: color.Gray{0x99}, Width: 0.6, Dashes: []vg.Length{2, 2}}
	toX, toY := p.Transforms(&c)
	for _, x := range g.XMarks {
		if x >= p.X.Min && x <= p.X.Max {
			c.StrokeLine2(style, toX(x), c.Min.Y, toX(x), c.Max.Y)
		}
	}
	for _, y := range g.YMarks {
		if y >= p.Y.Min && y <= p.Y.Max {
			c.StrokeLine2(style, c.Min.X, toY(y), c.Max.X, toY(y))
		}
	}
}
