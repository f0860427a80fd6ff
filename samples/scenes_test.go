package samples_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/orientpipe/orientpipe/internal/oracle"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// across returns the angle between a scene's truth at a pixel and the level lines of its picture there,
// from fourth-order differences, and the squared slope.
func across(s samples.Scene, x, y int) (off, energy float64) {
	slope := func(dx, dy int) float64 {
		at := func(k int) float64 { return float64(s.Image.At(x+k*dx, y+k*dy)) }
		return (8*(at(1)-at(-1)) - at(2) + at(-2)) / 12
	}
	right, up := slope(1, 0), slope(0, -1)
	return math.Abs(math.Remainder(math.Atan2(up, right)*180/math.Pi+90-float64(s.Truth.At(x, y)), 180)), right*right + up*up
}

// A wrong sign, axis or unit would be off by tens of degrees. Fourth-order differences of the shortest waves here,
// 5 pixels, turn a gradient by up to 2 degrees; fibres bend, end and overlap as well.
func TestTheTruthRunsAlongThePicture(t *testing.T) {
	const size, tile = 96, 32
	for name, c := range map[string]struct {
		scene  samples.Scene
		within float64
	}{
		"grating /": {samples.Grating(size, size, 30, 16), 0.1}, "grating \\": {samples.Grating(size, size, -75, 16), 0.1},
		"rings": {samples.Rings(size, 16), 0.5}, "bar": {samples.Bar(size, 25), 2}, "patchwork": {samples.Patchwork(size, size, tile, 3), 2},
		"one family twice": {samples.Crossing(size, 40, 40, 12), 2}, "fibres": {samples.Fibres(size, size, 12, -35, 60, 2), 5},
	} {
		var sum, weights float64
		for i := range size * size {
			x, y := i%size, i/size
			if off, energy := across(c.scene, x, y); !math.IsNaN(off) && min(x%tile, y%tile) >= 2 && max(x%tile, y%tile) < tile-2 {
				sum, weights = sum+off*energy, weights+energy
			}
			if truth := c.scene.Truth.Pix[i]; truth < -90 || truth >= 90 {
				t.Fatalf("%s has a truth of %v", name, truth)
			}
		}
		if !(sum/weights < c.within) {
			t.Errorf("%s: the truth is %.2f degrees from the picture's level lines", name, sum/weights)
		}
	}
}

func TestPlusFortyFiveRisesToTheRight(t *testing.T) {
	g := samples.Grating(20, 20, 45, 7).Image
	if along, other := g.At(5, 9)-g.At(8, 6), g.At(5, 9)-g.At(6, 10); math.Abs(float64(along)) > 1e-6 || math.Abs(float64(other)) < 0.01 {
		t.Errorf("the stripes change by %v along / and by %v along \\", along, other)
	}
}

func TestACrossingHoldsBothFamilies(t *testing.T) {
	both, first, second := samples.Crossing(64, 20, -50, 16), samples.Crossing(64, 20, 20, 16), samples.Crossing(64, -50, -50, 16)
	if !slices.Equal(both.Image.Pix, first.Over(second).Image.Pix) || !slices.Equal(both.Truth.Pix, first.Truth.Pix) {
		t.Error("a crossing is not the brighter of its families, with the first one's truth")
	}
	for i, truth := range first.Over(second).Truth.Pix {
		if (truth == -50) != (second.Image.Pix[i] > first.Image.Pix[i]) {
			t.Fatalf("pixel %d has the truth of the darker scene", i)
		}
	}
}

func TestLevelsAndSeeds(t *testing.T) {
	const size = 256
	values := func(s samples.Scene) []float64 { return oracle.Widen(size, size, s.Image.Pix).Pix }
	blank := samples.Scene{Image: raster.NewPlane(size, size)}
	// The bounds are four standard errors: of 65,536 pixels, or for the patchwork of its 64 x 12 waves.
	for name, c := range map[string]struct {
		scene            samples.Scene
		mean, sd, within float64
	}{
		"noise": {samples.Noise(size, size, 1), 0, 1, 4.0 / size}, "added noise": {blank.WithNoise(0.3, 2), 0, 0.3, 1.2 / size},
		"hot pixels": {blank.WithHotPixels(0.02, 10, 3), 0.2, 1.4, 20.0 / size}, "patchwork": {samples.Patchwork(size, size, 32, 4), 0, 1, 0.1},
		"grating": {samples.Grating(size, size, 0, 16), 0.5, 0.4 / math.Sqrt2, 1e-4},
	} {
		if mean, sd := stat.MeanStdDev(values(c.scene), nil); math.Abs(mean-c.mean) > c.within || math.Abs(sd-c.sd) > c.within {
			t.Errorf("%s has mean %.4f and deviation %.4f, want %v and %v", name, mean, sd, c.mean, c.sd)
		}
	}
	if slices.Max(blank.Image.Pix) != 0 {
		t.Error("adding noise changes the original")
	}
	for name, draw := range map[string]func(seed uint64) samples.Scene{
		"noise":     func(seed uint64) samples.Scene { return samples.Noise(size, size, seed) },
		"patchwork": func(seed uint64) samples.Scene { return samples.Patchwork(size, size, 64, seed) },
		"fibres":    func(seed uint64) samples.Scene { return samples.Fibres(size, size, 20, 0, 30, seed) },
	} {
		if a := values(draw(1)); !slices.Equal(a, values(draw(1))) || slices.Equal(a, values(draw(2))) {
			t.Errorf("%s does not follow its seed", name)
		}
	}
}

func TestMeanError(t *testing.T) {
	nan := float32(math.NaN())
	row := func(v ...float32) *raster.Plane { return &raster.Plane{Width: len(v), Height: 1, Pix: v} }
	// 2 across the wrap, 10, a guess of 45, and a pixel with no truth.
	if got := (samples.Scene{Truth: row(89, 0, 30, nan)}).MeanError(row(-89, -10, nan, 5)); got != 19 {
		t.Errorf("the mean error is %v, want 19", got)
	}
	if got := new(samples.Scene).WithNoise(1, 1).MeanError(nil); !math.IsNaN(got) {
		t.Errorf("an empty scene has the mean error %v", got)
	}
}

func ExampleScene_MeanError() {
	scene := samples.Grating(64, 64, 30, 12)
	guess := raster.NewPlane(64, 64) // level everywhere
	fmt.Println(scene.MeanError(guess))
	// Output: 30
}
