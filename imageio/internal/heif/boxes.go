// Package heif reads HEIC and AVIF. It takes the pictures' sizes and transformations from the container itself,
// so that the decoders, which take a while to start, are needed only for the pixels.
package heif

import (
	"fmt"
	"io"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// fields reads big-endian numbers in turn. Past the end they are 0.
type fields struct {
	data []byte
	// offset is where data start in the file.
	offset int64
}

func (f *fields) take(n int) fields {
	n = min(n, len(f.data))
	part := fields{f.data[:n], f.offset}
	f.data, f.offset = f.data[n:], f.offset+int64(n)
	return part
}

func (f *fields) int(size int) (v int) {
	for _, b := range f.take(size).data {
		v = v<<8 | int(b)
	}
	return v
}

// version reads the start of a full box.
func (f *fields) version() (version, flags int) { return f.int(1), f.int(3) }

// idSize returns the bytes of an item's number, which has more from some version of a box on.
func idSize(version, wideFrom int) int {
	if version >= wideFrom {
		return 4
	}
	return 2
}

// boxes yields the type and content of each.
func (f fields) boxes(yield func(string, fields) bool) {
	for len(f.data) >= 8 {
		size, kind := f.int(4)-8, string(f.take(4).data)
		if size < 0 {
			size = len(f.data)
		}
		if !yield(kind, f.take(size)) {
			return
		}
	}
}

// readContainer reads the list of items. It checks that the file holds all its boxes.
func readContainer(r *io.SectionReader) (c container, err error) {
	const longest = 16 << 20
	var meta fields
	for offset := int64(0); offset+8 <= r.Size(); {
		data, err := stored.Bytes(r, offset, min(16, r.Size()-offset))
		if err != nil {
			return c, err
		}
		header := fields{data: data}
		size, kind := int64(header.int(4)), string(header.take(4).data)
		switch size {
		case 0:
			size = r.Size() - offset
		case 1:
			size = int64(header.int(8))
		}
		if size < 8 && meta.data != nil { // whatever a phone appends is no box
			break
		}
		if size < 8 || size > r.Size()-offset && (meta.data == nil || kind == "mdat") {
			return c, stored.ErrTruncated
		}
		if kind == "meta" && size <= longest {
			if meta.data, err = stored.Bytes(r, offset+8, size-8); err != nil {
				return c, err
			}
			meta.offset = offset + 8
		}
		if size <= r.Size()-offset {
			c.last = stored.Block{Offset: offset, Length: size}
		}
		offset += min(size, r.Size())
	}
	if meta.data == nil {
		return c, fmt.Errorf("%w, or is a film with no still picture", stored.ErrTruncated)
	}
	c.meta = stored.Block{Offset: meta.offset, Length: int64(len(meta.data))}
	c.parse(meta)
	return c, nil
}
