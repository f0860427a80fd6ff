// Package lettering writes text on pictures, in the one typeface and the greys that legends, plots and sheets share.
package lettering

import (
	"image"
	"image/color"
	"image/draw"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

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
type Pen struct {
	drawer font.Drawer
	font   plotfont.Font
}

// NewPen returns a pen whose letters are that many pixels high.
func NewPen(dst *image.RGBA, pixels float64, colour color.Color) *Pen {
	return &Pen{font.Drawer{Dst: dst, Src: image.NewUniform(colour)}, Sans(plotfont.Length(pixels))}
}

// width takes up the font for a text, and measures it.
func (p *Pen) width(text string) fixed.Int26_6 {
	if suited, _ := FontFor(text, p.font.Size); suited != p.font || p.drawer.Face == nil {
		face := plotfont.DefaultCache.Lookup(suited, suited.Size)
		p.font, p.drawer.Face = suited, face.FontFace(72)
	}
	return p.drawer.MeasureString(text)
}

// Centred writes text with its middle at (x, y).
func (p *Pen) Centred(text string, x, y int) {
	half := p.width(text) / 2
	p.drawer.Dot = fixed.P(x, y).Add(fixed.Point26_6{X: -half, Y: p.drawer.Face.Metrics().CapHeight / 2})
	p.drawer.DrawString(text)
}

// Fitted cuts the middle out of a text that is wider than width: a file's group is at its start, and its own name at its end.
func (p *Pen) Fitted(text string, width int) string {
	whole := Printable(text)
	text = whole
	for length := min(utf8.RuneCountInString(whole), width/2); length > 1 && p.width(text).Ceil() > width; length-- {
		text = Abridged(whole, length)
	}
	return text
}

// Abridged returns a text of at most so many letters, by leaving out its middle.
func Abridged(text string, length int) string {
	letters := []rune(text)
	if len(letters) <= length {
		return text
	}
	start := (length - 1) * 2 / 5
	return string(letters[:start]) + "…" + string(letters[len(letters)-(length-1-start):])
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
