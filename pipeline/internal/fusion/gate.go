package fusion

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// A gate says how far a level needs the coarser ones: not at all at 0, and fully from 1 on. An impure vector
// alone cannot tell, since a mesh gives one too, and its coarse levels see only rows of junctions.

type gateArgs struct {
	dst, usual, energy, coarser, noise []float32
	roots                              int
	gain                               float32
}

// Noise returns the part of the gradient's energy that white noise explains. roughness times *gain is in the gradient's units.
func Noise(roughness, energy raster.Stage, gain *float32) raster.Stage {
	return raster.Combine(1, func(dst raster.Rows, src []raster.Rows, width int) {
		squareNoise.Run(&gateArgs{dst: dst.Data, noise: src[0].Data, energy: src[1].Data, gain: *gain}, width)
	}, roughness, energy)
}

var squareNoise = kernel.Define("squareNoise", func(k *kernel.Builder, a *gateArgs) {
	noise := k.Load(&a.noise).Mul(k.Param(&a.gain))
	noise = k.Load(&a.energy).Above(0).OrZero(noise.Mul(noise))
	k.Store(&a.dst, noise.Finite().OrZero(noise))
})

// FineGate opens where the picture is noisy, or so smooth that the next level has as much of the gradient's energy.
// Noise that was enlarged, filtered or compressed shows only in that way, and by the lack of any that is white.
// A second plane has the usual mass of a vector there, for that power of the gradient.
func FineGate(energy, coarser, noise raster.Stage, weight float64) raster.Stage {
	roots := int(math.Log2(2 / weight))
	return raster.Combine(2, func(dst raster.Rows, src []raster.Rows, width int) {
		openFine.Run(&gateArgs{dst: dst.Data, usual: dst.Row(1), roots: roots, energy: src[0].Data, coarser: src[1].Data, noise: src[2].Data}, width)
	}, energy, coarser, noise)
}

var openFine = kernel.Define("openFine", func(k *kernel.Builder, a *gateArgs) {
	const (
		// Shares of the energy that is noise.
		quietBelow, noisyFrom = 0.03, 0.45
		// The next level's energy over this one's.
		smoothFrom, smoothTo = 0.4, 0.9
		// How far a smooth picture opens the gate, and how much further if it is quiet. More loses thin fibres beside thick ones.
		smoothOpening, quietOpening = 0.4, 1.4
	)
	energy := k.Load(&a.energy)
	share := k.Load(&a.noise).DivOrZero(energy)
	noisy, quiet := share.MulConst(1/noisyFrom).AtMost(1), k.Const(1).SubMul(share, k.Const(1/quietBelow)).AtLeast(0)
	smooth := k.Load(&a.coarser).DivOrZero(energy).AddConst(-smoothFrom).MulConst(1/(smoothTo-smoothFrom)).Clamp(0, 1)
	smooth = smooth.Mul(quiet.Mul(smooth).MulAdd(k.Const(quietOpening), k.Const(smoothOpening)))
	k.Store(&a.dst, energy.Above(0).OrZero(smooth.Add(noisy).SubMul(smooth, noisy)))
	usual := k.Var(energy)
	k.Repeat(&a.roots, func() { usual.Set(usual.Sqrt()) })
	k.Store(&a.usual, usual.Value)
})

// CoarseGate shuts where the next level has even less of the gradient's energy than noise would leave it.
// That level then has no structure of its own, but only the beats of a finer one.
func CoarseGate(energy, coarser raster.Stage) raster.Stage {
	return raster.Combine(1, func(dst raster.Rows, src []raster.Rows, width int) {
		openCoarse.Run(&gateArgs{dst: dst.Data, energy: src[0].Data, coarser: src[1].Data}, width)
	}, energy, coarser)
}

var openCoarse = kernel.Define("openCoarse", func(k *kernel.Builder, a *gateArgs) {
	const openFrom = 0.13 // white noise leaves 0.25 or more
	const least = 1e-4    // which keeps products in the normal range
	open := k.Load(&a.coarser).DivOrZero(k.Load(&a.energy)).MulConst(1/openFrom).Clamp(least, 1)
	k.Store(&a.dst, open.Mul(open))
})
