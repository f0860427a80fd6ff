package stored

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/x448/float16"
	"golang.org/x/sys/cpu"

	"github.com/orientpipe/orientpipe/internal/widen"
)

// Kind is a family of number types.
type Kind int

// The kinds.
const (
	Unsigned Kind = iota
	Signed
	Float
)

// Number is the type of a sample. Integers have 1 to 64 bits, and floats 16, 32 or 64.
// Those that are not whole bytes are packed from the most significant bit, in either byte order.
type Number struct {
	Kind      Kind
	Bits      int
	BigEndian bool
	// Significant, unless it is 0, is how many of an integer's lowest bits count. It has at most 32.
	Significant int
}

// wide reports whether float32 cannot hold every such number.
func (n Number) wide() bool {
	if n.Kind == Float {
		return n.Bits > 32
	}
	return n.Bits > 24
}

// full returns the value of full intensity.
func (n Number) full() float64 {
	switch n.Kind {
	case Unsigned:
		return math.Ldexp(1, n.Bits) - 1
	case Signed:
		return math.Ldexp(1, n.Bits-1) - 1
	}
	return 1
}

// Float64s converts the first len(dst) numbers of src.
func (n Number) Float64s(dst []float64, src []byte) { unpack(n, dst, src, 0, 1, 0) }

type sample interface{ float32 | float64 }

// unpack converts numbers first, first+step and so on of src. It subtracts origin from wide ones,
// before anything is rounded.
func unpack[T sample](n Number, dst []T, src []byte, first, step int, origin float64) {
	if narrow, ok := any(dst).([]float32); ok && step == 1 && n.widen(narrow, src[first*n.Bits/8:]) {
		return
	}
	switch {
	case n.Kind == Unsigned && n.Bits == 8:
		for i := range dst {
			dst[i] = T(src[first+i*step])
		}
	case n.Kind != Float && n.Bits == 16:
		unpack16(n, dst, src[2*first:], 2*step)
	case n.Kind == Float && n.Bits == 16:
		for i := range dst {
			dst[i] = T(float16.Frombits(uint16(n.word(src, first+i*step))).Float32())
		}
	case n.Kind == Float && n.Bits == 32:
		for i := range dst {
			dst[i] = T(math.Float32frombits(n.uint32(src[4*(first+i*step):])))
		}
	case n.Kind == Float:
		for i := range dst {
			dst[i] = T(math.Float64frombits(n.uint64(src[8*(first+i*step):])) - origin)
		}
	default:
		unpackIntegers(n, dst, src, first, step, origin)
	}
	keepSignificant(n, dst, origin)
}

// widen converts adjacent numbers of the commonest types, and reports whether n is one.
func (n Number) widen(dst []float32, src []byte) bool {
	switch {
	case n.Kind != Float && (n.Bits == 8 || n.Bits == 16):
		widen.Integer{Bytes: n.Bits / 8, Bits: cmp.Or(n.Significant, n.Bits), Signed: n.Kind == Signed, BigEndian: n.BigEndian}.Convert(dst, src)
	case n.Kind == Float && n.Bits == 32 && n.BigEndian == cpu.IsBigEndian:
		copy(memoryOf(dst), src[:4*len(dst)])
	default:
		return false
	}
	return true
}

func unpack16[T sample](n Number, dst []T, src []byte, stepBytes int) {
	var swap int
	var sign int32
	if n.BigEndian {
		swap = 8
	}
	if n.Kind == Signed {
		sign = 1 << 15
	}
	for i := range dst {
		v := bits.RotateLeft16(binary.LittleEndian.Uint16(src[i*stepBytes:]), swap)
		dst[i] = T(int32(v) ^ sign - sign)
	}
}

func unpackIntegers[T sample](n Number, dst []T, src []byte, first, step int, origin float64) {
	unused := uint(64-n.Bits) & 63
	for i := range dst {
		v := n.word(src, first+i*step)
		high := int64(v >> 32)
		if n.Kind == Signed {
			signed := int64(v<<unused) >> unused
			v, high = uint64(signed), signed>>32
		}
		// Each half is exact in float64, and so is a result near the origin.
		dst[i] = T(float64(high)*(1<<32) - origin + float64(uint32(v)))
	}
}

func (n Number) uint32(src []byte) uint32 {
	if n.BigEndian {
		return binary.BigEndian.Uint32(src)
	}
	return binary.LittleEndian.Uint32(src)
}

func (n Number) uint64(src []byte) uint64 {
	if n.BigEndian {
		return binary.BigEndian.Uint64(src)
	}
	return binary.LittleEndian.Uint64(src)
}

// word returns the bits of number i.
func (n Number) word(src []byte, i int) uint64 {
	start, unused := uint(i*n.Bits), uint(64-n.Bits)&63
	src = src[start/8:]
	var padded [9]byte
	if len(src) < len(padded) {
		copy(padded[:], src)
		src = padded[:]
	}
	if n.Bits%8 == 0 && !n.BigEndian {
		return binary.LittleEndian.Uint64(src) << unused >> unused
	}
	return (binary.BigEndian.Uint64(src)<<(start%8) | uint64(src[8])>>(8-start%8)) >> unused
}

// keepSignificant drops the bits that do not count from numbers that have had origin subtracted.
func keepSignificant[T sample](n Number, row []T, origin float64) {
	if n.Significant == 0 {
		return
	}
	mask, sign := int64(1)<<n.Significant-1, int64(0)
	if n.Kind == Signed {
		sign = 1 << (n.Significant - 1)
	}
	for i, v := range row {
		row[i] = T(float64(int64(float64(v)+origin)&mask^sign-sign) - origin)
	}
}
