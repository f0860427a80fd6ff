package measure_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

var (
	nan32 = float32(math.NaN())
	votes = []measure.Vote{measure.Strength, measure.Uniform}
)

func preset(t testing.TB, name string, sigma float64) pipeline.Recipe {
	t.Helper()
	recipe, err := pipeline.Preset(name)
	if err != nil {
		t.Fatal(err)
	}
	recipe.Sigma = sigma
	return recipe
}

// must(f())(t) is f's value, or the end of the test.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func estimate(t testing.TB, picture, mask raster.Source, recipe pipeline.Recipe) *raster.Field {
	t.Helper()
	pool, field := pipeline.NewPool(1, 0), new(raster.Field)
	page := must(pool.Prepare(t.Context(), picture, mask, pipeline.Disturbance{}))(t)
	return must(field, pool.Estimate(t.Context(), field, page, recipe))(t)
}

// summarize returns the statistics of a picture with one region, by vote.
func summarize(t testing.TB, picture, mask raster.Source, recipe pipeline.Recipe) (byVote [2]measure.Summary) {
	t.Helper()
	field := estimate(t, picture, mask, recipe)
	for _, vote := range votes {
		byVote[vote] = must(measure.Summarize(field, measure.Options{Vote: vote}))(t)[0]
	}
	return byVote
}

// tally is an accumulator of statistics that takes any run. It has no picture, so the runs vote.
type tally struct{ measure.Accumulator }

func newTally() tally {
	everywhere := image.Rect(0, 0, 1<<20, 1<<20)
	return tally{measure.Statistics.Start(measure.Setup{Bounds: everywhere}, everywhere)}
}

// finished panics, since a tally with no picture has nothing to fail at.
func (t tally) finished() measure.Accumulator {
	if err := t.Finish(); err != nil {
		panic(err)
	}
	return t.Accumulator
}

func (t tally) Summaries() []measure.Summary { return measure.Records[measure.Summary](t.finished()) }

func byDefault(t testing.TB, picture *raster.Plane) measure.Summary {
	t.Helper()
	return summarize(t, picture, nil, pipeline.Default())[measure.Strength]
}

func paint(width, height int, at func(x, y int) float32) *raster.Plane {
	p := raster.NewPlane(width, height)
	for i := range p.Pix {
		p.Pix[i] = at(i%width, i/width)
	}
	return p
}

// stripes returns equally wide upright strips of grating, one for each angle.
func stripes(size int, degrees ...float64) *raster.Plane {
	var gratings []*raster.Plane
	for _, d := range degrees {
		gratings = append(gratings, samples.Grating(size, size, d, 9).Image)
	}
	return paint(size, size, func(x, y int) float32 { return gratings[x*len(degrees)/size].At(x, y) })
}

// blur averages a picture over a Gaussian, wrapping at the edges.
func blur(p *raster.Plane, sigma float64) *raster.Plane {
	radius := int(4 * sigma)
	weights := make([]float32, 2*radius+1)
	for i := range weights {
		weights[i] = float32(math.Exp(-float64((i-radius)*(i-radius)) / (2 * sigma * sigma)))
	}
	for range 2 { // each pass also transposes
		from := p
		p = paint(from.Height, from.Width, func(y, x int) (sum float32) {
			row := from.Row(y)
			for i, w := range weights {
				sum += w * row[(x+i-radius+len(row))%len(row)]
			}
			return sum
		})
	}
	return p
}

// randomField returns rows of independent pixels, of which a tenth are missing and a fifth have a second orientation.
func randomField(width, height int, seed uint64, angle func(*rand.Rand) float64) []raster.Run {
	random := rand.New(rand.NewPCG(seed, 0))
	draw := func() float32 { return min(float32(samples.Difference(angle(random), 0)), 89.99999) }
	runs := make([]raster.Run, height)
	for y := range runs {
		run := raster.Run{Y: y}
		for range width {
			pixel := [5]float32{draw(), random.Float32(), float32(math.Exp(random.NormFloat64())), draw(), random.Float32() / 2}
			switch chance := random.Float64(); {
			case chance < 0.1:
				pixel = [5]float32{nan32, nan32, nan32, nan32, nan32}
			case chance < 0.8:
				pixel[3], pixel[4] = nan32, nan32
			}
			for i, row := range []*[]float32{&run.Orientation, &run.Coherence, &run.Evidence, &run.Second, &run.SecondCoherence} {
				*row = append(*row, pixel[i])
			}
		}
		runs[y] = run
	}
	return runs
}

func wantNear(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %.6g, want %.6g ± %g", what, got, want, within)
	}
}

func wantAngle(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	wantNear(t, what, want+samples.Difference(got, want), want, within)
}

// skipIfShort spares the emulated runs the scenes that take long to draw.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("its scenes are large")
	}
}
