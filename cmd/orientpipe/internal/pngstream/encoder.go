package pngstream

import (
	"encoding/binary"
	"hash/crc32"
	"sync"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pngstream/deflate"
	"github.com/orientpipe/orientpipe/internal/buffer"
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
	deflater deflate.Encoder
	line     []byte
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
	f := filterer{pix: pix, stride: stride, width: width, rows: rows, grey: e.grey, line: buffer.Resize(&e.line, 3*width+2)}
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

// The filters in use, by PNG's numbers for them.
const filterSub, filterUp = 1, 2

// filterer turns a band's rows into PNG lines.
type filterer struct {
	pix                 []byte
	stride, width, rows int
	grey                bool
	// bitsPerByte is what plan expects.
	bitsPerByte float64
	line        []byte // with a spare byte, since pixels are written four bytes at a time
}

// plan chooses the filter that codes shorter, and counts the symbols to expect with it.
func (f *filterer) plan(drawing bool) (filter byte, counts deflate.Counts) {
	const step = 31 // a prime, so as not to beat with stripes
	first := min(step, f.rows) / 2
	sampled := len(f.apply(filterSub, 0)[1:]) * ((f.rows - first + step - 1) / step)
	filter, counts = filterSub, f.count(filterSub, first, step)
	if up := f.count(filterUp, first, step); up.Bits() < counts.Bits()*15/16 {
		filter, counts = filterUp, up
	}
	if f.bitsPerByte = float64(counts.Bits()) / float64(sampled); drawing || sampled >= 4096 && counts.Bits() > sampled {
		counts.AllowAll()
		return filter, counts
	}
	// A sample says little about a small band or a sparse drawing, and those are quick to count.
	// Above all, it can miss the horizontal edges that Up pays dearly for.
	counts = f.count(filterSub, 0, 1)
	if filter == filterUp {
		if up := f.count(filterUp, 0, 1); up.Bits() < counts.Bits() {
			return filterUp, up
		}
	}
	return filterSub, counts
}

func (f *filterer) count(filter byte, first, step int) (counts deflate.Counts) {
	for y := first; y < f.rows; y += step {
		counts.Add(f.apply(filter, y))
	}
	return counts
}

// apply returns row y as a line, which is valid until the next call.
func (f *filterer) apply(filter byte, y int) []byte {
	if f.grey {
		return f.applyToGrey(filter, y)
	}
	row := f.pix[y*f.stride:][:4*f.width]
	if filter == filterUp && y > 0 { // the row above the first is another band's
		f.line[0] = filterUp
		subtractPixels(f.line[1:], row, f.pix[(y-1)*f.stride:])
	} else {
		f.line[0] = filterSub
		copy(f.line[1:4], row)
		subtractPixels(f.line[4:], row[4:], row)
	}
	return f.line[:1+3*f.width]
}

func (f *filterer) applyToGrey(filter byte, y int) []byte {
	row := f.pix[y*f.stride:][:f.width]
	f.line[0], f.line[1] = filterSub, row[0]
	dst, from, prediction := f.line[2:], row[1:], row
	if filter == filterUp && y > 0 {
		f.line[0], dst, from, prediction = filterUp, f.line[1:], row, f.pix[(y-1)*f.stride:]
	}
	le, i := binary.LittleEndian, 0
	for ; i+8 <= len(from); i += 8 {
		le.PutUint64(dst[i:], subtractBytes(le.Uint64(from[i:]), le.Uint64(prediction[i:])))
	}
	for ; i < len(from); i++ {
		dst[i] = from[i] - prediction[i]
	}
	return f.line[:1+f.width]
}

// subtractBytes subtracts the eight bytes of b from those of a, each modulo 256.
func subtractBytes(a, b uint64) uint64 {
	const top = 0x8080808080808080
	return ((a | top) - (b &^ top)) ^ (^(a ^ b) & top)
}

// subtractPixels packs the differences of four-byte pixels into three bytes each.
func subtractPixels(dst, row, prediction []byte) {
	le := binary.LittleEndian
	pack := func(dst *[7]byte, difference uint64) {
		le.PutUint32(dst[:], uint32(difference))
		le.PutUint32(dst[3:], uint32(difference>>32))
	}
	prediction = prediction[:len(row)]
	i, o := 0, 0
	for ; i < len(row)-31; i, o = i+32, o+24 {
		r, p, d := row[i:i+32:i+32], prediction[i:i+32:i+32], dst[o:o+25:o+25]
		pack((*[7]byte)(d), subtractBytes(le.Uint64(r), le.Uint64(p)))
		pack((*[7]byte)(d[6:]), subtractBytes(le.Uint64(r[8:]), le.Uint64(p[8:])))
		pack((*[7]byte)(d[12:]), subtractBytes(le.Uint64(r[16:]), le.Uint64(p[16:])))
		pack((*[7]byte)(d[18:]), subtractBytes(le.Uint64(r[24:]), le.Uint64(p[24:])))
	}
	for ; i < len(row); i, o = i+4, o+3 {
		le.PutUint32(dst[o:], uint32(subtractBytes(uint64(le.Uint32(row[i:])), uint64(le.Uint32(prediction[i:])))))
	}
}
