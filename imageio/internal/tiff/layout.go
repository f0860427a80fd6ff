package tiff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

func unsupported(what string) error {
	return fmt.Errorf("TIFF with %s is not supported: convert it to a grey or RGB TIFF with LZW or no compression", what)
}

// layout checks a directory against the limits and the file's length, and says where its samples
// are. The layout has no Colour yet.
func (d *directory) layout() (*stored.Layout, error) {
	l, err := d.geometry()
	if err == nil {
		l.Number, err = d.number()
	}
	if err == nil {
		err = d.locate(l)
	}
	// A value that could not be read is the cause of whatever went wrong after it.
	return l, cmp.Or(d.err, err)
}

func (d *directory) samples() int { return d.int(tagSamplesPerPixel, 1) }

func (d *directory) geometry() (*stored.Layout, error) {
	l := &stored.Layout{File: d.r, Width: d.int(tagWidth, 0), Height: d.int(tagHeight, 0), Interleaved: d.samples()}
	if err := stored.CheckSize(l.Width, l.Height); err != nil {
		return nil, err
	}
	if l.Interleaved < 1 || l.Interleaved >= 1<<16 {
		return nil, damaged("%d samples a pixel", l.Interleaved)
	}
	if d.int(tagImageDepth, 1) > 1 {
		return nil, unsupported("volume tiles")
	}
	if d.int(tagPlanar, 1) == 2 {
		l.Interleaved = 1
	}
	l.BlockWidth, l.BlockHeight = l.Width, min(l.Height, cmp.Or(d.int(tagRowsPerStrip, 0), l.Height))
	if d.has(tagTileWidth) {
		l.BlockWidth, l.BlockHeight = d.int(tagTileWidth, 0), d.int(tagTileHeight, 0)
	}
	if stored.CheckSize(l.BlockWidth, l.BlockHeight) != nil {
		return nil, damaged("tiles of %d x %d pixels", l.BlockWidth, l.BlockHeight)
	}
	l.ByColumn = d.orientation().Transposes()
	return l, nil
}

func (d *directory) number() (stored.Number, error) {
	n := stored.Number{Bits: d.int(tagBitsPerSample, 1), BigEndian: d.bigEndian}
	for _, t := range []tag{tagBitsPerSample, tagSampleFormat} {
		if len(slices.Compact(d.ints(t, d.samples()))) > 1 {
			return n, unsupported("samples of mixed types")
		}
	}
	switch d.int(tagSampleFormat, formatUnsigned) {
	case formatUnsigned, formatUndefined:
	case formatSigned:
		n.Kind = stored.Signed
	case formatFloat:
		n.Kind = stored.Float
		if n.Bits != 16 && n.Bits != 32 && n.Bits != 64 {
			return n, unsupported(fmt.Sprintf("%d-bit floats", n.Bits))
		}
	default:
		return n, unsupported("complex samples")
	}
	if n.Bits < 1 || n.Bits > 64 {
		return n, unsupported(fmt.Sprintf("%d-bit samples", n.Bits))
	}
	return n, nil
}

// locate sets l's blocks and their decoder.
func (d *directory) locate(l *stored.Layout) error {
	c, err := d.codec(l)
	if err != nil {
		return err
	}
	offsetsTag, lengthsTag := tagStripOffsets, tagStripByteCounts
	if d.has(tagTileOffsets) {
		offsetsTag, lengthsTag = tagTileOffsets, tagTileByteCounts
	}
	count := l.BlocksPerPlane() * (d.samples() / l.Interleaved)
	offsets, lengths := d.ints(offsetsTag, count), d.ints(lengthsTag, count)
	if len(offsets) < count {
		return stored.TooShort(l.Width, l.Height)
	}
	if len(lengths) < count && c.decode != nil {
		return damaged("the lengths of its strips or tiles are missing")
	}
	l.Blocks = make([]stored.Block, count)
	var longest int64
	for i, offset := range offsets {
		b, needed := stored.Block{Offset: offset}, l.UsedBytes(i)
		if i < len(lengths) {
			b.Length = lengths[i]
		}
		if b == (stored.Block{}) || b.Length == 0 && c.decode != nil {
			continue
		}
		if d.isLSM && c.decode != nil { // its lengths are those after decoding, which noise can exceed
			b.Length = max(0, min(2*needed+16, d.size-b.Offset))
		}
		if c.decode == nil && (b.Length == 0 || b.Length > needed) {
			b.Length = needed
		}
		if b.Offset+b.Length > d.size || b.Length < needed/c.maxRatio {
			return stored.TooShort(l.Width, l.Height)
		}
		l.Blocks[i], longest = b, max(longest, b.Length)
	}
	if longest == 0 {
		return errors.New("the TIFF's pixels were never written")
	}
	if l.Decode = c.decode; l.Decode == nil {
		joinStrips(l)
		return nil
	}
	if longest < l.BlockBytes()/c.maxRatio { // a whole block is allocated, though little of it be used
		return stored.TooShort(l.BlockWidth, l.BlockHeight)
	}
	return stored.CheckMemory(l.BlockBytes())
}

// joinStrips makes uncompressed strips that follow each other one block a plane, to save reads.
func joinStrips(l *stored.Layout) {
	if l.BlockWidth != l.Width {
		return
	}
	var planes []stored.Block
	for strips := range slices.Chunk(l.Blocks, l.BlocksPerPlane()) {
		whole := stored.Block{Offset: strips[0].Offset}
		for _, strip := range strips {
			if strip.Length == 0 || strip.Offset != whole.Offset+whole.Length {
				return
			}
			whole.Length += strip.Length
		}
		planes = append(planes, whole)
	}
	l.Blocks, l.BlockHeight = planes, l.Height
}

// colours returns the pages that a directory's samples form: one, or one for each grey sample.
func (d *directory) colours(n stored.Number, model stored.Model, mayHaveAlpha bool) ([]stored.Colour, error) {
	samples := d.samples()
	if samples < model.Components() {
		return nil, damaged("%d samples are too few for its colours", samples)
	}
	if model == stored.Indexed && (n.Kind != stored.Unsigned || n.Bits > 16 || d.fields[tagColorMap].count < 3<<n.Bits) {
		return nil, damaged("its palette does not fit its samples")
	}
	alpha, premultiplied := d.alpha(model)
	if !mayHaveAlpha {
		alpha = -1
	}
	var noData *float64
	if v, err := strconv.ParseFloat(strings.TrimSpace(d.text(tagGDALNoData)), 64); err == nil {
		noData = &v
	}
	var colours []stored.Colour
	for first := range samples {
		if first == alpha || first > 0 && model != stored.Grey && model != stored.Inverted {
			continue
		}
		c := stored.Consecutive(model, first, false)
		if alpha >= 0 {
			c.Samples = append(c.Samples, alpha)
		}
		c.Premultiplied, c.NoData = premultiplied, noData
		colours = append(colours, c)
	}
	return colours, d.err
}

func (d *directory) photometric() int {
	if d.samples() >= 3 {
		return d.int(tagPhotometric, rgb)
	}
	return d.int(tagPhotometric, minIsBlack)
}

// model takes a palette or inversion for only how the values are displayed if rawValues is set.
func (d *directory) model(rawValues bool) (stored.Model, error) {
	const cieLab, iccLab, ituLab, sensorMosaic = 8, 9, 10, 32803
	switch p := d.photometric(); {
	case p == minIsBlack, rawValues && (p == minIsWhite || p == palette):
		return stored.Grey, nil
	case d.isLSM, (p == rgb || p == yCbCr) && d.samples() < 3: // channels that are called colours
		return stored.Grey, nil
	case p == minIsWhite:
		return stored.Inverted, nil
	case p == palette:
		return stored.Indexed, nil
	case p == rgb:
		return stored.RGB, nil
	case p == separated && d.int(tagInkSet, 1) == 1:
		return stored.CMYK, nil
	case p == yCbCr:
		if d.int(tagCompression, 0) != compressionJPEG && !slices.Equal(d.ints(tagYCbCrSubsampling, 2), []int64{1, 1}) {
			return 0, unsupported("subsampled YCbCr colours")
		}
		return stored.YCbCr, nil
	case p == cieLab, p == iccLab, p == ituLab:
		return 0, unsupported("Lab colours")
	case p == sensorMosaic:
		return 0, errCameraRaw
	default:
		return 0, unsupported(fmt.Sprintf("photometric interpretation %d", p))
	}
}

// alpha returns which sample is alpha, or -1.
func (d *directory) alpha(model stored.Model) (sample int, premultiplied bool) {
	const associated, unassociated = 1, 2
	extras := d.ints(tagExtraSamples, d.samples()-model.Components())
	for i, kind := range extras {
		if kind == associated || kind == unassociated {
			return d.samples() - len(extras) + i, kind == associated
		}
	}
	if len(extras) == 0 && model == stored.RGB && d.samples() == 4 { // as OpenCV writes RGBA
		return 3, false
	}
	return -1, false
}

// palette returns the colour map on a scale of 0 to 255.
func (d *directory) palette(bits int) [][3]float32 {
	values := d.ints(tagColorMap, 3<<bits)
	colours := make([][3]float32, len(values)/3)
	var unit float32 = 1 // some writers store 8-bit colours, against the standard
	if slices.ContainsFunc(values, func(v int64) bool { return v > 0xff }) {
		unit = 0x101
	}
	for i, v := range values {
		colours[i%len(colours)][i/len(colours)] = float32(v) / unit
	}
	return colours
}
