package heif

import (
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"github.com/gen2brain/heic"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// The HEVC library has three faults, which this file avoids by giving it a copy of the file with other properties.
// It assumes too short a row for narrow pictures and for deep grey ones, and it frees its result, which spoils the first bytes.

var errSystemDecoder = errors.New("this build would decode HEIC with the system's libheif, whose results differ: build it with -tags nodynamic")

// spoiltBytes is how much of a block its allocator overwrites.
const spoiltBytes = 32

// decodeHEVC returns an item's pixels as they are coded, and reads the spoilt ones from its first tile, turned upside down.
func (c container) decodeHEVC(file []byte, it, tile *item) (image.Image, error) {
	if heic.Dynamic() == nil {
		return nil, errSystemDecoder
	}
	picture, err := c.decodePlanes(file, it, tile, 0)
	if err != nil {
		return nil, err
	}
	inverted, err := c.decodePlanes(file, tile, tile, 2)
	if err != nil {
		return nil, err
	}
	size := picture.pixelBytes
	for x := range min(spoiltBytes/size, it.size.X, tile.size.X) {
		if inverted.pixelBytes == size {
			copy(picture.first[x*size:][:size], inverted.first[(tile.size.Y-1)*inverted.stride+(tile.size.X-1-x)*size:])
		}
	}
	for i := 0; size == 2 && i < len(picture.first); i += 2 {
		binary.BigEndian.PutUint16(picture.first[i:], binary.LittleEndian.Uint16(picture.first[i:]))
	}
	return picture.Image, nil
}

// planes is a picture, and the first plane of its samples.
type planes struct {
	image.Image
	first              []byte
	stride, pixelBytes int
}

func (c container) decodePlanes(file []byte, it, tile *item, quarterTurns byte) (planes, error) {
	// libheif's rows have an even number of pixels, at least 64, and start on a multiple of 16 bytes.
	stride := func(width, pixelBytes int) int { return (max(64, (width+1)&^1)*pixelBytes + 15) &^ 15 }
	greyBytes := (max(it.depth, tile.depth) + 7) / 8
	roomy := stride(max(it.size.X, 128)+64, greyBytes)
	decoded, err := decode(heic.Decode, c.restated(file, it, image.Pt(roomy, it.size.Y), quarterTurns))
	if err != nil {
		return planes{}, err
	}
	p, bounds := planes{pixelBytes: 1}, image.Rectangle{Max: it.size}
	if decoded.Bounds().Size() != image.Pt(roomy, it.size.Y) {
		return p, errSizes
	}
	keep := func(data []byte, pixelBytes int) {
		p.stride, p.pixelBytes = stride(it.size.X, pixelBytes), pixelBytes
		p.first = slices.Clone(data[:p.stride*it.size.Y]) // the rest is the decoder's whole memory
	}
	switch m := decoded.(type) {
	case *image.Gray:
		if keep(m.Pix, greyBytes); greyBytes == 1 {
			p.Image = &image.Gray{Pix: p.first, Stride: p.stride, Rect: bounds}
		} else {
			p.Image = &image.Gray16{Pix: p.first, Stride: p.stride, Rect: bounds}
		}
	case *image.NRGBA:
		keep(m.Pix, 4)
		p.Image = &image.NRGBA{Pix: p.first, Stride: p.stride, Rect: bounds}
	case *image.YCbCr:
		all, chroma := slices.Concat(m.Y, m.Cb, m.Cr), it.size.X
		if m.SubsampleRatio != image.YCbCrSubsampleRatio444 {
			chroma = (chroma + 1) / 2
		}
		p.stride, chroma = stride(it.size.X, 1), stride(chroma, 1)
		p.first, all = all[:p.stride*it.size.Y], all[p.stride*it.size.Y:]
		p.Image = &image.YCbCr{
			Y: p.first, Cb: all, Cr: all[len(m.Cb)/m.CStride*chroma:], YStride: p.stride, CStride: chroma, SubsampleRatio: m.SubsampleRatio, Rect: bounds,
		}
	default:
		return p, stored.Unsupported("HEIC with premultiplied alpha", "PNG or TIFF")
	}
	return p, nil
}

func box(kind string, content ...[]byte) []byte {
	all := slices.Concat(content...)
	return slices.Concat(uint32s(8+len(all)), []byte(kind), all)
}

func uint32s(values ...int) (data []byte) {
	for _, v := range values {
		data = binary.BigEndian.AppendUint32(data, uint32(v))
	}
	return data
}

// restated returns a file whose primary item is it, with that size, that rotation and no other transformation.
// The new list of items goes last, so that every offset holds.
func (c container) restated(file []byte, it *item, size image.Point, quarterTurns byte) []byte {
	const wideIndices = 1<<24 | 1 // the version and flags of ipma
	var properties []byte
	for _, p := range c.properties {
		properties = append(properties, box(p.kind, p.data)...)
	}
	associations := uint32s(wideIndices, len(c.items))
	for _, other := range c.items {
		indices := other.properties
		if other == it {
			indices = slices.DeleteFunc(slices.Clone(indices), func(index int) bool {
				return slices.Contains([]string{"ispe", "clap", "irot", "imir"}, c.properties[index-1].kind)
			})
			indices = append(indices, len(c.properties)+1)
			if quarterTurns > 0 {
				indices = append(indices, len(c.properties)+2)
			}
		}
		associations = append(append(associations, uint32s(other.id)...), byte(len(indices)))
		for _, index := range indices {
			associations = binary.BigEndian.AppendUint16(associations, uint16(index))
		}
	}
	file = c.withPrimary(file, it)
	meta := fields{data: file[c.meta.Offset:][:c.meta.Length]}
	content := slices.Clone(meta.take(4).data)
	for kind, child := range meta.boxes {
		if kind != "iprp" {
			content = append(content, box(kind, child.data)...)
		}
	}
	copy(file[c.meta.Offset-4:], "free")
	copy(file[c.last.Offset:], uint32s(int(c.last.Length))) // it may have said "to the end"
	ipco := box("ipco", properties, box("ispe", uint32s(0, size.X, size.Y)), box("irot", []byte{quarterTurns}))
	return append(file[:c.last.Offset+c.last.Length], box("meta", content, box("iprp", ipco, box("ipma", associations)))...)
}
