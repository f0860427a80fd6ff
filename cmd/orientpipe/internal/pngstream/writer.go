// Package pngstream writes 8-bit RGB PNGs whose bands of rows are compressed in parallel.
package pngstream

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"io"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pngstream/deflate"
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
	if width < 1 || height < 1 {
		return nil, fmt.Errorf("a PNG cannot be %d x %d pixels", width, height)
	}
	const depth, rgb = 8, 2
	header := binary.BigEndian.AppendUint32(nil, uint32(width))
	header = binary.BigEndian.AppendUint32(header, uint32(height))
	header = append(header, depth, rgb, 0, 0, 0)
	zlibHeader := []byte{0x78, 0x01}
	_, err := w.Write(appendChunk(appendChunk([]byte(signature), "IHDR", header), "IDAT", zlibHeader))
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
func Write(w io.Writer, picture *image.RGBA) error {
	size := picture.Rect.Size()
	out, err := NewWriter(w, size.X, size.Y)
	if err != nil {
		return err
	}
	var encoder Encoder
	const bandRows = 64 // the encoder chooses how to compress band by band
	for y := 0; y < size.Y; y += bandRows {
		if err := out.Append(encoder.Encode(picture.Pix[y*picture.Stride:], picture.Stride, size.X, min(bandRows, size.Y-y))); err != nil {
			return err
		}
	}
	return out.Close()
}
