// Package filters rotates pictures, adds noise, takes Scharr gradients and averages with Gaussians.
//
// Rotation and noise wrap a raster.Source. The other filters are each a raster.Stage.
package filters

import (
	"cmp"
	"math"

	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// gaussianRadius returns the reach of a Gaussian, which is cut at 4 sigma.
func gaussianRadius(sigma float64) int { return int(math.Ceil(4 * sigma)) }

// maxSigma keeps a filter's rows within what a process can hold.
const maxSigma = 1024

// checkGaussian returns the stage that stands in for a Gaussian which does nothing or cannot be made, or else nil.
func checkGaussian(src raster.Stage, across, down float64) raster.Stage {
	if err := cmp.Or(fault.CheckRange("sigma", across, 0, maxSigma), fault.CheckRange("sigma", down, 0, maxSigma)); err != nil || src == nil {
		return raster.Refuse(err)
	}
	if across == 0 && down == 0 {
		return src
	}
	return nil
}

// gaussian returns 2*radius+1 weights that sum to 1.
func gaussian(sigma float64, radius int) []float32 {
	bell := func(d int) float64 {
		if d == 0 { // also when sigma is 0
			return 1
		}
		return math.Exp(-float64(d*d) / (2 * sigma * sigma))
	}
	total := 0.0
	for d := -radius; d <= radius; d++ {
		total += bell(d)
	}
	weights := make([]float32, 2*radius+1)
	for i := range weights {
		weights[i] = float32(bell(i-radius) / total)
	}
	return weights
}

type acrossArgs struct {
	dst, src, weights []float32
	pairs, fours      int
}

var filterAcross = kernel.Define("filterAcross", func(k *kernel.Builder, a *acrossArgs) {
	src, weights := k.Row(&a.src), k.Table(&a.weights)
	sums := [2]kernel.Var{k.Var(src.Load().Mul(weights.Load())), k.Var(k.Const(0))} // two chains of half the length
	taps := func(count int) func() {
		return func() {
			for t := 1; t <= count; t++ {
				sums[t%2].Set(src.At(t).MulAdd(weights.At(t), sums[t%2].Value))
			}
			src.Step(count)
			weights.Step(count)
		}
	}
	k.Repeat(&a.fours, taps(4)) // so that some can come from the others' loads
	k.Repeat(&a.pairs, taps(2))
	k.Store(&a.dst, sums[0].Add(sums[1].Value))
})

// across sets dst[x] to the sum of weights[t] * src[x+t]. The number of weights is odd.
func across(dst, src, weights []float32, width int) {
	filterAcross.Run(&acrossArgs{dst, src[:kernel.Pad(width)+len(weights)-1], weights, len(weights) / 2 % 2, len(weights) / 4}, width)
}
