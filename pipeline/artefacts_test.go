package pipeline_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/samples/mats"
)

const sceneSide = 320

func drawn(at func(x, y int) float32) *raster.Plane {
	p := raster.NewPlane(sceneSide, sceneSide)
	for i := range p.Pix {
		p.Pix[i] = at(i%sceneSide, i/sceneSide)
	}
	return p
}

func transposed(p *raster.Plane) *raster.Plane {
	return drawn(func(x, y int) float32 { return p.At(y, x) })
}

func recordedMat(mean, order, length, blur float64, seed uint64) *raster.Plane {
	mat := mats.New(mean, order, seed)
	return mat.Camera(mat.Glowing(sceneSide, sceneSide, int(15000/length), length, blur), 0.05)
}

// findings returns what is left out of a picture in words, and the picture as it is measured.
func findings(t *testing.T, picture raster.Source, d pipeline.Disturbance) (string, *raster.Window) {
	t.Helper()
	page, err := pipeline.NewPool(1, 0).Prepare(t.Context(), picture, nil, d)
	if err != nil {
		t.Fatal(err)
	}
	provenance, err := page.Provenance(pipeline.Default())
	var measured raster.Window
	if err != nil || measured.Load(page.Picture(), picture.Info().Bounds()) != nil {
		t.Fatal("the page cannot be read", err)
	}
	return provenance.LeftOut, &measured
}

func TestACleanPictureIsNeverChanged(t *testing.T) {
	for seed := range uint64(6) {
		random, noise := rand.New(rand.NewPCG(seed, 0)), samples.Noise(sceneSide, sceneSide, seed).Image
		var bars [sceneSide]float32
		for y := 1; y < len(bars); y++ {
			if bars[y] = bars[y-1]; random.IntN(3) == 0 {
				bars[y] = 1 - bars[y]
			}
		}
		level, period := mats.New(0, 0.99, seed), 3+2.5*float64(seed)
		opaque, sparse := mats.New(0, 0.7, seed).Opaque(60, 5), mats.New(0, 0.9, seed).Glowing(sceneSide, sceneSide, 3+4*int(seed), 400, 1.2)
		for name, picture := range map[string]*raster.Plane{
			"a level grating":         samples.Grating(sceneSide, sceneSide, 0, period).Image,
			"a noisy level grating":   samples.Grating(sceneSide, sceneSide, 0, period).WithNoise(0.2, seed).Image,
			"a bar code":              drawn(func(_, y int) float32 { return bars[y] }),
			"a noisy bar code":        drawn(func(x, y int) float32 { return bars[y] + 0.05*noise.At(x, y) }),
			"a binary picture":        drawn(func(x, y int) float32 { return float32(math.Ceil(float64(opaque.At(x, y)) - 0.3)) }),
			"fibres on black":         sparse,
			"noisy fibres on black":   drawn(func(x, y int) float32 { return max(0, sparse.At(x, y)+0.05*noise.At(x, y)-0.15) }),
			"a level mesh":            samples.Crossing(sceneSide, 0, 45, 10+3*float64(seed)).Image,
			"a noisy level mesh":      samples.Crossing(sceneSide, 0, 60, 10+3*float64(seed)).WithNoise(0.05, seed).Image,
			"long level fibres":       level.Camera(level.Glowing(sceneSide, sceneSide, 60, 600, 1), 0.05),
			"thin, nearly level ones": recordedMat(0, 0.9, 120, 0.6, seed),
			"noise":                   noise,
		} {
			for _, picture := range []*raster.Plane{picture, transposed(picture)} {
				if found, _ := findings(t, picture, pipeline.Disturbance{}); found != "" {
					t.Errorf("%s, seed %d: %s", name, seed, found)
				}
			}
		}
	}
}

func TestWhatIsNotTheSampleIsLeftOut(t *testing.T) {
	sample := recordedMat(30, 0.3, 100, 1.2, 1)
	within := func(r image.Rectangle) func(x, y int) bool {
		return func(x, y int) bool { return image.Pt(x, y).In(r) }
	}
	wedges := func(degrees float64) func(x, y int) bool {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		return func(x, y int) bool {
			u, v := float64(x)-159.5, float64(y)-159.5
			return max(math.Abs(u*cos-v*sin), math.Abs(u*sin+v*cos)) > 160
		}
	}
	flat := func(value float32) func(float32) float32 { return func(float32) float32 { return value } }
	for _, c := range []struct {
		name, want string
		covers     func(x, y int) bool
		change     func(float32) float32
	}{
		{"a margin", "padding", within(image.Rect(0, 0, 45, sceneSide)), flat(0)},
		{"a white frame", "padding", func(x, y int) bool { return !image.Pt(x, y).In(image.Rect(9, 20, 300, 290)) }, flat(9)},
		{"a slight rotation", "padding", wedges(4), flat(0)},
		{"a rotation", "padding", wedges(30), flat(0)},
		{"a missing tile", "padding", within(image.Rect(100, 100, 200, 200)), flat(0)},
		{"a missing corner", "padding", within(image.Rect(160, 160, 320, 320)), flat(0)},
		{"a white bar", "a scale bar", within(image.Rect(220, 290, 300, 296)), flat(9)},
		{"a black bar", "a scale bar", within(image.Rect(20, 20, 80, 24)), flat(0)},
		{"level scars", "scars", func(x, y int) bool { return y == 50 && x > 40 && x < 200 || y/2 == 99 && x > 150 }, func(v float32) float32 { return v + 2 }},
		{"an upright scar", "scars", within(image.Rect(77, 30, 78, 250)), func(v float32) float32 { return v - 1.5 }},
	} {
		picture := drawn(func(x, y int) float32 {
			if c.covers(x, y) {
				return c.change(sample.At(x, y))
			}
			return sample.At(x, y)
		})
		found, measured := findings(t, picture, pipeline.Disturbance{})
		var covered, missed, lost int
		for i := range picture.Pix {
			x, y := i%sceneSide, i/sceneSide
			switch missing := math.IsNaN(float64(measured.From(x, y)[0])); {
			case c.covers(x, y):
				if covered++; !missing {
					missed++
				}
			case missing:
				lost++
			}
		}
		if found != "left out: "+c.want || missed > covered/50 || lost > len(picture.Pix)/25 {
			t.Errorf("%s: %q, which misses %d of its %d pixels and takes %d others", c.name, found, missed, covered, lost)
		}
		if found, _ := findings(t, picture, pipeline.Disturbance{AsIs: true}); found != "" {
			t.Errorf("%s as it is: %s", c.name, found)
		}
	}
}

func TestScanLinesAreLevelled(t *testing.T) {
	sample, offsets := recordedMat(70, 0.3, 100, 1.2, 2), samples.Noise(sceneSide, 1, 3).Image.Pix
	for _, size := range []float32{0.05, 0.4} {
		lined := drawn(func(x, y int) float32 { return sample.At(x, y) + size*offsets[y] })
		if found, _ := findings(t, transposed(lined), pipeline.Disturbance{}); found != "left out: scan lines along the columns" {
			t.Errorf("columns of %v: %q", size, found)
		}
		found, measured := findings(t, lined, pipeline.Disturbance{})
		var squares float64
		for y := 1; y < sceneSide; y++ {
			squares += math.Pow(float64(measured.From(0, y)[0]-sample.At(0, y)-measured.From(0, y-1)[0]+sample.At(0, y-1)), 2)
		}
		if left := math.Sqrt(squares / (2 * sceneSide)); found != "left out: scan lines along the rows" || left > 0.025 {
			t.Errorf("rows of %v: %q leaves steps of %.3f", size, found, left)
		}
	}
}
