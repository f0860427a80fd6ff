package volume

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/mix"
)

// tile is one worker's column of cells. It goes through the slices, and each step pulls rows from the one before:
// gradients, the inner average, votes, the outer average, nodes, decoding.
type tile struct {
	*Prepared
	cells  Box
	memory arena

	gradients    gradients
	inner, outer averager
	voters       voters
	nodes        nodes
	labeller     labeller

	row cellRow
	// planes are a row's histograms, and first and second its modes. The plain structure tensor has tensors in place of planes.
	planes, first, second []float32
	tensors               [mix.Group][]float32
	counter               *counter
}

func (t *tile) start(p *Prepared, cells Box, input, mask *window) {
	t.Prepared, t.cells = p, cells
	t.memory.reset(p.samplesOfTile(cells))
	t.gradients.lattices, t.gradients.input, t.gradients.mask = &p.lattices, input, mask
	t.inner.along, t.inner.source, t.inner.planes = p.inner, &t.gradients, tensorPlanes
	if p.tensor {
		t.inner.ahead = slicesAtOnce - 1
	}
	t.inner.start(&t.memory, p.votersOf(cells).Intersect(p.cells), p.valid)
	if !t.inner.from.Empty() {
		t.gradients.start(&t.memory, t.inner.from, p.gain)
	}
	t.labeller.start(&t.memory, mask, p.step(), cells.Len(X))
	t.first, t.second = t.memory.row(modePlanes*pitch), t.memory.row(modePlanes*pitch)
	t.row = cellRow{support: t.memory.row(pitch), energy: float32(math.Pow(p.scale.unit/float64(p.gain), 2))}
	for axis, side := range p.pitch {
		t.row.stretch[axis] = float32(side)
	}
	if p.tensor {
		t.tensors, t.row.mass = [mix.Group][]float32(t.memory.ring(mix.Group, t.inner.size())), t.memory.row(pitch)
		t.row.vote = kernel.Rows{Data: t.memory.row(votePlanes * pitch), Count: votePlanes, Stride: pitch}
		buffer.Fill(t.second, float32(math.NaN()))
		return
	}
	t.voters.inner, t.nodes.outer = &t.inner, &t.outer
	t.outer.along, t.outer.source, t.outer.planes = p.outer, &t.voters, averagedPlanes
	t.voters.start(&t.memory, &p.lattices)
	t.outer.start(&t.memory, p.nodesOf(cells), p.cells)
	t.nodes.start(&t.memory, cells.Len(X))
	t.planes = t.memory.row(nodePlanes * pitch)
	t.row.mass, t.row.tensor = t.planes[massPlane*pitch:], kernel.Rows{Data: t.planes[channels*pitch:], Count: tensorPlanes, Stride: pitch}
}

// votesKept returns the most slices from a cell to the last whose vote counts in it. That is most for an odd one.
func (l *lattices) votesKept() int { return l.votersOf(Box{Point{1, 1, 1}, Point{2, 2, 2}}).Max[Z] - 1 }

// samplesOfTile returns about what a tile holds.
func (l *lattices) samplesOfTile(cells Box) int {
	const rows = 1 << 16 // all that is no ring of slices
	voters := paddedArea(l.votersOf(cells).Intersect(l.cells))
	if l.tensor {
		return rows + voters*tensorPlanes*(len(l.inner[Z].weights)+slicesAtOnce-1)
	}
	return rows + voters*(tensorPlanes*len(l.inner[Z].weights)+votePlanes*l.votesKept()) + paddedArea(l.nodesOf(cells))*nodePlanes*(len(l.outer[Z].weights)+2)
}

func paddedArea(b Box) int { return kernel.Pad(b.Len(X)+kernel.Block/2) * b.Len(Y) }

// advance does some slices of cells. Those before the tile's first only fill the rings.
func (t *tile) advance(from, to int, field *Field) {
	if t.tensor {
		t.advanceTensor(from, to, field)
		return
	}
	for z := from; z < to; z++ {
		t.nodes.prepare(z)
		for y := t.cells.Min[Y]; y < t.cells.Max[Y] && z >= t.cells.Min[Z]; y++ {
			t.row.vote = t.voters.from(t.cells.Min[X], y, z)
			t.decode(y, z, field)
			t.deliver(y, z, field)
		}
	}
}

// advanceTensor takes a row through all the slices at once, since its long ring does not fit in a cache.
func (t *tile) advanceTensor(from, to int, field *Field) {
	t.inner.prepare(to - 1)
	for y := t.cells.Min[Y]; y < t.cells.Max[Y] && from >= t.cells.Min[Z]; y++ {
		for z := from; z < to; z++ {
			if (z-from)%mix.Group == 0 {
				t.inner.group(t.tensors, y, z, min(mix.Group, to-z))
			}
			t.row.tensor, t.row.mode = kernel.Rows{Data: t.tensors[(z-from)%mix.Group], Count: tensorPlanes, Stride: t.inner.stride}, t.first
			takeTensorMode.Run(&t.row, t.cells.Len(X))
			t.deliver(y, z, field)
		}
	}
}

// deliver gives a row to the tally and the field.
func (t *tile) deliver(y, z int, field *Field) {
	x, width, a := t.cells.Min[X], t.cells.Len(X), &t.row
	if a.labels = t.labeller.row(x, y, z); t.counter != nil {
		t.counter.add(a, Point{x, y, z}, width)
	}
	for q, put := range putQuantity {
		if a.mode = t.first; Quantity(q) == Second {
			a.mode = t.second
		}
		if field.Has(Quantity(q)) {
			a.dst = field.from(Quantity(q), x, y, z)
			put.Run(a, width)
		}
	}
}

// decode goes only as far as the field needs: the statistics need no more than the support of each cell's own axis.
func (t *tile) decode(y, z int, field *Field) {
	a, width := decodeArgs{histogram: t.planes, mode: t.first, support: t.row.support, vote: t.row.vote, starts: startTable}, t.cells.Len(X)
	a.nodes, a.shares = t.nodes.around(y, z)
	if !field.Has(Axis) && !field.Has(Angles) && !field.Has(Coherence) && !field.Has(Second) {
		supportOnly.Run(&a, width)
		return
	}
	supportAndKeep.Run(&a, width)
	startElsewhere.Run(&a, width)
	a.ascend(width)
	if field.Has(Second) {
		a.mode, a.first = t.second, t.first
		startSecond.Run(&a, width)
		a.ascend(width)
		dropWeakSecond.Run(&a, width)
	}
}
