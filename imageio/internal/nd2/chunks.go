// Package nd2 reads Nikon ND2 files of version 3.
package nd2

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// Magic starts every chunk.
const Magic = "\xda\xce\xbe\x0a"

var le = binary.LittleEndian

func damaged(cause string) error { return stored.Damaged("ND2", "%s", cause) }

type file struct {
	*io.SectionReader
	chunks map[string]int64
}

// locate returns the range of a chunk's data.
func (f *file) locate(offset int64) (stored.Block, error) {
	const headerBytes = 16
	header, err := stored.Bytes(f.SectionReader, offset, headerBytes)
	if err != nil {
		return stored.Block{}, err
	}
	b := stored.Block{Offset: offset + headerBytes + int64(le.Uint32(header[4:])), Length: int64(le.Uint64(header[8:]))}
	if string(header[:4]) != Magic || b.Length < 0 || b.Length > f.Size()-b.Offset {
		return b, fmt.Errorf("%w or damaged: a chunk is not where its map says", stored.ErrTruncated)
	}
	return b, nil
}

func (f *file) read(offset int64) ([]byte, error) {
	b, err := f.locate(offset)
	if err != nil {
		return nil, err
	}
	return stored.Bytes(f.SectionReader, b.Offset, b.Length)
}

func (f *file) readMap() error {
	const signature = "ND2 CHUNK MAP SIGNATURE 0000001!"
	version, err := f.read(0)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(version, []byte("Ver3")) {
		return stored.Unsupported("an ND2 older than version 3", "OME-TIFF, or save it again in NIS-Elements")
	}
	end, err := stored.Bytes(f.SectionReader, f.Size()-int64(len(signature))-8, int64(len(signature))+8)
	if err != nil || !bytes.HasPrefix(end, []byte(signature)) {
		return fmt.Errorf("%w: the map at its end is missing", stored.ErrTruncated)
	}
	data, err := f.read(int64(le.Uint64(end[len(signature):])))
	for {
		name, rest, found := bytes.Cut(data, []byte("!"))
		if !found || len(rest) < 16 {
			return err
		}
		f.chunks[string(name)], data = int64(le.Uint64(rest)), rest[16:]
	}
}

// tree returns the one item of a chunk of metadata, or nil if there is no such chunk.
func (f *file) tree(name string) (*node, error) {
	if f.chunks[name] == 0 {
		return nil, nil
	}
	data, err := f.read(f.chunks[name])
	if err != nil {
		return nil, err
	}
	items, err := parseItems(data, 1, 0)
	if len(items) == 0 {
		return nil, err
	}
	return items[0], nil
}
