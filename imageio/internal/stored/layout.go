package stored

import (
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

// Layout says where a page's samples are and what they mean.
type Layout struct {
	File          io.ReaderAt
	Width, Height int
	Number
	Colour
	// A block is a strip or a tile. Each of its rows starts on a byte.
	BlockWidth, BlockHeight int
	// Interleaved is the number of samples that a pixel has within a block. So sample s of a pixel
	// is number s%Interleaved in plane s/Interleaved.
	Interleaved int
	// Blocks runs left to right, top to bottom, and then plane by plane.
	Blocks []Block
	// Decode fills dst with a block's rows, and may use its capacity, which is that of a whole
	// block. It may change src. It is nil if the blocks are stored as they are.
	Decode func(dst, src []byte) error
	// RowStride, unless it is 0, is the bytes from one row of a block to the next.
	RowStride int
	// ByColumn says that reads will run down the page's whole height.
	ByColumn bool
}

// Block is a range of the file. The zero Block was never written, and its pixels are missing.
type Block struct{ Offset, Length int64 }

// Whole returns the layout of a page that is one uncompressed block.
func Whole(file io.ReaderAt, offset int64, width, height, interleaved int, n Number, c Colour) *Layout {
	l := &Layout{
		File: file, Width: width, Height: height, Number: n, Colour: c,
		BlockWidth: width, BlockHeight: height, Interleaved: interleaved,
	}
	l.Blocks = []Block{{offset, l.BlockBytes()}}
	return l
}

// Strided returns the layout of an uncompressed page whose pixels and rows lie so many bytes apart.
// The samples are those of the model, in bytes from start.
func Strided(file io.ReaderAt, start int64, size, stride image.Point, n Number, model Model, samples ...int64) *Layout {
	l := Whole(file, start, size.X, size.Y, stride.X/(n.Bits/8), n, Colour{Model: model})
	l.RowStride, l.Blocks = stride.Y, nil
	for _, offset := range samples {
		within := offset % int64(stride.X)
		block := Block{start + offset - within, int64(size.Y-1)*int64(stride.Y) + int64(size.X)*int64(stride.X)}
		if !slices.Contains(l.Blocks, block) {
			l.Blocks = append(l.Blocks, block)
		}
		l.Samples = append(l.Samples, slices.Index(l.Blocks, block)*l.Interleaved+int(within)/(n.Bits/8))
	}
	return l
}

// RowBytes returns the length of a block's row.
func (l *Layout) RowBytes() int { return max(l.RowStride, (l.BlockWidth*l.Interleaved*l.Bits+7)/8) }

// BlockBytes returns the decoded length of a whole block.
func (l *Layout) BlockBytes() int64 { return int64(l.RowBytes()) * int64(l.BlockHeight) }

// UsedBytes returns the decoded length of block i without the rows that are below the page.
func (l *Layout) UsedBytes(i int) int64 {
	top := i % l.BlocksPerPlane() / l.across() * l.BlockHeight
	return int64(l.RowBytes()) * int64(min(l.BlockHeight, l.Height-top))
}

// BlocksPerPlane returns the number of blocks that cover the page.
func (l *Layout) BlocksPerPlane() int { return l.across() * l.down() }

func (l *Layout) across() int { return (l.Width + l.BlockWidth - 1) / l.BlockWidth }
func (l *Layout) down() int   { return (l.Height + l.BlockHeight - 1) / l.BlockHeight }

// pieceBytes is how much of an uncompressed block is read at once: enough to hide the system
// call, and little enough to be converted from the processor's cache.
const pieceBytes = 256 << 10

// cachedBlocks returns how many decoded blocks are kept.
func (l *Layout) cachedBlocks() int {
	planes := 1
	if l.Interleaved == 1 {
		planes = len(l.Samples)
	}
	line := l.across()
	if l.ByColumn {
		line = l.down()
	}
	return CacheCapacity(planes*l.BlocksPerPlane(), planes*line, l.BlockBytes())
}

func (l *Layout) decodeBlock(block int, data []byte) ([]byte, error) {
	whole := int(l.BlockBytes())
	data = buffer.Resize(&data, whole)[:l.UsedBytes(block):whole]
	return data, WithBytes(l.File, l.Blocks[block], func(src []byte) error { return l.Decode(data, src) })
}

// Memory returns about the most bytes that the layout's Source holds.
func (l *Layout) Memory() int64 {
	const bookkeeping = 32 // for each block
	bytes := bookkeeping*int64(len(l.Blocks)) + min(pieceBytes, l.BlockBytes())
	if l.Decode == nil {
		return bytes
	}
	var longest int64
	for _, b := range l.Blocks {
		longest = max(longest, b.Length)
	}
	return bytes + longest + int64(l.cachedBlocks())*l.BlockBytes()
}

// Picture returns the picture that the layout stores.
func (l *Layout) Picture() Picture {
	if own := l.separated(); own != nil {
		return own.Picture()
	}
	p := Picture{Width: l.Width, Height: l.Height, Type: l.Type(), Memory: l.Memory(), Open: l.Open}
	if stream, ok := l.File.(*Stream); ok {
		p.Sequential, p.Memory = true, p.Memory+l.Extent().Length
		p.Open = func(request Request) (raster.Source, error) { return stream.open(*l, request) }
	}
	return p
}

// Type names the samples, as in "uint16" or "uint8 RGB".
func (l *Layout) Type() string {
	name := fmt.Sprint([...]string{Unsigned: "uint", Signed: "int", Float: "float"}[l.Kind], l.Bits)
	return name + [...]string{Indexed: " palette", RGB: " RGB", YCbCr: " RGB", CMYK: " CMYK"}[l.Model]
}

// Extent returns the range of the file that holds all the blocks.
func (l *Layout) Extent() Block {
	first, end := l.Blocks[0].Offset, int64(0)
	for _, b := range l.Blocks {
		first, end = min(first, b.Offset), max(end, b.Offset+b.Length)
	}
	return Block{first, end - first}
}

// Open returns the page as a Source. If float32 may not hold its numbers, it reads them all
// once to find their Offset and Unit.
func (l *Layout) Open(request Request) (raster.Source, error) {
	s := newSource(l, request)
	if request.Labels {
		s.colour.Palette = LabelPalette(l.Palette)
	}
	if l.wide() {
		if err := s.findScale(); err != nil {
			return nil, err
		}
	}
	return s, nil
}
