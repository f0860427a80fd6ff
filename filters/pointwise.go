package filters

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Support returns the stage that is 1 where the gradient of a picture can be taken, and 0 where [Gradient.Squared] has
// to give 0 because of a missing pixel or the mask, which may be nil.
func (g Gradient) Support(picture, mask raster.Stage) raster.Stage {
	if picture == nil {
		return raster.Refuse(nil)
	}
	zeros := make([]float32, 2*g.known().radius+1) // only a missing pixel survives them
	return raster.Select(present(newSmoother(picture, zeros, zeros), mask), 1, 1)
}

// present makes two planes that are 0 where a pixel is missing or masked, and otherwise its value and 1.
func present(picture, mask raster.Stage) raster.Stage {
	sources := []raster.Stage{picture}
	if mask != nil {
		sources = append(sources, mask)
	}
	return raster.Combine(2, func(dst raster.Rows, src []raster.Rows, width int) {
		markPresent.Run(&pointwiseArgs{dst: kernel.Rows(dst), src: kernel.Rows(src[0]), mask: src[len(src)-1].Data, masks: len(src) - 1}, width)
	}, sources...)
}

// Root returns the stage that takes the square root of a plane, that many times over.
func Root(src raster.Stage, times int) raster.Stage {
	return raster.Combine(1, func(dst raster.Rows, src []raster.Rows, width int) {
		takeRoots.Run(&pointwiseArgs{dst: kernel.Rows(dst), src: kernel.Rows(src[0]), roots: times}, width)
	}, src)
}

type pointwiseArgs struct {
	dst, src     kernel.Rows
	mask         []float32
	masks, roots int
}

var (
	markPresent = kernel.Define("markPresent", func(k *kernel.Builder, a *pointwiseArgs) {
		sample, dst := k.Rows(&a.src).Load(), k.Rows(&a.dst)
		weight := k.Var(sample.Finite().OrZero(k.Const(1)))
		k.Repeat(&a.masks, func() { weight.Set(k.Load(&a.mask).Abs().Above(0).OrZero(weight.Value)) })
		dst.Put(weight.Above(0).OrZero(sample))
		dst.Put(weight.Value)
	}).Unrolled(func(a *pointwiseArgs) { a.masks = 1 })
	// averagePresent divides the sum of the values by that of the weights.
	averagePresent = kernel.Define("averagePresent", func(k *kernel.Builder, a *pointwiseArgs) {
		src := k.Rows(&a.src)
		sum, weight := src.Next(), src.Next()
		const leastWeight = 0.45 // a picture's corner has 0.47
		k.Rows(&a.dst).Store(k.Const(leastWeight).LessEqual(weight).OrNaN(sum.DivOrZero(weight)))
	})
	takeRoots = kernel.Define("takeRoots", func(k *kernel.Builder, a *pointwiseArgs) {
		root := k.Var(k.Rows(&a.src).Load())
		k.Repeat(&a.roots, func() { root.Set(root.Sqrt()) })
		k.Rows(&a.dst).Store(root.Value)
	})
)
