package pipeline_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

const autoSide = 256

func scene(side int, at func(x, y float64) (value, degrees float64)) samples.Scene {
	s := samples.Scene{Image: raster.NewPlane(side, side), Truth: raster.NewPlane(side, side)}
	for i := range s.Image.Pix {
		value, degrees := at(float64(i%side), float64(i/side))
		s.Image.Pix[i], s.Truth.Pix[i] = float32(value), float32(degrees)
	}
	return s
}

func across(x, y, degrees float64) float64 {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return x*sin + y*cos
}

// arc is one flat-topped fibre, with about 20 photons a pixel. The truth is given on it, its interior included.
func arc(width float64, random *rand.Rand) samples.Scene {
	radius := 100 + 4*width + 100*random.Float64()
	sin, cos := math.Sincos(2 * math.Pi * random.Float64())
	return scene(autoSide, func(x, y float64) (float64, float64) {
		x, y = x-autoSide/2-radius*cos, y-autoSide/2-radius*sin
		inside := width/2 - math.Abs(math.Hypot(x, y)-radius)
		photons, degrees := 4+10*(1+math.Erf(inside)), math.NaN()
		if inside >= 0 {
			degrees = math.Atan2(x, y) * 180 / math.Pi
		}
		return photons + math.Sqrt(photons)*random.NormFloat64(), degrees
	})
}

// mesh has the truth on its first family, away from the junctions.
func mesh(degrees, gap float64) samples.Scene {
	return scene(autoSide, func(x, y float64) (float64, float64) {
		a, b := math.Remainder(across(x, y, degrees), gap), math.Remainder(across(x, y, degrees+60), gap)
		a, b = math.Exp(-a*a/2), math.Exp(-b*b/2)
		if a < 0.5 || b > 0.5 {
			return max(a, b), math.NaN()
		}
		return a, degrees
	})
}

// enlarged interpolates four times as many pixels each way, with Lanczos-3.
func enlarged(s samples.Scene) samples.Scene {
	lanczos := func(d float64) float64 {
		return 3 * math.Sin(math.Pi*d) * math.Sin(math.Pi*d/3) / (math.Pi * math.Pi * d * d)
	}
	return scene(4*(s.Image.Width-6), func(x, y float64) (value, degrees float64) {
		x, y = 2.1+x/4, 2.1+y/4
		for i := range 36 {
			u, v := int(x)-2+i%6, int(y)-2+i/6
			value += lanczos(x-float64(u)) * lanczos(y-float64(v)) * float64(s.Image.At(u, v))
		}
		return value, float64(s.Truth.At(int(x+0.5), int(y+0.5)))
	})
}

func TestAutoSuitsEachScene(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 0))
	for trial := range uint64(3) {
		degrees := 180*random.Float64() - 90
		stripes := scene(autoSide, func(x, y float64) (float64, float64) {
			return math.Sqrt2 * math.Cos(2*math.Pi*across(x, y, degrees)/50), degrees
		})
		dots := scene(autoSide, func(x, y float64) (float64, float64) {
			return math.Erfc(math.Hypot(math.Remainder(across(x, y, degrees), 36), math.Remainder(across(x, y, degrees+90), 16))-4) / 2, degrees
		})
		whorl := scene(90, func(x, y float64) (float64, float64) {
			return math.Sqrt2 * math.Cos(2*math.Pi*math.Hypot(x-40, y-50)/9), math.Atan2(x-40, y-50) * 180 / math.Pi
		})
		for name, c := range map[string]struct {
			scene samples.Scene
			most  float64
		}{
			"stripes in grain": {stripes.WithNoise(1, trial), 1}, "rows of dots": {dots.WithNoise(0.04, trial), 3},
			"a thin fibre": {arc(1.5, random), 2}, "a fibre of 10 pixels": {arc(10, random), 2}, "a thick fibre": {arc(30, random), 2},
			"an enlarged whorl": {enlarged(whorl.WithNoise(0.5, trial)), 13},
			"an even mesh":      {mesh(degrees, 10).WithNoise(0.1, trial), 5}, "a clean mesh": {mesh(degrees, 16), 3},
			"a mat": {samples.Fibres(autoSide, autoSide, 60, degrees, 60, trial).WithNoise(0.1, trial), 45},
			"rings": {samples.Rings(autoSide, 9), 45},
		} {
			auto, fixed := errorOf(t, c.scene, pipeline.Default()), errorOf(t, c.scene, pipeline.Default().Fixed())
			if t.Logf("%s: %.2f, and %.2f at sigma 3", name, auto, fixed); !(auto <= min(c.most, max(0.2, 1.3*fixed))) {
				t.Errorf("%s at %.0f degrees: want at most %v, and 1.3 times the error at sigma 3", name, degrees, c.most)
			}
		}
	}
}

// The same noisy tiles are seen with square pixels, and with more of them along one axis.
// Tiles of several sizes keep their edges from favouring one lattice of nodes.
func TestAutoMeasuresLongPixelsAtOneScale(t *testing.T) {
	errors := map[image.Point]float64{}
	for _, tile := range []int{133, 157, 175, 192} {
		truth := samples.Patchwork(3*autoSide, 3*autoSide, tile, 5).Truth
		for _, step := range []image.Point{{3, 3}, {1, 3}, {3, 1}, {2, 3}} {
			width, height := truth.Width/step.X, truth.Height/step.Y
			s := samples.Scene{Image: raster.NewPlane(width, height), Truth: raster.NewPlane(width, height)}
			for i := range s.Image.Pix {
				x, y := i%width*step.X, i/width*step.Y
				s.Image.Pix[i], s.Truth.Pix[i] = float32(math.Sin(2*math.Pi*across(float64(x), float64(y), float64(truth.At(x, y)))/30)), truth.At(x, y)
			}
			s = s.WithNoise(3/math.Sqrt(float64(step.X*step.Y)), 1) // as much for the same area
			errors[step] += s.MeanError(estimate(t, raster.WithPixelAspect(s.Image, float64(step.Y)/float64(step.X)), pipeline.Default()).Orientation)
		}
	}
	for step, got := range errors {
		if ratio := got / errors[image.Pt(3, 3)]; !(math.Abs(ratio-1) < 0.15) {
			t.Errorf("steps of %v: the error is %.2f of that with square pixels", step, ratio)
		}
	}
}

func TestAutoHasNoDarkFrameAndNoHalo(t *testing.T) {
	for _, side := range []int{200, 201} {
		evidence := estimate(t, scene(side, func(x, y float64) (float64, float64) { return across(x, y, 30), 0 }).Image, pipeline.Default()).Evidence.Pix
		if low, high := slices.Min(evidence), slices.Max(evidence); !(low > 0.99 && high < 1.01) {
			t.Errorf("side %d: an even slope has an evidence from %v to %v", side, low, high)
		}
	}
	fibre := scene(autoSide, func(x, _ float64) (float64, float64) { return 50 * math.Exp(-(x-60)*(x-60)/2), 0 }).WithNoise(1, 1)
	evidence := estimate(t, fibre.Image, pipeline.Default()).Evidence
	var near, far float32
	for i := range 10 * autoSide {
		near, far = near+evidence.At(70+i%10, i/10), far+evidence.At(230+i%10, i/10)
	}
	if !(near < 1.1*far) {
		t.Errorf("10 to 20 pixels from a fibre, the evidence is %.2f times the background's", near/far)
	}
}

func TestNothingFarOutsideAMaskCounts(t *testing.T) {
	picture, mask := samples.Noise(autoSide, autoSide, 1).Image, scene(autoSide, func(x, _ float64) (float64, float64) { return max(0, min(1, 100-x)), 0 }).Image
	s := setup{mask: mask, AsIs: true}
	picture.Pix[autoSide-1] = 100 // the same range for both
	want := s.estimate(t, picture, pipeline.Default())
	for y := 1; y < autoSide; y++ {
		for x := 103; x < autoSide; x++ {
			picture.Row(y)[x] = float32(4 * math.Sin(float64(x+y)/10))
		}
	}
	if !sameBits(s.estimate(t, picture, pipeline.Default()), want) {
		t.Error("stripes beside a mask change the estimates within it")
	}
}

func TestAutoFindsCrossingsButNoneInNoise(t *testing.T) {
	got, both, found := estimate(t, samples.Crossing(autoSide, 17, 77, 10).WithNoise(0.05, 1).Image, pipeline.Default()), 0, 0
	for i, a := range got.Orientation.Pix {
		if b := got.Second.Pix[i]; !isNaN(b) {
			if found++; apart(a, 17) < 12 && apart(b, 77) < 12 || apart(b, 17) < 12 && apart(a, 77) < 12 {
				both++
			}
		}
	}
	if 4*found < len(got.Second.Pix) || 10*both < 7*found {
		t.Errorf("a mesh has %d crossings, of which %d are right", found, both)
	}
	second := estimate(t, samples.Noise(autoSide, autoSide, 1).Image, pipeline.Default()).Second
	if found := len(second.Pix) - countNaN(second); 100*found > len(second.Pix) {
		t.Errorf("noise has %d crossings", found)
	}
}

// Bands and strips are cut where the coarse levels are at work.
func TestAutoGivesTheSameBitsInAnyArea(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for _, size := range []image.Point{{4200, 45}, {333, 900}} {
		picture := samples.Patchwork(size.X, size.Y, 100, 2).WithNoise(3, 1).Image
		var pool pipeline.Pool
		for _, mask := range []raster.Source{nil, changed(picture, func(v float32) float32 { return max(0, v+5) })} {
			want := setup{mask: mask, workers: 1}.estimate(t, picture, pipeline.Default())
			page, err := pool.Prepare(t.Context(), picture, mask, pipeline.Disturbance{})
			for trial := 0; trial < 8 && err == nil; trial++ {
				got := &pipeline.Field{Rect: image.Rect(random.IntN(size.X), random.IntN(size.Y), size.X-random.IntN(size.X), size.Y-random.IntN(size.Y))}
				if err = pool.Estimate(t.Context(), got, page, pipeline.Default()); err == nil && !sameBits(got, cropped(want, got.Rect)) {
					t.Errorf("%v of %v gives other bits alone", got.Rect, size)
				}
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}
