package codec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

var errLossless = errors.New("they are no lossless JPEG of the size that the header says")

// losslessScan is what the segments of a lossless JPEG say about its one scan.
type losslessScan struct {
	precision, predictor, shift, restart int
	// tables has, for each sample and each 16 bits, a code's length in the high byte and its value in the low one.
	tables [][]uint16
	data   []byte
}

// LosslessJPEG decodes process 14 of ITU-T T.81 to little-endian samples of size bytes.
func LosslessJPEG(dst, src []byte, pixels image.Point, samples, size int) error {
	scan, err := readLossless(src, pixels, samples)
	if err != nil || size > 2 || scan.restart%pixels.X != 0 {
		return cmp.Or(err, errLossless)
	}
	in, width := bitReader{data: scan.data}, pixels.X*samples
	above, row := make([]int, width), make([]int, width)
	for y := range pixels.Y {
		first := y == 0 || scan.restart > 0 && y*pixels.X%scan.restart == 0
		if first && y > 0 {
			in.restart()
		}
		for i := range row {
			var prediction int
			switch {
			case i < samples && first:
				prediction = 1 << (scan.precision - scan.shift - 1)
			case first:
				prediction = row[i-samples]
			case i < samples:
				prediction = above[i]
			default:
				a, b, c := row[i-samples], above[i], above[i-samples]
				prediction = [...]int{1: a, b, c, a + b - c, a + (b-c)>>1, b + (a-c)>>1, (a + b) / 2}[scan.predictor]
			}
			row[i] = (prediction + in.difference(scan.tables[i%samples])) & 0xffff
			if dst[(y*width+i)*size] = byte(row[i] << scan.shift); size == 2 {
				dst[2*(y*width+i)+1] = byte(row[i] << scan.shift >> 8)
			}
		}
		if in.failed || in.padding > in.count {
			return errEndsEarly
		}
		above, row = row, above
	}
	return nil
}

func readLossless(src []byte, pixels image.Point, samples int) (s losslessScan, err error) {
	const frame, huffman, scan, restarts = 0xc3, 0xc4, 0xda, 0xdd
	be := binary.BigEndian
	var tables [4][]uint16
	for src = src[min(2, len(src)):]; len(src) >= 4 && src[0] == 0xff; {
		marker, end := src[1], 2+int(be.Uint16(src[2:]))
		if end < 4 || end > len(src) {
			break
		}
		data := src[4:end]
		switch src = src[end:]; {
		case marker == frame && len(data) == 6+3*samples && image.Pt(int(be.Uint16(data[3:])), int(be.Uint16(data[1:]))) == pixels:
			s.precision = int(data[0])
		case marker == restarts && len(data) == 2:
			s.restart = int(be.Uint16(data))
		case marker == huffman:
			for len(data) > 16 {
				tables[data[0]&3], data = huffmanTable(data[1:])
			}
		case marker == scan && len(data) == 4+2*samples:
			for sample := range samples {
				s.tables = append(s.tables, tables[data[2+2*sample]>>4&3])
			}
			s.predictor, s.shift, s.data = int(data[1+2*samples]), int(data[3+2*samples]&15), src
			if s.predictor < 1 || s.predictor > 7 || s.shift >= s.precision || s.precision > 16 || slices.ContainsFunc(s.tables, func(t []uint16) bool { return t == nil }) {
				return s, errLossless
			}
			return s, nil
		}
	}
	return s, errLossless
}

// huffmanTable takes the number of codes of each length, and then their values.
func huffmanTable(data []byte) (table []uint16, rest []byte) {
	table, rest = make([]uint16, 1<<16), data[16:]
	free := table
	for i, count := range data[:16] {
		for range count {
			span := 1 << (15 - i)
			if len(rest) == 0 || rest[0] > 16 || span > len(free) {
				return nil, nil
			}
			buffer.Fill(free[:span], uint16(i+1)<<8|uint16(rest[0]))
			free, rest = free[span:], rest[1:]
		}
	}
	return table, rest
}

// bitReader reads up to the next marker, and from there gives padding.
type bitReader struct {
	data           []byte
	bits           uint64
	count, padding int
	failed         bool
}

func (r *bitReader) restart() { *r = bitReader{data: r.data[min(2, len(r.data)):]} }

func (r *bitReader) take(n int) int {
	r.count -= n
	return int(r.bits >> r.count & (1<<n - 1))
}

func (r *bitReader) difference(table []uint16) int {
	for ; r.count < 32; r.count += 8 {
		switch r.bits <<= 8; {
		case len(r.data) > 0 && r.data[0] != 0xff:
			r.bits, r.data = r.bits|uint64(r.data[0]), r.data[1:]
		case len(r.data) > 1 && r.data[1] == 0:
			r.bits, r.data = r.bits|0xff, r.data[2:]
		default:
			r.padding += 8
		}
	}
	code := table[r.bits>>(r.count-16)&0xffff]
	r.take(int(code >> 8))
	switch size := int(code & 0xff); {
	case code == 0:
		r.failed = true
	case size == 16:
		return 1 << 15
	case size > 0:
		v := r.take(size)
		if v < 1<<(size-1) {
			v += 1 - 1<<size
		}
		return v
	}
	return 0
}
