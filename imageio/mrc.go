package imageio

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/units"
)

func init() {
	register(Format{
		Name: "MRC", Extensions: []string{".mrc", ".mrcs", ".ccp4"}, rank: 24, gzipped: true, open: mrcPages,
		recognises: func(h head) bool { _, order := readMRCHeader(h); return order != nil },
	})
}

// mrcHeader is the start of the header of MRC2014.
type mrcHeader struct {
	Size           [3]int32
	Mode           int32
	_, Grid        [3]int32
	Cell, _        [3]float32
	Axes           [3]int32
	_, Greatest, _ float32
	SpaceGroup     int32
	Extended       int32
}

var mrcNumbers = map[int32]stored.Number{
	0: {Kind: stored.Signed, Bits: 8}, 1: {Kind: stored.Signed, Bits: 16}, 2: {Kind: stored.Float, Bits: 32},
	6: {Bits: 16}, 12: {Kind: stored.Float, Bits: 16},
}

// readMRCHeader returns the byte order in which a header makes sense, or nil. Older files have no mark.
func readMRCHeader(h head) (m mrcHeader, _ binary.ByteOrder) {
	const mostMode = 101
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if _, err := binary.Decode([]byte(h), order, &m); err != nil {
			break
		}
		hasAxes := slices.Equal(slices.Sorted(slices.Values(m.Axes[:])), []int32{1, 2, 3})
		if (hasAxes || h.has(208, "MAP") && m.Axes == [3]int32{}) && m.Mode >= 0 && m.Mode <= mostMode && slices.Min(m.Size[:]) > 0 {
			return m, order
		}
	}
	return m, nil
}

func mrcPages(in entry) ([]stored.Picture, error) {
	const headerBytes, firstVolumeStack = 1024, 401
	h, err := readHead(in.SectionReader)
	if err != nil {
		return nil, err
	}
	if h.has(96, "\xa0\xc0", "\xc0\xa0") { // its sections are channels and times too, and its steps are no cell
		return nil, stored.Unsupported("DeltaVision", "OME-TIFF, with Bio-Formats")
	}
	m, order := readMRCHeader(h)
	number, known := mrcNumbers[m.Mode]
	if !known {
		return nil, stored.Unsupported(fmt.Sprintf("MRC of mode %d (complex, colour or 4-bit)", m.Mode), "mode 2")
	}
	if number.BigEndian = order == binary.BigEndian; m.Mode == 0 && m.Greatest > 127 { // as older programs mean it
		number.Kind = stored.Unsigned
	}
	width, height, sections := int(m.Size[0]), int(m.Size[1]), int(m.Size[2])
	if err := stored.CheckSize(width, height); err != nil {
		return nil, err
	}
	start, pageBytes := headerBytes+int64(m.Extended), stored.Product(width, height, number.Bits/8)
	if m.Extended < 0 || stored.Product(pageBytes, int64(sections)) > in.Size()-start {
		return nil, stored.TooShort(width, height)
	}
	series, grid := new(stored.Series), stored.Position{Channel: 1, Slice: sections, Time: 1}
	for i, axis := range m.Axes {
		axis = cmp.Or(axis, int32(i+1)) - 1
		series.Spacing[i] = float64(m.Cell[axis]) / float64(m.Grid[axis]) * units.Micrometres("angstrom")
	}
	if depth := int(m.Grid[2]); m.SpaceGroup >= firstVolumeStack && depth > 0 && sections%depth == 0 {
		grid.Slice, grid.Time = depth, sections/depth
	}
	return stored.AppendGrid(nil, series, grid, func(at stored.Position) stored.Picture {
		offset := start + pageBytes*int64(at.Time*grid.Slice+at.Slice)
		return stored.Whole(in.content(), offset, width, height, 1, number, stored.Consecutive(stored.Grey, 0, false)).Picture()
	})
}
