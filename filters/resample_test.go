package filters_test

import (
	"image"
	"math"
	"testing"

	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// interiorMeans returns the mean of each of a stage's planes, away from the edges.
func interiorMeans(t *testing.T, stage raster.Stage) []float64 {
	t.Helper()
	area := stage.Layout().Page.Bounds().Inset(10)
	if err := stage.Start(area); err != nil {
		t.Fatal(err)
	}
	means := make([]float64, stage.Layout().Planes)
	for range area.Dy() {
		rows := stage.Next(raster.Rows{})
		for plane := range means {
			for _, v := range rows.Row(plane)[:area.Dx()] {
				means[plane] += float64(v) / float64(area.Dx()*area.Dy())
			}
		}
	}
	return means
}

func TestGaussianSquaredHasTheGainAndAngleOfAGaussian(t *testing.T) {
	const sigma, period, amplitude = 1.2, 9, 0.4
	frequency := 2 * math.Pi / period
	want := amplitude * amplitude * frequency * frequency / 2 * math.Exp(-sigma*sigma*frequency*frequency)
	for _, set := range kernel.Available() {
		kernel.With(set, func() {
			for _, degrees := range []float64{0, 17, 45, -62} {
				m := interiorMeans(t, filters.Bell{Across: 1, Down: 1}.Halve(filters.NewGaussianSquared(raster.NewReader(samples.Grating(220, 220, degrees, period).Image), sigma, false)))
				if angle := math.Atan2(m[1], m[0]) * 90 / math.Pi; math.Abs(angle-degrees) > 0.05 || math.Abs(m[2]/want-1) > 0.01 {
					t.Errorf("%v at %v degrees: angle %.3f, and energy %.5f for %.5f", set, degrees, angle, m[2], want)
				}
			}
		})
	}
}

func TestTheNoisePlaneExplainsAllTheEnergyOfNoise(t *testing.T) {
	noise := samples.Noise(700, 700, 1).Image
	for halved, picture := range map[bool]raster.Stage{false: raster.NewReader(noise), true: filters.Bell{Across: 1.5, Down: 1.5}.Halve(raster.NewReader(noise))} {
		if m := interiorMeans(t, filters.NewGaussianSquared(picture, 1.1, halved)); math.Abs(m[3]/m[2]-1) > 0.04 {
			t.Errorf("halved %v: %.5f of %.5f", halved, m[3], m[2])
		}
	}
}

func TestBridgeFillsOnlyNarrowGaps(t *testing.T) {
	slope := raster.NewPlane(30, 30)
	wide := func(x, y int) bool { return x >= 20 && x < 24 && y >= 20 && y < 24 }
	for i := range slope.Pix {
		x, y := i%30, i/30
		if slope.Pix[i] = float32(x + 2*y); y >= 5 && y < 8 || x == 12 && y > 10 || wide(x, y) {
			slope.Pix[i] = float32(math.NaN())
		}
	}
	got := load(t, filters.Bridge(slope))
	for i, v := range got.Pix {
		if x, y := i%30, i/30; wide(x, y) != math.IsNaN(float64(v)) || math.Abs(float64(v)-float64(x+2*y)) > 1e-5 {
			t.Fatalf("(%d, %d) is %v", x, y, v)
		}
	}
}

func TestBellsHalveAndDoubleAsTheFormulasSay(t *testing.T) {
	picture := samples.Noise(90, 80, 1).Image
	// Each result is a weighted mean, whose weights have the bell's variances.
	for _, bell := range []filters.Bell{{0.5, 0.5}, {1, 1}, {1.5, 1.5}, {0, 0.8}, {4, 1.2}} {
		bowl := raster.NewPlane(90, 80)
		for i := range bowl.Pix {
			bowl.Pix[i] = float32((i%90-40)*(i%90-40) + 3*(i/90-30)*(i/90-30))
		}
		for step, stage := range map[int]raster.Stage{1: bell.Blur(raster.NewReader(bowl)), 2: bell.Halve(raster.NewReader(bowl))} {
			area := image.Rect(13, 11, 33, 25)
			if err := stage.Start(area); err != nil {
				t.Fatal(err)
			}
			for y := area.Min.Y; y < area.Max.Y; y++ {
				for i, got := range stage.Next(raster.Rows{}).Data[:area.Dx()] {
					if want := float64(bowl.At(step*(area.Min.X+i), step*y)) + bell.Across + 3*bell.Down; math.Abs(float64(got)-want) > 0.05 {
						t.Fatalf("%v at a step of %d gives %v, want %v", bell, step, got, want)
					}
				}
			}
		}
	}
	doubled, area := filters.Double(raster.NewReader(picture)), image.Rect(3, 5, 150, 40)
	if err := doubled.Start(area); err != nil {
		t.Fatal(err)
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for i, got := range doubled.Next(raster.Rows{}).Data[:area.Dx()] {
			x := area.Min.X + i
			if want := (picture.At(x/2, y/2) + picture.At((x+1)/2, y/2) + picture.At(x/2, (y+1)/2) + picture.At((x+1)/2, (y+1)/2)) / 4; math.Abs(float64(got-want)) > 1e-6 {
				t.Fatalf("doubled, pixel (%d, %d) is %v, want %v", x, y, got, want)
			}
		}
	}
}
