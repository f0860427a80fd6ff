// Package buffer allocates and reuses slices of numbers. Big ones lie on huge pages where the system offers them
// on request: a buffer that is swept in column strips otherwise takes a page walk for every row of every strip.
package buffer

import "unsafe"

const hugePage = 2 << 20

// Make returns n zeros.
func Make[T any](n int) []T {
	buffer := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(*new(T))); bytes >= hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(&buffer[0])), bytes)
		skip := int(-uintptr(unsafe.Pointer(&memory[0])) % hugePage)
		advise(memory[skip:][:(bytes-skip)/hugePage*hugePage])
	}
	return buffer
}

// Resize gives *buffer the length n, in its own memory if that is enough, and returns it. Its values are arbitrary.
func Resize[T any](buffer *[]T, n int) []T {
	if cap(*buffer) < n {
		*buffer = Make[T](n + n/16) // so that slightly longer ones fit too
	}
	*buffer = (*buffer)[:n]
	return *buffer
}

// Fill sets every element, by copies of doubling length, which beat a loop.
func Fill[T any](buffer []T, value T) {
	if len(buffer) == 0 {
		return
	}
	buffer[0] = value
	for filled := 1; filled < len(buffer); filled *= 2 {
		copy(buffer[filled:], buffer[:filled])
	}
}
