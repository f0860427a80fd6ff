package dicom

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// Pages returns a file's frames.
func Pages(file *io.SectionReader) ([]stored.Picture, error) {
	h, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	frames, err := h.frames()
	if err != nil {
		return nil, err
	}
	return stored.AppendGrid(nil, h.series(), stored.Position{Channel: 1, Slice: len(frames), Time: 1}, func(at stored.Position) stored.Picture { return frames[at.Slice] })
}

const millimetre = 1000 // in micrometres

func (h *header) series() *stored.Series {
	spacing := h.numbers(tagPixelSpacing, 2)
	if math.IsNaN(spacing[0]) {
		spacing = h.numbers(tagImagerPixelSpacing, 2)
	}
	return &stored.Series{
		Name:    strings.ToValidUTF8(h.text(tagSeriesDescription), "?"),
		Spacing: [3]float64{millimetre * spacing[1], millimetre * spacing[0], millimetre * math.Abs(h.number(tagSpacingBetweenSlices, 0))},
	}
}

func (h *header) frames() ([]stored.Picture, error) {
	if h.pixelTag == 0 {
		return nil, fmt.Errorf("%w, or is DICOM with no picture", stored.ErrTruncated)
	}
	l, err := h.layout()
	if err != nil {
		return nil, err
	}
	count := int(max(1, min(h.number(tagFrames, 1), stored.MaxPages+1)))
	if count > stored.MaxPages {
		return nil, stored.ErrTooManyPages
	}
	locate := h.plainFrames
	if !slices.Contains([]string{implicitSyntax, explicitSyntax, deflatedSyntax, bigEndianSyntax}, h.syntax) {
		locate = h.compressedFrames
	}
	blocks, err := locate(l, count)
	if err != nil {
		return nil, err
	}
	slope, intercept := h.number(tagSlope, 1), h.number(tagIntercept, 0)
	if h.text(tagPhotometric) == "MONOCHROME1" { // the least value is white
		full := -1.0
		if l.Kind == stored.Unsigned {
			full += math.Ldexp(1, cmp.Or(l.Significant, l.Bits))
		}
		slope, intercept = -slope, intercept+slope*full
	}
	var pictures []stored.Picture
	for frame := range slices.Chunk(blocks, len(blocks)/count) {
		own := *l
		own.Blocks = frame
		p := own.Picture().Rescaled(slope, intercept)
		if aspect := h.numbers(tagPixelAspect, 2); h.values[tagPixelSpacing] == nil && aspect[0] > 0 {
			p.PixelAspect = aspect[0] / aspect[1]
		}
		pictures = append(pictures, p)
	}
	return pictures, nil
}

// layout describes a frame, but for its blocks.
func (h *header) layout() (*stored.Layout, error) {
	width, height, samples, photometric := h.short(tagColumns), h.short(tagRows), max(1, h.short(tagSamples)), h.text(tagPhotometric)
	number := stored.Number{Bits: h.short(tagBitsAllocated), BigEndian: h.syntax == bigEndianSyntax}
	switch bits := h.short(tagBitsStored); {
	case h.pixelTag != tagPixels:
		number.Kind = stored.Float
	case h.short(tagSigned) == 1:
		number.Kind = stored.Signed
		fallthrough
	default:
		if bits < number.Bits && number.Bits <= 32 {
			number.Significant = bits
		}
	}
	model, known := map[string]stored.Model{
		"": stored.Grey, "MONOCHROME1": stored.Grey, "MONOCHROME2": stored.Grey, "RGB": stored.RGB, "YBR_FULL": stored.YCbCr, "YBR_FULL_422": stored.YCbCr,
	}[photometric]
	switch {
	case undecodable(h.syntax) != nil:
		return nil, undecodable(h.syntax)
	case !known:
		return nil, stored.Unsupported(fmt.Sprintf("DICOM in the colours %q", photometric), "TIFF")
	case !slices.Contains([]int{8, 16, 32, 64}, number.Bits) || number.Kind == stored.Float && number.Bits == 8:
		return nil, stored.Unsupported(fmt.Sprintf("%d-bit DICOM", number.Bits), "TIFF")
	case samples != model.Components():
		return nil, damaged("%d samples do not make %s", samples, photometric)
	}
	l := stored.Whole(h.file, 0, width, height, samples, number, stored.Consecutive(model, 0, false))
	if stream, ok := h.stream(); ok {
		l.File = stream
	}
	return l, stored.CheckSize(width, height)
}

// plainFrames returns the blocks of each frame in turn.
func (h *header) plainFrames(l *stored.Layout, count int) (blocks []stored.Block, err error) {
	planes := 1
	if h.short(tagPlanar) == 1 {
		planes, l.Interleaved = l.Interleaved, 1
	}
	size := l.BlockBytes()
	if h.text(tagPhotometric) == "YBR_FULL_422" {
		if size, l.Decode = size/3*2, repeatChroma; l.Bits != 8 || planes > 1 || l.Width%2 != 0 {
			return nil, damaged("its colours cannot be subsampled")
		}
	}
	if stored.Product(size, int64(planes*count)) > min(h.pixels.Length, h.file.Size()-h.pixels.Offset) {
		return nil, stored.TooShort(l.Width, l.Height)
	}
	for i := range int64(planes * count) {
		blocks = append(blocks, stored.Block{Offset: h.pixels.Offset + i*size, Length: size})
	}
	return blocks, nil
}

// repeatChroma gives each of two pixels the colour that follows their two lumas.
func repeatChroma(dst, src []byte) error {
	for ; len(src) >= 4; dst, src = dst[6:], src[4:] {
		copy(dst, []byte{src[0], src[2], src[3], src[1], src[2], src[3]})
	}
	return nil
}
