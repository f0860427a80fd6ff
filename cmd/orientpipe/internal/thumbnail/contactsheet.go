package thumbnail

import (
	"image"
	"image/draw"
	"math"

	"github.com/disintegration/imaging"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

// Tile is one picture of a contact sheet, with two lines of text under it.
type Tile struct {
	Image        image.Image
	Name, Detail string
}

// ContactSheet lays tiles out in a grid under a title. Pictures larger than side pixels are shrunk.
func ContactSheet(title string, tiles []Tile, side int) *image.RGBA {
	const gap, titleHeight, line, minWidth = 12, 36, 16, 360
	columns := max(1, min(len(tiles), int(math.Ceil(math.Sqrt(1.4*float64(len(tiles)))))))
	pitch := image.Pt(side+gap, side+2*line+gap+4)
	width := max(minWidth, gap+columns*pitch.X)
	sheet := lettering.White(width, titleHeight+(len(tiles)+columns-1)/columns*pitch.Y)
	heading, names, details := lettering.NewPen(sheet, 14, lettering.Ink), lettering.NewPen(sheet, 12, lettering.Ink), lettering.NewPen(sheet, 11, lettering.Muted)
	heading.Centred(heading.Fitted(title, width), width/2, titleHeight/2)
	first := image.Pt((width-columns*pitch.X+gap)/2, titleHeight)
	for i, tile := range tiles {
		picture, size := tile.Image, Fit(tile.Image.Bounds().Size(), side)
		if size != picture.Bounds().Size() {
			picture = imaging.Resize(picture, size.X, size.Y, imaging.Box)
		}
		corner := first.Add(image.Pt(i%columns*pitch.X, i/columns*pitch.Y))
		at := corner.Add(image.Pt((side-size.X)/2, side-size.Y))
		draw.Draw(sheet, image.Rectangle{at, at.Add(size)}, picture, picture.Bounds().Min, draw.Src)
		names.Centred(names.Fitted(tile.Name, side), corner.X+side/2, corner.Y+side+line-5)
		details.Centred(details.Fitted(tile.Detail, side), corner.X+side/2, corner.Y+side+2*line-5)
	}
	return sheet
}
