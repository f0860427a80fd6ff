package volume

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/mix"
)

// A tile is at most tileWidth cells wide, so that its planes of cells can lie a fixed pitch apart.
const tileWidth, pitch = 128, tileWidth + kernel.Block

type planeArgs struct {
	src, dst kernel.Rows
	mass     []float32
}

// sharpen turns averaged channels into a histogram, in place. The mass is the sum of the weights, since (a·a)³ is 1.
var sharpen = kernel.Define("sharpen", func(k *kernel.Builder, a *planeArgs) {
	matrix, src, dst := sharpening(), k.Rows(&a.src), k.Rows(&a.dst)
	var mass total
	for first, end := 0, 0; first < channels; first = end {
		var moments []value
		for ; end < channels && monomials[end].parity() == monomials[first].parity(); end++ {
			if moments = append(moments, src.Next()); first == 0 {
				e := monomials[end]
				mass.add(moments[end], k.Const(exponents{e[X] / 2, e[Y] / 2, e[Z] / 2}.multinomial()))
			}
		}
		if first == 0 {
			k.Store(&a.mass, mass.value)
		}
		for row := first; row < end; row++ {
			var sum total
			for i, moment := range moments {
				sum.add(moment, k.Const(matrix[row][first+i]))
			}
			dst.Put(sum.value)
		}
	}
})

type doubleArgs struct {
	src kernel.Rows
	dst []float32
}

// doubleNodes interpolates each plane along x, from an even cell on.
var doubleNodes = kernel.Define("doubleNodes", func(k *kernel.Builder, a *doubleArgs) {
	src, dst := k.Rows(&a.src), k.Pairs(&a.dst)
	far, near := k.Const(float64(interpolationWeights[0][0])), k.Const(float64(interpolationWeights[0][1]))
	k.Repeat(&a.src.Count, func() {
		middle := src.At(1).Mul(near)
		dst.StorePair(src.At(0).MulAdd(far, middle), src.At(2).MulAdd(far, middle))
		src.Step(1)
		dst.Step(pitch / 2)
	})
})

// nodes holds the histograms on the nodes, and interpolates them to the cells.
type nodes struct {
	outer *averager
	width int // in cells
	// slices is a ring of two, up to the slice next.
	slices [][]float32
	next   int
	// rows is a ring of two rows of nodes that are interpolated along z and x, up to the row nextRow.
	rows    [][]float32
	nextRow int
	between []float32
	list    [2][]float32
}

func (n *nodes) size() int { return nodePlanes * n.outer.stride }

func (n *nodes) start(memory *arena, width int) {
	n.width, n.next = width, n.outer.to.Min[Z]
	n.slices, n.rows, n.between = memory.ring(2, n.outer.to.Len(Y)*n.size()), memory.ring(2, nodePlanes*pitch), memory.row(n.size())
}

// prepare makes the nodes that a slice of cells lies between. It may lie before the first.
func (n *nodes) prepare(z int) {
	area := n.outer.to
	first, weights := interpolation(z, n.outer.along[Z].step)
	last := first + len(weights) - 1
	if last < area.Min[Z] {
		n.outer.prepare(last)
	}
	for ; n.next <= last; n.next++ {
		n.outer.prepare(n.next)
		for y := area.Min[Y]; y < area.Max[Y]; y++ {
			row := slot(n.slices, n.next)[(y-area.Min[Y])*n.size():]
			planes := n.outer.row(row, y, n.next)
			sharpen.Run(&planeArgs{planes, planes, row[massPlane*planes.Stride:]}, area.Len(X))
		}
	}
	n.nextRow = area.Min[Y]
}

// around returns the two rows that a row of cells lies between, with their planes a pitch apart, and the share of each.
func (n *nodes) around(y, z int) (rows [2][]float32, shares [2]float32) {
	along := &n.outer.along
	first, weights := interpolation(y, along[Y].step)
	for ; n.nextRow < first+len(weights); n.nextRow++ {
		slice, weights := interpolation(z, along[Z].step)
		offset := (n.nextRow - n.outer.to.Min[Y]) * n.size()
		n.list = [2][]float32{slot(n.slices, slice)[offset:], slot(n.slices, slice+1)[offset:]}
		mix.Rows(n.between, n.list[:len(weights)], weights, n.size())
		planes, widened := kernel.Rows{Data: n.between, Count: nodePlanes, Stride: n.outer.stride}, slot(n.rows, n.nextRow)
		if along[X].step == 2 {
			doubleNodes.Run(&doubleArgs{planes, widened}, ceilDiv(n.width, 2))
			continue
		}
		for plane := range nodePlanes {
			copy(widened[plane*pitch:], n.between[plane*planes.Stride:][:n.width])
		}
	}
	copy(shares[:], weights)
	return [2][]float32{slot(n.rows, first), slot(n.rows, first+1)}, shares
}
