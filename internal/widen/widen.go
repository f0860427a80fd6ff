// Package widen converts the integers that files store to float32 samples.
package widen

import "github.com/orientpipe/orientpipe/internal/kernel"

type widenArgs struct {
	dst []float32
	src []byte
	// mask keeps the bits that count, of which sign is the highest, or 0 in an unsigned integer.
	mask, sign uint32
}

func (a *widenArgs) store(k *kernel.Builder, v kernel.Value) {
	sign := k.IntParam(&a.sign)
	k.Store(&a.dst, v.And(k.IntParam(&a.mask)).Xor(sign).ToFloat().Sub(sign.ToFloat()))
}

var (
	widen8  = kernel.Define("widen8", func(k *kernel.Builder, a *widenArgs) { a.store(k, k.Bytes(&a.src, 1).Load()) })
	widen16 = kernel.Define("widen16", func(k *kernel.Builder, a *widenArgs) { a.store(k, k.Bytes(&a.src, 2).Load()) })

	widen16Swapped = kernel.Define("widen16Swapped", func(k *kernel.Builder, a *widenArgs) {
		v := k.Bytes(&a.src, 2).Load()
		a.store(k, v.ShiftLeft(8).Or(v.ShiftRight(8)))
	})
)

// Integer is a type of 1 or 2 Bytes, whose lowest Bits count.
type Integer struct {
	Bytes, Bits       int
	Signed, BigEndian bool
}

// Uint8 converts len(dst) bytes of src to samples.
func Uint8(dst []float32, src []byte) { Integer{Bytes: 1, Bits: 8}.Convert(dst, src) }

// Uint16 converts len(dst) 16-bit integers of src to samples.
func Uint16(dst []float32, src []byte, bigEndian bool) {
	Integer{Bytes: 2, Bits: 16, BigEndian: bigEndian}.Convert(dst, src)
}

// Convert converts len(dst) integers of src to samples.
func (n Integer) Convert(dst []float32, src []byte) {
	k, a := widen8, widenArgs{dst: dst, src: src, mask: 1<<n.Bits - 1}
	if n.Bytes == 2 {
		if k = widen16; n.BigEndian {
			k = widen16Swapped
		}
	}
	if n.Signed {
		a.sign = 1 << (n.Bits - 1)
	}
	whole := len(dst) / kernel.Block * kernel.Block
	k.Run(&a, whole)
	if whole < len(dst) { // these slices have no spare capacity
		var in [2 * kernel.Block]byte
		var out [kernel.Block]float32
		copy(in[:], src[n.Bytes*whole:n.Bytes*len(dst)])
		k.Run(&widenArgs{out[:], in[:], a.mask, a.sign}, kernel.Block)
		copy(dst[whole:], out[:])
	}
}
