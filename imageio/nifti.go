package imageio

import (
	"fmt"
	"math"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

func init() {
	register(Format{
		Name: "NIfTI", Extensions: []string{".nii"}, rank: 25, gzipped: true, open: niftiPages,
		recognises: func(h head) bool { _, ok := readNIfTIHeader(h); return ok },
	})
}

// niftiHeader is what is used of either version's header, or of Analyze's.
type niftiHeader struct {
	// sizes and steps are along x, y, z, time and three further axes.
	sizes            [7]int64
	steps            [7]float64
	datatype, unit   int
	start            float64
	slope, intercept float64
	bigEndian, pair  bool
}

func readNIfTIHeader(h head) (n niftiHeader, ok bool) {
	n.bigEndian = h.has(0, "\x00\x00\x01\x5c", "\x00\x00\x02\x1c")
	second := h.has(0, "\x1c\x02\x00\x00", "\x00\x00\x02\x1c") && h.has(4, "n+2", "ni2")
	if len(h) < 348 || second && len(h) < 504 || !second && !h.has(0, "\x5c\x01\x00\x00", "\x00\x00\x01\x5c") {
		return n, false
	}
	// Version 2 has wider numbers, in other places.
	intBits, floatBits, sizes, steps, datatype, slope := 16, 32, 40, 76, 70, 112
	if second {
		intBits, floatBits, sizes, steps, datatype, slope = 64, 64, 16, 104, 12, 176
	}
	at := func(kind stored.Kind, bits, offset, count int) []float64 {
		values := make([]float64, count)
		stored.Number{Kind: kind, Bits: bits, BigEndian: n.bigEndian}.Float64s(values, []byte(h[offset:]))
		return values
	}
	dims := at(stored.Signed, intBits, sizes, 8)
	for i := range n.sizes {
		if n.sizes[i] = 1; float64(i) < dims[0] {
			n.sizes[i], n.steps[i] = int64(min(dims[i+1], math.MaxInt32)), math.Abs(at(stored.Float, floatBits, steps, 8)[i+1])
		}
	}
	n.datatype, n.pair = int(at(stored.Signed, 16, datatype, 1)[0]), !h.has(344, "n+1") && !h.has(4, "n+2")
	if n.start, n.unit = at(stored.Float, 32, 108, 1)[0], int(h[123]); second {
		n.start, n.unit = at(stored.Signed, 64, 168, 1)[0], int(at(stored.Signed, 32, 500, 1)[0])
	}
	if second || h.has(344, "n+1", "ni1") {
		scaling := at(stored.Float, floatBits, slope, 2)
		n.slope, n.intercept = scaling[0], scaling[1]
	} else {
		n.unit = niftiMillimetres
	}
	return n, dims[0] >= 1 && dims[0] <= 7
}

const niftiMetres, niftiMillimetres, niftiMicrometres = 1, 2, 3

var niftiTypes = map[int]struct {
	stored.Number
	samples int
}{
	2: {stored.Number{Bits: 8}, 1}, 512: {stored.Number{Bits: 16}, 1}, 768: {stored.Number{Bits: 32}, 1}, 1280: {stored.Number{Bits: 64}, 1},
	256: {stored.Number{Kind: stored.Signed, Bits: 8}, 1}, 4: {stored.Number{Kind: stored.Signed, Bits: 16}, 1},
	8: {stored.Number{Kind: stored.Signed, Bits: 32}, 1}, 1024: {stored.Number{Kind: stored.Signed, Bits: 64}, 1},
	16: {stored.Number{Kind: stored.Float, Bits: 32}, 1}, 64: {stored.Number{Kind: stored.Float, Bits: 64}, 1},
	128: {stored.Number{Bits: 8}, 3}, 2304: {stored.Number{Bits: 8}, 4},
}

func niftiPages(in entry) ([]stored.Picture, error) {
	h, err := readHead(in.SectionReader)
	if err != nil {
		return nil, err
	}
	n, _ := readNIfTIHeader(h)
	t, known := niftiTypes[n.datatype]
	if !known {
		return nil, stored.Unsupported(fmt.Sprintf("NIfTI of data type %d (complex, binary or 128-bit)", n.datatype), "float32")
	}
	if n.pair {
		if in, err = openSamples(in); err != nil {
			return nil, err
		}
	}
	width, height, colour := int(n.sizes[0]), int(n.sizes[1]), stored.Consecutive(stored.Grey, 0, false)
	if t.BigEndian = n.bigEndian; t.samples > 1 {
		colour, n.slope = stored.Consecutive(stored.RGB, 0, t.samples == 4), 0
	}
	if err := stored.CheckSize(width, height); err != nil {
		return nil, err
	}
	pageBytes := stored.Product(width, height, t.samples, t.Bits/8)
	if !(n.start >= 0 && float64(stored.Product(pageBytes, stored.Product(n.sizes[2:]...))) <= float64(in.Size())-n.start) {
		return nil, stored.TooShort(width, height)
	}
	unit := map[int]float64{niftiMetres: 1e6, niftiMillimetres: 1e3, niftiMicrometres: 1}[n.unit&7]
	series := &stored.Series{Spacing: [3]float64{unit * n.steps[0], unit * n.steps[1], unit * n.steps[2]}}
	grid := stored.Position{Channel: int(stored.Product(n.sizes[4:]...)), Slice: int(n.sizes[2]), Time: int(n.sizes[3])}
	return stored.AppendGrid(nil, series, grid, func(at stored.Position) stored.Picture {
		offset := int64(n.start) + pageBytes*int64((at.Channel*grid.Time+at.Time)*grid.Slice+at.Slice)
		p := stored.Whole(in.content(), offset, width, height, t.samples, t.Number, colour).Picture()
		p.PixelAspect = n.steps[1] / n.steps[0]
		return p.Rescaled(n.slope, n.intercept)
	})
}
