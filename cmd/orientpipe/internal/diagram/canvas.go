package diagram

import (
	"image"
	"image/color"
	"math"

	"git.sr.ht/~sbinet/gg"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// pixelCanvas is gonum's without its copy of the picture, and with level text drawn directly. Those were half its time.
type pixelCanvas struct {
	*vgimg.Canvas
	picture *image.RGBA
	context *gg.Context
	colour  color.Color
}

func newPixelCanvas(size vg.Point, dpi int) *pixelCanvas {
	dots := func(l vg.Length) int { return int(l.Dots(float64(dpi)) + 0.5) }
	c := &pixelCanvas{picture: image.NewRGBA(image.Rect(0, 0, dots(size.X), dots(size.Y)))}
	c.context = gg.NewContextForRGBA(c.picture)
	c.context.SetLineCapButt()
	c.context.InvertY()
	c.Canvas = vgimg.NewWith(vgimg.UseImageWithContext(c.picture, c.context), vgimg.UseDPI(dpi))
	return c
}

func (c *pixelCanvas) SetColor(colour color.Color) {
	c.colour = colour
	c.Canvas.SetColor(colour)
}

func (c *pixelCanvas) FillString(face font.Face, at vg.Point, text string) {
	x, y := c.context.TransformPoint(at.X.Dots(c.DPI()), at.Y.Dots(c.DPI()))
	if ahead, _ := c.context.TransformPoint(at.X.Dots(c.DPI())+1, at.Y.Dots(c.DPI())); math.Abs(ahead-x-1) > 1e-6 || c.colour == nil {
		c.Canvas.FillString(face, at, text)
		return
	}
	drawer := xfont.Drawer{Dst: c.picture, Src: image.NewUniform(c.colour), Face: face.FontFace(c.DPI()), Dot: fixed.Point26_6{X: fixed.Int26_6(64 * x), Y: fixed.Int26_6(64 * y)}}
	drawer.DrawString(text)
}
