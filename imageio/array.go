package imageio

import (
	"fmt"
	"io"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/buffer"
)

// Array is an open NPY file of any real number type. It is safe for concurrent use.
type Array struct {
	Shape []int

	header *npyArray
	reader io.ReaderAt
	io.Closer
}

// OpenArray reads the header of an NPY file. Close it after use.
func OpenArray(path string) (*Array, error) {
	r, err := openEntry(hostFS{}, path)
	if err != nil {
		return nil, err
	}
	a, err := newArray(r.SectionReader)
	if err != nil {
		_ = r.Close() // nothing was written
		return nil, err
	}
	a.Closer = r
	return a, nil
}

func newArray(r *io.SectionReader) (*Array, error) {
	header, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	return &Array{Shape: slices.Clone(header.shape), header: header, reader: r}, nil
}

// Len returns the number of values.
func (a *Array) Len() int { return a.header.count }

// Read fills dst with the values from index first on. The last axis varies fastest, whatever the file's memory order.
func (a *Array) Read(first int, dst []float64) error {
	const pieceBytes = 1 << 18
	h := a.header
	if first < 0 || first+len(dst) > h.count {
		return fmt.Errorf("the array has %d values, and not those from %d to %d", h.count, first, first+len(dst))
	}
	var raw []byte
	for size := h.number.Bits / 8; len(dst) > 0; {
		at, stride, n := first, 1, len(dst)
		if axes := slices.DeleteFunc(slices.Clone(h.shape), func(n int) bool { return n == 1 }); h.fortran && len(axes) > 1 {
			row := axes[len(axes)-1]
			at, stride, n = fortranIndex(first, axes), h.count/row, min(n, row-first%row)
		}
		n = min(n, max(1, pieceBytes/(stride*size)))
		if err := stored.ReadAt(a.reader, buffer.Resize(&raw, ((n-1)*stride+1)*size), h.offset+int64(at)*int64(size)); err != nil {
			return err
		}
		for i := 1; i < n && stride > 1; i++ {
			copy(raw[i*size:], raw[i*stride*size:][:size])
		}
		h.number.Float64s(dst[:n], raw[:n*size])
		first, dst = first+n, dst[n:]
	}
	return nil
}

// ReadArray returns the shape and all the values of an NPY file, as [Array.Read] gives them.
func ReadArray(path string) (shape []int, values []float64, err error) {
	a, err := OpenArray(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = a.Close() }() // nothing was written
	values, err = a.readAll()
	return a.Shape, values, err
}

func (a *Array) readAll() ([]float64, error) {
	if 8*int64(a.Len()) > MaxMemory {
		return nil, fmt.Errorf("the array has %d values, and the limit is %d", a.Len(), MaxMemory/8)
	}
	values := make([]float64, a.Len())
	return values, a.Read(0, values)
}
