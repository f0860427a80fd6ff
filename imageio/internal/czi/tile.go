package czi

import (
	"errors"
	"io"

	"github.com/orientpipe/orientpipe/imageio/internal/codec"
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

var pixelTypes = map[int]struct {
	stored.Number
	samples int
}{
	0: {stored.Number{Bits: 8}, 1}, 1: {stored.Number{Bits: 16}, 1}, 2: {stored.Number{Kind: stored.Float, Bits: 32}, 1},
	3: {stored.Number{Bits: 8}, 3}, 4: {stored.Number{Bits: 16}, 3}, 8: {stored.Number{Kind: stored.Float, Bits: 32}, 3}, 9: {stored.Number{Bits: 8}, 4},
}

const uncompressed, jpeg, jpegXR, bareZstd, packedZstd = 0, 1, 4, 5, 6

var schemes = map[int]struct {
	maxRatio int64
	decode   func(b *subblock, dst, src []byte) error
}{
	uncompressed: {1, nil},
	bareZstd:     {codec.MaxZstdRatio, func(_ *subblock, dst, src []byte) error { return codec.Zstd(dst, src) }},
	packedZstd:   {codec.MaxZstdRatio, decodePackedZstd},
	jpeg: {3 * codec.MaxJPEGRatio, func(b *subblock, dst, src []byte) error {
		if t := pixelTypes[b.pixelType]; t.Bits == 8 {
			return codec.JPEG(dst, src, b.size.X, t.samples, false)
		}
		return errors.New("they are JPEG of more than 8 bits")
	}},
}

// decodePackedZstd takes a header that gives its own length, and says whether the low bytes come before all high ones.
func decodePackedZstd(_ *subblock, dst, src []byte) error {
	if len(src) == 0 || int(src[0]) > len(src) {
		return stored.ErrTruncated
	}
	if string(src[:src[0]]) != "\x03\x01\x01" {
		return codec.Zstd(dst, src[src[0]:])
	}
	return codec.Unshuffled(codec.Zstd, 2)(dst, src[src[0]:])
}

func (b *subblock) bytes() int64 {
	t := pixelTypes[b.pixelType]
	return stored.Product(b.size.X, b.size.Y, t.samples, t.Bits/8)
}

func (b *subblock) layout(file io.ReaderAt, offset int64) *stored.Layout {
	t, colour := pixelTypes[b.pixelType], stored.Consecutive(stored.Grey, 0, false)
	if t.samples > 1 && b.compression == jpeg {
		colour = stored.Consecutive(stored.YCbCr, 0, false)
	} else if t.samples > 1 {
		colour = stored.Colour{Model: stored.RGB, Samples: []int{2, 1, 0}}
	}
	return stored.Whole(file, offset, b.size.X, b.size.Y, t.samples, t.Number, colour)
}

// openTiles returns sources that keep so many decoded tiles between them.
func openTiles(r *io.SectionReader, blocks []subblock, capacity int, request stored.Request) (sources []raster.Source, err error) {
	ranges := make([]stored.Block, len(blocks))
	cache := stored.NewCache(capacity, func(i int, data []byte) ([]byte, error) {
		b := &blocks[i]
		buffer.Resize(&data, int(b.bytes()))
		return data, stored.WithBytes(r, ranges[i], func(src []byte) error {
			return codec.Explain("CZI", schemes[b.compression].decode(b, data, src))
		})
	})
	for i, b := range blocks {
		if ranges[i], err = b.locate(r); err != nil {
			return nil, err
		}
		l := b.layout(r, ranges[i].Offset)
		if b.compression != uncompressed {
			l = b.layout(decodedTile{cache, i}, 0)
		}
		src, err := l.Open(request)
		if err != nil {
			return nil, err
		}
		sources = append(sources, src)
	}
	return sources, nil
}

// decodedTile makes a compressed tile look like a plain file.
type decodedTile struct {
	cache *stored.Cache
	index int
}

func (t decodedTile) ReadAt(dst []byte, offset int64) (n int, err error) {
	err = t.cache.Use(t.index, func(data []byte) { n = copy(dst, data[offset:]) })
	return n, err
}
