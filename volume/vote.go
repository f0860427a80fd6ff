package volume

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

// A cell's vote has a plane for each component of its own axis, one for the gap between its two least eigenvalues, and one for its trace.
const votePlanes = 5

// The recent rows have the tensor, the axis, and its weight in the average.
const recentPlanes = 4 + tensorPlanes

// The planes that are averaged on the nodes. After sharpening, the histogram's mass follows them.
const (
	averagedPlanes = channels + tensorPlanes
	massPlane      = averagedPlanes
	nodePlanes     = averagedPlanes + 1
)

type voteArgs struct {
	tensor, vote, recent kernel.Rows
	inside               []float32
	// elongated is positive if voxels are far from cubes. A fibre's section is then flattened on the grid unless it runs along them,
	// so the gap is taken as a share of the middle eigenvalue.
	elongated float32
}

// leastGap, as a share of the trace, is where float32 can no longer tell the two least eigenvalues apart.
const leastGap = 1e-3

var castVote = kernel.Define("castVote", func(k *kernel.Builder, a *voteArgs) {
	const floor = 0.05 // of the trace, so that a perfect line does not outweigh all else
	const wall = 0.03  // of the trace, so that a flat section does not count as much as a round one
	tensor, vote, recent, inside := loadTensor(k, &a.tensor), k.Rows(&a.vote), k.Rows(&a.recent), k.Load(&a.inside).Above(0)
	for i := range tensor {
		tensor[i] = inside.OrZero(tensor[i])
		recent.Put(tensor[i])
	}
	s := analyse(k, tensor)
	shares, trace := s.shares(), s.trace
	gap := shares[1].Sub(shares[2])
	gap = gap.Above(leastGap).OrZero(gap)
	for _, component := range s.eigenvector(k, s.least) {
		vote.Put(component)
		recent.Put(component)
	}
	vote.Put(gap.Mul(trace).Div(k.Param(&a.elongated).Above(0).Select(shares[1].AddConst(wall), k.Const(1))))
	vote.Put(trace)
	recent.Put(trace.Sqrt().Mul(gap).Div(shares[2].AddConst(floor)))
})

// sumChannels encodes some rows of votes and sums them, and then their tensors. It takes one parity at a time, to stay within 16 registers.
var sumChannels = kernel.Define("sumChannels", func(k *kernel.Builder, a *sumArgs) {
	dst := k.Rows(&a.dst)
	for _, parity := range parities {
		members := slices.DeleteFunc(slices.Clone(monomials), func(e exponents) bool { return e.parity() != parity })
		a.sum(k, len(members), tensorPlanes, dst, func(next func() value, weight value, add func(a, b value)) {
			u := vector{next(), next(), next()}
			squares, weight := vector{u[X].Mul(u[X]), u[Y].Mul(u[Y]), u[Z].Mul(u[Z])}, weight.Mul(next())
			for axis, odd := range parity {
				if odd == 1 {
					weight = weight.Mul(u[axis])
				}
			}
			// factor splits a square off an even monomial, and product multiplies one out, with the weight.
			factor := func(e exponents) (rest exponents, square value) {
				axis := slices.IndexFunc([]int{e[Z], e[Y], e[X]}, func(n int) bool { return n > 0 })
				e[Z-axis] -= 2
				return e, squares[Z-axis]
			}
			made := map[exponents]value{{}: weight}
			var product func(e exponents) value
			product = func(e exponents) value {
				if _, found := made[e]; !found {
					rest, square := factor(e)
					made[e] = product(rest).Mul(square)
				}
				return made[e]
			}
			for _, e := range members {
				rest, square := factor(e.plus(parity, -1))
				add(product(rest), square)
			}
		})
	}
	a.sum(k, tensorPlanes, 0, dst, func(next func() value, weight value, add func(a, b value)) {
		for range tensorPlanes {
			add(next(), weight)
		}
	})
})

// voters gives each cell its own axis, from the inner average, and sums their channels down the columns.
type voters struct {
	inner *averager
	// slices is a ring of the votes, which are kept until their cells are decoded. recent is one of rows, up to the row next.
	slices       [][]float32
	recent       listRing
	next, stride int
	average      []float32
	args         voteArgs
}

func (v *voters) start(memory *arena, l *lattices) {
	const mostCubic = 1.4
	area, slicesKept, rowsKept := v.inner.to, l.votesKept(), len(l.outer[Y].weights)
	v.stride = kernel.Pad(area.Len(X))
	v.slices, v.recent = memory.ring(slicesKept, area.Len(Y)*votePlanes*v.stride), newListRing(memory.ring(rowsKept, recentPlanes*v.stride))
	v.average, v.args = memory.row(v.inner.size()), voteArgs{inside: memory.ones(area.Len(X)), recent: kernel.Rows{Count: recentPlanes, Stride: v.stride}}
	v.args.elongated = float32(slices.Max(l.pitch[:]) - mostCubic)
}

func (v *voters) from(x, y, z int) kernel.Rows {
	area := v.inner.to
	return kernel.Rows{Data: slot(v.slices, z)[(y-area.Min[Y])*votePlanes*v.stride+x-area.Min[X]:], Count: votePlanes, Stride: v.stride}
}

func (v *voters) prepare(z int)  { v.inner.prepare(z) }
func (v *voters) startSlice(int) { v.next = v.inner.to.Min[Y] }

func (v *voters) sum(dst kernel.Rows, first int, weights []float32, z int) {
	area, a := v.inner.to, &v.args
	for ; v.next < first+len(weights); v.next++ {
		a.tensor, a.vote, a.recent.Data = v.inner.row(v.average, v.next, z), v.from(area.Min[X], v.next, z), v.recent.from(v.next)[0]
		castVote.Run(a, area.Len(X))
	}
	sumChannels.Run(&sumArgs{dst, v.recent.from(first), weights, len(weights), v.stride}, area.Len(X))
}
