// Package kerneltest defines kernels that between them use every operation, so that its tests can set
// each instruction set against plain Go. They are not in a test file because the generator must link them.
package kerneltest

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

type value = kernel.Value

// operations are the element-wise ones, with the operands x, y and z.
var operations = []struct {
	name   string
	record func(x, y, z value) value
}{
	{"Add", func(x, y, _ value) value { return x.Add(y) }},
	{"Sub", func(x, y, _ value) value { return x.Sub(y) }},
	{"Mul", func(x, y, _ value) value { return x.Mul(y) }},
	{"Div", func(x, y, _ value) value { return x.Div(y) }},
	{"DivOrZero", func(x, y, _ value) value { return x.DivOrZero(y.Abs()) }},
	{"AddConst", func(x, _, _ value) value { return x.AddConst(0.3) }},
	{"MulConst", func(x, _, _ value) value { return x.MulConst(-1.7) }},
	{"MulAdd", func(x, y, z value) value { return x.MulAdd(y, z) }},
	{"SubMul", func(x, y, z value) value { return x.SubMul(y, z) }},
	{"Hypot", func(x, y, _ value) value { return x.Hypot(y) }},
	{"Sqrt", func(x, _, _ value) value { return x.Sqrt() }},
	{"Min", func(x, _, z value) value { return x.Min(z) }},
	{"Max", func(x, _, z value) value { return x.Max(z) }},
	{"Clamp", func(x, _, _ value) value { return x.Clamp(-2, 3) }},
	{"Round", func(x, _, _ value) value { return x.Round() }},
	{"Floor", func(x, _, _ value) value { return x.Floor() }},
	{"Abs", func(x, _, _ value) value { return x.Abs() }},
	{"Neg", func(x, _, _ value) value { return x.Neg() }},
	{"MulSign", func(x, y, _ value) value { return x.MulSign(y) }},
	{"Less", func(x, y, z value) value { return x.Less(y).Select(z, x) }},
	{"LessEqual", func(x, y, z value) value { return x.LessEqual(y).Select(z, x) }},
	{"Equal", func(x, y, z value) value { return x.Equal(y).Select(z, x) }},
	{"Above", func(x, _, z value) value { return x.Above(0.5).OrZero(z) }},
	{"Below", func(x, _, z value) value { return x.Below(0.5).OrNaN(z) }},
	{"Finite", func(x, _, z value) value { return x.Finite().OrZero(z) }},
	{"And", func(x, y, _ value) value { return x.And(y) }},
	{"Or", func(x, y, _ value) value { return x.Or(y) }},
	{"Xor", func(x, y, _ value) value { return x.Xor(y) }},
	{"IntAdd", func(x, y, _ value) value { return x.IntAdd(y) }},
	{"IntMul", func(x, y, _ value) value { return x.IntMul(y) }},
	{"ShiftLeft", func(x, _, _ value) value { return x.ShiftLeft(5) }},
	{"ShiftRight", func(x, _, _ value) value { return x.ShiftRight(7) }},
	{"ToInt", func(_, _, z value) value { return z.ToInt() }},
	{"ToFloat", func(x, _, _ value) value { return x.ToFloat() }},
}

type rowsArgs struct {
	x, y, z []float32
	dst     kernel.Rows
}

var elementwise = kernel.Define("elementwise", func(k *kernel.Builder, a *rowsArgs) {
	dst := k.Rows(&a.dst)
	for _, operation := range operations {
		dst.Put(operation.record(k.Load(&a.x), k.Load(&a.y), k.Load(&a.z)))
	}
})

var approximations = kernel.Define("approximations", func(k *kernel.Builder, a *rowsArgs) {
	x, y, dst := k.Load(&a.x), k.Load(&a.y), k.Rows(&a.dst)
	cos, sin := x.CosSin()
	for _, v := range []value{kernel.Turns(x, y, x.Hypot(y)), cos, sin, k.Load(&a.z).Log2(), x.Approx(math.Exp, -1, 1, 8), x.MulConst(64).Exp().Log2()} {
		dst.Put(v)
	}
})

// liveAtOnce is more than any machine has registers or masks.
const liveAtOnce = 40

var spilling = kernel.Define("spilling", func(k *kernel.Builder, a *rowsArgs) {
	x, dst := k.Load(&a.x), k.Rows(&a.dst)
	var sums [liveAtOnce]value
	var masks [liveAtOnce]kernel.Mask
	for i := range sums {
		sums[i], masks[i] = x.AddConst(float64(i)), x.Above(float64(i))
	}
	for i := range sums {
		dst.Put(masks[i].Select(sums[i], sums[liveAtOnce-1-i].MulAdd(sums[i], x)))
	}
})

type copyArgs struct{ dst, src []float32 }

var (
	// These are short enough to be interleaved eight times.
	streaming = kernel.Define("streaming", func(k *kernel.Builder, a *copyArgs) {
		k.Row(&a.src).Prefetch(64)
		k.Stream(&a.dst, k.Load(&a.src).Neg())
	})
	neighbours = kernel.Define("neighbours", func(k *kernel.Builder, a *copyArgs) {
		src := k.Row(&a.src)
		k.Store(&a.dst, src.At(0).Sub(src.At(1)))
	})
)

type integerArgs struct {
	ones, twos, fours, dstFours []byte
	ints, dstInts               []int32
	offset                      uint32
}

var integers = kernel.Define("integers", func(k *kernel.Builder, a *integerArgs) {
	k.Ints(&a.dstInts).Store(k.Bytes(&a.ones, 1).Load().IntAdd(k.Bytes(&a.fours, 4).Load()).IntAdd(k.IntParam(&a.offset)))
	k.Bytes(&a.dstFours, 4).Store(k.Bytes(&a.twos, 2).Load().Xor(k.Ints(&a.ints).Load()))
})

type gatherArgs struct {
	dst     kernel.Rows
	indices []int32
	table   []float32
	skip    int
}

var gathering = kernel.Define("gathering", func(k *kernel.Builder, a *gatherArgs) {
	table, dst := k.Table(&a.table), k.Rows(&a.dst)
	table.Skip(&a.skip)
	for _, entry := range table.Gather(k.Ints(&a.indices).Load(), 3) {
		dst.Put(entry)
	}
})

type pairArgs struct{ dst, src []float32 }

// swapping stores each pixel's odd value, and then the next pixel's even one.
var swapping = kernel.Define("swapping", func(k *kernel.Builder, a *pairArgs) {
	src := k.Pairs(&a.src)
	_, odd := src.PairAt(0)
	even, _ := src.PairAt(1)
	k.Pairs(&a.dst).StorePair(odd, even)
})

// windowed stores the values at the offsets from which the generator makes some loads by shuffling others.
var windowed = kernel.Define("windowed", func(k *kernel.Builder, a *rowsArgs) {
	row, pairs, dst := k.Row(&a.x), k.Pairs(&a.y), k.Rows(&a.dst)
	var values []value
	for offset := 1; offset <= 9; offset++ {
		values = append(values, row.At(offset))
	}
	for offset := range 4 {
		even, odd := pairs.PairAt(offset)
		values = append(values, even, odd)
	}
	for _, v := range values {
		dst.Put(v)
	}
})

type reverseArgs struct {
	dst              kernel.Rows
	rows             [][]float32
	weights, scratch []float32
	count            int
}

// reversing weighs a list of rows, and stores them last first, by way of scratch entries.
var reversing = kernel.Define("reversing", func(k *kernel.Builder, a *reverseArgs) {
	rows, weights, scratch := k.List(&a.rows), k.Table(&a.weights), k.Scratch(&a.scratch)
	k.Repeat(&a.count, func() { scratch.Put(rows.NextRow().Load().Mul(weights.Next())) })
	dst, scratch := k.LastRow(&a.dst), k.Scratch(&a.scratch)
	k.Repeat(&a.count, func() {
		dst.Store(scratch.Next())
		dst.Step(-1)
	})
}).Unrolled(func(a *reverseArgs) { a.count = 3 })

type halvingArgs struct {
	x, steps, roots []float32
	limit           int
	floor           float32
}

// halving counts the halvings that bring x down to floor, and takes the root of any x above 100.
var halving = kernel.Define("halving", func(k *kernel.Builder, a *halvingArgs) {
	x, steps := k.Var(k.Load(&a.x)), k.Var(k.Const(0))
	k.Repeat(&a.limit, func() {
		above := k.Param(&a.floor).Less(x.Value)
		k.While(above)
		x.SetWhere(above, x.MulConst(0.5))
		steps.SetWhere(above, steps.AddConst(1))
	})
	k.Store(&a.steps, steps.Value)
	root := k.Var(k.Load(&a.x))
	large := root.Above(100)
	k.If(large, func() { root.SetWhere(large, root.Sqrt()) })
	k.Store(&a.roots, root.Value)
})
