package nd2

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// node is an item of metadata. A nil one stands for any that is absent.
type node struct {
	name     string
	number   float64
	text     string
	data     []byte
	children []*node
}

// at follows a path of names, taking the first child of each.
func (n *node) at(path ...string) *node {
	for _, name := range path {
		i := slices.IndexFunc(n.all(), func(child *node) bool { return child.name == name })
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) float(name string) float64 { return cmp.Or(n.at(name), &node{}).number }
func (n *node) string(name string) string { return cmp.Or(n.at(name), &node{}).text }

// int is never negative, and is too small for a product of two to overflow.
func (n *node) int(name string) int {
	if v := n.float(name); v > 0 {
		return int(min(v, math.MaxInt32))
	}
	return 0
}

// enables reports whether a list of switches has item i on. Those that are not in it are.
func (n *node) enables(i int) bool {
	switch {
	case n != nil && i < len(n.data):
		return n.data[i] != 0
	case i < len(n.all()):
		return n.children[i].number != 0
	}
	return true
}

const itemText, itemBytes, itemLevel, itemDeflated = 8, 9, 11, 76

var itemNumbers = map[byte]stored.Number{
	1: {Bits: 8}, 2: {Kind: stored.Signed, Bits: 32}, 3: {Bits: 32}, 4: {Kind: stored.Signed, Bits: 64},
	5: {Bits: 64}, 6: {Kind: stored.Float, Bits: 64}, 7: {Bits: 64},
}

var errTree = damaged("its metadata cannot be read")

// parseItems reads items until data end, or until there are count.
func parseItems(data []byte, count, depth int) (items []*node, err error) {
	const deepest, mostInflated, deflatedFrom = 64, 64 << 20, 12
	for len(data) > 2 && len(items) < count {
		if depth > deepest {
			return nil, errTree
		}
		if data[0] == itemDeflated {
			r, err := zlib.NewReader(bytes.NewReader(data[min(deflatedFrom, len(data)):]))
			if err == nil {
				data, err = io.ReadAll(io.LimitReader(r, mostInflated))
			}
			if depth += deepest / 2; err != nil { // or each could hold another
				return nil, errTree
			}
			continue
		}
		item, length, err := parseItem(data, depth)
		if err != nil {
			return nil, err
		}
		items, data = append(items, item), data[min(length, len(data)):]
	}
	return items, nil
}

func parseItem(data []byte, depth int) (n *node, length int, err error) {
	start := 2 + 2*int(data[1])
	if start > len(data) {
		return nil, 0, errTree
	}
	n = &node{name: stored.UTF16(data[2:start])}
	switch number, value := itemNumbers[data[0]], data[start:]; {
	case number.Bits > 0 && len(value) >= number.Bits/8:
		var v [1]float64
		number.Float64s(v[:], value)
		n.number, length = v[0], number.Bits/8
	case data[0] == itemText:
		for length+2 <= len(value) && le.Uint16(value[length:]) != 0 {
			length += 2
		}
		n.text, length = stored.UTF16(value[:length]), length+2
	case data[0] == itemBytes && len(value) >= 8 && le.Uint64(value) <= uint64(len(value)-8):
		n.data = value[8:][:le.Uint64(value)]
		length = 8 + len(n.data)
	case data[0] == itemLevel && len(value) >= 12 && le.Uint64(value[4:]) >= uint64(start+12) && le.Uint64(value[4:]) <= uint64(len(data)):
		count, end := int(le.Uint32(value)), int(le.Uint64(value[4:]))
		n.children, err = parseItems(data[start+12:end], count, depth+1)
		length = end - start + 8*count // an index of the children follows them
	default:
		return nil, 0, errTree
	}
	return n, start + length, err
}
