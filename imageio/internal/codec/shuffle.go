package codec

import (
	"encoding/binary"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

var spareBlocks = sync.Pool{New: func() any { return new([]byte) }}

// Unshuffle makes numbers of some size from all their first bytes, then all their second ones, and so on.
func Unshuffle(dst, src []byte, size int) {
	count := len(src) / size
	copy(dst[count*size:], src[count*size:])
	if size == 2 {
		high := src[count : 2*count]
		for i, low := range src[:count] {
			binary.LittleEndian.PutUint16(dst[2*i:], uint16(low)|uint16(high[i])<<8)
		}
		return
	}
	for place := range size {
		for i, b := range src[place*count:][:count] {
			dst[i*size+place] = b
		}
	}
}

// Unshuffled returns the decoder that applies Unshuffle to what another gives.
func Unshuffled(decode func(dst, src []byte) error, size int) func(dst, src []byte) error {
	return func(dst, src []byte) error {
		spare := spareBlocks.Get().(*[]byte)
		defer spareBlocks.Put(spare)
		shuffled := buffer.Resize(spare, len(dst))
		err := decode(shuffled, src)
		Unshuffle(dst, shuffled, size)
		return err
	}
}

// unshuffleBits is Unshuffle for bits, on a multiple of 8 numbers.
func unshuffleBits(dst, src []byte, size int) {
	groups := len(src) / size / 8
	copy(dst[8*groups*size:], src[8*groups*size:])
	for place := range size {
		planes := src[8*place*groups:]
		for group := range groups {
			var x uint64
			for bit := range 8 {
				x |= uint64(planes[bit*groups+group]) << (8 * bit)
			}
			// An 8 x 8 transposition, by swapping blocks of 1, 2 and 4 bits.
			t := (x ^ x>>7) & 0x00aa00aa00aa00aa
			x ^= t ^ t<<7
			t = (x ^ x>>14) & 0x0000cccc0000cccc
			x ^= t ^ t<<14
			t = (x ^ x>>28) & 0x00000000f0f0f0f0
			x ^= t ^ t<<28
			for i := range 8 {
				dst[(8*group+i)*size+place] = byte(x >> (8 * i))
			}
		}
	}
}
