package raster

import (
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// anyImage hides an image's type from the fast paths.
type anyImage struct{ image.Image }

func randomImages(bounds image.Rectangle) (eightBit, sixteenBit []image.Image) {
	random := rand.New(rand.NewPCG(1, 2))
	paint := func(img draw.Image) image.Image {
		for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
			for x := bounds.Min.X; x < bounds.Max.X; x++ {
				v := random.Uint64()
				img.Set(x, y, color.NRGBA64{uint16(v), uint16(v >> 16), uint16(v >> 32), []uint16{0, 0x8080, 0xffff}[random.IntN(3)]})
			}
		}
		return img
	}
	video := image.NewNYCbCrA(bounds, image.YCbCrSubsampleRatio420)
	for _, plane := range [][]byte{video.Y, video.Cb, video.Cr} {
		for i := range plane {
			plane[i] = byte(100 + random.IntN(56)) // within the gamut, where Y is the luma
		}
	}
	for i := range video.A {
		video.A[i] = byte(i % 2 * 0xff)
	}
	return []image.Image{
		paint(image.NewGray(bounds)), paint(image.NewRGBA(bounds)), paint(image.NewNRGBA(bounds)), paint(image.NewCMYK(bounds)),
		paint(image.NewPaletted(bounds, append(color.Palette{color.Transparent}, palette.WebSafe...))), video, &video.YCbCr,
	}, []image.Image{
		paint(image.NewGray16(bounds)), paint(image.NewRGBA64(bounds)), paint(image.NewNRGBA64(bounds)),
		anyImage{paint(image.NewNRGBA(bounds))},
	}
}

func TestFromImageAgreesWithTheColourModel(t *testing.T) {
	bounds, part := image.Rect(-4, 6, 33, 15), image.Rect(3, 1, 36, 8)
	weights := map[Component][3]float64{Luma: {0.299, 0.587, 0.114}, Red: {1, 0, 0}, Green: {0, 1, 0}, Blue: {0, 0, 1}}
	eightBit, sixteenBit := randomImages(bounds)
	for full, images := range map[float64][]image.Image{0xff: eightBit, 0xffff: sixteenBit} {
		for _, img := range images {
			tolerance := full / 0x4000 // premultiplied 16-bit colours are rounded
			if model := img.ColorModel(); model == color.YCbCrModel || model == color.NYCbCrAModel {
				tolerance = 1
			}
			for component, w := range weights {
				got := make([]float32, 40*part.Dy())
				if err := FromImage(img, component).Read(part, got, 40); err != nil {
					t.Fatal(err)
				}
				for i, v := range got {
					var want float64
					if p := part.Min.Add(image.Pt(i%40, i/40)); p.In(part) {
						r, g, b, a := img.At(bounds.Min.X+p.X, bounds.Min.Y+p.Y).RGBA()
						want = full * (w[0]*float64(r) + w[1]*float64(g) + w[2]*float64(b)) / float64(a) // NaN if transparent
					}
					if math.IsNaN(float64(v)) != math.IsNaN(want) || math.Abs(float64(v)-want) > tolerance {
						t.Fatalf("%T, %v: sample %d is %v, want %v", img, component, i, v, want)
					}
				}
			}
		}
	}
}

func TestGreyKeepsItsValueInLuma(t *testing.T) {
	for v := float32(0); v < 1<<16; v++ {
		if got := Mix(Luma, v, v, v); got != v {
			t.Fatalf("%v becomes %v", v, got)
		}
	}
}

func TestParseComponent(t *testing.T) {
	for name, want := range map[string]Component{"luma": Luma, "Red": Red, "green": Green, "blue": Blue} {
		if got, err := ParseComponent(name); got != want || err != nil || got.String() != strings.ToLower(name) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
	if _, err := ParseComponent("alpha"); err == nil || !strings.Contains(err.Error(), "luma, red, green, blue") {
		t.Errorf("an unknown name gives %v", err)
	}
}
