package spikes

import (
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/raster"
)

// scanPath says where a page is scanned. The zero value is every row, from left to right.
type scanPath struct {
	columns, segment bool
	x0, y0, x1, y1   float64
}

// scanColumns is every column, from top to bottom.
func scanColumns() scanPath { return scanPath{columns: true} }

// scanSegment is the one line from (x0, y0) towards (x1, y1), sampled a pixel apart by bilinear
// interpolation. The centre of the top left pixel is (0, 0).
func scanSegment(x0, y0, x1, y1 float64) scanPath {
	return scanPath{segment: true, x0: x0, y0: y0, x1: x1, y1: y1}
}

// parseScanPath reads "rows", "columns" or "X0,Y0,X1,Y1".
func parseScanPath(text string) (scanPath, error) {
	switch strings.ToLower(text) {
	case "rows":
		return scanPath{}, nil
	case "columns":
		return scanColumns(), nil
	}
	var ends []float64
	fields := strings.Split(text, ",")
	for _, field := range fields {
		if v, err := strconv.ParseFloat(strings.TrimSpace(field), 64); err == nil && !math.IsNaN(v-v) {
			ends = append(ends, v)
		}
	}
	if len(fields) != 4 || len(ends) != 4 {
		return scanPath{}, fmt.Errorf("%q is not rows, columns, or a segment X0,Y0,X1,Y1", text)
	}
	s := scanSegment(ends[0], ends[1], ends[2], ends[3])
	if s.length() < 2 {
		return scanPath{}, fmt.Errorf("the segment %s is under 2 pixels long", s)
	}
	return s, nil
}

// String returns what parseScanPath reads.
func (s scanPath) String() string {
	switch {
	case s.segment:
		return fmt.Sprintf("%g,%g,%g,%g", s.x0, s.y0, s.x1, s.y1)
	case s.columns:
		return "columns"
	}
	return "rows"
}

func (s scanPath) length() float64 { return math.Hypot(s.x1-s.x0, s.y1-s.y0) }

// Point returns the place in the page of a position along a line.
func (s scanPath) Point(line int, position float64) (x, y float64) {
	switch {
	case s.segment:
		length := s.length()
		return s.x0 + position*((s.x1-s.x0)/length), s.y0 + position*((s.y1-s.y0)/length)
	case s.columns:
		return float64(line), position
	}
	return position, float64(line)
}

// size returns the number of lines in a page, and of samples in each.
func (s scanPath) size(info raster.Info) (lines, samples int) {
	switch {
	case s.segment:
		return 1, int(s.length()+1e-9) + 1
	case s.columns:
		return info.Width, info.Height
	}
	return info.Height, info.Width
}

func (s scanPath) check(info raster.Info) error {
	// An end may be on the page's far border, as in 0,0,WIDTH,HEIGHT. Samples past the last pixel are missing.
	if s.segment && !(min(s.x0, s.x1, s.y0, s.y1) >= -0.5 && max(s.x0, s.x1) <= float64(info.Width) && max(s.y0, s.y1) <= float64(info.Height)) {
		return fmt.Errorf("the segment %s leaves the image, which is %d x %d", s, info.Width, info.Height)
	}
	if _, samples := s.size(info); samples < 3 {
		return fmt.Errorf("a scanline needs at least 3 pixels, and these have %d", samples)
	}
	return nil
}

// slab is some neighbouring lines of a page, in memory.
type slab struct {
	info         raster.Info
	first, lines int
	samples      int
	pix          []float32
	// Sample i of the slab's line k is pix[k*across + i*along].
	across, along int
}

// linesPerSlab is large for columns, because each slab of them may mean decoding the whole file.
func (s scanPath) linesPerSlab(samples int) int {
	if s.columns {
		return max(1, 1<<24/samples)
	}
	return max(1, 1<<21/samples)
}

// slabs reads all the lines of src, a slab at a time.
func (s scanPath) slabs(src raster.Source, visit func(*slab) error) error {
	b := slab{info: src.Info()}
	lines, samples := s.size(b.info)
	count := min(lines, s.linesPerSlab(samples))
	b.samples, b.pix = samples, make([]float32, count*samples)
	for ; b.first < lines; b.first += count {
		b.lines, b.across, b.along = min(count, lines-b.first), samples, 1
		var err error
		switch {
		case s.segment:
			err = s.interpolate(src, b.pix)
		case s.columns:
			b.across, b.along = 1, b.lines
			err = src.Read(image.Rect(b.first, 0, b.first+b.lines, samples), b.pix, b.lines)
		default:
			err = src.Read(image.Rect(0, b.first, samples, b.first+b.lines), b.pix, samples)
		}
		if err != nil {
			return err
		}
		if err := visit(&b); err != nil {
			return err
		}
	}
	return nil
}

// line returns the slab's line k as the values that the file stores.
func (b *slab) line(k int) []float64 {
	values := make([]float64, b.samples)
	for i := range values {
		values[i] = b.info.Offset + b.info.Unit*float64(b.pix[k*b.across+i*b.along])
	}
	return values
}

// interpolate samples the segment, reading the page around a short piece of it at a time.
func (s scanPath) interpolate(src raster.Source, dst []float32) error {
	const piece = 256
	bounds := src.Info().Bounds()
	pix := make([]float32, (piece+4)*(piece+4))
	for first := 0; first < len(dst); first += piece {
		end := min(first+piece, len(dst))
		xa, ya := s.Point(0, float64(first))
		xb, yb := s.Point(0, float64(end-1))
		r := image.Rect(int(min(xa, xb)), int(min(ya, yb)), int(max(xa, xb))+2, int(max(ya, yb))+2).Intersect(bounds)
		if !r.Empty() {
			if err := src.Read(r, pix, r.Dx()); err != nil {
				return err
			}
		}
		for i := first; i < end; i++ {
			x, y := s.Point(0, float64(i))
			var sum float64
			for corner := range 4 {
				p := image.Pt(int(math.Floor(x))+corner%2, int(math.Floor(y))+corner/2)
				switch weight := (1 - math.Abs(x-float64(p.X))) * (1 - math.Abs(y-float64(p.Y))); {
				case weight < 1e-9: // a missing pixel that is not needed does no harm
				case p.In(r):
					sum += weight * float64(pix[(p.Y-r.Min.Y)*r.Dx()+p.X-r.Min.X])
				default:
					sum = math.NaN()
				}
			}
			dst[i] = float32(sum)
		}
	}
	return nil
}
