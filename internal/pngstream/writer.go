// Package pngstream writes 8-bit RGB PNGs whose bands of rows are compressed in parallel.
package pngstream

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"io"
	"math"

	"github.com/orientpipe/orientpipe/internal/pngstream/deflate"
)

const signature = "\x89PNG\r\n\x1a\n"

// Writer streams an 8-bit RGB PNG whose bands of rows were compressed apart, by Encoders.
type Writer struct {
	w             io.Writer
	width, height int
	rows          int
	checksum      deflate.Adler
}

// NewWriter writes the header to w, which needs no buffering.
func NewWriter(w io.Writer, width, height int) (*Writer, error) {
	return newWriter(w, width, height, rgb, 0)
}

// PNG's colour types.
const grey, rgb = 0, 2

func newWriter(w io.Writer, width, height int, colours byte, dpi int) (*Writer, error) {
	if width < 1 || height < 1 {
		return nil, fmt.Errorf("a PNG cannot be %d x %d pixels", width, height)
	}
	const depth, perMetre = 8, 1
	pair := func(a, b int) []byte {
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(a)), uint32(b))
	}
	header := appendChunk([]byte(signature), "IHDR", append(pair(width, height), depth, colours, 0, 0, 0))
	if dots := int(math.Round(float64(dpi) / 0.0254)); dpi > 0 {
		header = appendChunk(header, "pHYs", append(pair(dots, dots), perMetre))
	}
	zlibHeader := []byte{0x78, 0x01}
	_, err := w.Write(appendChunk(header, "IDAT", zlibHeader))
	if err != nil {
		return nil, err
	}
	return &Writer{w: w, width: width, height: height}, nil
}

// Append writes the next band down. The band is recycled, and must not be used again.
func (p *Writer) Append(band *Band) error {
	defer spareBands.Put(band)
	if band.width != p.width || p.rows+band.rows > p.height {
		return fmt.Errorf("a band of %d x %d pixels does not fit at row %d of a %d x %d PNG",
			band.width, band.rows, p.rows, p.width, p.height)
	}
	p.rows += band.rows
	p.checksum.Join(band.checksum)
	_, err := p.w.Write(band.chunk)
	return err
}

// Close ends the picture, which must have all its rows. It does not close the underlying writer.
func (p *Writer) Close() error {
	if p.rows != p.height {
		return fmt.Errorf("the PNG has %d of its %d rows", p.rows, p.height)
	}
	finalEmptyBlock := []byte{1, 0, 0, 0xff, 0xff}
	end := binary.BigEndian.AppendUint32(finalEmptyBlock, p.checksum.Value())
	_, err := p.w.Write(appendChunk(appendChunk(nil, "IDAT", end), "IEND", nil))
	return err
}

func appendChunk(dst []byte, kind string, data []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(data)))
	start := len(dst)
	dst = append(append(dst, kind...), data...)
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

// Write writes an opaque picture as an 8-bit RGB PNG, several times faster than image/png.
func Write(w io.Writer, picture *image.RGBA) error { return WriteForPrint(w, picture, 0) }

// WriteForPrint is Write for a drawing that has so many dots to the inch.
func WriteForPrint(w io.Writer, picture *image.RGBA, dpi int) error {
	return writeWhole(w, picture.Pix, picture.Stride, picture.Rect.Size(), rgb, dpi)
}

// WriteGrey is Write for a grey picture.
func WriteGrey(w io.Writer, picture *image.Gray) error {
	return writeWhole(w, picture.Pix, picture.Stride, picture.Rect.Size(), grey, 0)
}

func writeWhole(w io.Writer, pix []byte, stride int, size image.Point, colours byte, dpi int) error {
	out, err := newWriter(w, size.X, size.Y, colours, dpi)
	if err != nil {
		return err
	}
	encoder := Encoder{grey: colours == grey, drawing: dpi > 0}
	const bandRows = 64 // the encoder chooses how to compress band by band
	for y := 0; y < size.Y; y += bandRows {
		if err := out.Append(encoder.Encode(pix[y*stride:], stride, size.X, min(bandRows, size.Y-y))); err != nil {
			return err
		}
	}
	return out.Close()
}
