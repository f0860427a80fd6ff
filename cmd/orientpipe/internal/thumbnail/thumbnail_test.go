package thumbnail_test

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

func TestReducedCopiesFollowARampWhateverThePieces(t *testing.T) {
	for _, sizes := range [][2]image.Point{{{250, 200}, {250, 200}}, {{250, 200}, {83, 67}}, {{255, 240}, {17, 16}}, {{201, 1}, {100, 1}}} {
		full, small := sizes[0], sizes[1]
		colours, greys := thumbnail.NewColour(full, small), thumbnail.NewGrey(full, small, visualize.Contrast{Black: -1000, White: -745})
		for left := full.X / 37 * 37; left >= 0; left -= 37 {
			for y := range full.Y {
				var pix []byte
				var samples []float32
				for x := left; x < min(left+37, full.X); x++ {
					pix, samples = append(pix, byte(x), byte(y), 255, 7), append(samples, float32(x-1000))
				}
				colours.Add(left, y, pix)
				greys.Add(left, y, samples)
			}
		}
		colour, grey := colours.Image(), greys.Image()
		for i := range small.X * small.Y {
			x, y := i%small.X, i/small.X
			wantX, wantY := (float64(x)+0.5)*float64(full.X)/float64(small.X)-0.5, (float64(y)+0.5)*float64(full.Y)/float64(small.Y)-0.5
			c, g := colour.RGBAAt(x, y), grey.GrayAt(x, y).Y
			if max(math.Abs(float64(c.R)-wantX), math.Abs(float64(c.G)-wantY), math.Abs(float64(g)-wantX)) > 1 || c.B != 255 || c.A != 255 {
				t.Fatalf("%v: (%d, %d) is %v and %d, want about (%g, %g)", sizes, x, y, c, g, wantX, wantY)
			}
		}
	}
}

func TestGreyStretchesAnyScaleAndIgnoresOutliers(t *testing.T) {
	for _, scale := range []float32{1e-30, 1, 1e30} {
		plane := raster.NewPlane(101, 30)
		for i := range plane.Pix {
			plane.Pix[i] = scale * float32(i%101)
		}
		plane.Pix[3], plane.Pix[6], plane.Pix[9] = 1e6*scale, float32(math.NaN()), float32(math.Inf(1))
		grey, err := thumbnail.GreyPage(plane, thumbnail.Fit(plane.Info().Bounds().Size(), 200), visualize.AutoContrast(plane.Pix))
		if err != nil {
			t.Fatal(err)
		}
		if got := []byte{grey.Pix[0], grey.Pix[3], grey.Pix[6], grey.Pix[9], grey.Pix[40], grey.Pix[100]}; !bytes.Equal(got, []byte{0, 255, 0, 0, 102, 255}) {
			t.Errorf("at scale %g, got %v", scale, got)
		}
	}
}

func TestAContactSheetShowsEveryTile(t *testing.T) {
	var tiles []thumbnail.Tile
	for i := range 7 {
		picture := image.NewPaletted(image.Rect(0, 0, 200, 100), color.Palette{color.RGBA{255, 0, byte(i), 255}})
		tiles = append(tiles, thumbnail.Tile{Image: picture, Name: strings.Repeat("long\x00", 300)})
	}
	sheet := thumbnail.ContactSheet("title", tiles, 100)
	for i := range 7 {
		if n := bytes.Count(sheet.Pix, []byte{255, 0, byte(i), 255}); n != 100*50 {
			t.Errorf("tile %d covers %d pixels", i, n)
		}
	}
}
