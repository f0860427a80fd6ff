package pngstream

import (
	"encoding/binary"
	"hash/crc32"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/pngstream/deflate"
)

// Band is some compressed rows on their way from a Encoder to a Writer.
type Band struct {
	width, rows int
	chunk       []byte // a whole IDAT chunk
	checksum    deflate.Adler
}

var spareBands = sync.Pool{New: func() any { return new(Band) }}

// Encoder compresses bands of rows. Keep one for each goroutine; the zero value is ready.
type Encoder struct {
	deflater          deflate.Encoder
	line, differences []byte
	// grey says that a pixel is one byte.
	grey bool
	// drawing says that the picture is large and mostly blank, so that speed matters more than the last bytes.
	drawing bool
}

// Encode compresses at least one row of pixels, each four bytes: red, green, blue and one that is
// ignored. Row y starts at pix[y*stride], as in image.RGBA. The result depends only on the pixels.
func (e *Encoder) Encode(pix []byte, stride, width, rows int) *Band {
	band := spareBands.Get().(*Band)
	band.width, band.rows, band.checksum = width, rows, deflate.Adler{}
	f := filterer{pix: pix, stride: stride, width: width, rows: rows, grey: e.grey, line: buffer.Resize(&e.line, 3*width+2), differences: buffer.Resize(&e.differences, 4*width)}
	filter, counts := f.plan(e.drawing)
	// Growing the chunk as it fills would touch three times the memory.
	if likely := int(f.bitsPerByte * float64(3*width*rows) / 8); cap(band.chunk) < likely {
		band.chunk = buffer.Make[byte](min(likely*3/2, 4*width*rows))
	}
	e.deflater.Start(append(band.chunk[:0], "sizeIDAT"...), &counts)
	for y := range rows {
		line := f.apply(filter, y)
		band.checksum.Add(line)
		e.deflater.Write(line)
	}
	chunk := e.deflater.Finish()
	binary.BigEndian.PutUint32(chunk, uint32(len(chunk)-8))
	band.chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	return band
}
