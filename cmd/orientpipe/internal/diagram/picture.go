package diagram

import (
	"errors"
	"image"

	"github.com/disintegration/imaging"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

// Picture is a Panel that shows an image under a title, as large as fits.
type Picture struct {
	Title string
	Image image.Image
}

func (p Picture) size() vg.Point {
	const width = 180
	size := vg.Point{X: width + 2*panelMargin, Y: width + 2*panelMargin}
	if p.Image != nil && !p.Image.Bounds().Empty() {
		shape := vg.Length(p.Image.Bounds().Dy()) / vg.Length(p.Image.Bounds().Dx())
		size.Y = width*min(shape, 2) + 2*panelMargin
	}
	if p.Title != "" {
		size.Y += textStyle(titleSize, lettering.Ink).Height(p.Title) + 4
	}
	return size
}

func (p Picture) draw(c draw.Canvas) error {
	if p.Image == nil || p.Image.Bounds().Empty() {
		return errors.New("picture " + p.Title + " has no pixels")
	}
	c = drawTitle(c, p.Title)
	pixels := vg.Point{X: vg.Length(p.Image.Bounds().Dx()), Y: vg.Length(p.Image.Bounds().Dy())}
	size := pixels.Scale(min(c.Size().X/pixels.X, c.Size().Y/pixels.Y))
	corner := vg.Point{X: c.Center().X - size.X/2, Y: c.Max.Y - size.Y}
	drawImage(c, vg.Rectangle{Min: corner, Max: corner.Add(size)}, p.Image)
	return nil
}

// drawImage fills r with a picture at about as many pixels as the canvas has, since the canvases would blur
// a small picture and alias a large one.
func drawImage(c draw.Canvas, r vg.Rectangle, picture image.Image) {
	dpi := 144.0
	if png, ok := c.Canvas.(interface{ DPI() float64 }); ok {
		dpi = png.DPI()
	}
	width, height := max(1, int(r.Size().X.Dots(dpi)+0.5)), max(1, int(r.Size().Y.Dots(dpi)+0.5))
	c.DrawImage(r, imaging.Resize(picture, width, height, imaging.Box))
}
