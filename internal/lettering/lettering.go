// Package lettering writes text on pictures, in the one typeface and the greys that legends, plots and sheets share.
package lettering

import (
	"image"
	"image/color"
	"image/draw"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	_ "gonum.org/v1/plot" // fills the cache of fonts
	plotfont "gonum.org/v1/plot/font"
)

// The greys of text, of lesser text and axes, and of grids.
var (
	Ink   = color.RGBA{0x22, 0x26, 0x2b, 255}
	Muted = color.RGBA{0x66, 0x6d, 0x75, 255}
	Faint = color.RGBA{0xdd, 0xe1, 0xe5, 255}
)

// White returns a white picture.
func White(width, height int) *image.RGBA {
	page := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	return page
}

// Pen writes on a picture.
type Pen struct{ font.Drawer }

// NewPen returns a pen whose letters are that many pixels high.
func NewPen(dst *image.RGBA, pixels float64, colour color.Color) *Pen {
	face := plotfont.DefaultCache.Lookup(Sans(0), plotfont.Length(pixels))
	return &Pen{font.Drawer{Dst: dst, Src: image.NewUniform(colour), Face: face.FontFace(72)}}
}

// Centred writes text with its middle at (x, y).
func (p *Pen) Centred(text string, x, y int) {
	p.Dot = fixed.P(x, y).Add(fixed.Point26_6{X: -p.MeasureString(text) / 2, Y: p.Face.Metrics().CapHeight / 2})
	p.DrawString(text)
}

// Fitted cuts the start off a text that is wider than width: file names differ most at their ends.
func (p *Pen) Fitted(text string, width int) string {
	text = Printable(text)
	for rest := []rune(text); len(rest) > 0 && p.MeasureString(text).Ceil() > width; {
		rest = rest[max(1, len(rest)-width/2):]
		text = "…" + string(rest)
	}
	return text
}

// Printable replaces what neither a font nor XML can hold.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// Sans returns the typeface at a size.
func Sans(size plotfont.Length) plotfont.Font {
	return plotfont.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// Degrees writes an angle with a true minus sign.
func Degrees(degrees int) string {
	return strings.Replace(strconv.Itoa(degrees), "-", "−", 1) + "°"
}
