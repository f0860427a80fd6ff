package tiff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// file is a TIFF file's header.
type file struct {
	r         io.ReaderAt
	size      int64
	bigEndian bool
	wordSize  int // of an offset: 4, or 8 in a BigTIFF
	first     int64
	isLSM     bool
}

// Is reports whether a file that starts with head is a TIFF.
func Is(head []byte) bool {
	switch string(head[:min(4, len(head))]) {
	case "II*\x00", "MM\x00*", "II+\x00", "MM\x00+":
		return true
	}
	return false
}

func damaged(format string, args ...any) error {
	return stored.Damaged("TIFF", format, args...)
}

func openFile(r io.ReaderAt, size int64) (*file, error) {
	head := make([]byte, 16)
	if err := stored.ReadAt(r, head, 0); err != nil {
		return nil, err
	}
	if !Is(head) {
		return nil, errors.New("not a TIFF")
	}
	f := &file{r: r, size: size, bigEndian: head[0] == 'M', wordSize: 4}
	if f.uint(head[2:4]) == '+' {
		f.wordSize = 8
	}
	f.first = f.offset(head[f.wordSize:][:f.wordSize])
	return f, nil
}

// uint returns the number that all of b holds.
func (f *file) uint(b []byte) uint64 {
	var word [8]byte
	if f.bigEndian {
		copy(word[8-len(b):], b)
		return binary.BigEndian.Uint64(word[:])
	}
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
}

// offset is uint, but held so low that sums and small multiples cannot overflow.
func (f *file) offset(b []byte) int64 { return int64(min(f.uint(b), 1<<56)) }

// directory is an IFD. Its values are read on demand, and the first failure stays in err.
type directory struct {
	*file
	fields map[tag]field
	next   int64
	// bytesRead lets the caller bound the work that a whole file can cause.
	bytesRead int64
	err       error
}

type field struct {
	kind  fieldType
	count int64
	word  []byte // the values, or their offset if they do not fit
}

func (f *file) directory(offset int64) *directory {
	d := &directory{file: f, fields: map[tag]field{}}
	countSize, entrySize := directorySizes(f.wordSize)
	count := f.offset(d.read(offset, int64(countSize)))
	if count > math.MaxUint16 {
		d.err = damaged("a directory has %d tags", count)
	}
	entries := d.read(offset+int64(countSize), count*int64(entrySize)+int64(f.wordSize))
	for ; len(entries) > f.wordSize; entries = entries[entrySize:] {
		v := field{fieldType(f.uint(entries[2:4])), f.offset(entries[4 : 4+f.wordSize]), entries[4+f.wordSize : entrySize]}
		if t := tag(f.uint(entries[:2])); !d.has(t) && v.count > 0 && v.kind.size() > 0 {
			d.fields[t] = v
		}
	}
	d.next = f.offset(entries)
	return d
}

func (d *directory) read(offset, length int64) []byte {
	if d.err == nil && offset+length > d.size {
		d.err = stored.ErrTruncated
	}
	if d.err == nil && length > maxTagBytes {
		d.err = damaged("a tag is %d bytes long", length)
	}
	if d.err != nil {
		return nil
	}
	data := make([]byte, length)
	d.bytesRead += length
	if d.err = stored.ReadAt(d.r, data, offset); d.err != nil {
		return nil
	}
	return data
}

// maxTagBytes has room for the offsets of 32 million tiles.
const maxTagBytes = 256 << 20

func (d *directory) has(t tag) bool { return d.fields[t].count > 0 }

// bytes returns at most limit of a tag's values, as they are stored.
func (d *directory) bytes(t tag, limit int64) []byte {
	v := d.fields[t]
	size := int64(v.kind.size())
	if v.count*size <= int64(len(v.word)) {
		return v.word[:min(v.count, limit)*size]
	}
	return d.read(d.offset(v.word), min(v.count, limit)*size)
}

// ints returns at most limit of a tag's values.
func (d *directory) ints(t tag, limit int) []int64 {
	data, size := d.bytes(t, int64(limit)), d.fields[t].kind.size()
	values := make([]int64, len(data)/max(size, 1))
	for i := range values {
		values[i] = d.offset(data[i*size:][:size])
	}
	return values
}

// int returns a tag's first value.
func (d *directory) int(t tag, fallback int) int {
	if values := d.ints(t, 1); len(values) > 0 {
		return int(values[0])
	}
	return fallback
}

// real returns a tag's first value, or NaN.
func (d *directory) real(t tag) float64 {
	data := d.bytes(t, 1)
	if len(data) == 0 {
		return math.NaN()
	}
	switch d.fields[t].kind {
	case typeRational:
		return float64(d.uint(data[:4])) / float64(d.uint(data[4:]))
	case typeFloat:
		return float64(math.Float32frombits(uint32(d.uint(data))))
	case typeDouble:
		return math.Float64frombits(d.uint(data))
	}
	return float64(d.uint(data))
}

func (d *directory) text(t tag) string {
	text, _, _ := bytes.Cut(d.bytes(t, maxTagBytes), []byte{0})
	return string(text)
}

func (d *directory) pixelAspect() float64 { return d.real(tagXResolution) / d.real(tagYResolution) }

func (d *directory) orientation() stored.Orientation {
	return stored.Orientation(d.int(tagOrientation, 1))
}

// ExifOrientation returns the orientation in an EXIF block, which is laid out as a TIFF. Like viewers, it ignores
// a damaged block. The block's resolution is a camera's wish for a print, and not the shape of its pixels.
func ExifOrientation(block []byte) stored.Orientation {
	block = bytes.TrimPrefix(block, []byte("Exif\x00\x00"))
	// Some writers leave out the link to the next directory.
	block = append(block[:len(block):len(block)], 0, 0, 0, 0)
	f, err := openFile(bytes.NewReader(block), int64(len(block)))
	if err != nil {
		return 0
	}
	return f.directory(f.first).orientation()
}
