package visualize_test

import (
	"cmp"
	"image"
	"math"
	"strings"
	"testing"

	"github.com/lucasb-eyer/go-colorful"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/visualize"
)

func colourAt(c visualize.Colormap, degrees float64) colorful.Color {
	r, g, b := c.At(degrees)
	return colorful.Color{R: r, G: g, B: b}
}

func TestTheOrientationJWheel(t *testing.T) {
	for degrees, want := range map[float64]string{-90: "#ff0000", -30: "#00ff00", 0: "#00ffff", 30: "#0000ff", 90: "#ff0000", -120: "#ff00ff"} {
		if got := colourAt(visualize.OrientationJ, degrees).Hex(); got != want {
			t.Errorf("%g degrees is %s, want %s", degrees, got, want)
		}
	}
}

func TestThePerceptualWheelHasEqualSteps(t *testing.T) {
	least, most := math.Inf(1), 0.0
	for degrees := -90.0; degrees < 90; degrees++ {
		l, a, b := colourAt(visualize.Perceptual, degrees).OkLab()
		nextL, nextA, nextB := colourAt(visualize.Perceptual, degrees+1).OkLab()
		step := math.Hypot(nextL-l, math.Hypot(nextA-a, nextB-b))
		least, most = min(least, step), max(most, step)
	}
	if least == 0 || most > 1.02*least {
		t.Errorf("steps run from %g to %g", least, most)
	}
}

func TestParseColormap(t *testing.T) {
	if c, err := visualize.ParseColormap("Perceptual"); c != visualize.Perceptual || err != nil {
		t.Errorf("got %v, %v", c, err)
	}
	if _, err := visualize.ParseColormap("jet"); err == nil || !strings.Contains(err.Error(), "orientationj, perceptual") {
		t.Errorf("a wrong name gives %v", err)
	}
}

func TestTheLegendMatchesThePainter(t *testing.T) {
	centre, radius := image.Pt(78, 150), 120.0
	for _, c := range []visualize.Colormap{visualize.OrientationJ, visualize.Perceptual} {
		legend := c.Legend()
		for _, p := range []image.Point{{110, 0}, {80, -80}, {30, 30}, {0, -60}, {20, 100}} {
			run := raster.Run{Orientation: raster.NewRow(1), Coherence: raster.NewRow(1), Evidence: raster.NewRow(1)}
			run.Orientation[0] = float32(math.Atan2(float64(-p.Y), float64(p.X)) * 180 / math.Pi)
			run.Coherence[0], run.Evidence[0] = float32(math.Hypot(float64(p.X), float64(p.Y))/radius), 1
			painted := image.NewRGBA(image.Rect(0, 0, 1, 1))
			if err := (visualize.Painter{Colormap: c}).Hue(painted, run); err != nil {
				t.Fatal(err)
			}
			got, _ := colorful.MakeColor(legend.At(centre.X+p.X, centre.Y+p.Y))
			if want, _ := colorful.MakeColor(painted.At(0, 0)); got.DistanceRgb(want) > 0.02 {
				t.Errorf("%v at %v is %s, and a map has %s", c, p, got.Hex(), want.Hex())
			}
		}
	}
}

func TestAGlyphRunsAlongItsVectorWithinItsCell(t *testing.T) {
	for _, c := range []struct{ degrees, aspect, onScreen float64 }{{0, 1, 0}, {30, 1, 30}, {-90, 1, -90}, {-71, 0, -71}, {45, 2, 26.57}} {
		picture := image.NewRGBA(image.Rect(0, 32, 96, 128))
		setup := measure.Setup{Cell: 32, Picture: raster.WithPixelAspect(raster.NewPlane(96, 128), c.aspect)}
		visualize.Painter{}.Glyphs(picture, []measure.Vector{{X: 47.5, Y: 79.5, Orientation: c.degrees, Coherence: 1}}, setup)
		var xx, xy, yy float64
		levels := map[uint8]bool{}
		for y := 32; y < 128; y++ {
			for x := range 96 {
				p := picture.RGBAAt(x, y)
				ink := max(p.R, p.G, p.B)
				if p.A != 0 || ink > 0 && !image.Pt(x, y).In(image.Rect(32, 64, 64, 96)) {
					t.Fatalf("%v: pixel (%d, %d) is %v", c, x, y, p)
				}
				levels[ink] = true
				right, up := float64(x)-47.5, 79.5-float64(y)
				xx, xy, yy = xx+float64(ink)*right*right, xy+float64(ink)*right*up, yy+float64(ink)*up*up
			}
		}
		if got := math.Atan2(2*xy, xx-yy) * 90 / math.Pi; math.Abs(math.Remainder(got-c.onScreen, 180)) > 0.3 || len(levels) < 4 {
			t.Errorf("%v: the ink runs at %g degrees, in %d levels", c, got, len(levels))
		}
	}
}

func TestAThickFibreIsSolidOnABackgroundWithoutColour(t *testing.T) {
	for _, sign := range []float32{1, -1} {
		picture := samples.Noise(200, 200, 1).Image
		for i := range picture.Pix {
			if x := i % 200; x >= 40 && x < 70 {
				picture.Pix[i] += sign * 10
			}
		}
		var pool pipeline.Pool
		var field pipeline.Field
		page, err := pool.Prepare(t.Context(), picture, nil, pipeline.Disturbance{AsIs: true})
		if err == nil {
			err = pool.Estimate(t.Context(), &field, page, pipeline.Default())
		}
		hue, hueErr := visualize.Hue(&field, visualize.OrientationJ)
		if err := cmp.Or(err, hueErr); err != nil {
			t.Fatal(err)
		}
		// Upright is red.
		redness := func(x int) (mean float64) {
			for y := range 200 {
				c := hue.RGBAAt(x, y)
				mean += (float64(c.R) - float64(c.G)) / 200
			}
			return mean
		}
		if inside, beside := redness(55), redness(82); inside < 120 || beside > 20 {
			t.Errorf("sign %v: red leads by %.0f in the fibre's middle, and by %.0f beside it", sign, inside, beside)
		}
	}
}
