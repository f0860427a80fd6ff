package codec

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

var errBlosc = errors.New("their Blosc header is damaged, or not of version 1")

// The bits of a Blosc header's flags. The top three name the compressor.
const bloscShuffle, bloscStored, bloscBitShuffle, bloscUnsplit = 1, 2, 4, 16

var bloscCompressors = [...]func(dst, src []byte) error{bloscLZ, LZ4, decodeSnappy, Zlib, Zstd}

// Blosc decodes a chunk of Blosc 1.
func Blosc(dst, src []byte) error {
	const headerBytes, newestFormat = 16, 2
	le := binary.LittleEndian
	if len(src) < headerBytes || int64(le.Uint32(src[12:])) > int64(len(src)) {
		return errEndsEarly
	}
	flags, size, blockBytes := src[2], int(src[3]), int(le.Uint32(src[8:]))
	if src[0] > newestFormat || int(le.Uint32(src[4:])) != len(dst) || size == 0 || blockBytes <= 0 || int(flags>>5) >= len(bloscCompressors) {
		return errBlosc
	}
	if flags&bloscStored != 0 {
		return Enough(copy(dst, src[headerBytes:]), dst, nil)
	}
	spare := spareBlocks.Get().(*[]byte)
	defer spareBlocks.Put(spare)
	for starts := src[headerBytes:]; len(dst) > 0; starts = starts[4:] {
		if len(starts) < 4 || int64(le.Uint32(starts)) > int64(len(src)) {
			return errEndsEarly
		}
		block, splits := dst[:min(blockBytes, len(dst))], 1
		if flags&bloscUnsplit == 0 && size <= 16 && blockBytes/size >= 128 && len(block) == blockBytes {
			splits = size
		}
		shuffled := buffer.Resize(spare, len(block))
		if err := decodeSplits(shuffled, src[le.Uint32(starts):], splits, bloscCompressors[flags>>5]); err != nil {
			return err
		}
		switch {
		case flags&bloscShuffle != 0:
			Unshuffle(block, shuffled, size)
		case flags&bloscBitShuffle != 0 && len(block)/size%8 == 0:
			unshuffleBits(block, shuffled, size)
		default:
			copy(block, shuffled)
		}
		dst = dst[len(block):]
	}
	return nil
}

// decodeSplits decodes the equal parts of a block, each behind its length. One that is no shorter is stored as it is.
func decodeSplits(dst, src []byte, splits int, decode func(dst, src []byte) error) error {
	each := len(dst) / splits
	if each*splits != len(dst) {
		return errBlosc
	}
	for ; len(dst) > 0; dst = dst[each:] {
		if len(src) < 4 || int64(binary.LittleEndian.Uint32(src)) > int64(len(src)-4) {
			return errEndsEarly
		}
		part := src[4:][:binary.LittleEndian.Uint32(src)]
		if src = src[4+len(part):]; len(part) == each {
			copy(dst, part)
		} else if err := decode(dst[:each:each], part); err != nil {
			return err
		}
	}
	return nil
}

// LZ4 decodes one bare block.
func LZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	return Enough(n, dst, err)
}

func decodeSnappy(dst, src []byte) error {
	if n, err := snappy.DecodedLen(src); err != nil || n != len(dst) {
		return errBlosc
	}
	_, err := snappy.Decode(dst, src)
	return err
}

// bloscLZ decodes Blosc's own scheme. A token under 32 counts literals, and any other starts a match.
func bloscLZ(dst, src []byte) error {
	const furthest = 31<<8 | 255 // a distance of this says that more of it follows
	read, written := 0, 0
	next := func() (b int) {
		if read++; read <= len(src) {
			b = int(src[read-1])
		}
		return b
	}
	for token := next() & 31; read <= len(src); token = next() {
		if token < 32 {
			written += copy(dst[written:], src[read:min(len(src), read+token+1)])
			read += token + 1
			continue
		}
		length := token>>5 + 2
		for more := 255; token>>5 == 7 && more == 255; length += more {
			more = next()
		}
		distance := token&31<<8 | next()
		if distance == furthest {
			distance += next()<<8 | next()
		}
		if distance >= written || length > len(dst)-written {
			return errors.New("they refer to what is not there")
		}
		for end := written + length; written < end; written++ {
			dst[written] = dst[written-distance-1]
		}
	}
	return Enough(written, dst, nil)
}
