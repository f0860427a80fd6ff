package imageio

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

// The PNG filters, which say what a byte is predicted from.
const (
	filterNone = iota
	filterSub
	filterUp
	filterAverage
	filterPaeth
)

// openPlainPNG decodes a PNG whose rows are whole bytes of grey or colour, as l describes them,
// from its data chunks. That is nearly every photograph and micrograph, and image/png is held
// back by the standard library's inflate.
func openPlainPNG(l stored.Layout, chunks []stored.Block, request stored.Request) (raster.Source, error) {
	parts := make([]io.Reader, len(chunks))
	for i, c := range chunks {
		parts[i] = io.NewSectionReader(l.File, c.Offset, c.Length)
	}
	pixels := make([]byte, l.BlockBytes())
	if err := inflateRows(pixels, bufio.NewReaderSize(io.MultiReader(parts...), 32<<10), l.RowBytes(), l.Interleaved*l.Bits/8); err != nil {
		return nil, decodingError("PNG", err)
	}
	l.File = bytes.NewReader(pixels)
	return l.Open(request)
}

func inflateRows(pixels []byte, compressed io.Reader, rowBytes, pixelBytes int) error {
	in, err := zlib.NewReader(compressed)
	if err != nil {
		return err
	}
	above, filter := make([]byte, rowBytes), make([]byte, 1)
	for ; len(pixels) > 0; above, pixels = pixels[:rowBytes], pixels[rowBytes:] {
		row := pixels[:rowBytes]
		if _, err := io.ReadFull(in, filter); err != nil {
			return err
		}
		if _, err := io.ReadFull(in, row); err != nil {
			return err
		}
		switch filter[0] {
		case filterNone:
		case filterSub:
			stored.Accumulate(row, pixelBytes)
		case filterUp:
			addAbove(row, above)
		case filterAverage:
			addAverage(row, above, pixelBytes)
		case filterPaeth:
			addPaeth(row, above, pixelBytes)
		default:
			return errors.New("unknown filter")
		}
	}
	switch _, err := io.ReadFull(in, filter); { // which tests the checksum
	case err == nil:
		return errors.New("it has more pixels than its header declares")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func addAbove(row, above []byte) {
	le := binary.LittleEndian
	i := 0
	for ; i < len(row)-7; i += 8 {
		a, b := le.Uint64(row[i:i+8]), le.Uint64(above[i:i+8])
		const top = 0x8080808080808080 // added apart, so that no byte carries into the next
		le.PutUint64(row[i:i+8], (a&^top+b&^top)^(a^b)&top)
	}
	for ; i < len(row); i++ {
		row[i] += above[i]
	}
}

func addAverage(row, above []byte, step int) {
	for i := range step {
		row[i] += above[i] / 2
	}
	rest := row[step:]
	left, up := row[:len(rest)], above[step:][:len(rest)]
	for i := range rest {
		rest[i] += byte((uint(left[i]) + uint(up[i])) / 2)
	}
}

// addPaeth adds whichever of the left, upper and corner bytes is nearest to left + up - corner,
// in a form that needs no branches.
func addPaeth(row, above []byte, step int) {
	addAbove(row[:step], above)
	rest := row[step:]
	left, up, corner := row[:len(rest)], above[step:][:len(rest)], above[:len(rest)]
	for i := range rest {
		a, b, nearest := int32(left[i]), int32(up[i]), int32(corner[i])
		low, high, threshold := min(a, b), max(a, b), 3*nearest-b-a
		if high <= threshold {
			nearest = low
		}
		if threshold <= low {
			nearest = high
		}
		rest[i] += byte(nearest)
	}
}
