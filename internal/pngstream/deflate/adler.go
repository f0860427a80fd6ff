package deflate

import "encoding/binary"

const adlerModulus = 65521

// Adler is the Adler-32 checksum (RFC 1950) of a piece of a stream. Unlike hash/adler32 it can
// join pieces that were summed apart, and it adds eight bytes at a time.
type Adler struct {
	length   uint64
	sum      uint64 // of the bytes
	weighted uint64 // of each byte times its distance from the end, the last counting once
}

// Join appends the piece that follows.
func (a *Adler) Join(next Adler) {
	a.weighted = (a.weighted + next.length*a.sum + next.weighted) % adlerModulus
	a.sum = (a.sum + next.sum) % adlerModulus
	a.length = (a.length + next.length) % adlerModulus
}

// Value returns the checksum of a stream that is just this piece.
func (a *Adler) Value() uint32 {
	return uint32((a.weighted+a.length)%adlerModulus<<16 | (a.sum+1)%adlerModulus)
}

// Add takes in data, which must be under 256 MiB so that the sums cannot overflow.
func (a *Adler) Add(data []byte) {
	const (
		block    = 128 // as many bytes as the 16-bit lanes below can take
		lowBytes = 0x00ff00ff00ff00ff
		lowWords = 0x0000ffff0000ffff
		allLanes = 0x0001000100010001 // a product's top lane is the sum of the lanes
		byLane   = 0x0000000100020003 // the same, weighted by 0, 1, 2 and 3
	)
	piece := Adler{length: uint64(len(data))}
	for ; len(data) >= block; data = data[block:] {
		var both, odd, earlier uint64
		add := func(word []byte) {
			v := binary.LittleEndian.Uint64(word)
			earlier += both
			odd += v >> 8 & lowBytes
			both += v&lowBytes + v>>8&lowBytes
		}
		for i := 0; i < block; i += 32 {
			words := data[i : i+32 : i+32]
			add(words)
			add(words[8:])
			add(words[16:])
			add(words[24:])
		}
		sum := both * allLanes >> 48
		earlier = earlier&lowWords + earlier>>16&lowWords
		positions := 2*(both*byLane>>48) + odd*allLanes>>48
		piece.weighted += block*piece.sum + 8*(earlier>>32+earlier&0xffffffff+sum) - positions
		piece.sum += sum
	}
	for _, v := range data {
		piece.sum += uint64(v)
		piece.weighted += piece.sum
	}
	a.Join(piece)
}
