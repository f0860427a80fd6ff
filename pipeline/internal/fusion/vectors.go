// Package fusion has the steps that join the channel vectors of a pyramid's levels. docs/method.md gives the reasons.
package fusion

import (
	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Level has the constants of one level.
type Level struct {
	// Sigma is the size of its neighbourhood, which is carried along in a last plane, times the vectors' mass.
	Sigma float32
	// Power is that of a vector's purity in its weight.
	Power int
	// Gain is how much the coarser levels count, and Veto how hard they are turned down where they disagree.
	Gain, Veto float32
}

type vectorArgs struct {
	Level
	dst, own, wide, coarser kernel.Rows
	gate, usual, strength   []float32
	channels, planes        int
	// even is each channel's share if all are alike, and perPure is 1 over the variation of a single orientation.
	even, perPure float32
}

func newVectorArgs(l Level, channels int) *vectorArgs {
	even := 1 / float32(channels)
	return &vectorArgs{Level: l, channels: channels, planes: channels + 1, even: even, perPure: 1 / (0.5 - even)}
}

func usualCounts(a *vectorArgs) {
	a.channels, a.planes = channels.DefaultCount, channels.DefaultCount+1
}

func (a *vectorArgs) mass(k *kernel.Builder) kernel.Value {
	mass, src := k.Var(k.Const(0)), k.Rows(&a.own)
	k.Repeat(&a.channels, func() { mass.Set(mass.Add(src.Next())) })
	return mass.Value
}

// moments are the sum of a vector's channels, and of their squares.
type moments struct{ mass, squares kernel.Var }

func newMoments(k *kernel.Builder) moments { return moments{k.Var(k.Const(0)), k.Var(k.Const(0))} }

func (m moments) add(channel kernel.Value) {
	m.mass.Set(m.mass.Add(channel))
	m.squares.Set(channel.MulAdd(channel, m.squares.Value))
}

// variation is the squared length of the vector at a mass of 1, less its mean.
func (a *vectorArgs) variation(k *kernel.Builder, m moments) kernel.Value {
	return m.squares.DivOrZero(m.mass.Mul(m.mass.Value)).Sub(k.Param(&a.even)).AtLeast(0)
}

// weight returns a vector's mass and the power of its purity, and the factor that gives it that power as its mass.
// With faded, the weight falls if the mass is far below the usual. Such a vector has only a pixel or two at an edge to go by.
func (a *vectorArgs) weight(k *kernel.Builder, faded bool) (mass, weight, factor kernel.Value) {
	// These keep weights, and their squares, within float32.
	const leastPurity, leastWeight = 0.01, 1e-10
	mass = a.mass(k)
	perMass, squares, src := k.Const(1).DivOrZero(mass), k.Var(k.Const(0)), k.Rows(&a.own)
	k.Repeat(&a.channels, func() {
		share := src.Next().Mul(perMass)
		squares.Set(share.MulAdd(share, squares.Value))
	})
	purity, power := squares.Sub(k.Param(&a.even)).Mul(k.Param(&a.perPure)).Clamp(leastPurity, 1), k.Var(k.Const(1))
	k.Repeat(&a.Power, func() { power.Set(power.Mul(purity)) })
	if faded {
		const fadeBelow = 0.25
		share := mass.DivOrZero(k.Load(&a.usual).MulConst(fadeBelow)).AtMost(1)
		power.Set(power.Mul(share.Mul(share)))
	}
	weight = mass.Above(kernel.Tiny).OrZero(power.AtLeast(leastWeight))
	return mass, weight, weight.Mul(perMass)
}

// Weigh gives each vector a power of its purity as its mass, so that a faint structure counts like a strong one.
// It adds the plane for the sigma.
func (l Level) Weigh(vectors raster.Stage) raster.Stage {
	a := newVectorArgs(l, vectors.Layout().Planes)
	return raster.Combine(a.planes, func(dst raster.Rows, src []raster.Rows, width int) {
		a.dst, a.own = kernel.Rows(dst), kernel.Rows(src[0])
		weigh.Run(a, width)
	}, vectors)
}

// WeighFine is Weigh, given the planes of a [FineGate].
func (l Level) WeighFine(vectors, gate raster.Stage) raster.Stage {
	a := newVectorArgs(l, vectors.Layout().Planes)
	return raster.Combine(a.planes, func(dst raster.Rows, src []raster.Rows, width int) {
		a.dst, a.own, a.usual = kernel.Rows(dst), kernel.Rows(src[0]), src[1].Row(1)
		weighFine.Run(a, width)
	}, vectors, gate)
}

var (
	weigh     = kernel.Define("weigh", describeWeigh(false)).Unrolled(usualCounts)
	weighFine = kernel.Define("weighFine", describeWeigh(true)).Unrolled(usualCounts)
)

func describeWeigh(faded bool) func(*kernel.Builder, *vectorArgs) {
	return func(k *kernel.Builder, a *vectorArgs) {
		_, weight, factor := a.weight(k, faded)
		own, dst := k.Rows(&a.own), k.Rows(&a.dst)
		k.Repeat(&a.channels, func() { dst.Put(own.Next().Mul(factor)) })
		dst.Put(weight.Mul(k.Param(&a.Sigma)))
	}
}

// Blend adds the finest vectors to the fused ones, weighed, as far as the gate is shut. A further plane has the mass that they had.
func (l Level) Blend(vectors, fused, gate raster.Stage) raster.Stage {
	a := newVectorArgs(l, vectors.Layout().Planes)
	return raster.Combine(a.planes+1, func(dst raster.Rows, src []raster.Rows, width int) {
		a.dst, a.own, a.coarser, a.gate, a.usual = kernel.Rows(dst), kernel.Rows(src[0]), kernel.Rows(src[1]), src[2].Row(0), src[2].Row(1)
		blend.Run(a, width)
	}, vectors, fused, gate)
}

var blend = kernel.Define("blend", func(k *kernel.Builder, a *vectorArgs) {
	const narrowShare = 0.5 // more resolves meshes better, and is noisier
	mass, weight, factor := a.weight(k, true)
	shut := k.Const(1).Sub(k.Load(&a.gate)).AtLeast(0).MulConst(narrowShare)
	factor = factor.Mul(shut)
	own, fused, dst := k.Rows(&a.own), k.Rows(&a.coarser), k.Rows(&a.dst)
	k.Repeat(&a.channels, func() { dst.Put(own.Next().MulAdd(factor, fused.Next())) })
	dst.Put(weight.Mul(shut).MulAdd(k.Param(&a.Sigma), fused.Load()))
	dst.Put(mass)
}).Unrolled(usualCounts)

// Fuse adds to a level's own vectors what they accept of the coarser levels':
// more where the gate is open, where the wide vector is impure, and where the two agree.
func (l Level) Fuse(own, wide, coarser, gate raster.Stage) raster.Stage {
	a := newVectorArgs(l, own.Layout().Planes-1)
	return raster.Combine(a.planes, func(dst raster.Rows, src []raster.Rows, width int) {
		a.dst, a.own, a.wide, a.coarser, a.gate = kernel.Rows(dst), kernel.Rows(src[0]), kernel.Rows(src[1]), kernel.Rows(src[2]), src[3].Data
		fuse.Run(a, width)
	}, own, wide, coarser, gate)
}

var fuse = kernel.Define("fuse", func(k *kernel.Builder, a *vectorArgs) {
	wide, coarser := k.Rows(&a.wide), k.Rows(&a.coarser)
	w, c, product := newMoments(k), newMoments(k), k.Var(k.Const(0))
	k.Repeat(&a.channels, func() {
		u, v := wide.Next(), coarser.Next()
		w.add(u)
		c.add(v)
		product.Set(u.MulAdd(v, product.Value))
	})
	variation := a.variation(k, w)
	// The wide vector's length, less its part along the coarser one. Both are without their means.
	along := product.DivOrZero(w.mass.Mul(c.mass.Value)).Sub(k.Param(&a.even)).Div(a.variation(k, c).AtLeast(1e-6).Sqrt())
	conflict := variation.Sqrt().Sub(along).AtLeast(0).MulAdd(k.Param(&a.Veto), k.Const(1))
	// A node with no vector, as beyond an edge, takes too little to outweigh its neighbours.
	impurity := w.mass.Above(0).Select(k.Const(1).SubMul(variation, k.Param(&a.perPure)).AtLeast(0), k.Const(1e-4))
	accepted := impurity.Mul(k.Load(&a.gate)).Mul(k.Param(&a.Gain)).Div(conflict.Mul(conflict))

	own, dst := k.Rows(&a.own), k.Rows(&a.dst)
	coarser = k.Rows(&a.coarser)
	k.Repeat(&a.planes, func() { dst.Put(coarser.Next().MulAdd(accepted, own.Next())) })
}).Unrolled(usualCounts)

// Rescale gives width fused vectors the mass of a row of strengths, and makes their last plane the mean sigma.
func Rescale(dst, fused raster.Rows, strength []float32, width int) {
	rescale.Run(&vectorArgs{dst: kernel.Rows(dst), own: kernel.Rows(fused), strength: strength, channels: fused.Count - 1}, width)
}

var rescale = kernel.Define("rescale", func(k *kernel.Builder, a *vectorArgs) {
	perMass, src, dst := k.Const(1).DivOrZero(a.mass(k)), k.Rows(&a.own), k.Rows(&a.dst)
	strength := k.Load(&a.strength)
	k.Repeat(&a.channels, func() { dst.Put(src.Next().Mul(perMass).Mul(strength)) })
	dst.Put(src.Load().Mul(perMass))
})
