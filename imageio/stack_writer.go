package imageio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/imageio/internal/tiff"
)

// StackFormat is a file format for planes of float32.
type StackFormat string

// The formats, by the names that ParseStackFormat takes.
const (
	TIFF StackFormat = "tiff"
	NPY  StackFormat = "npy"
	// Zarr is OME-Zarr, which only a VolumeWriter writes.
	Zarr StackFormat = "zarr"
)

// ParseStackFormat returns the format named tiff (or tif) or npy.
func ParseStackFormat(name string) (StackFormat, error) {
	switch strings.ToLower(name) {
	case "tiff", "tif":
		return TIFF, nil
	case "npy":
		return NPY, nil
	}
	return "", fmt.Errorf("unknown format %q: use tiff or npy", name)
}

// Extension returns ".tif", ".npy" or ".ome.zarr".
func (f StackFormat) Extension() string {
	return cmp.Or(map[StackFormat]string{NPY: ".npy", Zarr: ".ome.zarr"}[f], ".tif")
}

// StackWriter streams pages of float32 planes to a file. It is safe for concurrent use, and rows
// may come in any order. The file is complete once every row has been written.
type StackWriter struct {
	w      io.WriterAt
	pages  []Page
	planes int
	starts []int64 // of each page in the file
}

// NewStackWriter writes the header of a file in which each page has the given number of planes.
//
// A TIFF keeps the pages' pixel aspect, and their Spacing if they share it. It is a BigTIFF above 4 GiB. Pages of one size form an
// ImageJ hyperstack, with their own Channel, Slice and Time if those fill a grid; several planes
// are its channels. An NPY has the shape (pages, planes, height, width), without either of the
// first two that is 1, so its pages must be of one size.
func NewStackWriter(w io.WriterAt, format StackFormat, pages []Page, planes int) (*StackWriter, error) {
	if w == nil || len(pages) == 0 || planes < 1 || slices.ContainsFunc(pages, func(p Page) bool { return p.Width < 1 || p.Height < 1 }) {
		return nil, errors.New("a stack needs a file, and at least one page and one plane of at least one pixel")
	}
	var header []byte
	var err error
	switch format {
	case NPY:
		header, err = npyStackHeader(pages, planes)
	case Zarr:
		err = errors.New("a stack is a TIFF or an NPY file; only a volume can be a Zarr")
	default:
		header = tiffStackHeader(pages, planes, false)
	}
	if err != nil {
		return nil, err
	}
	if _, err := w.WriteAt(header, 0); err != nil {
		return nil, err
	}
	s := &StackWriter{w: w, pages: slices.Clone(pages), planes: planes}
	start := int64(len(header))
	for _, p := range pages {
		s.starts = append(s.starts, start)
		start += 4 * int64(planes) * int64(p.Width) * int64(p.Height)
	}
	return s, nil
}

// WriteRows writes whole rows, with no gaps between them, from row y down. Page indexes the
// pages given to NewStackWriter, and all three count from 0.
func (s *StackWriter) WriteRows(page, plane, y int, rows []float32) error {
	if page < 0 || page >= len(s.pages) {
		return fmt.Errorf("the stack has %d pages, and none at index %d", len(s.pages), page)
	}
	p := s.pages[page]
	if plane < 0 || plane >= s.planes || y < 0 || len(rows)%p.Width != 0 || y+len(rows)/p.Width > p.Height {
		return fmt.Errorf("%d samples do not fit at row %d of plane %d of a %d x %d page",
			len(rows), y, plane, p.Width, p.Height)
	}
	row := int64(plane)*int64(p.Height) + int64(y)
	_, err := s.w.WriteAt(stored.LittleEndianBytes(rows), s.starts[page]+4*row*int64(p.Width))
	return err
}

func sameSize(pages []Page) bool {
	return !slices.ContainsFunc(pages, func(p Page) bool {
		return p.Width != pages[0].Width || p.Height != pages[0].Height
	})
}

func npyStackHeader(pages []Page, planes int) ([]byte, error) {
	if !sameSize(pages) {
		return nil, errors.New("the pages differ in size, which an NPY file cannot hold: use the TIFF format")
	}
	shape := slices.DeleteFunc([]int{len(pages), planes}, func(n int) bool { return n == 1 })
	return NPYHeader("<f4", append(shape, pages[0].Height, pages[0].Width)...), nil
}

// NPYHeader returns what precedes the samples of an array of two or more axes, whose type is named as NumPy does.
func NPYHeader(sampleType string, shape ...int) []byte {
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", sampleType, strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", "))
	const textLength = 128 - 10 // so that the data are aligned to 64 bytes
	return fmt.Appendf(nil, "%s\x01\x00%c\x00%-*s\n", npyMagic, textLength, textLength-1, text)
}

func tiffStackHeader(pages []Page, planes int, rgb bool) []byte {
	// ImageJ takes the first page's calibration for all.
	spacing := pages[0].Spacing
	calibrated := spacing.X > 0 && !slices.ContainsFunc(pages, func(p Page) bool { return p.Spacing.X != spacing.X })
	if !calibrated {
		spacing = Spacing{X: 1}
	}
	var all []tiff.Plane
	for _, p := range pages {
		for range planes {
			all = append(all, tiff.Plane{Width: p.Width, Height: p.Height, PixelWidth: spacing.X, PixelHeight: spacing.X * cmp.Or(p.PixelAspect, 1), RGB: rgb})
		}
	}
	var axes tiff.Hyperstack
	var sliceStep int
	if sameSize(pages) {
		if axes, sliceStep = hyperstackOf(pages); planes > 1 && axes.Channels > 1 {
			axes, sliceStep = tiff.Hyperstack{Slices: len(pages), Frames: 1}, 0
		}
		axes.Channels = max(axes.Channels, planes)
	}
	return tiff.Header(all, axes.Description(calibrated, float64(sliceStep)*spacing.Z))
}

// hyperstackOf returns the grid that the pages fill in ImageJ's order, or else a plain stack.
// sliceStep is by how many its slices' numbers rise, or 0 if that varies.
func hyperstackOf(pages []Page) (grid tiff.Hyperstack, sliceStep int) {
	distinct := func(axis func(Page) int) (values []int) {
		for _, p := range pages {
			values = append(values, axis(p))
		}
		slices.Sort(values)
		return slices.Compact(values)
	}
	channels, depths, times := distinct(func(p Page) int { return p.Channel }), distinct(func(p Page) int { return p.Slice }), distinct(func(p Page) int { return p.Time })
	plain := tiff.Hyperstack{Channels: 1, Slices: len(pages), Frames: 1}
	if grid = (tiff.Hyperstack{Channels: len(channels), Slices: len(depths), Frames: len(times)}); grid.Images() != len(pages) {
		return plain, 0
	}
	for i, p := range pages {
		if at := grid.Position(i); p.Channel != channels[at.Channel-1] || p.Slice != depths[at.Slice-1] || p.Time != times[at.Time-1] {
			return plain, 0
		}
	}
	for i := 1; i < len(depths); i++ {
		if sliceStep = depths[1] - depths[0]; depths[i]-depths[i-1] != sliceStep {
			return grid, 0
		}
	}
	return grid, sliceStep
}
