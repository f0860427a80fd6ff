package zarr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/codec"
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/buffer"
)

// codecs is how a chunk's bytes are stored: perhaps compressed, and then perhaps followed by a checksum.
type codecs struct {
	decompress func(dst, src []byte) error
	checksum   bool
}

var compressors = map[string]func(dst, src []byte) error{
	"blosc": codec.Blosc, "gzip": codec.Gzip, "zlib": codec.Zlib, "zstd": codec.Zstd,
	"lz4": func(dst, src []byte) error { return codec.LZ4(dst, src[min(4, len(src)):]) }, // behind its decoded length
}

func unsupportedCodec(name string) error {
	return stored.Unsupported(fmt.Sprintf("a Zarr stored with %q", name), "one with Blosc, zstd or gzip")
}

func (c *codecs) add(name string) error {
	switch decompress := compressors[strings.TrimPrefix(name, "numcodecs.")]; {
	case name == "crc32c" && !c.checksum:
		c.checksum = true
	case decompress != nil && c.decompress == nil && !c.checksum:
		c.decompress = decompress
	default:
		return unsupportedCodec(name)
	}
	return nil
}

func (c codecs) plain() bool { return c.decompress == nil && !c.checksum }

func (c codecs) decode(dst, src []byte) error {
	if end := len(src) - crc32.Size; c.checksum {
		if end < 0 || crc32.Checksum(src[:end], crc32.MakeTable(crc32.Castagnoli)) != binary.LittleEndian.Uint32(src[end:]) {
			return damaged("a checksum does not match")
		}
		src = src[:end]
	}
	if c.decompress != nil {
		return codec.Explain("Zarr", c.decompress(dst, src))
	}
	if copy(dst, src) < len(dst) {
		return stored.ErrTruncated
	}
	return nil
}

// shardIndex says how a shard lists the offset and length of each of its chunks.
type shardIndex struct {
	codecs
	atStart bool
}

func newShardIndex(steps []extension, location string) (*shardIndex, error) {
	index := &shardIndex{atStart: location == "start"}
	for _, step := range steps {
		if index.checksum = index.checksum || step.Name == "crc32c"; step.Name != "crc32c" && (step.Name != "bytes" || step.Configuration.Endian == "big") {
			return nil, unsupportedCodec(step.Name + " for a shard's index")
		}
	}
	return index, nil
}

// locate returns the range of a shard's nth chunk among count, or fs.ErrNotExist.
func (s *shardIndex) locate(file *io.SectionReader, nth, count int64) (b stored.Block, err error) {
	const entryBytes = 16
	index := stored.Block{Length: stored.Product(entryBytes, count)}
	if s.checksum {
		index.Length += crc32.Size
	}
	if index.Length > file.Size() {
		return b, stored.ErrTruncated
	}
	if !s.atStart {
		index.Offset = file.Size() - index.Length
	}
	err = stored.WithBytes(file, index, func(data []byte) error {
		b = stored.Block{Offset: int64(binary.LittleEndian.Uint64(data[entryBytes*nth:])), Length: int64(binary.LittleEndian.Uint64(data[entryBytes*nth+8:]))}
		return s.decode(nil, data)
	})
	switch {
	case err == nil && b == stored.Block{Offset: -1, Length: -1}:
		return b, fs.ErrNotExist
	case err == nil && (b.Offset < 0 || b.Length < 0 || b.Length > file.Size()-b.Offset):
		return b, stored.ErrTruncated
	}
	return b, err
}

// withChunk lends a function the stored bytes of the chunk with those indices, and reports whether it was ever written.
func (a *array) withChunk(indices []int, use func(*io.SectionReader) error) (bool, error) {
	key, nth, count := []string{a.prefix}, int64(0), int64(1)
	for axis, index := range indices {
		each := a.shard[axis] / a.chunk[axis]
		key, nth, count = append(key, strconv.Itoa(index/each)), nth*int64(each)+int64(index%each), stored.Product(count, int64(each))
	}
	name := strings.TrimPrefix(strings.Join(key, a.separator), a.separator)
	err := stored.WithFile(a.fsys, stored.Within(a.folder, name), func(file *io.SectionReader) error {
		if a.index == nil {
			return use(file)
		}
		b, err := a.index.locate(file, nth, count)
		if err != nil {
			return err
		}
		return use(io.NewSectionReader(file, b.Offset, b.Length))
	})
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return err == nil, nil
	}
	return false, fmt.Errorf("chunk %s: %w", name, err)
}

// decodeChunk returns a chunk's samples, or none if it was never written. Chunks are numbered with the last axis fastest.
func (a *array) decodeChunk(number int, data []byte) ([]byte, error) {
	indices := make([]int, len(a.shape))
	for axis := range slices.Backward(indices) {
		indices[axis], number = number%a.chunks(axis), number/a.chunks(axis)
	}
	data = data[:0]
	_, err := a.withChunk(indices, func(file *io.SectionReader) error {
		// No scheme shrinks data more than Zstandard can, and none makes them much longer.
		if file.Size() < a.chunkBytes()/codec.MaxZstdRatio || file.Size() > 2*a.chunkBytes()+1<<16 {
			return fmt.Errorf("%w or damaged", stored.ErrTruncated)
		}
		buffer.Resize(&data, int(a.chunkBytes()))
		return stored.WithBytes(file, stored.Block{Length: file.Size()}, func(src []byte) error { return a.codecs.decode(data, src) })
	})
	return data, err
}
