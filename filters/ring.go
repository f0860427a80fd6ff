package filters

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// ring holds the latest count rows of a stage, each of size samples.
type ring struct {
	data        []float32
	count, size int
}

func (r *ring) slot(y int) int { return (y%r.count + r.count) % r.count }

func (r *ring) row(y int) []float32 { return r.data[r.slot(y)*r.size:][:r.size] }

func (r *ring) appendRows(rows [][]float32, from, to int) [][]float32 {
	slot := r.slot(from)
	for range to - from {
		rows = append(rows, r.data[slot*r.size:][:r.size])
		if slot++; slot == r.count {
			slot = 0
		}
	}
	return rows
}

// carve shares memory out among the rings, and returns it, grown if need be.
// Spare blocks at the end let a filter's last block read past the last row.
func carve(memory []float32, rings ...*ring) []float32 {
	need := 2 * kernel.Block
	for _, r := range rings {
		need += r.count * r.size
	}
	if len(memory) < need {
		memory = raster.NewRow(need)
	}
	rest := memory
	for _, r := range rings {
		r.data, rest = rest, rest[r.count*r.size:]
	}
	return memory
}

func floorDiv(a, b int) int {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}

func ceilDiv(a, b int) int { return floorDiv(a+b-1, b) }
