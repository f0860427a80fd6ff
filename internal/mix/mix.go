// Package mix has the kernels for weighted sums of rows, of which filters down columns and through slices are made.
package mix

import "github.com/orientpipe/orientpipe/internal/kernel"

// Group is the number of rows that a filter can make at once, loading each source row once for all.
const Group = 4

// Args describes Dst[o] = sum over t of Weights[t*outputs+o] * Src[t].
// The terms are added in order, and a zero weight changes nothing, so grouping never changes a bit.
type Args struct {
	Dst     [Group][]float32
	Src     [][]float32
	Weights []float32
	Taps    int
}

func describe(outputs int, accumulate bool) func(*kernel.Builder, *Args) {
	return func(k *kernel.Builder, a *Args) {
		sums := make([]kernel.Var, outputs)
		for o := range sums {
			if accumulate {
				sums[o] = k.Var(k.Load(&a.Dst[o]))
			} else {
				sums[o] = k.Var(k.Const(0))
			}
		}
		src, weights := k.List(&a.Src), k.Table(&a.Weights)
		k.Repeat(&a.Taps, func() {
			v := src.NextRow().Load()
			for o, sum := range sums {
				sum.Set(v.MulAdd(weights.At(o), sum.Value))
			}
			weights.Step(outputs)
		})
		for o, sum := range sums {
			k.Store(&a.Dst[o], sum.Value)
		}
	}
}

var one = kernel.Define("one", describe(1, false))

// SetGroup makes a Group of rows, and AddGroup adds to them.
var (
	SetGroup = kernel.Define("setGroup", describe(Group, false))
	AddGroup = kernel.Define("addGroup", describe(Group, true))
)

// Rows sets n samples of dst to the weighted sum of some rows, each with one weight.
// Inlined into another package, its arguments would escape to the heap.
//
//go:noinline
func Rows(dst []float32, src [][]float32, weights []float32, n int) {
	one.Run(&Args{Dst: [Group][]float32{dst}, Src: src, Weights: weights[:len(src)], Taps: len(src)}, n)
}
