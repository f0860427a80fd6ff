package volume

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

// stencil is a Gaussian of sum 1 and its derivative, which gives 1 on a unit ramp. It holds a pair of their weights for each distance.
type stencil []float32

func newStencil(width float64) (s stencil) {
	radius := int(4*width + 0.5) // a shorter one would bias the direction
	bell := func(d int) float64 { return math.Exp(-0.5 * float64(d*d) / (width * width)) }
	var total, ramp float64
	for d := -radius; d <= radius; d++ {
		total, ramp = total+bell(d), ramp+float64(d*d)*bell(d)
	}
	for d := range radius + 1 {
		s = append(s, float32(bell(d)/total), float32(float64(d)*bell(d)/ramp))
	}
	return s
}

func (s stencil) radius() int { return len(s)/2 - 1 }

// filter is one pass of a stencil in a kernel. It subtracts before it weighs, so that an even volume has no gradient at all.
type filter struct{ smooth, slope kernel.Var }

func newFilter(k *kernel.Builder, centre value, weights kernel.Cursor) filter {
	return filter{k.Var(centre.Mul(weights.Load())), k.Var(k.Const(0))}
}

func (f filter) addSmooth(before, after value, weights kernel.Cursor) {
	f.smooth.Set(after.Add(before).MulAdd(weights.At(0), f.smooth.Value))
}

func (f filter) addSlope(before, after value, weights kernel.Cursor) {
	f.slope.Set(after.Sub(before).MulAdd(weights.At(1), f.slope.Value))
}

type stencilArgs struct {
	// before and after list the rows from the centre outwards. Their samples start at offset.
	before, after  [][]float32
	weights        []float32
	radius, offset int
	dst            [3][]float32
}

// filterThrough gives a row smoothed along z, and its slope.
var filterThrough = kernel.Define("filterThrough", func(k *kernel.Builder, a *stencilArgs) {
	before, after, weights := k.List(&a.before), k.List(&a.after), k.Table(&a.weights)
	next := func(rows kernel.Cursor) value {
		row := rows.NextRow()
		row.Skip(&a.offset)
		return row.Load()
	}
	f := newFilter(k, next(before), weights)
	after.Step(1)
	k.Repeat(&a.radius, func() {
		weights.Step(2)
		low, high := next(before), next(after)
		f.addSmooth(low, high, weights)
		f.addSlope(low, high, weights)
	})
	k.Store(&a.dst[0], f.smooth.Value)
	k.Store(&a.dst[1], f.slope.Value)
})

// filterDown takes rows that have those two an offset apart, and gives the gradient's components but for the pass along x.
var filterDown = kernel.Define("filterDown", func(k *kernel.Builder, a *stencilArgs) {
	before, after, weights := k.List(&a.before), k.List(&a.after), k.Table(&a.weights)
	next := func(rows kernel.Cursor) (smooth, slope value) {
		row := rows.NextRow()
		smooth = row.Load()
		row.Skip(&a.offset)
		return smooth, row.Load()
	}
	smooth, slope := next(before)
	ofSmooth, ofSlope := newFilter(k, smooth, weights), k.Var(slope.Mul(weights.Load()))
	after.Step(1)
	k.Repeat(&a.radius, func() {
		weights.Step(2)
		lowSmooth, lowSlope := next(before)
		highSmooth, highSlope := next(after)
		ofSmooth.addSmooth(lowSmooth, highSmooth, weights)
		ofSmooth.addSlope(lowSmooth, highSmooth, weights)
		filter{smooth: ofSlope}.addSmooth(lowSlope, highSlope, weights)
	})
	k.Store(&a.dst[X], ofSmooth.smooth.Value)
	k.Store(&a.dst[Y], ofSmooth.slope.Value)
	k.Store(&a.dst[Z], ofSlope.Value)
})

type acrossArgs struct {
	src     [3][]float32
	dst     kernel.Rows
	weights []float32
	radius  int
	// inside and mask are positive where a voxel counts.
	inside, mask []float32
}

// A squared gradient counts within these bounds, so that no later step overflows or slows down on denormals.
const leastEnergy, mostEnergy = 0x1p-60, 0x1p60

// filterAcross completes the gradient, and makes it 0 where it does not count. src starts a radius before the first voxel.
var filterAcross = kernel.Define("filterAcross", func(k *kernel.Builder, a *acrossArgs) {
	weights := k.Table(&a.weights)
	var before, after [3]kernel.Cursor
	var sums [3]kernel.Var
	for axis := range sums {
		before[axis], after[axis] = k.Row(&a.src[axis]), k.Row(&a.src[axis])
		before[axis].Skip(&a.radius)
		after[axis].Skip(&a.radius)
	}
	sums = [3]kernel.Var{k.Var(k.Const(0)), k.Var(before[Y].Load().Mul(weights.Load())), k.Var(before[Z].Load().Mul(weights.Load()))}
	k.Repeat(&a.radius, func() {
		weights.Step(2)
		for axis, sum := range sums {
			before[axis].Step(-1)
			after[axis].Step(1)
			if low, high := before[axis].Load(), after[axis].Load(); axis == X {
				filter{slope: sum}.addSlope(low, high, weights)
			} else {
				filter{smooth: sum}.addSmooth(low, high, weights)
			}
		}
	})
	g := vector{sums[X].Value, sums[Y].Value, sums[Z].Value}
	energy := k.Load(&a.mask).Mul(k.Load(&a.inside)).Above(0).OrZero(g.dot(g))
	counts, dst := energy.Below(mostEnergy).OrZero(energy).Above(leastEnergy), k.Rows(&a.dst)
	for _, component := range g {
		dst.Put(counts.OrZero(component))
	}
}).Unrolled(func(a *acrossArgs) { a.radius = 4 })

// The planes of a symmetric tensor are xx, yy, zz, xy, xz and yz.
const tensorPlanes = 6

var tensorEntries = [tensorPlanes][2]int{{X, X}, {Y, Y}, {Z, Z}, {X, Y}, {X, Z}, {Y, Z}}

// sumProducts sums the outer products of some rows of gradients.
var sumProducts = kernel.Define("sumProducts", func(k *kernel.Builder, a *sumArgs) {
	a.sum(k, tensorPlanes, 0, k.Rows(&a.dst), func(next func() value, weight value, add func(a, b value)) {
		g := vector{next(), next(), next()}
		weighted := g.times(weight)
		for _, entry := range tensorEntries {
			add(weighted[entry[0]], g[entry[1]])
		}
	})
})

// gradients makes the gradient row by row, and sums its outer products down the columns.
type gradients struct {
	*lattices
	input, mask *window
	area        Box
	// The rows of the filters along z and y start at the column left, on a cache line of the input.
	left, width int
	// filtered is a ring of rows that are filtered along z, and rows one of gradients, up to the row next.
	filtered, rows listRing
	next           int
	through, down  stencilArgs
	across         acrossArgs
}

func (g *gradients) start(memory *arena, area Box, gain float32) {
	radius := g.radius()
	g.area, g.through, g.down = area, stencilArgs{radius: radius[Z]}, stencilArgs{weights: g.gradient[Y], radius: radius[Y]}
	for _, weight := range g.gradient[Z] {
		g.through.weights = append(g.through.weights, gain*weight)
	}
	skip := (area.Min[X] - radius[X] - g.input.area.Min[X]) % kernel.Block
	g.left, g.width = area.Min[X]-radius[X]-skip, skip+area.Len(X)+2*radius[X]
	g.down.offset = kernel.Pad(g.width)
	g.across = acrossArgs{weights: g.gradient[X], radius: radius[X], inside: memory.ones(area.Len(X)), dst: kernel.Rows{Count: 3, Stride: kernel.Pad(area.Len(X))}}
	g.across.mask = g.across.inside
	g.filtered, g.rows = newListRing(memory.ring(2*radius[Y]+1, 2*g.down.offset)), newListRing(memory.ring(len(g.inner[Y].weights), 3*g.across.dst.Stride))
	for axis := range g.down.dst {
		g.down.dst[axis] = memory.row(g.width + kernel.Block)
		g.across.src[axis] = g.down.dst[axis][skip:]
	}
}

func (g *gradients) prepare(int) {}

func (g *gradients) startSlice(z int) {
	a := &g.through
	a.before, a.after, g.next = a.before[:0], a.after[:0], g.area.Min[Y]
	for d := range a.radius + 1 {
		a.before, a.after = append(a.before, g.input.from(g.left, g.input.area.Min[Y], z-d)), append(a.after, g.input.from(g.left, g.input.area.Min[Y], z+d))
	}
	for y := g.next - g.down.radius; y < g.next+g.down.radius; y++ {
		g.filterThrough(y)
	}
}

func (g *gradients) filterThrough(y int) {
	a, row := &g.through, g.filtered.from(y)[0]
	a.offset, a.dst[0], a.dst[1] = (y-g.input.area.Min[Y])*g.input.stride, row, row[g.down.offset:]
	filterThrough.Run(a, g.width)
}

func (g *gradients) sum(dst kernel.Rows, first int, weights []float32, z int) {
	for ; g.next < first+len(weights); g.next++ {
		g.filterThrough(g.next + g.down.radius)
		g.down.before, g.down.after = g.filtered.backFrom(g.next), g.filtered.from(g.next)
		filterDown.Run(&g.down, g.width)
		if g.across.dst.Data = g.rows.from(g.next)[0]; g.mask != nil {
			g.across.mask = g.mask.from(g.area.Min[X], g.next, z)
		}
		filterAcross.Run(&g.across, g.area.Len(X))
	}
	sumProducts.Run(&sumArgs{dst, g.rows.from(first), weights, len(weights), g.across.dst.Stride}, g.area.Len(X))
}
