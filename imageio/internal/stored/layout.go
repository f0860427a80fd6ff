package stored

import (
	"io"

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

// RowBytes returns the length of a block's row.
func (l *Layout) RowBytes() int { return (l.BlockWidth*l.Interleaved*l.Bits + 7) / 8 }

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

// cacheBytes is what a page's cache may hold, unless two rows of its blocks are more.
// A page of up to twice that is kept whole, since every pass would otherwise decode it again.
const cacheBytes = 24 << 20

// cachedBlocks returns how many decoded blocks are kept.
func (l *Layout) cachedBlocks() int {
	planes := 1
	if l.Interleaved == 1 {
		planes = len(l.Samples)
	}
	all := planes * l.BlocksPerPlane()
	if int64(all) <= 2*cacheBytes/l.BlockBytes() {
		return all
	}
	if l.ByColumn && l.across() == 1 { // every read needs every strip
		return min(all, int(MaxMemory/l.BlockBytes()))
	}
	line := l.across()
	if l.ByColumn {
		line = l.down()
	}
	twoLines := min(2*planes*line, int(MaxMemory/l.BlockBytes()))
	return min(all, max(twoLines, int(cacheBytes/l.BlockBytes())))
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
	return Picture{Width: l.Width, Height: l.Height, Memory: l.Memory(), Open: l.Open}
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
