package tiff

import (
	"bytes"
	"encoding/binary"
	"math"
)

// Plane is one picture of a file to be written.
type Plane struct {
	Width, Height int
	// PixelWidth and PixelHeight are in the description's unit.
	PixelWidth, PixelHeight float64
	// RGB gives a pixel three bytes in place of a float32.
	RGB bool
}

// samples returns how many a pixel has, their bits and format, and what they stand for.
func (p Plane) samples() (count, bits, format, photometric uint64) {
	if p.RGB {
		return 3, 8, formatUnsigned, rgb
	}
	return 1, 32, formatFloat, minIsBlack
}

func (p Plane) bytes() uint64 {
	count, bits, _, _ := p.samples()
	return count * bits / 8 * uint64(p.Width) * uint64(p.Height)
}

// Header returns all of a TIFF file but its samples. They follow it as little-endian
// float32 or as RGB, plane after plane with no gaps, which is how ImageJ expects a stack.
func Header(planes []Plane, description string) []byte {
	// The header's length does not depend on where the samples start, so a trial run finds it.
	start := uint64(len(header(planes, description, false, 0)))
	end := start
	for _, p := range planes {
		end += p.bytes()
	}
	big := end > math.MaxUint32
	if big {
		start = uint64(len(header(planes, description, true, 0)))
	}
	return header(planes, description, big, start)
}

func header(planes []Plane, description string, big bool, start uint64) []byte {
	b := builder{data: []byte("II*\x00"), wordSize: 4}
	offsetType := typeLong
	if big {
		b = builder{data: []byte("II+\x00\x08\x00\x00\x00"), wordSize: 8}
		offsetType = typeLong8
	}
	b.link()
	for i, p := range planes {
		count, bits, format, photometric := p.samples()
		perSample := func(t tag, v uint64) newField {
			return newField{t, typeShort, bytes.Repeat(number(t, typeShort, v).value, int(count))}
		}
		fields := []newField{
			number(tagWidth, typeLong, uint64(p.Width)),
			number(tagHeight, typeLong, uint64(p.Height)),
			perSample(tagBitsPerSample, bits),
			number(tagCompression, typeShort, compressionNone),
			number(tagPhotometric, typeShort, photometric),
		}
		if i == 0 && description != "" {
			fields = append(fields, newField{tagDescription, typeASCII, []byte(description + "\x00")})
		}
		const noUnit = 1
		b.directory(append(fields,
			number(tagStripOffsets, offsetType, start),
			number(tagSamplesPerPixel, typeShort, count),
			number(tagRowsPerStrip, typeLong, uint64(p.Height)),
			number(tagStripByteCounts, offsetType, p.bytes()),
			resolution(tagXResolution, p.PixelWidth),
			resolution(tagYResolution, p.PixelHeight),
			number(tagResolutionUnit, typeShort, noUnit),
			perSample(tagSampleFormat, format),
		))
		start += p.bytes()
	}
	b.align(16)
	return b.data
}

type newField struct {
	tag   tag
	kind  fieldType
	value []byte
}

func number(t tag, kind fieldType, v uint64) newField {
	return newField{t, kind, binary.LittleEndian.AppendUint64(nil, v)[:kind.size()]}
}

// resolution returns the field for pixels of the given size, which is 1 if it is not set.
func resolution(t tag, pixelSize float64) newField {
	pixels, length := 1.0, 1.0
	if pixelSize > 0 && pixelSize != 1 {
		pixels = math.Floor(1e9 / max(1, pixelSize))
		length = math.Round(pixels * pixelSize)
	}
	return number(t, typeRational, uint64(pixels)|uint64(length)<<32)
}

// builder lays out a little-endian chain of directories.
type builder struct {
	data     []byte
	wordSize int // of an offset
	lastLink int // where the next directory's offset goes
}

func (b *builder) put(v, size int) {
	b.data = binary.LittleEndian.AppendUint64(b.data, uint64(v))[:len(b.data)+size]
}

func (b *builder) align(n int) { b.data = append(b.data, make([]byte, -len(b.data)&(n-1))...) }

func (b *builder) link() {
	b.lastLink = len(b.data)
	b.put(0, b.wordSize)
}

func (b *builder) directory(fields []newField) {
	copy(b.data[b.lastLink:][:b.wordSize], binary.LittleEndian.AppendUint64(nil, uint64(len(b.data))))
	countSize, entrySize := directorySizes(b.wordSize)
	b.put(len(fields), countSize)
	end := len(b.data) + len(fields)*entrySize + b.wordSize
	var long []byte // the values that do not fit in their entries
	for _, f := range fields {
		b.put(int(f.tag), 2)
		b.put(int(f.kind), 2)
		b.put(len(f.value)/f.kind.size(), b.wordSize)
		if len(f.value) <= b.wordSize {
			b.data = append(b.data, f.value...)
			b.put(0, b.wordSize-len(f.value))
			continue
		}
		b.put(end+len(long), b.wordSize)
		long = append(long, f.value...)
		long = append(long, make([]byte, len(long)%2)...)
	}
	b.link()
	b.data = append(b.data, long...)
}

// directorySizes returns the bytes in a directory's count and in each of its entries.
func directorySizes(wordSize int) (count, entry int) {
	if wordSize == 8 {
		return 8, 20
	}
	return 2, 12
}
