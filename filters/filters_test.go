package filters_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/oracle"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

func load(t *testing.T, src raster.Source) *raster.Plane {
	t.Helper()
	p, err := raster.Load(src)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wide(p *raster.Plane) oracle.Plane { return oracle.Widen(p.Width, p.Height, p.Pix) }

// repeated is a stage whose planes are all the same picture.
type repeated struct {
	raster.Stage
	planes int
}

func (r repeated) Layout() raster.Layout {
	l := r.Stage.Layout()
	l.Planes = r.planes
	return l
}

func (r repeated) Next(raster.Rows) raster.Rows {
	return raster.Rows{Data: r.Stage.Next(raster.Rows{}).Data, Count: r.planes}
}

// collect returns the last plane of an area of a stage.
func collect(t *testing.T, stage raster.Stage, area image.Rectangle) *raster.Plane {
	t.Helper()
	if err := stage.Start(area); err != nil {
		t.Fatal(err)
	}
	p := raster.NewPlane(area.Dx(), area.Dy())
	for y := range p.Height {
		rows := stage.Next(raster.Rows{})
		copy(p.Row(y), rows.Data[(rows.Count-1)*rows.Stride:])
	}
	return p
}

func TestAverageIsAGaussian(t *testing.T) {
	src := samples.Noise(45, 90, 1).Image
	for _, sigma := range []float64{0, 0.3, 1, 2.6, 2.7, 3, 4, 5.4, 8, 13, 40} {
		average := filters.Average(repeated{raster.NewReader(src), 4}, sigma)
		whole := collect(t, average, src.Info().Bounds())
		for i, want := range wide(src).Blur(sigma, 0).Pix {
			// The blurred noise has a standard deviation of about 0.28/sigma.
			if off := math.Abs(float64(whole.Pix[i]) - want); !(off < 0.001/max(1, sigma)) {
				t.Fatalf("sigma %v: pixel %d is off by %g", sigma, i, off)
			}
		}
		for _, top := range []int{1, 2, 3, 37} {
			if part := collect(t, average, image.Rect(0, top, src.Width, src.Height)); !slices.Equal(part.Pix, whole.Pix[top*src.Width:]) {
				t.Fatalf("sigma %v: the rows change when the sweep starts at %d", sigma, top)
			}
		}
	}
}

// Two readers of one gradient, whose areas and reaches differ, get what each would alone.
func TestStagesFanOut(t *testing.T) {
	src := samples.Noise(150, 120, 5).Image
	gradient := func() raster.Stage { return filters.Scharr5.Squared(filters.Smooth(raster.NewReader(src), 0.7), nil) }
	near, far := raster.Fork(gradient())
	stages, sigmas := []raster.Stage{near, filters.Average(far, 9)}, []float64{0, 9}
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		var areas [2]image.Rectangle
		var got [2][]float32
		for i, stage := range stages {
			corner := image.Pt(random.IntN(100), random.IntN(80))
			areas[i] = image.Rectangle{corner, corner.Add(image.Pt(1+random.IntN(50), 1+random.IntN(40)))}
			if err := stage.Start(areas[i]); err != nil {
				t.Fatal(err)
			}
		}
		// A row must outlast the other branch's calls, so it is read only before this branch's next.
		var latest [2]raster.Rows
		var pulled [2]int
		read := func(i int) {
			if pulled[i] > 0 {
				got[i] = append(got[i], latest[i].Row(2)[:areas[i].Dx()]...)
			}
		}
		for pulled[0] < areas[0].Dy() || pulled[1] < areas[1].Dy() {
			if i := random.IntN(2); pulled[i] < areas[i].Dy() {
				read(i)
				latest[i] = stages[i].Next(raster.Rows{})
				pulled[i]++
			}
		}
		for i, sigma := range sigmas {
			if read(i); !slices.Equal(got[i], collect(t, filters.Average(gradient(), sigma), areas[i]).Pix) {
				t.Fatalf("with areas %v, branch %d differs from a chain of its own", areas, i)
			}
		}
	}
}

func TestBadStagesFailToStart(t *testing.T) {
	picture := func() raster.Stage { return raster.NewReader(raster.NewPlane(9, 9)) }
	for name, stage := range map[string]raster.Stage{
		"no source": filters.Average(raster.NewReader(nil), 1), "no stage": filters.Smooth(nil, 1), "a zero gradient": new(filters.SquaredGradient),
		"a negative sigma": filters.Average(picture(), -1), "NaN": filters.Smooth(picture(), math.NaN()),
		"three planes": filters.Smooth(filters.Gradient{}.Squared(picture(), nil), 1),
	} {
		if stage.Start(image.Rect(0, 0, 9, 9)) == nil {
			t.Errorf("a stage with %s starts", name)
		}
	}
}

func TestRotateMatchesTheFormula(t *testing.T) {
	src := samples.Noise(201, 150, 2).Image
	for _, degrees := range []float64{0.4, 17, 45, 90, 133, -100} {
		got, compared := load(t, filters.Rotate(src, degrees)), 0
		for i, want := range wide(src).Rotate(degrees).Pix {
			if v := float64(got.Pix[i]); !math.IsNaN(want) && !math.IsInf(v, 0) {
				compared++
				if !(math.Abs(v-want) < 2e-4) {
					t.Fatalf("%v degrees: pixel %d is %v, want %v", degrees, i, v, want)
				}
			}
		}
		if compared < 144*144 {
			t.Errorf("%v degrees: only %d pixels have values", degrees, compared)
		}
	}
}

func TestRotateKeepsConstantsAndQuarterTurns(t *testing.T) {
	flat := raster.NewPlane(40, 40)
	for i := range flat.Pix {
		flat.Pix[i] = 1000.1
	}
	turned := load(t, filters.Rotate(flat, 31))
	if low, high, _ := raster.Range(turned.Pix); low != 1000.1 || high != low || !math.IsNaN(float64(turned.At(0, 0))) {
		t.Errorf("a constant ranges from %v to %v, with %v in the corner", low, high, turned.At(0, 0))
	}
	src := samples.Noise(141, 141, 3).Image
	for _, turned := range []*raster.Plane{load(t, filters.Rotate(src, 90)), load(t, filters.RotateLabels(src, -270))} {
		for i, v := range turned.Pix {
			if want := src.At(140-i/141, i%141); v != want {
				t.Fatalf("a quarter turn puts %v at pixel %d, want %v", v, i, want)
			}
		}
	}
}

func TestReadingAPartEqualsCropping(t *testing.T) {
	src := filters.AddNoise(filters.Rotate(samples.Noise(1300, 140, 4).Image, 3), 0.5, 9)
	whole := load(t, src)
	for _, r := range []image.Rectangle{image.Rect(127, 60, 128, 61), image.Rect(5, 3, 1290, 137), image.Rect(250, 70, 283, 75)} {
		const sentinel = 12345
		stride := r.Dx() + 3
		part := slices.Repeat([]float32{sentinel}, stride*r.Dy())
		if err := src.Read(r, part, stride); err != nil {
			t.Fatal(err)
		}
		for i, got := range part {
			want := float32(sentinel)
			if i%stride < r.Dx() {
				want = whole.At(r.Min.X+i%stride, r.Min.Y+i/stride)
			}
			if math.Float32bits(got) != math.Float32bits(want) {
				t.Fatalf("%v: sample %d is %v, want %v", r, i, got, want)
			}
		}
	}
}

func TestNoiseIsWhiteAndGaussian(t *testing.T) {
	const size = 500
	noise := func(seed uint64) []float64 {
		return wide(load(t, filters.AddNoise(raster.NewPlane(size, size), 2, seed))).Pix
	}
	a, limit := noise(0), 4.0/size
	for name, b := range map[string][]float64{
		"another seed": noise(1), "the next pixel": a[1:], "the next row": a[size:], "the diagonal": a[size+1:], "the other diagonal": a[size-1:],
	} {
		if r := stat.Correlation(a[:len(b)], b, nil); math.Abs(r) > limit {
			t.Errorf("the correlation with %s is %.4f", name, r)
		}
	}
	slices.Sort(a)
	for _, p := range []float64{0.0005, 0.01, 0.2, 0.5, 0.6, 0.95, 0.9995} {
		got := distuv.Normal{Sigma: 2}.CDF(stat.Quantile(p, stat.Empirical, a, nil))
		if math.Abs(got-p) > limit*math.Sqrt(p*(1-p)) {
			t.Errorf("the %v quantile lies at the normal's %v", p, got)
		}
	}
}
