package regions

import (
	"encoding/binary"
	"errors"
	"image"
	"math"
	"unicode/utf16"
)

const roiMagic = "Iout"

// roiHeader is the start of a .roi file, which is big-endian.
type roiHeader struct {
	_                        [4]byte
	Version                  int16
	Type, _                  uint8
	Top, Left, Bottom, Right int16
	Count                    uint16
	// Axis has the ends of an ellipse or a turned rectangle. For a polygon with Count 0, its first bits are the count.
	Axis             [4]float32
	_                int16
	PathLength       int32
	_                [2]int32
	Subtype, Options int16
	// Extra is an ellipse's aspect, or in its lower half a rectangle's corner diameter.
	Extra           uint32
	Position, Later int32
}

// roiLater is the header that newer versions add.
type roiLater struct {
	_, Channel, Slice, Time int32
	NameAt, NameLength      int32
}

const (
	polygonType, rectangleType, ovalType, freehandType, tracedType, lastType = 0, 1, 2, 7, 8, 10
	ellipseSubtype                                                           = 3
	splineOption, subpixelOption                                             = 1, 128
	roiHeaderBytes                                                           = 64
)

var errDamagedROI = errors.New("the ROI is damaged or truncated")

// decodeAt reads values from an offset.
func decodeAt(data []byte, offset int, into any) error {
	if offset < 0 || offset > len(data) {
		return errDamagedROI
	}
	if _, err := binary.Decode(data[offset:], binary.BigEndian, into); err != nil {
		return errDamagedROI
	}
	return nil
}

// sliceAt checks a count before it allocates.
func sliceAt[T uint16 | float32](data []byte, offset, count int) ([]T, error) {
	if count < 0 || count > len(data) {
		return nil, errDamagedROI
	}
	values := make([]T, count)
	return values, decodeAt(data, offset, values)
}

func parseROI(name string, data []byte) (r Region, err error) {
	var h roiHeader
	if err := decodeAt(data, 0, &h); err != nil || h.Type > lastType {
		return r, errDamagedROI
	}
	r = Region{Name: name, Page: max(0, int(h.Position)), FromImageJ: true}
	if h.Later > 0 {
		var later roiLater
		if err := decodeAt(data, int(h.Later), &later); err != nil {
			return r, err
		}
		letters, err := sliceAt[uint16](data, int(later.NameAt), int(later.NameLength))
		if err != nil {
			return r, err
		}
		if len(letters) > 0 {
			r.Name = string(utf16.Decode(letters))
		}
		if r.Channel, r.Slice, r.Time = max(0, int(later.Channel)), max(0, int(later.Slice)), max(0, int(later.Time)); r.Channel+r.Slice+r.Time > 0 {
			r.Page = 0
		}
	}
	if r.Rings, err = h.rings(data); err != nil {
		return r, err
	}
	return r, checkRings(r.Rings)
}

func (h *roiHeader) bounds() image.Rectangle {
	// ImageJ stores 32768 to 60535 in the same signed numbers.
	at := func(v int16) int {
		if v < -5000 {
			return int(uint16(v))
		}
		return int(v)
	}
	return image.Rect(at(h.Left), at(h.Top), at(h.Right), at(h.Bottom))
}

func (h *roiHeader) rings(data []byte) ([][]Point, error) {
	switch {
	case h.PathLength > 0:
		steps, err := sliceAt[float32](data, roiHeaderBytes, int(h.PathLength))
		if err != nil {
			return nil, err
		}
		return flattenPath(steps)
	case h.Type == rectangleType:
		return [][]Point{roundedRectangle(h.bounds(), float64(uint16(h.Extra)))}, nil
	case h.Type == ovalType:
		return [][]Point{oval(h.bounds())}, nil
	case h.Type == freehandType && h.Subtype == ellipseSubtype:
		return [][]Point{ellipse(h.Axis, float64(math.Float32frombits(h.Extra)))}, nil
	case h.Type != polygonType && h.Type != freehandType && h.Type != tracedType:
		return nil, nil
	}
	ring, err := h.vertices(data)
	if err == nil {
		err = checkRings([][]Point{ring})
	}
	if err == nil && h.Options&splineOption != 0 && len(ring) > 2 {
		ring = closedSpline(ring)
	}
	return [][]Point{ring}, err
}

// vertices are whole numbers from the corner of the bounds, and may follow again as absolute fractions.
func (h *roiHeader) vertices(data []byte) (ring []Point, err error) {
	count := int(h.Count)
	if count == 0 {
		count = int(int32(math.Float32bits(h.Axis[0])))
	}
	if h.Options&subpixelOption != 0 && h.Version >= 222 {
		v, err := sliceAt[float32](data, roiHeaderBytes+4*count, 2*count)
		for i := 0; err == nil && i < count; i++ {
			ring = append(ring, Point{float64(v[i]), float64(v[count+i])})
		}
		return ring, err
	}
	v, err := sliceAt[uint16](data, roiHeaderBytes, 2*count)
	for i, corner := 0, h.bounds().Min; err == nil && i < count; i++ {
		ring = append(ring, Point{float64(corner.X + int(v[i])), float64(corner.Y + int(v[count+i]))})
	}
	return ring, err
}

// flattenPath reads a composite: each step is its kind, as Java numbers them, and then its points.
func flattenPath(steps []float32) (rings [][]Point, err error) {
	const move, line, quadratic, cubic, closing = 0, 1, 2, 3, 4
	for len(steps) > 0 {
		count, known := map[float32]int{move: 1, line: 1, quadratic: 2, cubic: 3, closing: 0}[steps[0]]
		if !known || len(steps) <= 2*count || steps[0] != move && rings == nil {
			return nil, errDamagedROI
		}
		var p [3]Point
		for i := range count {
			p[i] = Point{float64(steps[1+2*i]), float64(steps[2+2*i])}
		}
		if err := checkRings([][]Point{p[:]}); err != nil {
			return nil, err
		}
		if steps[0] == move {
			rings = append(rings, nil)
		}
		switch ring := &rings[len(rings)-1]; steps[0] {
		case move, line:
			*ring = append(*ring, p[0])
		case quadratic:
			from := (*ring)[len(*ring)-1]
			*ring = appendCubic(*ring, [4]Point{from, between(from, p[0], 2.0/3), between(p[1], p[0], 2.0/3), p[1]}, 0)
		case cubic:
			*ring = appendCubic(*ring, [4]Point{(*ring)[len(*ring)-1], p[0], p[1], p[2]}, 0)
		}
		steps = steps[1+2*count:]
	}
	return rings, nil
}
