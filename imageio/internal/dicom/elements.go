// Package dicom reads DICOM files, and folders that hold one series of them.
package dicom

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

type tag uint32

const (
	tagTransferSyntax       tag = 0x00020010
	tagSeriesDescription    tag = 0x0008103e
	tagSpacingBetweenSlices tag = 0x00180088
	tagImagerPixelSpacing   tag = 0x00181164
	tagSeriesUID            tag = 0x0020000e
	tagInstanceNumber       tag = 0x00200013
	tagPosition             tag = 0x00200032
	tagOrientation          tag = 0x00200037
	tagSamples              tag = 0x00280002
	tagPhotometric          tag = 0x00280004
	tagPlanar               tag = 0x00280006
	tagFrames               tag = 0x00280008
	tagRows                 tag = 0x00280010
	tagColumns              tag = 0x00280011
	tagPixelSpacing         tag = 0x00280030
	tagPixelAspect          tag = 0x00280034
	tagBitsAllocated        tag = 0x00280100
	tagBitsStored           tag = 0x00280101
	tagSigned               tag = 0x00280103
	tagIntercept            tag = 0x00281052
	tagSlope                tag = 0x00281053
	tagPixelMeasures        tag = 0x00289110
	tagValueTransformation  tag = 0x00289145
	tagSharedGroups         tag = 0x52009229
	tagFrameGroups          tag = 0x52009230
	tagFloatPixels          tag = 0x7fe00008
	tagDoublePixels         tag = 0x7fe00009
	tagPixels               tag = 0x7fe00010
	tagItem                 tag = 0xfffee000
	tagItemEnd              tag = 0xfffee00d
	tagSequenceEnd          tag = 0xfffee0dd
)

const undefinedLength = 0xffffffff

// Transfer syntaxes, without the prefix that they share.
const (
	syntaxPrefix     = "1.2.840.10008.1.2"
	implicitSyntax   = ""
	explicitSyntax   = ".1"
	deflatedSyntax   = ".1.99"
	bigEndianSyntax  = ".2"
	baselineSyntax   = ".4.50"
	extendedSyntax   = ".4.51"
	losslessSyntax   = ".4.57"
	firstOrderSyntax = ".4.70"
	rleSyntax        = ".5"
)

const preamble = 128

// Is reports whether a file that starts with head is DICOM. Older ones have no preamble, and start with an element of group 8.
func Is(head []byte) bool {
	if bytes.HasPrefix(head[min(preamble, len(head)):], []byte("DICM")) {
		return true
	}
	return len(head) >= preamble && slices.Contains([]string{"\x08\x00\x00\x00\x04\x00\x00\x00", "\x08\x00\x05\x00\x0a\x00\x00\x00", "\x08\x00\x05\x00CS\x0a\x00"}, string(head[:8]))
}

func damaged(cause string, args ...any) error { return stored.Damaged("DICOM", cause, args...) }

// header is what comes before a file's pixels.
type header struct {
	// values has the short elements at the top and in the functional groups, the first of each.
	values map[tag][]byte
	syntax string
	order  binary.ByteOrder
	// file is what pixels refers to. pixelTag is 0 if there are none.
	file     *io.SectionReader
	pixels   stored.Block
	pixelTag tag
}

type parser struct {
	*header
	in       *bufio.Reader
	offset   int64
	implicit bool
}

// seek reads on from an offset.
func (p *parser) seek(offset int64) {
	p.in, p.offset = bufio.NewReader(io.NewSectionReader(p.file, offset, p.file.Size()-offset)), offset
}

// next returns the next bytes, which last until the following call.
func (p *parser) next(n int) ([]byte, error) {
	data, err := p.in.Peek(n)
	if errors.Is(err, io.EOF) {
		err = stored.ErrTruncated
	}
	_, _ = p.in.Discard(len(data)) // they are buffered
	p.offset += int64(n)
	return data, err
}

func (p *parser) skip(n int64) error {
	if n > p.file.Size()-p.offset {
		return stored.ErrTruncated
	}
	_, isStream := p.stream()
	if n > int64(p.in.Buffered()) && !isStream {
		p.seek(p.offset + n)
		return nil
	}
	if _, err := p.in.Discard(int(n)); err != nil {
		return stored.ErrTruncated
	}
	p.offset += n
	return nil
}

func (h *header) stream() (*stored.Stream, bool) {
	outer, _, _ := h.file.Outer()
	s, ok := outer.(*stored.Stream)
	return s, ok
}

// element reads an element's tag, type and length.
func (p *parser) element() (t tag, kind string, length int64, err error) {
	b, err := p.next(8)
	if err != nil {
		return 0, "", 0, err
	}
	if t = tag(p.order.Uint16(b))<<16 | tag(p.order.Uint16(b[2:])); p.implicit || t>>16 == tagItem>>16 {
		return t, "", int64(p.order.Uint32(b[4:])), nil
	}
	if kind = string(b[4:6]); !slices.Contains([]string{"OB", "OD", "OF", "OL", "OV", "OW", "SQ", "SV", "UC", "UN", "UR", "UT", "UV"}, kind) {
		return t, kind, int64(p.order.Uint16(b[6:])), nil
	}
	if b, err = p.next(4); err != nil {
		return 0, "", 0, err
	}
	return t, kind, int64(p.order.Uint32(b)), nil
}

// parse reads elements up to an offset or a closing mark. At the top, it stops at the pixels or the file's end.
func (p *parser) parse(end int64, depth int, keep bool) error {
	const deepest, longestKept = 64, 256
	for p.offset < end {
		if _, err := p.in.Peek(1); depth == 0 && errors.Is(err, io.EOF) {
			return nil
		}
		t, kind, length, err := p.element()
		wanted := slices.Contains([]tag{tagItem, tagSharedGroups, tagFrameGroups, tagPixelMeasures, tagValueTransformation}, t) && keep
		switch {
		case err != nil:
		case depth > deepest:
			err = damaged("its sequences nest too deeply")
		case t == tagItemEnd || t == tagSequenceEnd:
			return nil
		case depth == 0 && t >= tagFloatPixels && t <= tagPixels:
			p.pixelTag, p.pixels = t, stored.Block{Offset: p.offset, Length: length}
			return nil
		case length == undefinedLength:
			was := p.implicit
			p.implicit = was || kind == "UN"
			err = p.parse(math.MaxInt64, depth+1, wanted)
			p.implicit = was
		case wanted:
			err = p.parse(p.offset+length, depth+1, true)
		case keep && length <= longestKept && p.values[t] == nil:
			var value []byte
			value, err = p.next(int(length))
			p.values[t] = slices.Clone(value)
		default:
			err = p.skip(length)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readHeader(file *io.SectionReader) (*header, error) {
	p := &parser{header: &header{values: map[tag][]byte{}, order: binary.LittleEndian, file: file}}
	p.seek(0)
	if start, _ := p.in.Peek(preamble + 4); !Is(start) {
		return nil, errors.New("not DICOM")
	} else if string(start[preamble:]) == "DICM" {
		p.seek(preamble + 4)
	} else if string(start[4:6]) == "CS" {
		p.syntax = explicitSyntax
	}
	// The elements of group 2 are always explicit and little-endian, and say how the others are.
	for group, _ := p.in.Peek(2); string(group) == "\x02\x00"; group, _ = p.in.Peek(2) {
		if err := p.parse(p.offset+1, 1, true); err != nil {
			return nil, err
		}
		p.syntax = strings.TrimPrefix(p.text(tagTransferSyntax), syntaxPrefix)
	}
	switch p.implicit = p.syntax == implicitSyntax; p.syntax {
	case bigEndianSyntax:
		p.order = binary.BigEndian
	case deflatedSyntax:
		start := p.offset
		stream := stored.NewStream(func() (io.Reader, error) { return flate.NewReader(io.NewSectionReader(file, start, file.Size())), nil })
		p.file = io.NewSectionReader(stream, 0, stored.MaxDeflateRatio*file.Size())
		p.seek(0)
	}
	return p.header, p.parse(math.MaxInt64, 0, true)
}

func (h *header) text(t tag) string { return strings.Trim(string(h.values[t]), " \x00") }

// short returns a 16-bit value, or 0.
func (h *header) short(t tag) int {
	if len(h.values[t]) < 2 {
		return 0
	}
	return int(h.order.Uint16(h.values[t]))
}

// numbers returns count values that are written as text. Those that are absent are NaN.
func (h *header) numbers(t tag, count int) []float64 {
	values, fields := slices.Repeat([]float64{math.NaN()}, count), strings.Split(h.text(t), `\`)
	for i, field := range fields[:min(count, len(fields))] {
		if v, err := strconv.ParseFloat(strings.TrimSpace(field), 64); err == nil {
			values[i] = v
		}
	}
	return values
}

// number returns the first value that is written as text, or else a fallback.
func (h *header) number(t tag, fallback float64) float64 {
	if v := h.numbers(t, 1)[0]; !math.IsNaN(v) {
		return v
	}
	return fallback
}
