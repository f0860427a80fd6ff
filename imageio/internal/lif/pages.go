// Package lif reads Leica LIF files.
package lif

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

var le = binary.LittleEndian

func damaged(cause string, args ...any) error { return stored.Damaged("LIF", cause, args...) }

type element struct {
	Name   string       `xml:",attr"`
	Image  *description `xml:"Data>Image>ImageDescription"`
	Memory struct {
		Size          int64  `xml:",attr"`
		MemoryBlockID string `xml:",attr"`
	}
	Children []element `xml:"Children>Element"`
}

type reader struct {
	file     *io.SectionReader
	blocks   map[string]stored.Block
	pictures []stored.Picture
}

// Pages returns the planes of all the images in a file.
func Pages(file *io.SectionReader) ([]stored.Picture, error) {
	const textFrom = 13
	header, err := stored.Bytes(file, 0, textFrom)
	if err != nil {
		return nil, err
	}
	text, err := stored.Bytes(file, textFrom, 2*int64(le.Uint32(header[9:])))
	if err != nil {
		return nil, err
	}
	var root struct {
		Version int `xml:",attr"`
		Element element
	}
	if err := stored.ParseXML(stored.UTF16(text), &root); err != nil {
		return nil, damaged("its metadata cannot be read: %w", err)
	}
	r := &reader{file: file, blocks: map[string]stored.Block{}}
	for offset := textFrom + int64(len(text)); offset > 0; {
		offset = r.readBlock(offset, root.Version)
	}
	if root.Element.Image == nil { // it is the project, whose name is the file's
		root.Element.Name = ""
	}
	err = r.add(root.Element, "")
	return r.pictures, err
}

// readBlock returns where the next begins, or 0 if there is no whole block at offset.
func (r *reader) readBlock(offset int64, version int) (next int64) {
	sizeBytes := int64(8)
	if version == 1 {
		sizeBytes = 4
	}
	// A block has a mark, a length, a mark, its size, a mark, the length of its name, and the name.
	headerBytes := 9 + sizeBytes + 5
	header, err := stored.Bytes(r.file, offset, headerBytes)
	if err != nil || le.Uint32(header) != 0x70 {
		return 0
	}
	name, err := stored.Bytes(r.file, offset+headerBytes, 2*int64(le.Uint32(header[headerBytes-4:])))
	var size [8]byte
	copy(size[:sizeBytes], header[9:])
	b := stored.Block{Offset: offset + headerBytes + int64(len(name)), Length: int64(le.Uint64(size[:]))}
	if err != nil || b.Length < 0 || b.Length > r.file.Size()-b.Offset {
		return 0
	}
	r.blocks[stored.UTF16(name)] = b
	return b.Offset + b.Length
}

func (r *reader) add(e element, folder string) error {
	name := strings.TrimPrefix(folder+"/"+e.Name, "/")
	if e.Image != nil && e.Memory.Size > 0 && len(e.Image.Channels) > 0 {
		block, found := r.blocks[e.Memory.MemoryBlockID]
		if !found {
			return fmt.Errorf("%w: the pixels of %q are missing", stored.ErrTruncated, name)
		}
		if err := r.addImage(e.Image, name, block); err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
	}
	for _, child := range e.Children {
		if err := r.add(child, name); err != nil {
			return err
		}
	}
	return nil
}
