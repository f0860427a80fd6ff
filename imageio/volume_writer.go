package imageio

import (
	"errors"
	"fmt"
	"io"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/imageio/internal/zarr"
)

// Volume describes one that is to be written.
type Volume struct {
	Width, Height, Slices int
	// Components names the numbers of a voxel, which are float32. Without any, a voxel is a colour of three bytes.
	Components []string
	// Window is the range of the numbers that a viewer is to show.
	Window [2]float64
	// Spacing is a voxel's size, and Origin the centre of the first. They are in micrometres if the volume is Calibrated.
	Spacing, Origin Spacing
	Calibrated      bool
}

// VolumeWriter streams a volume to its files. It is safe for concurrent use, and rows may come in any order.
type VolumeWriter struct {
	Volume
	w     io.WriterAt
	start int64
	// A voxel has count samples of size bytes. They lie together, or else in planes that are planeStep bytes apart.
	count, size          int
	planeStep, sliceStep int64
}

// NewVolumeWriter writes all but the samples. create gives a file by what follows the format's Extension in its name,
// which is "" unless the format is a folder.
//
// A TIFF is a calibrated ImageJ hyperstack with the components as its channels, or an RGB stack. An NPY has the shape
// (z, y, x, components), without the last if that is 1. A Zarr is OME-Zarr 0.5, with the axes (c, z, y, x) in one shard.
func NewVolumeWriter(create func(within string) (io.WriterAt, error), format StackFormat, v Volume) (*VolumeWriter, error) {
	if create == nil || min(v.Width, v.Height, v.Slices) < 1 || !(min(v.Spacing.X, v.Spacing.Y, v.Spacing.Z) > 0) {
		return nil, errors.New("a volume needs a file, at least one voxel, and a spacing")
	}
	w, colour := &VolumeWriter{Volume: v, count: len(v.Components), size: 4}, len(v.Components) == 0
	if colour {
		w.count, w.size = 3, 1
	}
	plane := int64(v.Width) * int64(v.Height) * int64(w.size)
	w.sliceStep = plane * int64(w.count)
	parts := []zarr.Part{{}} // the last is of the file that has the samples
	switch format {
	case Zarr:
		w.planeStep, w.sliceStep = plane*int64(v.Slices), plane
		parts = zarr.Describe([3]int{v.Slices, v.Height, v.Width}, v.Components, v.Window, v.Spacing.zyx(), v.Origin.zyx(), v.Calibrated)
	case NPY:
		shape := []int{v.Slices, v.Height, v.Width, w.count}
		parts[0].Data = NPYHeader(map[bool]string{false: "<f4", true: "|u1"}[colour], shape[:min(4, 2+w.count)]...)
	default:
		if !colour {
			w.planeStep = plane
		}
		parts[0].Data = tiffStackHeader(v.pages(), max(1, len(v.Components)), colour)
	}
	for _, part := range parts {
		var err error
		if w.w, err = create(part.Name); err == nil {
			_, err = w.w.WriteAt(part.Data, part.Offset)
		}
		if err != nil {
			return nil, err
		}
	}
	if format != Zarr {
		w.start = int64(len(parts[0].Data))
	}
	return w, nil
}

func (s Spacing) zyx() [3]float64 { return [3]float64{s.Z, s.Y, s.X} }

func (v Volume) pages() []Page {
	pages := make([]Page, v.Slices)
	for z := range pages {
		if pages[z] = (Page{Width: v.Width, Height: v.Height, PixelAspect: v.Spacing.Y / v.Spacing.X, Slice: z + 1}); v.Calibrated {
			pages[z].Spacing = v.Spacing
		}
	}
	return pages
}

// WriteRows writes so many rows of a slice from y down. row gives each component of each.
func (w *VolumeWriter) WriteRows(z, y, rows int, row func(component, y int) []float32) error {
	if w.size == 1 {
		return errors.New("the volume takes colours")
	}
	return writeSamples(w, z, y, rows, stored.LittleEndianBytes, func(y int, put func(component int, src []float32, step int)) {
		for component := range w.count {
			put(component, row(component, y), 1)
		}
	})
}

// WriteColours is WriteRows for a volume of colours. In a row, the red of one voxel is step bytes before that of the next.
func (w *VolumeWriter) WriteColours(z, y, rows, step int, row func(y int) []byte) error {
	if w.size != 1 {
		return errors.New("the volume takes numbers")
	}
	return writeSamples(w, z, y, rows, func(b []byte) []byte { return b }, func(y int, put func(component int, src []byte, step int)) {
		colours := row(y)
		for component := range w.count {
			put(component, colours[component:], step)
		}
	})
}

func writeSamples[T any](w *VolumeWriter, z, top, rows int, bytesOf func([]T) []byte, row func(y int, put func(component int, src []T, step int))) error {
	if min(z, top, rows) < 0 || z >= w.Slices || top+rows > w.Height {
		return fmt.Errorf("%d rows do not fit at row %d of slice %d of a %d x %d x %d volume", rows, top, z, w.Width, w.Height, w.Slices)
	}
	planes, together := w.count, 1
	if w.planeStep == 0 {
		planes, together = 1, w.count
	}
	// Enough rows at once to spare system calls, and few enough to stay in the cache.
	width, atOnce := w.Width*together, max(1, min(rows, 1<<18/(w.Width*w.count*w.size)))
	samples := make([]T, planes*atOnce*width)
	for end := top + rows; top < end; top += atOnce {
		count := min(atOnce, end-top)
		for i := range count {
			row(top+i, func(component int, src []T, step int) {
				dst := samples[(component%planes*atOnce+i)*width+component%together:]
				if step == 1 && together == 1 {
					copy(dst, src[:w.Width])
					return
				}
				for x := range w.Width {
					dst[x*together] = src[x*step]
				}
			})
		}
		for plane := range planes {
			at := w.start + int64(z)*w.sliceStep + int64(plane)*w.planeStep + int64(top)*int64(width*w.size)
			if _, err := w.w.WriteAt(bytesOf(samples[plane*atOnce*width:][:count*width]), at); err != nil {
				return err
			}
		}
	}
	return nil
}
