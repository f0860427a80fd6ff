package imageio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

const npyMagic = "\x93NUMPY"

var errNPYHeader = errors.New("damaged NPY: its header cannot be understood")

// npyArray is an NPY header that has been checked against the file's length.
type npyArray struct {
	number  stored.Number
	shape   []int
	fortran bool
	offset  int64
	count   int
}

// fortranIndex returns where element i, counted with the last axis fastest, lies when the first is.
func fortranIndex(i int, shape []int) (index int) {
	for _, n := range slices.Backward(shape) {
		index, i = index*n+i%n, i/n
	}
	return index
}

func readNPYHeader(r *io.SectionReader) (*npyArray, error) {
	const maxHeader, maxAxes = 1 << 20, 64
	start, err := stored.Bytes(r, 0, min(r.Size(), 12))
	switch {
	case err != nil:
		return nil, err
	case len(start) == 0:
		return nil, errEmpty
	case !strings.HasPrefix(string(start), npyMagic):
		return nil, errors.New("not an NPY file")
	case len(start) < 12:
		return nil, stored.ErrTruncated
	}
	offset, length := int64(12), int64(binary.LittleEndian.Uint32(start[8:]))
	if version := start[6]; version == 1 {
		offset, length = 10, length&0xffff
	}
	if length > maxHeader {
		return nil, errNPYHeader
	}
	dictionary, err := stored.Bytes(r, offset, length)
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer(" ", "", `"`, "'").Replace(string(dictionary))
	a := &npyArray{offset: offset + length, fortran: strings.Contains(text, "'fortran_order':True"), count: 1}
	_, descr, hasType := strings.Cut(text, "'descr':")
	_, shape, _ := strings.Cut(text, "'shape':(")
	shape, _, hasShape := strings.Cut(shape, ")")
	if !hasType || !hasShape || strings.Count(shape, ",") > maxAxes {
		return nil, errNPYHeader
	}
	descr, _, _ = strings.Cut(strings.TrimPrefix(descr, "'"), "'")
	if a.number, err = npyNumber(descr); err != nil {
		return nil, err
	}
	room := int(r.Size()-a.offset) / (a.number.Bits / 8)
	for field := range strings.FieldsFuncSeq(shape, func(c rune) bool { return c == ',' }) {
		n, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // as Python 2 wrote them
		if err != nil || n < 0 {
			return nil, errNPYHeader
		}
		a.shape = append(a.shape, n)
		a.count *= min(n, room/max(a.count, 1)+1) // past the room is far enough, and cannot overflow
	}
	if a.count > room {
		return nil, fmt.Errorf("%w: its header declares an array of shape (%s), more than it holds", stored.ErrTruncated, shape)
	}
	return a, nil
}

func npyNumber(descr string) (stored.Number, error) {
	n := stored.Number{BigEndian: strings.HasPrefix(descr, ">")}
	switch code := strings.TrimLeft(descr, "<>|="); code {
	case "b1", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8":
		n.Bits = 8 * int(code[1]-'0')
		n.Kind = map[byte]stored.Kind{'i': stored.Signed, 'f': stored.Float}[code[0]]
		return n, nil
	case "c8", "c16", "c32":
		return n, stored.Unsupported("an NPY of complex numbers", "its magnitude or real part")
	}
	return n, stored.Unsupported(fmt.Sprintf("an NPY of type %.20q", descr), "an array of integers or floats")
}
