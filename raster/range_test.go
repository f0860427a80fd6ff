package raster_test

import (
	"math"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
)

func TestRangeSkipsMissingSamples(t *testing.T) {
	for _, n := range []int{5, 256, 257, 1000} {
		samples := make([]float32, n)
		samples[0], samples[1], samples[2] = float32(math.NaN()), float32(math.Inf(1)), -3
		samples[n-2], samples[n-1] = float32(math.Inf(-1)), 7
		if low, high, missing := raster.Range(samples); !missing || low != -3 || high != 7 {
			t.Errorf("%d samples: range is %v to %v, want -3 to 7", n, low, high)
		}
	}
	if _, _, missing := raster.Range([]float32{1, -2, 3e38}); missing {
		t.Error("three numbers have a missing one")
	}
	if low, high, _ := raster.Range([]float32{float32(math.NaN())}); low <= high {
		t.Errorf("no valid sample: range is %v to %v", low, high)
	}
}
