package diagram

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

func init() { plot.DefaultTextHandler = anyScript{plot.DefaultTextHandler} }

// anyScript sets each text in a font that has its letters.
type anyScript struct{ text.Handler }

func (h anyScript) Box(words string, f font.Font) (width, height, depth vg.Length) {
	_, height, depth = h.Handler.Box(words, f)
	f, _ = lettering.FontFor(words, f.Size)
	width, _, _ = h.Handler.Box(words, f)
	return width, height, depth
}

func (h anyScript) Draw(c vg.Canvas, words string, style text.Style, at vg.Point) {
	h.Handler.Draw(fallingBack{c, style.XAlign}, words, style, at)
}

// fallingBack swaps the font after the text has been placed by ours, so that all texts share a baseline.
type fallingBack struct {
	vg.Canvas
	align text.XAlignment
}

func (c fallingBack) FillString(ours font.Face, at vg.Point, line string) {
	f, _ := lettering.FontFor(line, ours.Font.Size)
	face := font.DefaultCache.Lookup(f, f.Size)
	at.X += vg.Length(c.align) * (face.Width(line) - ours.Width(line))
	c.Canvas.FillString(face, at, line)
}
