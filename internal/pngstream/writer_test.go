package pngstream

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"testing"
)

type painter func(x, y, component int) byte

func paint(width, height int, p painter) *image.RGBA {
	// A margin makes the stride differ from the width.
	img := image.NewRGBA(image.Rect(0, 0, width+3, height)).SubImage(image.Rect(0, 0, width, height)).(*image.RGBA)
	for y := range height {
		for i := range 4 * width {
			img.Pix[y*img.Stride+i] = p(i/4, y, i%4)
		}
	}
	return img
}

func painters() map[string]painter {
	random := rand.New(rand.NewPCG(1, 2))
	return map[string]painter{
		"flat":    func(_, _, c int) byte { return byte(40 * c) },
		"rows":    func(_, y, c int) byte { return byte(y / 50 * (c + 30)) },
		"columns": func(x, _, c int) byte { return byte(x * x * (c + 1) / 7) },
		"noise":   func(_, _, _ int) byte { return byte(random.Uint32()) },
		"photo": func(x, y, c int) byte {
			return byte(120 + 100*math.Sin(float64(x*(c+2)+3*y)/90) + random.NormFloat64())
		},
		"rare extremes": func(x, y, _ int) byte { // in rows that the sample misses
			if y%31 == 3 {
				return byte(random.Uint32())
			}
			return byte(x/4 + random.IntN(3))
		},
	}
}

func encodePNG(t testing.TB, w io.Writer, img *image.RGBA, bandRows int) {
	t.Helper()
	width, height := img.Rect.Dx(), img.Rect.Dy()
	writer := must(NewWriter(w, width, height))(t)
	var encoders [2]Encoder
	for y := 0; y < height; y += bandRows {
		check(t, writer.Append(encoders[y/bandRows%2].Encode(img.Pix[y*img.Stride:], img.Stride, width, min(bandRows, height-y))))
	}
	check(t, writer.Close())
}

func TestPNGRoundTrip(t *testing.T) {
	for name, p := range painters() {
		for _, size := range [][3]int{{1, 1, 1}, {2, 5, 2}, {9, 3, 1}, {87, 40, 7}, {731, 140, 100}} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				want := paint(size[0], size[1], p)
				var file bytes.Buffer
				encodePNG(t, &file, want, size[2])
				got := must(png.Decode(&file))(t).(*image.RGBA)
				for y := range size[1] {
					for x := range size[0] {
						w := want.RGBAAt(x, y)
						if w.A = 0xff; got.RGBAAt(x, y) != w {
							t.Fatalf("pixel (%d, %d) is %v, want %v", x, y, got.RGBAAt(x, y), w)
						}
					}
				}
			})
		}
	}
}

func TestPNGIsAsCompactAsOpenCV(t *testing.T) {
	// The bytes that cv2.imencode(".png") of OpenCV 4.13 takes for the same pictures.
	for name, openCV := range map[string]int{
		"flat": 1406, "rows": 1463, "columns": 720524, "noise": 721527, "photo": 324245, "rare extremes": 245833,
	} {
		var file bytes.Buffer
		if encodePNG(t, &file, paint(1200, 200, painters()[name]), 200); file.Len() > openCV*115/100 {
			t.Errorf("%s takes %d bytes, against %d", name, file.Len(), openCV)
		}
	}
}

func TestWriterWantsEveryRowOnce(t *testing.T) {
	var e Encoder
	pix := make([]byte, 4*3*3)
	w := must(NewWriter(io.Discard, 3, 2))(t)
	wantError(t, w.Append(e.Encode(pix, 12, 3, 3)), "does not fit")
	wantError(t, w.Append(e.Encode(pix, 12, 2, 1)), "does not fit")
	check(t, w.Append(e.Encode(pix, 12, 3, 1)))
	wantError(t, w.Close(), "1 of its 2 rows")
}

func BenchmarkEncoder(b *testing.B) {
	const width, rows = 4000, 200
	for _, name := range []string{"photo", "flat"} {
		img := paint(width, rows, painters()[name])
		b.Run(name, func(b *testing.B) {
			var e Encoder
			b.ReportAllocs()
			for b.Loop() {
				spareBands.Put(e.Encode(img.Pix, img.Stride, width, rows))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*width*rows), "ns/pixel")
		})
	}
}
