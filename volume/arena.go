package volume

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// arena hands out rows of zeros that start on a cache line, and can take them all back for the next band.
// It carves them from large blocks, which can lie on huge pages.
type arena struct {
	blocks [][]float32
	// taken counts the blocks in use, and free is the rest of the last.
	taken, blockSize int
	free             []float32
}

// reset takes back all the rows. About so many samples will be asked for next.
func (a *arena) reset(expected int) { a.taken, a.free, a.blockSize = 0, nil, max(expected, 1<<14) }

func (a *arena) take(size int) []float32 {
	if len(a.free) < size {
		if a.taken == len(a.blocks) {
			a.blocks = append(a.blocks, nil)
		}
		block := &a.blocks[a.taken]
		if a.taken++; len(*block) < size {
			*block = raster.NewRow(max(size, a.blockSize))
		} else {
			clear(*block)
		}
		a.free, a.blockSize = *block, min(a.blockSize, 1<<18) // what follows only makes up for a low guess
	}
	taken := a.free[:size:size]
	a.free = a.free[size:]
	return taken
}

// ring returns count rows, each with room for kernels to work on width samples at a small offset.
func (a *arena) ring(count, width int) [][]float32 {
	stride := kernel.RowStride(width)
	memory, rows := a.take(count*stride+4*kernel.Block), make([][]float32, count)
	for i := range rows {
		rows[i] = memory[i*stride:]
	}
	return rows
}

func (a *arena) row(width int) []float32 { return a.ring(1, width)[0] }

// ones returns a row that is 1 within the width, and 0 beyond.
func (a *arena) ones(width int) []float32 {
	row := a.row(width)
	buffer.Fill(row[:width], 1)
	return row
}

// slot returns the row of a ring that holds number i, which may be a little below 0.
func slot(ring [][]float32, i int) []float32 {
	return ring[uint32(i+2*len(ring))%uint32(len(ring))]
}

// listRing is a ring whose rows can be listed from any one on, in either direction, without a copy.
type listRing struct{ forward, backward [][]float32 }

func newListRing(ring [][]float32) listRing {
	r := listRing{slices.Concat(ring, ring), slices.Concat(ring, ring)}
	slices.Reverse(r.backward)
	return r
}

// from lists row i, from 0 up, and those after it.
func (r listRing) from(i int) [][]float32 { return r.forward[uint32(i)%uint32(len(r.forward)/2):] }

func (r listRing) backFrom(i int) [][]float32 {
	count := uint32(len(r.backward) / 2)
	return r.backward[count-1-uint32(i)%count:]
}
