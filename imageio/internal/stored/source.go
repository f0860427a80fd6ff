package stored

import (
	"errors"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

type source struct {
	layout  *Layout
	colour  Colour // only what the component needs
	request Request
	info    raster.Info
	cache   *Cache // nil for uncompressed blocks
}

func newSource(l *Layout, request Request) *source {
	s := &source{layout: l, colour: l.only(request.Component), request: request}
	s.info = raster.Info{Width: l.Width, Height: l.Height, PixelAspect: 1, Unit: 1, Narrow: l.Kind != Float && !l.wide()}
	if l.Decode != nil {
		s.cache = NewCache(l.cachedBlocks(), l.decodeBlock)
	}
	return s
}

// scratch is the buffers of one read.
type scratch struct {
	pieces   [maxSamples][]byte
	narrow   [maxSamples][]float32
	wide     [maxSamples][]float64
	deferred []image.Rectangle
}

var spareScratch = sync.Pool{New: func() any { return new(scratch) }}

// span is part of a row, within one block, as it is stored.
type span struct {
	x, y, width int
	// data holds each of the colour's samples, or is nil if the block was never written.
	data [maxSamples][]byte
	skip int // pixels at the start of data
}

var errInexact = errors.New("its labels are too large and far apart to be kept exactly: number them below 16777216")

func (s *source) Info() raster.Info { return s.info }

func (s *source) Read(r image.Rectangle, dst []float32, stride int) error {
	buffers := spareScratch.Get().(*scratch)
	defer spareScratch.Put(buffers)
	wide, perUnit, exact := s.layout.wide(), 1/s.info.Unit, true
	err := s.visit(r, buffers, func(p span) {
		row := dst[(p.y-r.Min.Y)*stride+p.x-r.Min.X:][:p.width]
		if !wide {
			convert(s, row, p, &buffers.narrow, 0)
			return
		}
		values := buffer.Resize(&buffers.wide[0], p.width)
		convert(s, values, p, &buffers.wide, s.info.Offset)
		for i, v := range values {
			row[i] = float32(v * perUnit)
		}
		if s.request.Labels && s.layout.Kind != Float && s.colour.Model == Grey {
			exact = exact && !slices.ContainsFunc(values, rounds)
		}
	})
	if err == nil && !exact {
		return errInexact
	}
	return err
}

// rounds reports whether float32 changes a number.
func rounds(v float64) bool { return float64(float32(v)) != v && !math.IsNaN(v) }

// convert puts a span's values, less offset, in dst. Offset must be 0 unless the numbers are wide.
func convert[T sample](s *source, dst []T, p span, buffers *[maxSamples][]T, offset float64) {
	l, c := s.layout, &s.colour
	if c.plainRGB() && l.Interleaved >= 3 && offset == 0 && p.data[0] != nil {
		// Adjacent numbers convert many times faster than every third one.
		samples := buffer.Resize(&buffers[1], len(dst)*l.Interleaved)
		unpack(l.Number, samples, p.data[0], p.skip*l.Interleaved, 1, 0)
		mixLuma(dst, samples, l.Interleaved, c.Samples)
		return
	}
	var origin float64
	if c.linear() {
		origin, offset = offset, 0
	}
	var rows [maxSamples][]T
	for k, index := range c.Samples {
		if p.data[k] == nil {
			for i := range dst {
				dst[i] = T(math.NaN())
			}
			return
		}
		rows[k] = dst
		if k > 0 {
			rows[k] = buffer.Resize(&buffers[k], len(dst))
		}
		from := origin
		if k == c.Model.Components() { // alpha
			from = 0
		}
		unpack(l.Number, rows[k], p.data[k], p.skip*l.Interleaved+index%l.Interleaved, l.Interleaved, from)
	}
	mix(c, l.Number, s.request.Component, rows[:len(c.Samples)], origin)
	for i := 0; offset != 0 && i < len(dst); i++ {
		dst[i] -= T(offset)
	}
}

// visit calls use for the spans that make up r, in no fixed order.
func (s *source) visit(r image.Rectangle, buffers *scratch, use func(span)) error {
	if r.Empty() {
		return nil
	}
	l := s.layout
	buffers.deferred = buffers.deferred[:0]
	for y := r.Min.Y - r.Min.Y%l.BlockHeight; y < r.Max.Y; y += l.BlockHeight {
		for x := r.Min.X - r.Min.X%l.BlockWidth; x < r.Max.X; x += l.BlockWidth {
			part := r.Intersect(image.Rect(x, y, x+l.BlockWidth, y+l.BlockHeight))
			var err error
			switch {
			case s.cache == nil:
				err = s.visitStored(part, buffers, use)
			case s.cache.busy(s.blockAt(part.Min, 0)):
				// Waiting now would make neighbouring bands decode in step, one at a time.
				buffers.deferred = append(buffers.deferred, part)
			default:
				err = s.visitDecoded(part, use)
			}
			if err != nil {
				return err
			}
		}
	}
	for _, part := range buffers.deferred {
		if err := s.visitDecoded(part, use); err != nil {
			return err
		}
	}
	return nil
}

// blockAt returns the index of the block that holds the colour's sample k of a pixel.
func (s *source) blockAt(p image.Point, k int) int {
	l := s.layout
	plane := s.colour.Samples[k] / l.Interleaved
	return (plane*l.down()+p.Y/l.BlockHeight)*l.across() + p.X/l.BlockWidth
}

// visitDecoded visits a part of one compressed block.
func (s *source) visitDecoded(part image.Rectangle, use func(span)) error {
	l := s.layout
	first := span{x: part.Min.X, y: part.Min.Y, width: part.Dx(), skip: part.Min.X % l.BlockWidth}
	for k := range s.colour.Samples {
		block := s.blockAt(part.Min, k)
		if l.Blocks[block] == (Block{}) {
			continue
		}
		e := s.cache.acquire(block)
		defer s.cache.release(e)
		if e.err != nil {
			return e.err
		}
		first.data[k] = e.data[part.Min.Y%l.BlockHeight*l.RowBytes():]
	}
	s.visitRows(first, part.Dy(), use)
	return nil
}

// visitStored visits a part of one uncompressed block, a few rows at a time.
func (s *source) visitStored(part image.Rectangle, buffers *scratch, use func(span)) error {
	const skippable = 8 << 10 // bytes that cost more to read than another system call does
	l := s.layout
	left, rowBytes, pixelBits := part.Min.X%l.BlockWidth, l.RowBytes(), l.Interleaved*l.Bits
	skip := left % 8 // every eighth pixel starts on a byte
	length := ((skip+part.Dx())*pixelBits + 7) / 8
	step := max(1, pieceBytes/rowBytes)
	if rowBytes-length > skippable {
		step = 1
	}
	for y := part.Min.Y; y < part.Max.Y; y += step {
		rows := min(step, part.Max.Y-y)
		start := int64(y%l.BlockHeight)*int64(rowBytes) + int64((left-skip)*pixelBits/8)
		first := span{x: part.Min.X, y: y, width: part.Dx(), skip: skip}
		for k := range s.colour.Samples {
			switch block := l.Blocks[s.blockAt(part.Min, k)]; {
			case k > 0 && block == l.Blocks[s.blockAt(part.Min, k-1)]:
				first.data[k] = first.data[k-1]
			case block != Block{}:
				first.data[k] = buffer.Resize(&buffers.pieces[k], (rows-1)*rowBytes+length)
				if err := ReadAt(l.File, first.data[k], block.Offset+start); err != nil {
					return err
				}
			}
		}
		s.visitRows(first, rows, use)
	}
	return nil
}

// visitRows visits a span and those below it, whose data follow its own.
func (s *source) visitRows(p span, rows int, use func(span)) {
	rowBytes := s.layout.RowBytes()
	use(p)
	for range rows - 1 {
		p.y++
		for k, data := range p.data {
			if data != nil {
				p.data[k] = data[rowBytes:]
			}
		}
		use(p)
	}
}
