// Package deflate writes the part of RFC 1951 that suits filtered picture rows: Huffman-coded
// bytes, and runs of one byte. That is zlib's Z_RLE strategy, which Go's deflate libraries lack:
// their Huffman-only mode spends a bit on every byte of a flat area, and their searching
// modes are several times slower on photographs.
package deflate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	endOfBlock = 256
	symbols    = 286
	minRun     = 3
	maxRun     = 258
	// maxLength lets two codes share a table entry, and four a machine word.
	maxLength = 13
)

// nextRun returns the first long stretch of data[from:] in which each byte repeats the one
// before it. If there is none, both ends are len(data).
func nextRun(data []byte, from int) (start, end int) {
	from = max(from, 1)
	changes := func(i int) uint64 {
		window := data[i-1 : i+8 : i+8]
		return binary.LittleEndian.Uint64(window) ^ binary.LittleEndian.Uint64(window[1:])
	}
	for start = from; start+8 <= len(data) && changes(start) != 0; {
		start += 8
	}
	if start+8 > len(data) {
		return len(data), len(data)
	}
	for end = start + 8; end+8 <= len(data) && changes(end) == 0; {
		end += 8
	}
	for end < len(data) && data[end] == data[end-1] {
		end++
	}
	for start > from && data[start-1] == data[start-2] {
		start--
	}
	return start, end
}

// firstMatch splits a match off a run. It returns the match's length, its symbol, and the bits
// that follow the symbol (RFC 1951, section 3.2.5).
func firstMatch(run int) (length, symbol int, extra code) {
	if run == maxRun || run >= maxRun+minRun {
		return maxRun, symbols - 1, 0
	}
	if run > maxRun {
		run -= minRun
	}
	n := uint(run - minRun)
	extraBits := max(bits.Len(n), 3) - 3
	return run, endOfBlock + 1 + 4*extraBits + int(n>>extraBits), code(n&(1<<extraBits-1))<<lengthBits | code(extraBits)
}

// Counts is how often each symbol is needed.
type Counts [symbols]int

// Add counts the symbols that Encoder.Write would use for data.
func (c *Counts) Add(data []byte) {
	for done := 0; done < len(data); {
		start, end := nextRun(data, done)
		for _, b := range data[done:start] {
			c[b]++
		}
		for start < end {
			length, symbol, _ := firstMatch(end - start)
			c[symbol]++
			start += length
		}
		done = end
	}
}

// Bits estimates the length of the counted data when coded.
func (c *Counts) Bits() int {
	total, sum := 0, 0
	for _, n := range c {
		total += n
	}
	for _, n := range c {
		if n > 0 {
			// A float's bits are nearly its logarithm, and the same on every processor.
			const one = 1 << 23
			sum += n * max(one, int(math.Float32bits(float32(total)/float32(n))-math.Float32bits(1))) / one
		}
	}
	return sum
}

// AllowAll makes counts that come from a sample fit for any data.
func (c *Counts) AllowAll() {
	for i := range c {
		c[i] = 4*c[i] + 1
	}
}

// Encoder writes one block at a time. Its zero value is ready.
type Encoder struct {
	codes   [symbols]code
	pairs   [1 << 16]code // for two bytes at once
	out     []byte
	pending uint64 // the bits that do not yet fill a byte of out
	count   uint
}

// Start begins a block after dst, for data that need only symbols that were counted.
// At least one was.
func (e *Encoder) Start(dst []byte, counts *Counts) {
	counts[endOfBlock] = 1
	buildCodes(e.codes[:], counts[:], maxLength)
	for b, second := range e.codes[:256] {
		if second == 0 {
			continue
		}
		row := (*[256]code)(e.pairs[b<<8:])
		for a, first := range (*[256]code)(e.codes[:]) {
			row[a] = first.then(second)
		}
	}
	e.out, e.pending, e.count = dst, 0, 0
	e.writeHeader()
}

// writeHeader describes the codes (RFC 1951, section 3.2.7).
func (e *Encoder) writeHeader() {
	const dynamicBlock, distances, lengthLimit = 0b100, 2, 7
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	counts := [len(order)]int{1: distances} // each distance takes one bit; only the first is used
	for _, c := range e.codes {
		counts[c.length()]++
	}
	var lengths [len(order)]code
	buildCodes(lengths[:], counts[:], lengthLimit)
	e.put(dynamicBlock, 3)
	e.put(symbols-257, 5)
	e.put(distances-1, 5)
	e.put(uint64(len(order)-4), 4)
	for _, length := range order {
		e.put(uint64(lengths[length].length()), 3)
	}
	for _, c := range e.codes {
		e.putCode(lengths[c.length()])
	}
	for range distances {
		e.putCode(lengths[1])
	}
}

func (e *Encoder) put(value uint64, length uint) {
	e.pending |= value << e.count
	e.count += length
	whole := e.count / 8
	e.out = binary.LittleEndian.AppendUint64(e.out, e.pending)[:len(e.out)+int(whole)]
	e.pending, e.count = e.pending>>(8*whole), e.count%8
}

func (e *Encoder) putCode(c code) { e.put(c.bits(), c.length()) }

// Write adds data to the block.
func (e *Encoder) Write(data []byte) {
	for done := 0; done < len(data); {
		start, end := nextRun(data, done)
		e.writeLiterals(data[done:start])
		for start < end {
			length, symbol, extra := firstMatch(end - start)
			const distanceOne = code(1) // a single 0 bit
			e.putCode(e.codes[symbol].then(extra).then(distanceOne))
			start += length
		}
		done = end
	}
}

// writeLiterals is the hot loop: put, for four bytes at a time, with its state in registers.
func (e *Encoder) writeLiterals(data []byte) {
	out := e.out
	if room := 2*len(data) + 8; cap(out)-len(out) < room {
		out = slices.Grow(out, max(room, cap(out))) // append's slower growth would leave far more garbage
	}
	n, pending, count := uint(len(out)), e.pending, e.count
	out = out[:cap(out)]
	i := 0
	for ; i < len(data)-3; i += 4 {
		four := binary.LittleEndian.Uint32(data[i : i+4 : i+4])
		a, b := e.pairs[uint16(four)], e.pairs[four>>16]
		pending |= (a.bits() | b.bits()<<a.length()) << (count & 63)
		count += a.length() + b.length()
		binary.LittleEndian.PutUint64(out[n:n+8:n+8], pending)
		n += count / 8
		pending >>= count & 56
		count %= 8
	}
	e.out, e.pending, e.count = out[:n], pending, count
	for _, b := range data[i:] {
		e.putCode(e.codes[b])
	}
}

// Finish ends the block on a byte boundary, so that any other can follow, and returns dst with
// the block appended. The stream still needs a final block.
func (e *Encoder) Finish() []byte {
	e.putCode(e.codes[endOfBlock])
	e.put(0, 3) // an empty stored block is padded to a byte
	e.put(0, -e.count%8)
	out := e.out
	e.out = nil
	return append(out, 0, 0, 0xff, 0xff)
}
