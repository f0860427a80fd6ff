package pngstream

import (
	"encoding/binary"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/pngstream/deflate"
)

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
	differences []byte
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
	size, differences := 4, f.differences
	if f.grey {
		size, differences = 1, f.line[1:]
	}
	row := f.pix[y*f.stride:][:size*f.width]
	if filter == filterUp && y > 0 { // the row above the first is another band's
		f.line[0] = filterUp
		subtract(differences, row, f.pix[(y-1)*f.stride:])
	} else {
		f.line[0] = filterSub
		copy(differences, row[:size])
		subtract(differences[size:], row[size:], row)
	}
	if f.grey {
		return f.line[:1+f.width]
	}
	dropFourths(f.line[1:], differences)
	return f.line[:1+3*f.width]
}

type subtractArgs struct{ dst, row, prediction []byte }

var subtractBytes = kernel.Define("subtractBytes", func(k *kernel.Builder, a *subtractArgs) {
	v, inverse, top := k.Bytes(&a.row, 4).Load(), k.Bytes(&a.prediction, 4).Load().Xor(k.Bits(1<<32-1)), k.Bits(0x80808080)
	// The top bits are dealt with apart, so that no byte borrows from the next.
	k.Bytes(&a.dst, 4).Store(v.Or(top).IntAdd(inverse.Or(top)).IntAdd(k.Bits(1)).Xor(v.Xor(inverse).And(top)))
})

func subtract(dst, row, prediction []byte) {
	whole := len(row) / 4 / kernel.Block * kernel.Block
	subtractBytes.Run(&subtractArgs{dst, row, prediction}, whole)
	for i := 4 * whole; i < len(row); i++ {
		dst[i] = row[i] - prediction[i]
	}
}

// dropFourths packs pixels of four bytes into three each. It writes one byte more.
func dropFourths(dst, pixels []byte) {
	le, i, o := binary.LittleEndian, 0, 0
	for ; i < len(pixels)-31; i, o = i+32, o+24 {
		from, to := (*[32]byte)(pixels[i:i+32:i+32]), (*[25]byte)(dst[o:o+25:o+25])
		move := func(x int) { le.PutUint32(to[3*x:], le.Uint32(from[4*x:])) }
		move(0)
		move(1)
		move(2)
		move(3)
		move(4)
		move(5)
		move(6)
		move(7)
	}
	for ; i < len(pixels); i, o = i+4, o+3 {
		copy(dst[o:o+3], pixels[i:])
	}
}
