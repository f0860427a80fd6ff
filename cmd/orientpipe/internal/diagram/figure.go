// Package diagram draws the charts, heat maps and roses of the reports, as PNG and SVG.
package diagram

import (
	"bytes"
	"errors"
	"image/color"
	"io"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/orientpipe/orientpipe/internal/lettering"
	"github.com/orientpipe/orientpipe/internal/pngstream"
)

// Figure is a grid of panels that can be saved as PNG and as SVG.
type Figure struct {
	// Title, if any, stands above the grid.
	Title string
	// Panels fill the grid row by row. A nil one leaves a gap.
	Panels []Panel
	// Columns is the number of panels in a row. Zero puts all in one row.
	Columns int
	// PanelWidth and PanelHeight are in points. Zero takes what suits the first panel.
	PanelWidth, PanelHeight float64
}

// Panel is one part of a Figure: a Chart, HeatMap, Rose or Picture.
type Panel interface {
	// size is the panel's natural width and height.
	size() vg.Point
	draw(c draw.Canvas) error
}

// NewFigure returns a figure with the panels in one row.
func NewFigure(panels ...Panel) Figure { return Figure{Panels: panels} }

// Font sizes and lengths, in points.
const (
	titleSize   = 11
	labelSize   = 10
	tickSize    = 9
	titleHeight = 22
	panelMargin = 6
)

// WritePNG draws the figure for print, at 300 dots an inch.
func (f Figure) WritePNG(w io.Writer) error { return f.writePNG(w, 300) }

// WriteDraft is WritePNG at two pixels a point, for a figure of which there is one for every input.
func (f Figure) WriteDraft(w io.Writer) error { return f.writePNG(w, 144) }

func (f Figure) writePNG(w io.Writer, dpi int) error {
	canvas := newPixelCanvas(f.size(), dpi)
	if err := f.draw(draw.New(canvas)); err != nil {
		return err
	}
	return pngstream.WriteForPrint(w, canvas.picture, dpi)
}

// WriteSVG draws the figure with its text as text, so that it can be edited.
func (f Figure) WriteSVG(w io.Writer) error {
	size := f.size()
	canvas := vgsvg.New(size.X, size.Y)
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	if err := f.draw(c); err != nil {
		return err
	}
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, err := strings.NewReplacer(
		// Few machines have Liberation Sans, and Arial has the same widths.
		"font-family:Liberation Sans;", "font-family:Arial,Liberation Sans,sans-serif;",
		// The library mislabels its pictures, which only browsers forgive.
		`"data:image/jpg;`, `"data:image/png;`,
	).WriteString(w, svg.String())
	return err
}

// grid returns the number of columns and the size of a panel.
func (f Figure) grid() (columns int, panel vg.Point) {
	panel = Chart{}.size()
	for _, p := range f.Panels {
		if p != nil {
			panel = p.size()
			break
		}
	}
	if f.PanelWidth > 0 {
		panel.X = vg.Length(f.PanelWidth)
	}
	if f.PanelHeight > 0 {
		panel.Y = vg.Length(f.PanelHeight)
	}
	if f.Columns > 0 {
		return f.Columns, panel
	}
	return max(1, len(f.Panels)), panel
}

func (f Figure) size() vg.Point {
	columns, panel := f.grid()
	rows := max(1, (len(f.Panels)+columns-1)/columns)
	size := vg.Point{X: vg.Length(columns) * panel.X, Y: vg.Length(rows) * panel.Y}
	if f.Title != "" {
		size.Y += titleHeight
	}
	return size
}

func (f Figure) draw(c draw.Canvas) error {
	if len(f.Panels) == 0 {
		return errors.New("a figure needs a panel")
	}
	if f.Title != "" {
		c = draw.Crop(c, 0, 0, 0, -titleHeight)
		c.FillText(textStyle(titleSize+1, lettering.Ink), vg.Point{X: c.Center().X, Y: c.Max.Y + titleHeight/2 - 2}, lettering.Printable(f.Title))
	}
	columns, size := f.grid()
	for i, panel := range alignCharts(f.Panels, columns) {
		if panel == nil {
			continue
		}
		corner := vg.Point{X: c.Min.X + vg.Length(i%columns)*size.X, Y: c.Max.Y - vg.Length(i/columns+1)*size.Y}
		cell := draw.Canvas{Canvas: c.Canvas, Min: corner, Max: corner.Add(size)}
		if err := panel.draw(draw.Crop(cell, panelMargin, -panelMargin, panelMargin, -panelMargin)); err != nil {
			return err
		}
	}
	return nil
}

// textStyle is for text centred on a point.
func textStyle(size vg.Length, colour color.Color) text.Style {
	return text.Style{Color: colour, Font: lettering.Sans(size), XAlign: text.XCenter, YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
}

// drawTitle writes a title, if there is one, at the top of c, smaller if it would not fit. It returns the rest of c.
func drawTitle(c draw.Canvas, title string) draw.Canvas {
	if title == "" {
		return c
	}
	title = lettering.Printable(title)
	style := textStyle(titleSize, lettering.Ink)
	height := style.Height(title) + 4
	style.Font.Size *= min(1, c.Size().X/style.Width(title))
	c.FillText(style, vg.Point{X: c.Center().X, Y: c.Max.Y - height/2 + 2}, title)
	return draw.Crop(c, 0, 0, 0, -height)
}
