package tiff

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/codec"
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

func (d *directory) jpegCodec(l *stored.Layout) (scheme, error) {
	const maxTables = 1 << 16
	if l.Bits != 8 {
		return scheme{}, unsupported(fmt.Sprintf("%d-bit JPEG compression", l.Bits))
	}
	// The tables are a JPEG of their own, which each block continues.
	start := []byte("\xff\xd8")
	if tables := d.bytes(tagJPEGTables, maxTables); len(tables) > 4 {
		start = bytes.TrimSuffix(tables, []byte("\xff\xd9"))
	}
	if l.Interleaved == 4 { // without Adobe's marker, the decoder refuses four components
		start = append(slices.Clip(start), "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"...)
	}
	samples, width, wantRGB := l.Interleaved, l.BlockWidth, d.photometric() == rgb
	return scheme{"JPEG", codec.MaxJPEGRatio * int64(samples), func(dst, src []byte) error {
		return codec.JPEG(dst, slices.Concat(start, src[min(2, len(src)):]), width, samples, wantRGB)
	}}, nil
}
