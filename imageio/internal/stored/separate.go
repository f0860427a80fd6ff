package stored

import "encoding/binary"

// separated returns a layout that picks one channel out of its interleaved neighbours once, and keeps it,
// rather than at every pass. It is nil unless l is such a channel, and small enough to keep.
func (l *Layout) separated() *Layout {
	const blockBytes = 1 << 20
	size, stride, rowBytes := l.Bits/8, l.Interleaved*l.Bits/8, l.RowBytes()
	_, isStream := l.File.(*Stream)
	if isStream || l.Decode != nil || len(l.Blocks) != 1 || l.Interleaved < 2 || len(l.Samples) != 1 || l.Bits%8 != 0 ||
		l.BlockWidth != l.Width || Product(l.Width, l.Height, size) > 2*cacheBytes {
		return nil
	}
	own, first := *l, l.Samples[0]*size
	own.Interleaved, own.RowStride, own.Samples, own.Blocks = 1, 0, []int{0}, nil
	own.BlockHeight = min(l.Height, max(1, blockBytes/rowBytes))
	for y := 0; y < l.Height; y += own.BlockHeight {
		rows := min(own.BlockHeight, l.Height-y)
		own.Blocks = append(own.Blocks, Block{l.Blocks[0].Offset + int64(y)*int64(rowBytes), int64(rows-1)*int64(rowBytes) + int64(l.Width*stride)})
	}
	width := l.Width * size
	own.Decode = func(dst, src []byte) error {
		for y := range len(dst) / width {
			pick(dst[y*width:][:width], src[y*rowBytes+first:], size, stride)
		}
		return nil
	}
	return &own
}

// pick fills dst with numbers of that size, which lie stride bytes apart in src.
func pick(dst, src []byte, size, stride int) {
	from := 0
	for ; size == 2 && len(dst) >= 8; dst, from = dst[8:], from+4*stride { // the usual size, four at a time
		at := func(i int) uint64 { return uint64(binary.LittleEndian.Uint16(src[from+i*stride:])) << (16 * i) }
		binary.LittleEndian.PutUint64(dst, at(0)|at(1)|at(2)|at(3))
	}
	for to := 0; to < len(dst); to, from = to+size, from+stride {
		for i := range size {
			dst[to+i] = src[from+i]
		}
	}
}
