package diagram

import (
	"errors"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

// Style says how a Series is drawn.
type Style int

// The styles. Stems and Bars stand on 0. Bars are centred on X and touch, as in a histogram,
// except on an axis of categories. Dots are small and translucent, for clouds of many points.
// Rings are hollow, and Means are a dash with a bold error bar.
const (
	Line Style = iota
	Dashed
	Points
	LinePoints
	Stems
	Bars
	Dots
	Rings
	Means
)

// Series is one set of points in a Chart. A point that is NaN or infinite leaves a gap.
type Series struct {
	// Name, if any, appears in the key.
	Name  string
	Style Style
	// X may be nil for 0, 1, 2, ...
	X, Y []float64
	// Low and High, if any, are the ends of each point's error bar.
	Low, High []float64
	// Color picks from a palette that colour-blind readers can tell apart, from 1, and with it
	// the shape of the points. Zero takes the series' own number in the chart.
	Color int
}

// Colours for Series.Color that stand outside the palette.
const (
	Black = -1
	Gray  = -2
)

// seriesPalette is Okabe and Ito's, with its yellow darkened to show on white.
var seriesPalette = [...]color.NRGBA{
	{0x00, 0x72, 0xb2, 255}, {0xd5, 0x5e, 0x00, 255}, {0x00, 0x9e, 0x73, 255}, {0xcc, 0x79, 0xa7, 255},
	{0xe6, 0x9f, 0x00, 255}, {0x56, 0xb4, 0xe9, 255}, {0x00, 0x00, 0x00, 255}, {0x99, 0x8f, 0x1a, 255},
}

func (s Series) check() error {
	if s.X != nil && len(s.X) != len(s.Y) || len(s.Low) != len(s.High) || s.Low != nil && len(s.Low) != len(s.Y) {
		return errors.New("its X, Y, Low and High differ in length")
	}
	return nil
}

// drawnSeries is a Series as a gonum plotter.
type drawnSeries struct {
	Series
	x, y Axis
}

func (s drawnSeries) at(i int) (x, y float64, ok bool) {
	x = float64(i)
	if s.X != nil {
		x = s.X[i]
	}
	return x, s.Y[i], s.x.holds(x) && s.y.holds(s.Y[i])
}

func (s drawnSeries) colour() color.NRGBA {
	switch s.Color {
	case Black:
		return color.NRGBA(lettering.Ink)
	case Gray:
		return color.NRGBA{0x9a, 0xa0, 0xa6, 255}
	}
	return seriesPalette[uint(s.Color-1)%uint(len(seriesPalette))]
}

func (s drawnSeries) translucent() color.NRGBA {
	c := s.colour()
	c.A = 170
	return c
}

func (s drawnSeries) line() draw.LineStyle {
	style := draw.LineStyle{Color: s.colour(), Width: 1.3}
	if s.Style == Dashed || s.Color > len(seriesPalette) { // the colours have come round again
		style.Dashes = []vg.Length{4, 2.5}
	}
	return style
}

func (s drawnSeries) glyph() draw.GlyphStyle {
	if s.Style == Dots {
		return draw.GlyphStyle{Color: s.translucent(), Radius: 1.6, Shape: draw.CircleGlyph{}}
	}
	switch s.Style {
	case Rings:
		return draw.GlyphStyle{Color: s.colour(), Radius: 3.4, Shape: ring{}}
	case Means:
		return draw.GlyphStyle{Color: s.colour(), Radius: 6, Shape: dash{}}
	}
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}}
	return draw.GlyphStyle{Color: s.colour(), Radius: 2.6, Shape: shapes[max(0, s.Color-1)%len(shapes)]}
}

func (s drawnSeries) hasLine() bool {
	return s.Style == Line || s.Style == Dashed || s.Style == LinePoints
}

func (s drawnSeries) hasGlyphs() bool {
	return s.Style == Points || s.Style == LinePoints || s.Style == Stems || s.Style >= Dots
}

// halfBar is half a bar's width, in the units of x.
func (s drawnSeries) halfBar() float64 {
	switch {
	case s.Style != Bars:
		return 0
	case len(s.x.Names) > 0 || s.x.Log:
		return 0.35
	case len(s.X) > 1:
		return math.Abs(s.X[1]-s.X[0]) / 2
	}
	return 0.5
}

// DataRange implements plot.DataRanger.
func (s drawnSeries) DataRange() (xMin, xMax, yMin, yMax float64) {
	xMin, xMax, yMin, yMax = math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	include := func(axis Axis, low, high *float64, values ...float64) {
		for _, v := range values {
			if axis.holds(v) {
				*low, *high = min(*low, v), max(*high, v)
			}
		}
	}
	for i := range s.Y {
		x, y, ok := s.at(i)
		if !ok {
			continue
		}
		include(s.x, &xMin, &xMax, x, x-s.halfBar(), x+s.halfBar())
		include(s.y, &yMin, &yMax, y)
		if s.Low != nil {
			include(s.y, &yMin, &yMax, s.Low[i], s.High[i])
		}
		if s.Style == Stems || s.Style == Bars {
			include(s.y, &yMin, &yMax, 0)
		}
	}
	return xMin, xMax, yMin, yMax
}

// Plot implements plot.Plotter.
func (s drawnSeries) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	// Uprights are cut off at the edges. That also gives them a foot on a logarithmic axis.
	clamped := func(x, y float64) vg.Point {
		return vg.Point{X: toX(min(max(x, p.X.Min), p.X.Max)), Y: toY(min(max(y, p.Y.Min), p.Y.Max))}
	}
	thin := draw.LineStyle{Color: s.colour(), Width: 0.8}
	if s.Style == Means {
		thin.Width = 1.2
	}
	lines := [][]vg.Point{nil}
	var glyphs []vg.Point
	for i := range s.Y {
		x, y, ok := s.at(i)
		if !ok {
			lines = append(lines, nil)
			continue
		}
		point := vg.Point{X: toX(x), Y: toY(y)}
		lines[len(lines)-1] = append(lines[len(lines)-1], point)
		if x < p.X.Min || x > p.X.Max {
			continue
		}
		if y >= p.Y.Min && y <= p.Y.Max {
			glyphs = append(glyphs, clamped(x, y))
		}
		switch s.Style {
		case Stems:
			c.StrokeLines(thin, []vg.Point{clamped(x, 0), clamped(x, y)})
		case Bars:
			left, right := x-s.halfBar(), x+s.halfBar()
			c.FillPolygon(s.translucent(), []vg.Point{clamped(left, 0), clamped(right, 0), clamped(right, y), clamped(left, y)})
		}
		if s.Low != nil && !math.IsNaN(s.Low[i]+s.High[i]) {
			low, high, serif := clamped(x, s.Low[i]), clamped(x, s.High[i]), vg.Point{X: 2.5}
			strokes := [][]vg.Point{{low, high}}
			if s.Low[i] >= p.Y.Min { // a bar that is cut off has no serif there
				strokes = append(strokes, []vg.Point{low.Sub(serif), low.Add(serif)})
			}
			if s.High[i] <= p.Y.Max {
				strokes = append(strokes, []vg.Point{high.Sub(serif), high.Add(serif)})
			}
			c.StrokeLines(thin, strokes...)
		}
	}
	if s.hasLine() {
		c.StrokeLines(s.line(), c.ClipLinesXY(lines...)...)
	}
	if s.hasGlyphs() {
		style := s.glyph()
		for _, point := range glyphs {
			c.DrawGlyphNoClip(style, point)
		}
	}
}

// Thumbnail implements plot.Thumbnailer.
func (s drawnSeries) Thumbnail(c *draw.Canvas) {
	if s.Style == Bars {
		c.SetColor(s.translucent())
		c.Fill(c.Path())
	}
	if s.hasLine() {
		c.StrokeLine2(s.line(), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}
	if s.hasGlyphs() {
		c.DrawGlyphNoClip(s.glyph(), c.Center())
	}
}

type ring struct{}

func (ring) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var path vg.Path
	path.Move(at.Add(vg.Point{X: style.Radius}))
	path.Arc(at, style.Radius, 0, 2*math.Pi)
	path.Close()
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.2})
	c.Stroke(path)
}

type dash struct{}

func (dash) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	c.StrokeLine2(draw.LineStyle{Color: style.Color, Width: 2}, at.X-style.Radius, at.Y, at.X+style.Radius, at.Y)
}
