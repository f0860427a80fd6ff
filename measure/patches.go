package measure

import (
	"cmp"
	"image"
	"math"
	"slices"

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

// tile holds the nodes and patches of a rectangle of squares, at one scale.
type tile struct {
	squares image.Rectangle
	// side is a square's, in nodes, and stride that of the nodes' rows.
	side, stride int
	class, bin   []int32
	vote, offset []float32
	// The patches of the i-th square are patches[starts[i]:starts[i+1]].
	patches  []patch
	starts   []int32
	outlines outlines

	owned  []int32
	levels [levels]levelSums
	sums   []levelSums
}

func (t *tile) start(squares image.Rectangle, side int) {
	t.squares, t.side, t.patches, t.starts = squares, side, t.patches[:0], append(t.starts[:0], 0)
	t.outlines.start(squares.Dx())
}

// sumPatches makes the patches of the next row of squares.
func (t *tile) sumPatches(row int, planes []raster.Rows) {
	for column := range t.squares.Dx() {
		first, left := len(t.patches), column*t.side
		for y, nodes := range planes {
			classes := t.class[(row*t.side+y)*t.stride+left:][:t.side]
			for from := 0; from < len(classes); {
				class, to := classes[from], from+1
				for to < len(classes) && classes[to] == class {
					to++
				}
				if class != 0 {
					t.patchOf(first, patch{class: class, column: int32(column), row: int32(row)}).add(nodes.Data[left+from:], to-from, nodes.Stride)
				}
				from = to
			}
		}
		t.outlines.add(t.patches[first:])
		t.starts = append(t.starts, int32(len(t.patches)))
	}
}

// patchOf returns the patch from first on that has the class of an empty one, which it adds if there is none.
func (t *tile) patchOf(first int, empty patch) *patch {
	for i := first; i < len(t.patches); i++ {
		if t.patches[i].class == empty.class {
			return &t.patches[i]
		}
	}
	t.patches = append(t.patches, empty)
	return &t.patches[len(t.patches)-1]
}

func (c *patch) add(nodes []float32, count, stride int) {
	c.nodes += float32(count)
	for plane := range c.planes {
		for _, v := range nodes[plane*stride:][:count] {
			c.planes[plane] += v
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
	t.owned = t.owned[:0]
	own := squares.Sub(t.squares.Min)
	for row := own.Min.Y; row < own.Max.Y; row++ {
		for square := row*t.squares.Dx() + own.Min.X; square < row*t.squares.Dx()+own.Max.X; square++ {
			for i := t.starts[square]; i < t.starts[square+1] && !t.outlines.has(square); i++ {
				t.owned = append(t.owned, i)
			}
		}
	}
	if byClass := func(a, b int32) int { return cmp.Or(int(t.patches[a].class-t.patches[b].class), int(a-b)) }; !slices.IsSortedFunc(t.owned, byClass) {
		slices.SortFunc(t.owned, byClass)
	}
	votes := tables.Get().(*table)
	defer tables.Put(votes)
	for rest := t.owned; len(rest) > 0; {
		class := t.patches[rest[0]].class
		b := ballotOf(class)
		for ; len(rest) > 0 && t.patches[rest[0]].class == class; rest = rest[1:] {
			t.countPatch(&t.patches[rest[0]], stepEnergy, votes, &b.probes)
		}
		b.probes.bound()
		slices.Sort(votes.used)
		t.sums = t.sums[:0]
		for _, level := range votes.used {
			t.sums, t.levels[level] = append(t.sums, t.levels[level]), levelSums{}
		}
		b.levels, b.entries = mergeSums(b.levels, t.sums), mergeSums(b.entries, votes.drain())
	}
}

func (t *tile) countPatch(c *patch, stepEnergy float64, votes *table, probes *probes) {
	energy, noise := t.around(c)
	strength := max(energy-noise, energy/10)
	level := levelOf(strength)
	// Structure is what stands well clear of the noise, and of the steps that rounding leaves in a smooth slope.
	t.levels[level].add(level, c, float64(strength), math.Sqrt(max(0, float64(energy-3*noise)-stepEnergy/4)))

	bins := votes.row(level)
	var total float32
	var best uint32 // the largest vote, with its bin in the lowest byte
	for y := range t.side {
		from := (int(c.row)*t.side+y)*t.stride + int(c.column)*t.side
		classes := t.class[from:][:t.side]
		vote, offset, bin := t.vote[from:][:len(classes)], t.offset[from:][:len(classes)], t.bin[from:][:len(classes)]
		for x, class := range classes {
			if class == c.class {
				sums := &bins[bin[x]]
				sums.votes += float64(vote[x])
				sums.moment += float64(vote[x] * offset[x])
				total, best = total+vote[x], max(best, math.Float32bits(vote[x])&^0xff|uint32(bin[x]))
			}
		}
	}
	if total > 0 {
		probes.reserve(1)
		probes.add(probe{
			column: c.column + int32(t.squares.Min.X), row: c.row + int32(t.squares.Min.Y), bin: uint8(best), level: uint16(level),
			votes: total, coherence: 1, resultant: complex(c.planes[votedRealPlane], c.planes[votedImaginaryPlane]),
		})
	}
}
