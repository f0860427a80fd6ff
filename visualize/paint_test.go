package visualize_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lucasb-eyer/go-colorful"

	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

func TestPainterFollowsHSB(t *testing.T) {
	const width = 301
	random := rand.New(rand.NewPCG(1, 1))
	run := raster.Run{Orientation: raster.NewRow(width), Coherence: raster.NewRow(width), Evidence: raster.NewRow(width)}
	pixels := raster.NewRow(width)
	for i := range width {
		run.Orientation[i], run.Coherence[i], run.Evidence[i], pixels[i] = 180*random.Float32()-90, random.Float32(), 3*random.Float32(), 30*random.Float32()
	}
	nan := float32(math.NaN())
	run.Orientation[0], run.Coherence[0], run.Evidence[0] = nan, nan, nan
	exposure := visualize.Exposure{Evidence: 2, Black: 5, White: 25}
	canvas, painter := image.NewRGBA(image.Rect(0, 0, width+1, 3)), visualize.Painter{Exposure: exposure}
	run.Samples = pixels
	for y, paint := range []func(*image.RGBA, raster.Run) error{painter.Hue, painter.Overlay, painter.Backdrop} {
		run.Y = y
		if err := paint(canvas, run); err != nil || canvas.RGBAAt(width, y).A != 0 {
			t.Fatalf("the pixel beside run %d is %v (error: %v)", y, canvas.At(width, y), err)
		}
	}
	for i := range width {
		hue, saturation, strength := 2*float64(run.Orientation[i])+180, float64(run.Coherence[i]), math.Sqrt(min(1, float64(run.Evidence[i])/2))
		if i == 0 {
			hue, saturation, strength = 0, 0, 0
		}
		grey := max(0, min(1, float64(pixels[i]-5)/20))
		for y, want := range []colorful.Color{
			colorful.Hsv(hue, saturation, strength), colorful.Hsv(hue, saturation*min(1, 2*strength), grey), colorful.Hsv(0, 0, grey/2),
		} {
			if got, _ := colorful.MakeColor(canvas.At(i, y)); got.DistanceRgb(want) > 1.5/255 {
				t.Fatalf("row %d, pixel %d is %v, want %v", y, i, got.Hex(), want.Hex())
			}
		}
	}
}

func TestPainterTakesSubnormalUnits(t *testing.T) {
	paint := func(unit float32) color.Color {
		run := raster.Run{Orientation: []float32{20}, Coherence: []float32{0.8}, Evidence: []float32{unit}, Samples: []float32{2 * unit}}
		painter := visualize.Painter{Exposure: visualize.Exposure{Evidence: 4 * unit, Figure: &visualize.Figure{Peak: 8 * unit, Share: 0.5}}}
		canvas := image.NewRGBA(image.Rect(0, 0, 1, 1))
		if err := painter.Hue(canvas, run); err != nil {
			t.Fatal(err)
		}
		return canvas.At(0, 0)
	}
	if got, want := paint(0x1p-140), paint(1); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMeterFindsASmallObjectAndHeedsTheMask(t *testing.T) {
	page, mask := raster.NewPlane(1000, 1000), raster.NewPlane(1000, 1000)
	for y := 40; y < 90; y++ {
		for x := 40; x < 90; x++ {
			page.Row(y)[x], mask.Row(y)[x] = float32(3*x), 1
			page.Row(y + 500)[x] = float32(1000 * x)
		}
	}
	exposure, err := visualize.Meter(raster.Provenance{Picture: page, Mask: mask})
	if err != nil || exposure.Evidence < 3 || exposure.Evidence > 100 {
		t.Errorf("a ramp of 3 a pixel is fully bright from %v (error: %v)", exposure.Evidence, err)
	}
}
