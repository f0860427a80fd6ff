package pipeline_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/oracle"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

func TestGratingsAreRightAtEveryPixel(t *testing.T) {
	for _, name := range []string{"default", "paper", "tensor", "crossings"} {
		for _, degrees := range []float64{0, 44, 45, 46, 89.5, -90} {
			grating := samples.Grating(90, 70, degrees, 12).Image
			got := estimate(t, grating, preset(t, name)).Orientation
			if worst(got, degrees) > 0.2 || countNaN(got) > 0 {
				t.Errorf("%s at %v: off by %.3f, with %d NaN", name, degrees, worst(got, degrees), countNaN(got))
			}
			got = setup{Rotate: 33}.estimate(t, grating, preset(t, name)).Orientation
			if lost := countNaN(got); worst(got, degrees+33) > 0.2 || !isNaN(got.At(0, 0)) || lost > len(got.Pix)/5 {
				t.Errorf("%s at %v, rotated: off by %.3f, with %d NaN", name, degrees, worst(got, degrees+33), lost)
			}
		}
	}
}

func TestDefaultBeatsTheTensorOnThePatchwork(t *testing.T) {
	clean := samples.Patchwork(1024, 768, 64, 7)
	for name, c := range map[string]struct {
		scene       samples.Scene
		auto, fixed float64
	}{
		"noise 0.1":     {clean.WithNoise(0.1, 1), 0.5, 0.6},
		"noise 0.5":     {clean.WithNoise(0.5, 2), 0.55, 0.75},
		"noise 1":       {clean.WithNoise(1, 3), 0.5, 0.95},
		"noise 2":       {clean.WithNoise(2, 4), 0.45, 1.1},
		"1% hot pixels": {clean.WithNoise(0.1, 5).WithHotPixels(0.01, 10, 5), 0.4, 0.55},
	} {
		tensor := errorOf(t, c.scene, preset(t, "tensor"))
		auto, fixed := errorOf(t, c.scene, pipeline.Default())/tensor, errorOf(t, c.scene, pipeline.Default().Fixed())/tensor
		if t.Logf("%s: %.3f, and %.3f at sigma 3", name, auto, fixed); !(auto <= c.auto && fixed <= c.fixed) {
			t.Errorf("%s: want at most %v and %v of the tensor's error", name, c.auto, c.fixed)
		}
	}
}

func TestCrossingFibresGiveBothOrientations(t *testing.T) {
	const size, margin = 160, 32
	recipe := preset(t, "crossings")
	for _, between := range []float64{30, 45, 60, 90} {
		for _, first := range []float64{0, 17, -41} {
			got, both := estimate(t, samples.Crossing(size, first, first+between, 16).Image, recipe), 0
			for y := margin; y < size-margin; y++ {
				for x := margin; x < size-margin; x++ {
					a, b := got.Orientation.At(x, y), got.Second.At(x, y)
					if apart(a, first) < 5 && apart(b, first+between) < 5 || apart(b, first) < 5 && apart(a, first+between) < 5 {
						both++
					}
				}
			}
			if share := float64(both) / (size - 2*margin) / (size - 2*margin); share < 0.95 {
				t.Errorf("fibres at %v and %v: both are found at %.0f%% of the pixels", first, first+between, 100*share)
			}
		}
	}
	second := estimate(t, samples.Noise(256, 256, 1).Image, recipe).Second
	if share := 1 - float64(countNaN(second))/float64(len(second.Pix)); share >= 0.05 {
		t.Errorf("noise has a second orientation at %.1f%% of its pixels", 100*share)
	}
}

// turnedTensor is a stage that gives a square tensor field, turned, three times over from top to bottom.
type turnedTensor struct {
	re, im, energy oracle.Plane
	sin, cos       float64
	area           image.Rectangle
}

func (s *turnedTensor) Layout() raster.Layout {
	return raster.Layout{Page: raster.Info{Width: s.re.Width, Height: 3 * s.re.Width}, Planes: 3}
}

func (s *turnedTensor) Start(area image.Rectangle) error {
	s.area = area
	return nil
}

func (s *turnedTensor) Next(raster.Rows) raster.Rows {
	rows := raster.NewRows(3, s.area.Dx())
	for x := range s.area.Dx() {
		i := s.area.Min.Y%s.re.Width*s.re.Width + s.area.Min.X + x
		rows.Row(0)[x], rows.Row(1)[x] = float32(s.re.Pix[i]*s.cos-s.im.Pix[i]*s.sin), float32(s.re.Pix[i]*s.sin+s.im.Pix[i]*s.cos)
		rows.Row(2)[x] = float32(s.energy.Pix[i])
	}
	s.area.Min.Y++
	return rows
}

// Turning the gradients of one picture through every angle takes sampling noise out of the histogram.
func TestIsotropicNoiseGivesAFlatHistogram(t *testing.T) {
	const size, offsets = 160, 36
	recipe := pipeline.Default().Fixed()
	decoder, err := decoders.New(recipe.Decoder, recipe.Channels)
	if err != nil {
		t.Fatal(err)
	}
	gx, gy := gradientOf(samples.Noise(size, size, 5).Image, recipe)
	re, im, energy := oracle.Tensor(gx, gy, recipe.Inner)
	var bins [36]float64
	reach := int(4 * recipe.Sigma)
	for offset := range offsets {
		turned := &turnedTensor{re: re, im: im, energy: energy}
		turned.sin, turned.cos = math.Sincos(2 * math.Pi * float64(offset) / offsets)
		averaged := filters.Average(channels.Encode(turned, recipe.Channels, recipe.Weight), recipe.Sigma)
		if err := averaged.Start(image.Rect(reach, size, size-reach, 2*size)); err != nil {
			t.Fatal(err)
		}
		for range size {
			run, err := decoder.Decode(averaged.Next(raster.Rows{}), size-2*reach, false)
			if err != nil {
				t.Fatal(err)
			}
			for _, degrees := range run.Orientation {
				bins[int((float64(degrees)+90)/5)]++
			}
		}
	}
	mean := float64(offsets*size*(size-2*reach)) / float64(len(bins))
	if ripple := max(slices.Max(bins[:])-mean, mean-slices.Min(bins[:])) / mean; ripple > 0.03 {
		t.Errorf("a bin is %.1f%% from the mean", 100*ripple)
	}
}
