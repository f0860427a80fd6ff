package raster

import (
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

type rangeArgs struct{ samples, low, high, missing []float32 }

var widenRange = kernel.Define("widenRange", func(k *kernel.Builder, a *rangeArgs) {
	v := k.Load(&a.samples)
	k.Store(&a.missing, v.MulAdd(k.Const(0), k.Load(&a.missing))) // NaN for good
	v = v.Finite().OrNaN(v)
	k.Store(&a.low, v.Min(k.Load(&a.low)))
	k.Store(&a.high, v.Max(k.Load(&a.high)))
})

// Range returns the least and greatest finite sample, or +Inf and -Inf if there is none, and whether any is not finite.
func Range(samples []float32) (low, high float32, anyMissing bool) {
	const lanes = 256
	var lows, highs, missing, last [lanes]float32
	for i := range lanes {
		lows[i], highs[i] = float32(math.Inf(1)), float32(math.Inf(-1))
	}
	a := rangeArgs{low: lows[:], high: highs[:], missing: missing[:]}
	for a.samples = range slices.Chunk(samples, lanes) {
		if len(a.samples) < lanes {
			for i := range last {
				last[i] = a.samples[min(i, len(a.samples)-1)]
			}
			a.samples = last[:]
		}
		widenRange.Run(&a, lanes)
	}
	return slices.Min(lows[:]), slices.Max(highs[:]), slices.Max(missing[:]) != 0
}
