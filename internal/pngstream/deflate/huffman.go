package deflate

import (
	"math/bits"
	"slices"
)

// code is a Huffman code's bits, in the order that they are written, above five bits of length.
type code uint32

const lengthBits = 5

func (c code) length() uint { return uint(c & (1<<lengthBits - 1)) }
func (c code) bits() uint64 { return uint64(c >> lengthBits) }

// then returns c followed by next.
func (c code) then(next code) code {
	return c + next>>lengthBits<<(lengthBits+c.length()) + code(next.length())
}

// buildCodes makes the canonical Huffman code for counts, of which at least two are not 0.
// No code is longer than limit, and symbols that do not occur get none.
func buildCodes(codes []code, counts []int, limit int) {
	const symbolBits = 9
	var space [symbols]int
	used, total := space[:0], 0
	for symbol, n := range counts {
		if n > 0 {
			used, total = append(used, n<<symbolBits|symbol), total+n
		}
	}
	slices.Sort(used)
	var weights, depths [2 * symbols]int
	// Counting the rarest symbols as a little commoner flattens the tree, at almost no cost.
	for floor := max(1, total>>limit); ; floor *= 2 {
		for i, v := range used {
			weights[i] = max(v>>symbolBits, floor)
		}
		if treeDepths(depths[:], weights[:], len(used)); slices.Max(depths[:len(used)]) <= limit {
			break
		}
	}
	clear(codes)
	var next [maxLength + 2]int // the first code of each length
	for i, v := range used {
		codes[v&(1<<symbolBits-1)] = code(depths[i])
		next[depths[i]+1]++
	}
	for length := 1; length <= limit; length++ {
		next[length] = (next[length] + next[length-1]) << 1
	}
	for symbol, c := range codes {
		if length := c.length(); length > 0 {
			codes[symbol] |= code(bits.Reverse16(uint16(next[length]))>>(16-length)) << lengthBits
			next[length]++
		}
	}
}

// treeDepths finds the depths in a Huffman tree of leaves whose weights are in rising order.
// Both slices have room after the leaves for the inner nodes.
func treeDepths(depths, weights []int, leaves int) {
	parents := depths
	leaf, inner, root := 0, leaves, 2*leaves-2
	for node := leaves; node <= root; node++ {
		weights[node] = 0
		for range 2 {
			lightest := &inner
			if leaf < leaves && (inner == node || weights[leaf] <= weights[inner]) {
				lightest = &leaf
			}
			weights[node] += weights[*lightest]
			parents[*lightest] = node
			*lightest++
		}
	}
	depths[root] = 0
	for node := root - 1; node >= 0; node-- {
		depths[node] = depths[parents[node]] + 1
	}
}
