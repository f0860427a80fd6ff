package measure_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

func skipWithoutVectors(t *testing.T) {
	t.Helper()
	if testing.Short() || kernel.Active() == kernel.Portable {
		t.Skip("it estimates hundreds of images")
	}
}

// directionalOf100 counts the seeds whose picture is called directional, by vote.
func directionalOf100(t *testing.T, recipe pipeline.Recipe, picture func(seed uint64) *raster.Plane) (counts [2]int) {
	for seed := range uint64(100) {
		for vote, s := range summarize(t, picture(seed), nil, recipe) {
			if s.Directional {
				counts[vote]++
			}
		}
	}
	t.Logf("directional, by vote: %v", counts)
	return counts
}

func TestNoiseIsNotDirectional(t *testing.T) {
	skipWithoutVectors(t)
	for _, c := range []struct {
		width, height int
		preset        string
		sigma, blur   float64
	}{
		{32, 32, "default", 1, 0}, {64, 64, "default", 3, 0}, {200, 200, "default", 3, 0}, {160, 160, "default", 8, 0},
		{64, 64, "default", pipeline.Auto, 0}, {200, 200, "default", pipeline.Auto, 0}, {200, 200, "default", pipeline.Auto, 2},
		{400, 20, "default", 2, 0}, {96, 96, "paper", 3, 0}, {64, 64, "tensor", 1, 0}, {128, 128, "crossings", 8, 0},
		// Blobs are correlated much further than the estimator knows.
		{96, 96, "tensor", 1, 3},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			counts := directionalOf100(t, preset(t, c.preset, c.sigma), func(seed uint64) *raster.Plane {
				noise := samples.Noise(c.width, c.height, seed).Image
				if c.blur > 0 {
					return blur(noise, c.blur)
				}
				return noise
			})
			if max(counts[0], counts[1]) > 5 {
				t.Errorf("%v of 100 are directional", counts)
			}
		})
	}
}

// Each fibre crosses several blocks, so that they are far from independent.
func TestRandomFibresAreRarelyDirectional(t *testing.T) {
	skipWithoutVectors(t)
	const size, fibres, length = 256, 100, 50
	counts := directionalOf100(t, pipeline.Default(), func(seed uint64) *raster.Plane {
		random, picture := rand.New(rand.NewPCG(seed, 0)), raster.NewPlane(size, size)
		for range fibres {
			x, y := size*(1+random.Float64()), size*(1+random.Float64())
			sin, cos := math.Sincos(math.Pi * random.Float64())
			for range 2 * length {
				x, y = x+cos/2, y+sin/2
				picture.Row(int(y) % size)[int(x)%size]++
			}
		}
		return blur(picture, 1.2)
	})
	if max(counts[0], counts[1]) > 5 {
		t.Errorf("%v of 100 are directional", counts)
	}
}

// With this many pixels, the estimator's slight liking for the grid's axes is significant in itself.
func TestLargeNoiseIsNotDirectional(t *testing.T) {
	skipWithoutVectors(t)
	noise := samples.Noise(2000, 2000, 1).Image
	biased := preset(t, "paper", 3)
	biased.Decoder, biased.Channels = "deneve", 5
	for _, recipe := range []pipeline.Recipe{preset(t, "default", 8), biased} {
		for vote, s := range summarize(t, noise, nil, recipe) {
			if s.Directional {
				t.Errorf("%+v, vote %d: p = %g", recipe, vote, s.PValue)
			}
		}
	}
}

func TestFaintStripesInNoiseAreDirectional(t *testing.T) {
	skipWithoutVectors(t)
	stripes := samples.Grating(128, 128, 33, 9)
	// The noise is over three times as strong as the stripes.
	counts := directionalOf100(t, pipeline.Default(), func(seed uint64) *raster.Plane { return stripes.WithNoise(0.9, seed).Image })
	if min(counts[0], counts[1]) < 95 {
		t.Errorf("only %v of 100 are directional", counts)
	}
}

func TestRingsAreNotDirectional(t *testing.T) {
	if s := byDefault(t, samples.Rings(256, 9).Image); s.Directional {
		t.Errorf("p = %g", s.PValue)
	}
}

func TestNoiseHasNoPeaks(t *testing.T) {
	for seed := range uint64(10) {
		if s := byDefault(t, samples.Noise(200, 200, seed).Image); !math.IsNaN(s.Peaks[0].Angle) || s.Message == "" {
			t.Errorf("seed %d gives %v and the message %q", seed, s.Peaks, s.Message)
		}
	}
}
