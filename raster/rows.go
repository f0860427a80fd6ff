package raster

import (
	"fmt"
	"unsafe"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

// Rows is a stack of Count rows that start Stride samples apart, such as the n channels of one stretch of pixels.
// Kernels work in blocks of 16 samples, so rows from NewRows, which have room for that, are the fastest.
type Rows struct {
	Data          []float32
	Count, Stride int
}

// NewRows returns count rows of zeros, each with room for width samples.
func NewRows(count, width int) Rows {
	var r Rows
	r.Resize(count, width)
	return r
}

// Resize makes r count rows with room for width samples, in its own memory if that is enough.
// Their values are arbitrary.
func (r *Rows) Resize(count, width int) {
	r.Count, r.Stride = max(0, count), kernel.RowStride(max(0, width))
	size := r.Count * r.Stride
	// The spare blocks let filters read whole blocks at any offset of the last row.
	if need := size + 2*kernel.Block; cap(r.Data) < need {
		r.Data = NewRow(need + need/16)
	}
	r.Data = r.Data[:size]
}

// Padded returns r if kernels can work on width samples of its rows, and otherwise a copy on which they can.
func (r Rows) Padded(width int) (Rows, error) {
	last := (r.Count - 1) * r.Stride
	switch {
	case r.Count < 1 || width < 0 || r.Count > 1 && r.Stride < width || last+width > len(r.Data):
		return Rows{}, fmt.Errorf("%d samples do not hold %d rows of %d at a stride of %d", len(r.Data), r.Count, width, r.Stride)
	case last+kernel.Pad(width) <= cap(r.Data):
		return r, nil
	}
	return NewRows(r.Count, width).CopyFrom(r, width), nil
}

// CopyFrom copies width samples of each row of src, unless that is r itself, and returns r.
func (r Rows) CopyFrom(src Rows, width int) Rows {
	for i := 0; i < src.Count && !r.is(src); i++ {
		copy(r.Data[i*r.Stride:][:width], src.Data[i*src.Stride:][:width])
	}
	return r
}

func (r Rows) is(other Rows) bool { return unsafe.SliceData(r.Data) == unsafe.SliceData(other.Data) }

// NewRow returns width zeros that start on a cache line and have spare capacity for a whole last block.
func NewRow(width int) []float32 {
	const lineBytes = 4 * kernel.Block
	width = max(0, width)
	memory := buffer.Make[float32](kernel.Pad(width) + kernel.Block)
	skip := int(-uintptr(unsafe.Pointer(&memory[0]))%lineBytes) / 4
	return memory[skip : skip+width : skip+kernel.Pad(width)]
}

// Row returns row i, up to where the next begins.
func (r Rows) Row(i int) []float32 { return r.Data[i*r.Stride : min(len(r.Data), (i+1)*r.Stride)] }
