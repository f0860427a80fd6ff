package tiff

import (
	"bytes"
	"fmt"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/lzw"

	"github.com/orientpipe/orientpipe/imageio/internal/codec"
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

const (
	compressionNone       = 1
	compressionRunLength  = 2
	compressionGroup3     = 3
	compressionGroup4     = 4
	compressionLZW        = 5
	compressionJPEG       = 7
	compressionDeflate    = 8
	compressionPackBits   = 32773
	compressionOldDeflate = 32946
	compressionOldZstd    = 34926
	compressionZstd       = 50000
)

// scheme is a compression scheme.
type scheme struct {
	name string
	// maxRatio is the most that the scheme can shrink any data, which bounds what a block may claim.
	maxRatio int64
	decode   func(dst, src []byte) error
}

// codec returns what turns l's blocks into plain samples, and sets the byte order that they then have.
func (d *directory) codec(l *stored.Layout) (scheme, error) {
	number := d.int(tagCompression, compressionNone)
	c, err := d.compression(number, l)
	if err != nil {
		return c, err
	}
	reversed := d.int(tagFillOrder, 1) == 2 && number != compressionJPEG
	if number == compressionNone && !reversed {
		return scheme{maxRatio: 1}, nil
	}
	var restore func(block []byte)
	if number != compressionNone && number != compressionJPEG && number != compressionPackBits { // as libtiff and ImageJ do
		if restore, err = predictor(d.int(tagPredictor, 1), l); err != nil {
			return c, err
		}
	}
	name, decompress := c.name, c.decode
	c.decode = func(dst, src []byte) error {
		for i := 0; reversed && i < len(src); i++ {
			src[i] = bits.Reverse8(src[i])
		}
		if err := decompress(dst, src); err != nil {
			return fmt.Errorf("cannot decode the TIFF's %s data: %w", name, err)
		}
		if restore != nil {
			restore(dst)
		}
		return nil
	}
	return c, nil
}

func (d *directory) compression(number int, l *stored.Layout) (scheme, error) {
	switch number {
	case compressionNone:
		return scheme{"uncompressed", 1, func(dst, src []byte) error { return codec.Enough(copy(dst, src), dst, nil) }}, nil
	case compressionLZW:
		return scheme{"LZW", 4096, decodeLZW}, nil
	case compressionDeflate, compressionOldDeflate:
		return scheme{"deflate", stored.MaxDeflateRatio, codec.Zlib}, nil
	case compressionZstd, compressionOldZstd:
		return scheme{"zstd", codec.MaxZstdRatio, codec.Zstd}, nil
	case compressionPackBits:
		return scheme{"PackBits", 64, codec.PackBits}, nil
	case compressionJPEG:
		return d.jpegCodec(l)
	case compressionRunLength, compressionGroup3, compressionGroup4:
		return d.faxCodec(number, l)
	}
	name, known := map[int]string{
		6: "old-style JPEG", 33003: "JPEG 2000", 33004: "JPEG 2000", 33005: "JPEG 2000",
		34712: "JPEG 2000", 22610: "JPEG XR", 34887: "LERC", 34925: "LZMA", 34933: "PNG", 50001: "WebP",
		50002: "JPEG XL", 52546: "JPEG XL",
	}[number]
	if !known {
		name = fmt.Sprintf("type %d", number)
	}
	return scheme{}, unsupported(name + " compression")
}

var spareLZW = sync.Pool{New: func() any { return new(lzw.Reader) }}

func decodeLZW(dst, src []byte) error {
	r := spareLZW.Get().(*lzw.Reader)
	defer spareLZW.Put(r)
	// Before TIFF 5.0 the codes were packed as in GIF, which the opening clear code gives away.
	old := len(src) > 1 && src[0] == 0 && src[1]&1 == 1
	order := lzw.MSB
	if old {
		order = lzw.LSB
	}
	r.SetAldusCompatible(!old)
	r.Reset(bytes.NewReader(src), order, 8)
	return codec.Fill(dst, r)
}

func (d *directory) faxCodec(number int, l *stored.Layout) (scheme, error) {
	const twoDimensional = 1
	if l.Bits*l.Interleaved != 1 {
		return scheme{}, damaged("fax compression needs one bit a pixel")
	}
	fax := codec.Fax{Width: l.BlockWidth, Marked: number == compressionGroup3}
	fax.Relative = number == compressionGroup4 || fax.Marked && d.int(tagT4Options, 0)&twoDimensional != 0
	return scheme{"CCITT fax", 8 * int64(l.RowBytes()), fax.Decode}, nil // a row can be one bit
}
