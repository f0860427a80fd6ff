package batch

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// blockSize is small enough for most of a band's rows to be whole blocks.
const blockSize = 128 << 10

// blockSums are the checksums of a file's blocks, with 0 for those that are not known.
// They let a file be summed while it is written, in any order.
type blockSums struct {
	mu   sync.Mutex
	sums []uint64
}

// note takes in data that was written at offset.
func (b *blockSums) note(data []byte, offset int64) {
	for len(data) > 0 {
		block, n := int(offset/blockSize), min(len(data), int(blockSize-offset%blockSize))
		var sum uint64
		if n == blockSize {
			sum = xxhash.Sum64(data[:n])
		}
		b.mu.Lock()
		b.sums = append(b.sums, make([]uint64, max(0, block+1-len(b.sums)))...)
		b.sums[block] = sum
		b.mu.Unlock()
		data, offset = data[n:], offset+int64(n)
	}
}

// total returns the Content of a file's first size bytes, or 0 if the blocks that are not known cannot be read.
func (b *blockSums) total(ctx context.Context, path string, size int64) uint64 {
	f, err := openRegular(path)
	if err != nil {
		return 0
	}
	defer func() { _ = f.Close() }()
	buffer := readBuffers.Get().(*[blockSize]byte)
	defer readBuffers.Put(buffer)
	var all []byte
	for block := int64(0); block*blockSize < size; block++ {
		var sum uint64
		if block < int64(len(b.sums)) {
			sum = b.sums[block]
		}
		if sum == 0 {
			data := buffer[:min(blockSize, size-block*blockSize)]
			if n, _ := f.ReadAt(data, block*blockSize); n < len(data) || ctx.Err() != nil {
				return 0
			}
			sum = xxhash.Sum64(data)
		}
		all = binary.LittleEndian.AppendUint64(all, sum)
	}
	return xxhash.Sum64(all)
}

// checksum returns the Content of a file's first size bytes, or 0 if they cannot be read.
func checksum(ctx context.Context, path string, size int64) uint64 {
	return new(blockSums).total(ctx, path, size)
}
