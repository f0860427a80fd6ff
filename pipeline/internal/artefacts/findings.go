package artefacts

import (
	"image"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/raster"
)

// Findings are what is not the sample. A nil one is nothing.
type Findings struct {
	kinds  []string
	height int
	// spans are the left-out parts of each row. They may overlap.
	spans [][]span
	// rowOffsets and columnOffsets are the levels of the scan lines, or nil.
	rowOffsets, columnOffsets []float32
}

type span struct{ from, to int32 }

func (f *Findings) name(kind string) {
	if !slices.Contains(f.kinds, kind) {
		f.kinds = append(f.kinds, kind)
	}
}

func (f *Findings) leaveOut(kind string, r image.Rectangle) {
	if f.name(kind); f.spans == nil {
		f.spans = make([][]span, f.height)
	}
	for y := max(0, r.Min.Y); y < min(f.height, r.Max.Y); y++ {
		f.spans[y] = append(f.spans[y], span{int32(r.Min.X), int32(r.Max.X)})
	}
}

// String names the findings, as in "left out: padding, a scale bar".
func (f *Findings) String() string {
	if f == nil {
		return ""
	}
	return "left out: " + strings.Join(f.kinds, ", ")
}

// Covers reports whether a pixel is left out.
func (f *Findings) Covers(x, y int) bool {
	return f != nil && y >= 0 && y < len(f.spans) && slices.ContainsFunc(f.spans[y], func(s span) bool { return int(s.from) <= x && x < int(s.to) })
}

// Apply returns src with its scan lines levelled, and with the rest of the findings missing.
func (f *Findings) Apply(src raster.Source) raster.Source { return cleaned{src, f} }

type cleaned struct {
	raster.Source
	*Findings
}

func (c cleaned) Read(r image.Rectangle, dst []float32, stride int) error {
	if err := c.Source.Read(r, dst, stride); err != nil {
		return err
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := dst[(y-r.Min.Y)*stride:][:r.Dx()]
		if c.rowOffsets != nil {
			offset := c.rowOffsets[y]
			for x := range row {
				row[x] -= offset
			}
		}
		if c.columnOffsets != nil {
			for x, offset := range c.columnOffsets[r.Min.X:r.Max.X] {
				row[x] -= offset
			}
		}
		for i := 0; c.spans != nil && i < len(c.spans[y]); i++ {
			for x := max(r.Min.X, int(c.spans[y][i].from)); x < min(r.Max.X, int(c.spans[y][i].to)); x++ {
				row[x-r.Min.X] = float32(math.NaN())
			}
		}
	}
	return nil
}
