// Package codec has the decompressors that several formats share. Each fills dst from src, and may use dst's capacity.
package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// MaxZstdRatio is the most that Zstandard can shrink any data.
const MaxZstdRatio = 1 << 15

var errEndsEarly = errors.New("they end early")

// Enough turns the outcome of decoding n bytes into an error, if it is one.
func Enough(n int, dst []byte, err error) error {
	if n < len(dst) && (err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		return errEndsEarly
	}
	return err
}

// Explain says whose data a decoder has failed on, if it has.
func Explain(format string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot decode the %s's compressed data: %w", format, err)
}

// Fill reads all of dst.
func Fill(dst []byte, r io.Reader) error {
	n, err := io.ReadFull(r, dst)
	return Enough(n, dst, err)
}

var spareInflaters sync.Pool

// Zlib decodes deflate behind a zlib header, and tests its checksum.
func Zlib(dst, src []byte) (err error) {
	r, reused := spareInflaters.Get().(io.Reader)
	if reused {
		err = r.(zlib.Resetter).Reset(bytes.NewReader(src), nil)
	} else {
		r, err = zlib.NewReader(bytes.NewReader(src))
	}
	if err != nil {
		return err
	}
	defer spareInflaters.Put(r)
	return fillToEnd(dst, r)
}

// Gzip is Zlib for a gzip header.
func Gzip(dst, src []byte) error {
	r, err := gzip.NewReader(bytes.NewReader(src))
	if err != nil {
		return err
	}
	return fillToEnd(dst, r)
}

// fillToEnd reads on to where the checksum is tested. Some writers pad a block, and damage can lengthen it.
func fillToEnd(dst []byte, r io.Reader) error {
	if err := Fill(dst, r); err != nil {
		return err
	}
	_, err := io.CopyN(io.Discard, r, int64(4*cap(dst))+1<<20)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, errors.New("they are too long"))
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// Zstd decodes Zstandard.
func Zstd(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return Enough(len(out), dst, err)
}

// PackBits decodes runs of bytes.
func PackBits(dst, src []byte) error {
	n := 0
	for n < len(dst) && len(src) > 1 {
		switch header := int(int8(src[0])); {
		case header >= 0:
			end := min(header+2, len(src))
			n += copy(dst[n:], src[1:end])
			src = src[end:]
		case header > -128:
			for end := min(n+1-header, len(dst)); n < end; n++ {
				dst[n] = src[1]
			}
			src = src[2:]
		default:
			src = src[1:]
		}
	}
	return Enough(n, dst, nil)
}
