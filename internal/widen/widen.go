// Package widen converts the integers that files store to float32 samples.
package widen

import "github.com/orientpipe/orientpipe/internal/kernel"

type widenArgs struct {
	dst []float32
	src []byte
}

var (
	widen8 = kernel.Define("widen8", func(k *kernel.Builder, a *widenArgs) {
		k.Store(&a.dst, k.Bytes(&a.src, 1).Load().ToFloat())
	})
	widen16 = kernel.Define("widen16", func(k *kernel.Builder, a *widenArgs) {
		k.Store(&a.dst, k.Bytes(&a.src, 2).Load().ToFloat())
	})
	widen16Swapped = kernel.Define("widen16Swapped", func(k *kernel.Builder, a *widenArgs) {
		v := k.Bytes(&a.src, 2).Load()
		k.Store(&a.dst, v.ShiftLeft(8).Or(v.ShiftRight(8)).And(k.Bits(0xffff)).ToFloat())
	})
)

// Uint8 converts len(dst) bytes of src to samples.
func Uint8(dst []float32, src []byte) { convert(widen8, dst, src, 1) }

// Uint16 converts len(dst) 16-bit integers of src to samples.
func Uint16(dst []float32, src []byte, bigEndian bool) {
	if bigEndian {
		convert(widen16Swapped, dst, src, 2)
	} else {
		convert(widen16, dst, src, 2)
	}
}

// convert sends the last, partial block through a copy, since these slices have no spare capacity.
func convert(k *kernel.Kernel[widenArgs], dst []float32, src []byte, size int) {
	whole := len(dst) / kernel.Block * kernel.Block
	k.Run(&widenArgs{dst, src}, whole)
	if whole < len(dst) {
		var in [2 * kernel.Block]byte
		var out [kernel.Block]float32
		copy(in[:], src[size*whole:size*len(dst)])
		k.Run(&widenArgs{out[:], in[:]}, kernel.Block)
		copy(dst[whole:], out[:])
	}
}
