package volume

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/mix"
)

// producer makes the planes that an averager takes, and reduces them along y while they are still in registers.
type producer interface {
	// prepare brings the steps before it up to what a slice needs, which may lie before the first.
	prepare(z int)
	startSlice(z int)
	// sum makes the weighted sum of some rows, with zeros beyond the width. It is asked for them in order.
	sum(dst kernel.Rows, first int, weights []float32, z int)
}

// sumArgs has rows whose planes lie a stride apart.
type sumArgs struct {
	dst          kernel.Rows
	rows         [][]float32
	weights      []float32
	taps, stride int
}

// sum puts count sums over the rows. For each row, terms reads planes in turn from the first, and adds a product to each sum in turn.
func (a *sumArgs) sum(k *kernel.Builder, count, firstPlane int, dst kernel.Cursor, terms func(next func() value, weight value, add func(a, b value))) {
	sums := make([]kernel.Var, count)
	for i := range sums {
		sums[i] = k.Var(k.Const(0))
	}
	rows, weights := k.List(&a.rows), k.Table(&a.weights)
	k.Repeat(&a.taps, func() {
		row, skipped, added := rows.NextRow(), firstPlane, 0
		terms(func() value {
			if skipped > 0 {
				row.SkipTimes(&a.stride, skipped)
			}
			skipped = 1
			return row.Load()
		}, weights.Next(), func(a, b value) {
			sums[added].Set(a.MulAdd(b, sums[added].Value))
			added++
		})
	})
	for _, sum := range sums {
		dst.Put(sum.Value)
	}
}

// averager applies a reduction along each axis, with zeros outside its source's area.
// The planes of a row lie end to end, so that one call of a kernel serves them all.
type averager struct {
	along  reductions
	source producer
	// planes counts those of the source, and ahead the slices of results that may be prepared before the first is taken.
	planes, ahead int
	// from is the source's area, and to that of the results.
	from, to Box
	// stride leads from plane to plane of a result. In column, margin zeros come before each plane.
	stride, margin int
	// slices is a ring of those that are reduced along y and x, up to the slice next.
	slices [][]float32
	next   int
	// column is a row that is reduced along y, and phases are its even and odd samples. taps point into either.
	column       []float32
	phases       [2][]float32
	taps         [][]float32
	list         [][]float32
	groupWeights []float32
	mixing       mix.Args
}

func (a *averager) start(memory *arena, to, within Box) {
	needed, x := a.along.needs(to), a.along[X]
	a.to, a.from = to, needed.Intersect(within)
	a.next, a.margin = a.from.Min[Z], kernel.Pad(a.from.Min[X]-needed.Min[X])
	skip := a.margin - (a.from.Min[X] - needed.Min[X])
	a.stride = kernel.Pad(ceilDiv(max(skip+needed.Len(X), a.margin+kernel.Pad(a.from.Len(X))), x.step))
	a.slices = memory.ring(len(a.along[Z].weights)+a.ahead, to.Len(Y)*a.size())
	spare := skip + len(x.weights)
	a.column = memory.row(x.step*a.size() + spare)
	if a.phases[0], a.taps = a.column, a.taps[:0]; x.step == 2 {
		a.phases = [2][]float32{memory.row(a.size() + spare), memory.row(a.size() + spare)}
	}
	for t := range x.weights {
		a.taps = append(a.taps, a.phases[(skip+t)%x.step][(skip+t)/x.step:])
	}
}

// size returns the samples in a row of results.
func (a *averager) size() int { return a.planes * a.stride }

// prepare takes in all that a slice of results needs.
func (a *averager) prepare(z int) {
	_, end := a.along[Z].needs(z)
	if end <= a.from.Min[Z] {
		a.source.prepare(end - 1)
	}
	for ; a.next < min(end, a.from.Max[Z]) && !a.from.Empty(); a.next++ {
		a.source.prepare(a.next)
		a.addSlice(a.next)
	}
}

func (a *averager) addSlice(z int) {
	step, slice := a.along[X].step, slot(a.slices, z)
	a.source.startSlice(z)
	for y := a.to.Min[Y]; y < a.to.Max[Y]; y++ {
		first, weights := a.within(Y, y)
		a.source.sum(kernel.Rows{Data: a.column[a.margin:], Count: a.planes, Stride: step * a.stride}, first, weights, z)
		if step == 2 {
			splitPairs.Run(&pairArgs{a.column, a.phases[0], a.phases[1]}, a.size())
		}
		mix.Rows(slice[(y-a.to.Min[Y])*a.size():], a.taps, a.along[X].weights, a.size())
	}
}

// within returns the first of the samples of result i that the source has, and their weights.
func (a *averager) within(axis, i int) (first int, weights []float32) {
	from, to := a.along[axis].needs(i)
	first, end := max(from, a.from.Min[axis]), min(to, a.from.Max[axis])
	if first >= end {
		return a.from.Min[axis], nil
	}
	return first, a.along[axis].weights[first-from : end-from]
}

// row puts a row of a slice that has been prepared in dst.
func (a *averager) row(dst []float32, y, z int) kernel.Rows {
	first, weights := a.within(Z, z)
	a.list = a.list[:0]
	for i := range weights {
		a.list = append(a.list, slot(a.slices, first+i)[(y-a.to.Min[Y])*a.size():])
	}
	mix.Rows(dst, a.list, weights, a.size())
	return kernel.Rows{Data: dst, Count: a.planes, Stride: a.stride}
}

// group is row for several slices from z on, with a step of 1. Each row of the ring is then read once for them all.
func (a *averager) group(dst [mix.Group][]float32, y, z, count int) {
	first, _ := a.along[Z].needs(z)
	_, end := a.along[Z].needs(z + count - 1)
	if a.groupWeights == nil {
		a.groupWeights = make([]float32, (len(a.along[Z].weights)+mix.Group-1)*mix.Group)
		for t, weight := range a.along[Z].weights {
			for o := range mix.Group {
				a.groupWeights[(t+o)*mix.Group+o] = weight
			}
		}
	}
	from := min(end, max(first, a.from.Min[Z]))
	a.list = a.list[:0]
	for at := from; at < min(end, a.from.Max[Z]); at++ {
		a.list = append(a.list, slot(a.slices, at)[(y-a.to.Min[Y])*a.size():])
	}
	a.mixing = mix.Args{Dst: dst, Src: a.list, Weights: a.groupWeights[(from-first)*mix.Group:], Taps: len(a.list)}
	mix.SetGroup.Run(&a.mixing, a.size())
}

type pairArgs struct{ pairs, even, odd []float32 }

var (
	splitPairs = kernel.Define("splitPairs", func(k *kernel.Builder, a *pairArgs) {
		even, odd := k.Pairs(&a.pairs).PairAt(0)
		k.Store(&a.even, even)
		k.Store(&a.odd, odd)
	})
	joinPairs = kernel.Define("joinPairs", func(k *kernel.Builder, a *pairArgs) {
		k.Pairs(&a.pairs).StorePair(k.Load(&a.even), k.Load(&a.odd))
	})
)
