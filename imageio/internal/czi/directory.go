// Package czi reads Zeiss CZI files: scenes, mosaics and pyramids, uncompressed or in zstd or JPEG.
package czi

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

var le = binary.LittleEndian

func int32At(b []byte, offset int) int { return int(int32(le.Uint32(b[offset:]))) }

func damaged(cause string, args ...any) error { return stored.Damaged("CZI", cause, args...) }

// segmentHeader is a segment's name and its two sizes.
const segmentHeader = 32

// segment returns at most limit bytes of the data of the segment at offset.
func segment(r *io.SectionReader, offset int64, name string, limit int64) ([]byte, error) {
	header, err := stored.Bytes(r, offset, segmentHeader)
	if err != nil {
		return nil, err
	}
	if string(bytes.TrimRight(header[:16], "\x00")) != name {
		return nil, damaged("there is no %s where the file says", name)
	}
	used := cmp.Or(le.Uint64(header[24:]), le.Uint64(header[16:])) // or else all that is allocated
	return stored.Bytes(r, offset+segmentHeader, min(int64(used), limit))
}

// subblock is a tile of one plane.
type subblock struct {
	pixelType, compression int
	offset                 int64
	// place is in full-resolution pixels, and size is what is stored.
	place image.Rectangle
	size  image.Point
	stored.Position
	// mosaic orders the tiles that overlap.
	mosaic int
	others seriesKey
	// thick says that it has several planes.
	thick bool
}

// otherAxes are those whose every index is a series: scene, block, view, illumination, rotation and phase.
const otherAxes = "SBVIRH"

type seriesKey [len(otherAxes)]int

const entryHeader, axisBytes = 32, 20

func readDirectory(r *io.SectionReader, offset int64) ([]subblock, error) {
	const entriesFrom = 128
	data, err := segment(r, offset, "ZISRAWDIRECTORY", r.Size())
	if err != nil || len(data) < entriesFrom {
		return nil, cmp.Or(err, stored.ErrTruncated)
	}
	var blocks []subblock
	for count, data := int32At(data, 0), data[entriesFrom:]; len(blocks) < count; {
		if len(data) < entryHeader || string(data[:2]) != "DV" || uint(int32At(data, 28)) > uint((len(data)-entryHeader)/axisBytes) {
			return nil, damaged("entry %d of its directory cannot be read", len(blocks)+1)
		}
		if int32At(data, 14) != 0 {
			return nil, stored.Unsupported("a CZI in several files", "one file, in ZEN")
		}
		length := entryHeader + axisBytes*int32At(data, 28)
		b := parseEntry(data[:length])
		if err := b.check(r.Size()); err != nil {
			return nil, err
		}
		blocks, data = append(blocks, b), data[length:]
	}
	return blocks, nil
}

func parseEntry(entry []byte) subblock {
	b := subblock{pixelType: int32At(entry, 2), offset: int64(le.Uint64(entry[6:])), compression: int32At(entry, 18)}
	for axis := range slices.Chunk(entry[entryHeader:], axisBytes) {
		start, size, storedSize := int32At(axis, 4), int32At(axis, 8), int32At(axis, 16)
		switch name := axis[0]; name {
		case 'X':
			b.place.Min.X, b.place.Max.X, b.size.X = start, start+size, cmp.Or(storedSize, size)
		case 'Y':
			b.place.Min.Y, b.place.Max.Y, b.size.Y = start, start+size, cmp.Or(storedSize, size)
		case 'C':
			b.Channel = start
		case 'Z':
			b.Slice = start
		case 'T':
			b.Time = start
		case 'M':
			b.mosaic = start
		default:
			if i := strings.IndexByte(otherAxes, name); i >= 0 {
				b.others[i] = start
			}
		}
		b.thick = b.thick || size > 1 && strings.IndexByte("CZT", axis[0]) >= 0
	}
	return b
}

func (b *subblock) check(fileSize int64) error {
	if err := cmp.Or(stored.CheckSize(b.size.X, b.size.Y), stored.CheckSize(b.place.Dx(), b.place.Dy())); err != nil {
		return err
	}
	if _, known := pixelTypes[b.pixelType]; !known {
		return stored.Unsupported("a CZI with complex, 32-bit integer or 64-bit samples", "OME-TIFF")
	}
	scheme, known := schemes[b.compression]
	switch {
	case b.compression == jpegXR:
		return stored.Unsupported("a CZI with JPEG XR compression", "an uncompressed or zstd CZI in ZEN, or to OME-Zarr with bioformats2raw")
	case !known:
		return stored.Unsupported(fmt.Sprintf("a CZI with compression of type %d", b.compression), "an uncompressed or zstd CZI")
	case b.thick:
		return stored.Unsupported("a CZI with several planes in one block", "OME-TIFF")
	case b.offset < 0 || b.bytes()/scheme.maxRatio > fileSize-b.offset:
		return stored.TooShort(b.size.X, b.size.Y)
	}
	return nil
}

// locate returns the range of the subblock's pixels.
func (b *subblock) locate(r *io.SectionReader) (stored.Block, error) {
	const sizes, leastHeader = 16, 256
	data, err := segment(r, b.offset, "ZISRAWSUBBLOCK", sizes+entryHeader)
	if err != nil || len(data) < sizes+entryHeader {
		return stored.Block{}, cmp.Or(err, stored.ErrTruncated)
	}
	header := max(leastHeader, sizes+entryHeader+axisBytes*int32At(data, sizes+28))
	pixels := stored.Block{Offset: b.offset + int64(segmentHeader+header) + int64(le.Uint32(data)), Length: int64(le.Uint64(data[8:]))}
	if pixels.Length < max(1, b.bytes()/schemes[b.compression].maxRatio) || pixels.Length > r.Size()-pixels.Offset {
		return pixels, stored.TooShort(b.size.X, b.size.Y)
	}
	return pixels, nil
}
