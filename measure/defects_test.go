package measure_test

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// nematic returns the field of some defects, each of which turns it by its charge times the angle round it.
func nematic(defects []measure.Defect, turn float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		degrees := turn
		for _, d := range defects {
			degrees += d.Charge * math.Atan2(d.Y-y, x-d.X) * 180 / math.Pi
		}
		return degrees
	}
}

// scatterDefects keeps them so far apart, and 24 pixels from the edges.
func scatterDefects(width, height, count int, apart float64, random *rand.Rand) (defects []measure.Defect) {
	for len(defects) < count {
		d := measure.Defect{X: 24 + random.Float64()*float64(width-48), Y: 24 + random.Float64()*float64(height-48), Charge: float64(len(defects)%2) - 0.5}
		if !slices.ContainsFunc(defects, func(o measure.Defect) bool { return math.Hypot(o.X-d.X, o.Y-d.Y) < apart }) {
			defects = append(defects, d)
		}
	}
	return defects
}

func defectsOf(t *testing.T, picture raster.Source) []measure.Defect {
	return must(measure.FindDefects(estimate(t, picture, nil, pipeline.Default())))(t)
}

func TestEveryDefectIsFoundAndNoneInvented(t *testing.T) {
	skipIfShort(t)
	for seed := uint64(100); seed < 103; seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		truth := scatterDefects(400, 900, 20, 60, random)
		field := nematic(truth, 180*random.Float64())
		found := defectsOf(t, samples.Flow(400, 900, field, seed).WithNoise(0.5, seed+50).Image)
		if len(found) != len(truth) {
			t.Errorf("seed %d: %d defects, want %d", seed, len(found), len(truth))
		}
		for _, want := range truth {
			i := slices.IndexFunc(found, func(d measure.Defect) bool { return d.Charge == want.Charge && math.Hypot(d.X-want.X, d.Y-want.Y) < 10 })
			if i < 0 {
				t.Errorf("seed %d: %v was missed", seed, want)
				continue
			}
			// Just beside the core, the fibres on the axis run along it.
			sin, cos := math.Sincos(found[i].Axis * math.Pi / 180)
			wantAngle(t, "the field on the axis", field(want.X+cos, want.Y-sin), found[i].Axis, 12)
		}
	}
}

func TestDefectsAreTheSameInAnyParts(t *testing.T) {
	truth := scatterDefects(300, 300, 8, 50, rand.New(rand.NewPCG(1, 0)))
	field := estimate(t, samples.Flow(300, 300, nematic(truth, 0), 1).WithNoise(0.5, 2).Image, nil, pipeline.Default())
	var parts []image.Rectangle
	for i := range 100 {
		parts = append(parts, image.Rect(0, 0, 30, 30).Add(image.Pt(i%10, i/10).Mul(30)))
	}
	if got, want := inParts(t, measure.Defects, field, parts), inParts(t, measure.Defects, field, []image.Rectangle{field.Bounds()}); len(want) != 8 || !slices.Equal(got, want) {
		t.Errorf("in parts\n%q\nand whole\n%q", got, want)
	}
}

func TestWhatHasNoDefects(t *testing.T) {
	skipIfShort(t)
	for name, picture := range map[string]*raster.Plane{
		"a uniform field": samples.Flow(400, 400, func(_, _ float64) float64 { return 20 }, 100).WithNoise(0.5, 1).Image,
		"white noise":     samples.Noise(1000, 1000, 100).Image,
		"blurred noise":   blur(samples.Noise(600, 600, 101).Image, 2),
		"a bar's tips":    samples.Bar(300, 30).WithNoise(0.01, 1).Image,
		"a blank":         raster.NewPlane(100, 100),
	} {
		if found := defectsOf(t, picture); len(found) > 0 {
			t.Errorf("%s has %v", name, found)
		}
	}
}

func TestAWhorlIsTwoHalves(t *testing.T) {
	found := defectsOf(t, samples.Rings(201, 9).WithNoise(0.1, 1).Image)
	if len(found) != 2 || slices.ContainsFunc(found, func(d measure.Defect) bool { return d.Charge != 0.5 || math.Hypot(d.X-100, d.Y-100) > 10 }) {
		t.Errorf("rings have %v", found)
	}
}

// wandering returns a field whose angle is a sum of waves, and the distance at which its own correlation is 1/e.
func wandering(size int, wavelength float64, seed uint64) (field func(x, y float64) float64, length float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	var waves [60][3]float64
	for i := range waves {
		waves[i] = [3]float64{random.NormFloat64() / wavelength, random.NormFloat64() / wavelength, 2 * math.Pi * random.Float64()}
	}
	field = func(x, y float64) (degrees float64) {
		for _, w := range waves {
			degrees += 14 * math.Cos(w[0]*x+w[1]*y+w[2])
		}
		return degrees
	}
	for before := 1.0; ; length++ {
		const pairs = 4000
		var mean float64
		pick := rand.New(rand.NewPCG(seed, 1))
		for range pairs {
			x, y, way := pick.Float64()*float64(size), pick.Float64()*float64(size), cmplx.Rect(length+1, 2*math.Pi*pick.Float64())
			mean += math.Cos((field(x, y)-field(x+real(way), y+imag(way)))*math.Pi/90) / pairs
		}
		if mean < 1/math.E {
			return field, length + (before-1/math.E)/(before-mean)
		}
		before = mean
	}
}

func TestAKnownCorrelationLength(t *testing.T) {
	skipIfShort(t)
	for i, wavelength := range []float64{40, 75, 130} {
		field, want := wandering(640, wavelength, uint64(100+i))
		lags := must(measure.Correlate(estimate(t, samples.Flow(640, 640, field, 100).WithNoise(0.5, 7).Image, nil, pipeline.Default())))(t)
		wantNear(t, "the length", measure.CorrelationLength(lags), want, 0.15*want)
	}
	lags := must(measure.Correlate(estimate(t, samples.Grating(200, 200, 30, 9).WithNoise(0.1, 1).Image, nil, pipeline.Default())))(t)
	if length := measure.CorrelationLength(lags); !math.IsNaN(length) || lags[len(lags)-1].Correlation < 0.95 {
		t.Errorf("a grating has the length %v, from %v", length, lags)
	}
}
