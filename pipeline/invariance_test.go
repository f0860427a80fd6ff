package pipeline_test

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

func changed(p *raster.Plane, f func(float32) float32) *raster.Plane {
	result := raster.NewPlane(p.Width, p.Height)
	for i, v := range p.Pix {
		result.Pix[i] = f(v)
	}
	return result
}

func sameBits(a, b *pipeline.Field) bool {
	all := func(f *pipeline.Field) []float32 {
		return slices.Concat(f.Orientation.Pix, f.Coherence.Pix, f.Evidence.Pix, f.Second.Pix)
	}
	return slices.EqualFunc(all(a), all(b), func(x, y float32) bool { return x == y || isNaN(x) && isNaN(y) })
}

func cropped(f *pipeline.Field, part image.Rectangle) *pipeline.Field {
	crop := func(p *raster.Plane) *raster.Plane {
		result := raster.NewPlane(part.Dx(), part.Dy())
		_ = p.Read(part, result.Pix, result.Width) // a plane cannot fail
		return result
	}
	return &pipeline.Field{Orientation: crop(f.Orientation), Coherence: crop(f.Coherence), Evidence: crop(f.Evidence), Second: crop(f.Second)}
}

func TestFlatPicturesAreNaN(t *testing.T) {
	for _, level := range []float32{0, 0.3, 1e20, float32(math.NaN())} {
		flat := changed(raster.NewPlane(50, 40), func(float32) float32 { return level })
		for _, s := range []setup{{}, {Rotate: 20, Noise: 0.1}} {
			recipe := pipeline.Default()
			for _, recipe.Presmooth = range []float64{0, 1} {
				got := s.estimate(t, flat, recipe)
				if n := countNaN(got.Orientation) + countNaN(got.Coherence) + countNaN(got.Evidence); n != 3*len(flat.Pix) {
					t.Errorf("level %v, %+v: only %d values are NaN", level, s, n)
				}
			}
		}
	}
}

func TestOneMissingPixelCostsOnePixel(t *testing.T) {
	for _, missing := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for _, s := range []setup{{}, {Rotate: 25}} {
			grating := samples.Grating(61, 61, 30, 12).Image
			before := countNaN(s.estimate(t, grating, pipeline.Default()).Orientation)
			grating.Row(30)[30] = float32(missing)
			got := s.estimate(t, grating, pipeline.Default()).Orientation
			if countNaN(got) != before+1 || !isNaN(got.At(30, 30)) || worst(got, 30+s.Rotate) > 0.2 {
				t.Errorf("%v, %+v: costs %d pixels, and %.2f degrees", missing, s, countNaN(got)-before, worst(got, 30+s.Rotate))
			}
		}
	}
}

func TestScaleAndOffsetChangeNoAngle(t *testing.T) {
	picture := changed(samples.Rings(80, 9).Image, func(v float32) float32 { return float32(math.Round(1024*float64(v))) / 1024 })
	for _, name := range []string{"default", "paper", "tensor"} {
		for _, s := range []setup{{}, {Rotate: 20}} {
			want := s.estimate(t, picture, preset(t, name))
			for _, c := range []struct{ scale, offset float32 }{{1e-25, 0}, {1e25, 0}, {1e38, 0}, {1e-35, 0}, {1, 1000}} {
				got := s.estimate(t, changed(picture, func(v float32) float32 { return v*c.scale + c.offset }), preset(t, name))
				for i, w := range want.Orientation.Pix {
					if isNaN(w) != isNaN(got.Orientation.Pix[i]) ||
						want.Coherence.Pix[i] > 0.8 && apart(got.Orientation.Pix[i], float64(w)) > 0.02 ||
						math.Abs(float64(got.Evidence.Pix[i]/c.scale/want.Evidence.Pix[i])-1) > 0.01 {
						t.Fatalf("%s, %+v, %+v: pixel %d goes from %v to %v", name, s, c, i, w, got.Orientation.Pix[i])
					}
				}
			}
		}
	}
}

func TestAHugeOutlierSparesTheRest(t *testing.T) {
	grating := samples.Grating(120, 60, 30, 12).Image
	grating.Row(5)[5] = -1e25
	if got := estimate(t, grating, pipeline.Default()).Orientation.At(100, 30); !(apart(got, 30) < 0.2) {
		t.Errorf("far from the outlier, the orientation is %v", got)
	}
}

func TestEverySize(t *testing.T) {
	sizes := []image.Point{{1, 1}, {1, 300}, {300, 1}, {4, 4}, {5, 5}, {511, 6}, {513, 6}, {1025, 7}, {6, 700}}
	for width := range 70 {
		sizes = append(sizes, image.Pt(width+1, 5+width%4))
	}
	for _, size := range sizes {
		grating := samples.Grating(size.X, size.Y, 30, 12).Image
		got, lost := estimate(t, grating, pipeline.Default()).Orientation, 0
		if min(size.X, size.Y) < 5 { // the stencil does not fit
			lost = size.X * size.Y
		}
		if countNaN(got) != lost || worst(got, 30) > 0.2 {
			t.Errorf("%v: %d NaN, off by %.2f", size, countNaN(got), worst(got, 30))
		}
		recipe := pipeline.Default()
		recipe.Presmooth = 0.5
		disturbed := setup{Rotate: 2, Noise: 1e-5, mask: grating}
		if off := worst(disturbed.estimate(t, grating, recipe).Orientation, 32); off > 1 {
			t.Errorf("%v, disturbed: off by %.2f", size, off)
		}
	}
}

func TestResultsDoNotDependOnTheSchedule(t *testing.T) {
	for _, recipe := range []pipeline.Recipe{pipeline.Default(), pipeline.Default().Fixed()} {
		recipe.Presmooth = 0.6
		checkSchedules(t, recipe)
	}
}

func checkSchedules(t *testing.T, recipe pipeline.Recipe) {
	picture := samples.Patchwork(530, 420, 64, 2).Image
	src := raster.WithPixelAspect(picture, 1.5)
	s := setup{Rotate: 12, Noise: 0.05, Seed: 3, workers: 1}
	want := s.estimate(t, src, recipe)
	s.workers, s.memory = 5, 1
	if !sameBits(s.estimate(t, src, recipe), want) {
		t.Error("five workers with no memory give other bits than one")
	}

	pool := pipeline.NewPool(2, 0)
	defer pool.Close()
	page, err := pool.Prepare(t.Context(), src, nil, s.Disturbance)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []image.Rectangle{image.Rect(0, 0, 530, 37), image.Rect(0, 37, 101, 420), image.Rect(101, 37, 530, 420), image.Rect(7, 9, 8, 10)} {
		got := &pipeline.Field{Rect: part}
		if err := pool.Estimate(t.Context(), got, page, recipe); err != nil {
			t.Fatal(err)
		}
		if !sameBits(got, cropped(want, part)) {
			t.Errorf("%v alone gives other bits", part)
		}
	}
}

func TestASweepStopsAtTheRowWhereItIsCancelled(t *testing.T) {
	var pool pipeline.Pool
	page, err := pool.Prepare(t.Context(), textured(), nil, pipeline.Disturbance{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	rows := 0
	err = pool.Sweep(ctx, page, pipeline.Default(), image.Rect(0, 0, 77, 60), func(*pipeline.Row) error {
		if rows++; rows == 5 {
			cancel()
		}
		return nil
	})
	if cancel(); rows != 5 || !errors.Is(err, context.Canceled) {
		t.Errorf("the sweep went on for %d rows, and returned %v", rows, err)
	}
}

func TestInstructionSetsAgree(t *testing.T) {
	picture := textured()
	s := setup{Rotate: 12, Noise: 0.05}
	for _, kind := range decoders.Kinds() {
		recipe := pipeline.Default()
		recipe.Decoder = kind.Name
		var want *pipeline.Field
		for _, set := range kernel.Available() {
			kernel.With(set, func() {
				got := s.estimate(t, picture, recipe)
				if want == nil {
					want = got
				}
				if set != kernel.Portable && !sameBits(got, want) {
					t.Errorf("%s: %v gives other bits", kind.Name, set)
				}
				// The portable multiply-add rounds twice, which very rarely shows.
				for i, w := range want.Orientation.Pix {
					if v := got.Orientation.Pix[i]; isNaN(v) != isNaN(w) || apart(v, float64(w)) > 0.001 {
						t.Fatalf("%s: %v gives %v at pixel %d, want %v", kind.Name, set, v, i, w)
					}
				}
			})
		}
	}
}

func TestMasks(t *testing.T) {
	picture, mask := samples.Grating(80, 80, 20, 10).Image, raster.NewPlane(80, 80)
	other := samples.Grating(80, 80, -60, 10).Image
	for y := range 80 {
		copy(picture.Row(y)[43:], other.Row(y)[43:])
		mask.Row(y)[40] = 7
	}
	got := setup{mask: mask}.estimate(t, picture, pipeline.Default()).Orientation
	if countNaN(got) != 79*80 || worst(got, 20) > 0.2 {
		t.Errorf("a one-pixel mask beside another texture leaves %d NaN, off by %.2f", countNaN(got), worst(got, 20))
	}
	got = setup{Rotate: 90, mask: mask}.estimate(t, picture, pipeline.Default()).Orientation
	if countNaN(got) != 79*80 || !(apart(got.At(10, 39), 110) < 0.2) {
		t.Errorf("the mask does not turn with its picture: %d NaN", countNaN(got))
	}
}

func TestAnglesArePhysical(t *testing.T) {
	tall := raster.WithPixelAspect(samples.Grating(90, 90, 30, 12).Image, 2)
	want := math.Atan(2*math.Tan(math.Pi/6)) * 180 / math.Pi
	for _, rotate := range []float64{0, 15} {
		got := setup{Rotate: rotate}.estimate(t, tall, pipeline.Default()).Orientation
		if off := apart(got.At(45, 45), want+rotate); !(off < 0.2) {
			t.Errorf("rotated by %v: off by %.2f", rotate, off)
		}
	}
}

func TestRefusals(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 8, 8))
	for setting, change := range map[string]func(*pipeline.Recipe){
		"sigma": func(r *pipeline.Recipe) { r.Sigma = math.NaN() }, "inner": func(r *pipeline.Recipe) { r.Inner = -1 },
		"presmooth": func(r *pipeline.Recipe) { r.Presmooth = 1e9 }, "channels": func(r *pipeline.Recipe) { r.Channels = 32 },
		"weight": func(r *pipeline.Recipe) { r.Weight = 3 }, "gradient": func(r *pipeline.Recipe) { r.Gradient = "sobel" },
		"decoder": func(r *pipeline.Recipe) { r.Decoder = "" },
	} {
		recipe := pipeline.Default()
		change(&recipe)
		_, err := pipeline.Estimate(t.Context(), img, recipe)
		if bad, ok := errors.AsType[*fault.SettingError](err); !ok || bad.Setting != setting {
			t.Errorf("a bad %s gives the error %v", setting, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pipeline.Estimate(ctx, img, pipeline.Default()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled estimate returns %v", err)
	}
}
