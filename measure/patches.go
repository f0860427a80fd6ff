package measure

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

// patch is the nodes of one class in one square, summed.
type patch struct {
	class int32
	// square is its place in the tile.
	column, row int32
	nodes       float32
	planes      [nodePlanes]float32
}

// ownPatch is one that is counted, with the mean energy and noise round it.
type ownPatch struct {
	index         int32
	energy, noise float32
}

// tile holds the nodes and patches of a rectangle of squares, at one scale.
type tile struct {
	squares image.Rectangle
	// side is a square's, in nodes, and stride that of the nodes' rows.
	side, stride int
	class, angle []int32
	vote         []float32
	// The patches of the i-th square are patches[starts[i]:starts[i+1]].
	patches      []patch
	starts       []int32
	surroundings surroundings
	row          squareSums

	owned, unsorted []ownPatch
	// levels is zero but for those in usedLevels.
	levels     [levels]levelSums
	usedLevels []uint32
}

func (t *tile) start(squares image.Rectangle, side int) {
	t.squares, t.side, t.starts = squares, side, append(t.starts[:0], 0)
	t.patches = buffer.Resize(&t.patches, squares.Dx()*squares.Dy())[:0]
	t.row.start(squares.Dx(), side)
	t.surroundings.start(squares.Size())
}

// sumPatches makes the patches of the next row of squares.
func (t *tile) sumPatches(row int, nodes raster.Rows) {
	classes := t.class[row*t.side*t.stride:]
	t.row.sum(nodes, classes, t.stride)
	sums, stride := t.row.squares.Data, t.row.squares.Stride
	for column := range t.squares.Dx() {
		first := len(t.patches)
		switch class := sums[greatestClassPlane*stride+column]; {
		case class != sums[leastClassPlane*stride+column]:
			t.splitSquare(column, row, nodes, classes)
		case class != 0:
			t.patches = append(t.patches, patch{})
			p := &t.patches[first]
			p.class, p.column, p.row, p.nodes = int32(class), int32(column), int32(row), float32(t.side*t.side)
			for plane := range p.planes {
				p.planes[plane] = sums[plane*stride+column]
			}
		}
		t.surroundings.set(column, row, t.patches[first:], t.side*t.side)
		t.starts = append(t.starts, int32(len(t.patches)))
	}
}

// splitSquare makes a patch for each class in a square.
func (t *tile) splitSquare(column, row int, nodes raster.Rows, classes []int32) {
	first := len(t.patches)
	for y := range t.side {
		from := y*nodePlanes*nodes.Stride + column*t.side
		at := func(plane int) *[4]float32 { return (*[4]float32)(nodes.Data[from+plane*nodes.Stride:][:4]) }
		var four [4][nodePlanes]float32
		for plane := range nodePlanes {
			v := at(plane)
			four[0][plane], four[1][plane], four[2][plane], four[3][plane] = v[0], v[1], v[2], v[3]
		}
		for x, class := range classes[y*t.stride+column*t.side:][:t.side] {
			if class == 0 {
				continue
			}
			i := first
			for i < len(t.patches) && t.patches[i].class != class {
				i++
			}
			if i == len(t.patches) {
				t.patches = append(t.patches, patch{class: class, column: int32(column), row: int32(row)})
			}
			t.patches[i].add(&four[x])
		}
	}
}

func (p *patch) add(node *[nodePlanes]float32) {
	p.nodes++
	s := &p.planes
	s[0], s[1], s[2], s[3], s[4], s[5], s[6] = s[0]+node[0], s[1]+node[1], s[2]+node[2], s[3]+node[3], s[4]+node[4], s[5]+node[5], s[6]+node[6]
	s[bestPlane] = math.Float32frombits(max(math.Float32bits(s[bestPlane]), math.Float32bits(node[bestPlane]))) // both are positive
}
