package measure

import (
	"image"
	"math"
	"slices"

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
	class, bin   []int32
	vote, moment []float32
	// The patches of the i-th square are patches[starts[i]:starts[i+1]].
	patches      []patch
	starts       []int32
	surroundings surroundings
	row          squareSums

	owned  []ownPatch
	levels [levels]levelSums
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
		for x := column * t.side; x < (column+1)*t.side; x++ {
			class, i := classes[y*t.stride+x], first
			if class == 0 {
				continue
			}
			for i < len(t.patches) && t.patches[i].class != class {
				i++
			}
			if i == len(t.patches) {
				t.patches = append(t.patches, patch{class: class, column: int32(column), row: int32(row)})
			}
			p, node := &t.patches[i], nodes.Data[y*nodePlanes*nodes.Stride+x:]
			p.nodes++
			for plane := range bestPlane {
				p.planes[plane] += node[plane*nodes.Stride]
			}
			p.planes[bestPlane] = max(p.planes[bestPlane], node[bestPlane*nodes.Stride])
		}
	}
}

// around returns the mean energy and noise of a patch's class in its square and the eight next to it.
func (t *tile) around(c *patch) (energy, noise float32) {
	var nodes float32
	for row := int(c.row) - 1; row <= int(c.row)+1; row++ {
		square := row*t.squares.Dx() + int(c.column)
		near := t.patches[t.starts[square-1]:t.starts[square+2]]
		for i := range near {
			if n := &near[i]; n.class == c.class {
				nodes, energy, noise = nodes+n.nodes, energy+n.planes[energyPlane], noise+n.planes[noisePlane]
			}
		}
	}
	return energy / nodes, noise / nodes
}

// count adds the patches of some squares, which have the tile's others all round them, to the ballots of their classes.
func (t *tile) count(squares image.Rectangle, stepEnergy float64, ballotOf func(class int32) *ballot) {
	own, near, mixed := squares.Sub(t.squares.Min), &t.surroundings, false
	t.owned = buffer.Resize(&t.owned, own.Dx()*own.Dy())[:0]
	for row := own.Min.Y; row < own.Max.Y; row++ {
		near.judge(own.Min.X, row, own.Dx())
		starts := t.starts[row*t.squares.Dx()+own.Min.X:][:own.Dx()+1]
		for column, outline := range near.outline[:own.Dx()] {
			for i := starts[column]; i < starts[column+1] && outline == 0; i++ {
				energy, noise := near.meanEnergy[column], near.meanNoise[column]
				if math.IsNaN(float64(energy)) {
					energy, noise = t.around(&t.patches[i])
				}
				t.owned = append(t.owned, ownPatch{i, energy, noise})
				mixed = mixed || t.patches[i].class != t.patches[t.owned[0].index].class
			}
		}
	}
	if mixed {
		t.sortByClass()
	}
	votes := tables.Get().(*table)
	defer tables.Put(votes)
	for rest := t.owned; len(rest) > 0; {
		class := t.patches[rest[0].index].class
		b := ballotOf(class)
		end := 1
		for end < len(rest) && (!mixed || t.patches[rest[end].index].class == class) {
			end++
		}
		b.probes.reserve(end >> (2 * b.probes.thinning))
		for _, own := range rest[:end] {
			t.countPatch(own, stepEnergy, votes, &b.probes)
		}
		rest = rest[end:]
		b.probes.bound()
		slices.Sort(votes.used)
		b.levels = slices.Grow(b.levels, max(0, len(votes.used)-len(b.levels)))
		for _, level := range votes.used {
			b.addLevel(t.levels[level])
			t.levels[level] = levelSums{}
		}
		b.entries = mergeEntries(b.entries, votes.drain())
	}
}

// sortByClass is a counting sort, which keeps the order within a class.
func (t *tile) sortByClass() {
	var greatest int32
	for _, own := range t.owned {
		greatest = max(greatest, t.patches[own.index].class)
	}
	places := make([]int32, greatest+2)
	for _, own := range t.owned {
		places[t.patches[own.index].class+1]++
	}
	for class := range greatest {
		places[class+1] += places[class]
	}
	for _, own := range slices.Clone(t.owned) {
		place := &places[t.patches[own.index].class]
		t.owned[*place] = own
		*place++
	}
}

func (t *tile) countPatch(own ownPatch, stepEnergy float64, votes *table, probes *probes) {
	c, energy, noise := &t.patches[own.index], own.energy, own.noise
	strength := energy - noise
	if strength < energy/10 {
		strength = energy / 10
	}
	level := levelOf(strength)
	// Structure is what stands well clear of the noise, and of the steps that rounding leaves in a smooth slope.
	contrast := 0.0
	if excess := float64(energy-3*noise) - stepEnergy/4; excess > 0 {
		contrast = math.Sqrt(excess)
	}
	t.levels[level].add(level, c, float64(strength), contrast)

	bins := votes.row(level)
	for y, from := 0, int(c.row)*t.side*t.stride+int(c.column)*t.side; y < t.side; y, from = y+1, from+t.stride {
		if t.side == 4 && c.nodes == 16 { // unrolled, since this is most of the work
			bin, vote, moment := (*[4]int32)(t.bin[from:]), (*[4]float32)(t.vote[from:]), (*[4]float32)(t.moment[from:])
			bins[uint8(bin[0])].add(vote[0], moment[0])
			bins[uint8(bin[1])].add(vote[1], moment[1])
			bins[uint8(bin[2])].add(vote[2], moment[2])
			bins[uint8(bin[3])].add(vote[3], moment[3])
			continue
		}
		for i := from; i < from+t.side; i++ {
			if t.class[i] == c.class {
				bins[uint8(t.bin[i])].add(t.vote[i], t.moment[i])
			}
		}
	}
	column, row := c.column+int32(t.squares.Min.X), c.row+int32(t.squares.Min.Y)
	if total := c.planes[votePlane]; total > 0 && probes.keepsPlace(column, row) {
		q := probes.extend() // in place, since copying a struct that was just written stalls
		q.column, q.row, q.bin, q.level = column, row, uint8(math.Float32bits(c.planes[bestPlane])), uint16(level)
		q.votes, q.coherence, q.resultant = total, 1, complex(c.planes[votedRealPlane], c.planes[votedImaginaryPlane])
	}
}
