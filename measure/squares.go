package measure

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Most squares are of one class, and so are one patch. Kernels sum those a row at a time.

// Besides a node's planes, a square has the least and the greatest class of its nodes.
const (
	leastClassPlane = nodePlanes + iota
	greatestClassPlane
	squarePlanes
)

// combine joins two values of a plane.
func combine(plane int, a, b kernel.Value) kernel.Value {
	switch plane {
	case leastClassPlane:
		return a.Min(b)
	case greatestClassPlane, bestPlane:
		return a.Max(b)
	}
	return a.Add(b)
}

type squareArgs struct {
	// nodes has the planes of one row of nodes after another's.
	nodes, columns, squares kernel.Rows
	classes                 [squareSide / 2][]int32
	// column has the planes of columns, and firsts each square's first place in them.
	column [squarePlanes][]float32
	firsts []int32
}

func describeSumDown(side int) func(*kernel.Builder, *squareArgs) {
	return func(k *kernel.Builder, a *squareArgs) {
		nodes, columns := k.Rows(&a.nodes), k.Rows(&a.columns)
		var sums [squarePlanes]kernel.Value
		for y := range side {
			class := k.Ints(&a.classes[y]).Load().ToFloat()
			for plane := range sums {
				v := class
				if plane < nodePlanes {
					v = nodes.Next()
				}
				if y > 0 {
					v = combine(plane, sums[plane], v)
				}
				sums[plane] = v
			}
		}
		for _, sum := range sums {
			columns.Put(sum)
		}
	}
}

func describeSumAcross(side int) func(*kernel.Builder, *squareArgs) {
	return func(k *kernel.Builder, a *squareArgs) {
		first, squares := k.Ints(&a.firsts).Load(), k.Rows(&a.squares)
		for plane := range squarePlanes {
			columns := k.Table(&a.column[plane]).Gather(first, 0)
			sum := columns[0]
			for _, v := range columns[1:side] {
				sum = combine(plane, sum, v)
			}
			squares.Put(sum)
		}
	}
}

var (
	sumDown4, sumAcross4 = kernel.Define("sumDown4", describeSumDown(4)), kernel.Define("sumAcross4", describeSumAcross(4))
	sumDown2, sumAcross2 = kernel.Define("sumDown2", describeSumDown(2)), kernel.Define("sumAcross2", describeSumAcross(2))
)

// squareSums holds the sums of a row of squares.
type squareSums struct {
	squares, columns raster.Rows
	args             squareArgs
	count, side      int
}

func (s *squareSums) start(count, side int) {
	s.count, s.side = count, side
	s.squares.Resize(squarePlanes, count)
	s.columns.Resize(squarePlanes, side*kernel.Pad(count))
	a := &s.args
	a.squares, a.columns, a.firsts = kernel.Rows(s.squares), kernel.Rows(s.columns), a.firsts[:0]
	for i := range kernel.Pad(count) {
		a.firsts = append(a.firsts, int32(side*min(i, count-1)))
	}
	for plane := range a.column {
		a.column[plane] = s.columns.Row(plane)
	}
}

// sum takes the nodes of a row of squares, and their classes at a stride.
func (s *squareSums) sum(nodes raster.Rows, classes []int32, stride int) {
	s.args.nodes = kernel.Rows(nodes)
	for y := range s.side {
		s.args.classes[y] = classes[y*stride:]
	}
	down, across := sumDown4, sumAcross4
	if s.side == 2 {
		down, across = sumDown2, sumAcross2
	}
	down.Run(&s.args, s.side*s.count)
	across.Run(&s.args, s.count)
}
