package imageio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"slices"
	"sync"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Format{
		Name: "GIF", Extensions: []string{".gif"}, rank: 4,
		recognises: startsWith("GIF87a", "GIF89a"), open: oneFile(gifPages),
	})
}

// animation gives a GIF's frames as they are shown, each drawn over those before it.
// It decodes one frame at a time, so its memory does not grow with their number.
type animation struct {
	file   *io.SectionReader
	header []byte
	bounds image.Rectangle
	ends   []int64 // of the header, and then of each frame

	mu     sync.Mutex
	next   int         // the frame that canvas is ready for
	canvas *image.RGBA // nil before the first frame and after the last
}

func gifPages(r *io.SectionReader) ([]stored.Picture, error) {
	const maxLZWRatio = 4096
	ends, err := gifFrameEnds(r)
	if err != nil {
		return nil, decodingError("GIF", err)
	}
	a := &animation{file: r, ends: ends}
	if a.header, err = stored.Bytes(r, 0, ends[0]); err != nil {
		return nil, err
	}
	width, height := int(binary.LittleEndian.Uint16(a.header[6:])), int(binary.LittleEndian.Uint16(a.header[8:]))
	a.bounds = image.Rect(0, 0, width, height)
	d := decoded{samples: "uint8 palette", width: width, height: height, leastBytes: 1.0 / maxLZWRatio, heldBytes: 9}
	if ratio := a.header[12]; ratio != 0 {
		d.pixelAspect = 64 / (float64(ratio) + 15)
	}
	pages, err := d.pages(r)
	if err != nil {
		return nil, err
	}
	pages[0].Sequential = len(ends) > 2
	pages = slices.Repeat(pages, len(ends)-1)
	for i := range pages {
		pages[i].Open = func(request stored.Request) (raster.Source, error) {
			img, err := a.frame(i)
			if err != nil {
				return nil, decodingError("GIF", err)
			}
			return raster.FromImage(img, request.Component), nil
		}
	}
	return pages, nil
}

// gifFrameEnds returns where the header ends, and then where each frame does.
func gifFrameEnds(r *io.SectionReader) ([]int64, error) {
	const extension, frame, trailer = 0x21, 0x2c, 0x3b
	in := buffered(r)
	var offset int64
	var err error
	// skip passes n bytes and returns the next, or 0 after an error.
	skip := func(n int) (next byte) {
		if err == nil {
			_, err = in.Discard(n)
		}
		if err == nil {
			next, err = in.ReadByte()
		}
		offset += int64(n) + 1
		return next
	}
	paletteBytes := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	skip(1 + paletteBytes(skip(10)))
	ends := []int64{offset}
	for err == nil && len(ends) <= stored.MaxPages+1 {
		kind := skip(0)
		switch {
		case kind == trailer && len(ends) > 1:
			return ends, nil
		case kind == frame:
			skip(paletteBytes(skip(8)))
		case kind == extension:
			skip(0)
		case err == nil:
			return nil, errors.New("its blocks are damaged")
		}
		for length := skip(0); length > 0; {
			length = skip(int(length))
		}
		if kind == frame {
			ends = append(ends, offset)
		}
	}
	if err == nil {
		err = stored.ErrTooManyPages
	}
	return nil, err
}

func (a *animation) frame(n int) (shown *image.RGBA, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.canvas == nil || a.next > n {
		a.canvas, a.next = image.NewRGBA(a.bounds), 0
	}
	for ; a.next <= n; a.next++ {
		blocks := io.NewSectionReader(a.file, a.ends[a.next], a.ends[a.next+1]-a.ends[a.next])
		alone, err := gif.DecodeAll(io.MultiReader(bytes.NewReader(a.header), blocks, bytes.NewReader([]byte{0x3b})))
		if err != nil {
			return nil, err
		}
		patch := alone.Image[0]
		shown = &image.RGBA{Pix: slices.Clone(a.canvas.Pix), Stride: a.canvas.Stride, Rect: a.bounds}
		draw.Draw(shown, patch.Rect, patch, patch.Rect.Min, draw.Over)
		switch alone.Disposal[0] {
		case gif.DisposalPrevious:
		case gif.DisposalBackground:
			draw.Draw(a.canvas, patch.Rect, image.Transparent, image.Point{}, draw.Src)
		default:
			draw.Draw(a.canvas, patch.Rect, shown, patch.Rect.Min, draw.Src)
		}
	}
	if a.next == len(a.ends)-1 {
		a.canvas = nil
	}
	return shown, nil
}
