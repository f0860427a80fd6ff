package stored

import (
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// memoryOf returns the bytes that samples occupy.
func memoryOf(samples []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(samples))), 4*len(samples))
}

// LittleEndianBytes returns samples as files hold them, without a copy if the processor agrees.
func LittleEndianBytes(samples []float32) []byte {
	if cpu.IsBigEndian {
		data, _ := binary.Append(nil, binary.LittleEndian, samples) // fails only for other types
		return data
	}
	return memoryOf(samples)
}

// Accumulate adds to each byte of a row the sum of those that are multiples of step before it.
// It undoes TIFF's horizontal predictor and PNG's Sub filter. Inlined, its sum leaves the registers.
//
//go:noinline
func Accumulate(row []byte, step int) {
	for first := range uint(step) {
		var sum byte
		for i := first; i < uint(len(row)); i += uint(step) {
			sum += row[i]
			row[i] = sum
		}
	}
}
