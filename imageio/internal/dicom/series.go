package dicom

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/robust"
	"github.com/orientpipe/orientpipe/raster"
)

// Members returns a folder's DICOM files, if there are several and all are slices of one series.
func Members(fsys fs.FS, folder string) (names []string) {
	// Others, such as notes, may lie among them. So many before the first mean that the folder is of another kind.
	const mostOthersFirst = 8
	entries, _ := fs.ReadDir(fsys, folder) // then it is no series
	var first *header
	others := 0
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		var h *header
		_ = stored.WithFile(fsys, stored.Within(folder, entry.Name()), func(file *io.SectionReader) (err error) {
			h, err = readHeader(file)
			return err
		})
		switch {
		case h == nil || h.text(tagSeriesUID) == "" || h.pixelTag == 0 && h.values[tagRows] == nil:
			if others++; first == nil && others > mostOthersFirst {
				return nil
			}
		case h.number(tagFrames, 1) > 1 || first != nil && h.text(tagSeriesUID) != first.text(tagSeriesUID):
			return nil
		default:
			first, names = cmp.Or(first, h), append(names, entry.Name())
		}
	}
	if len(names) < 2 {
		return nil
	}
	return names
}

type slice struct {
	stored.Picture
	series *stored.Series
	// normal is across the slice, and depth its place along that in micrometres, or NaN.
	normal        r3.Vec
	depth, number float64
}

func readSlice(fsys fs.FS, path string) (s slice, err error) {
	err = stored.WithFile(fsys, path, func(file *io.SectionReader) error {
		h, err := readHeader(file)
		if err != nil {
			return err
		}
		frames, err := h.frames()
		if err != nil {
			return err
		}
		axes, at := h.numbers(tagOrientation, 6), h.numbers(tagPosition, 3)
		normal := r3.Cross(r3.Vec{X: axes[0], Y: axes[1], Z: axes[2]}, r3.Vec{X: axes[3], Y: axes[4], Z: axes[5]})
		s = slice{frames[0], h.series(), normal, millimetre * r3.Dot(normal, r3.Vec{X: at[0], Y: at[1], Z: at[2]}), h.number(tagInstanceNumber, 0)}
		s.Memory, s.Sequential = s.Memory+file.Size(), false
		return nil
	})
	// A source is never closed, so it must not hold a file.
	size := image.Pt(s.Width, s.Height)
	s.Open = func(request stored.Request) (raster.Source, error) {
		data, err := fs.ReadFile(fsys, path)
		if err != nil {
			return nil, fault.WithoutPath(err)
		}
		frames, err := Pages(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err != nil || image.Pt(frames[0].Width, frames[0].Height) != size {
			return nil, cmp.Or(err, errors.New("the file changed while it was being read"))
		}
		return frames[0].Open(request)
	}
	return s, err
}

// SeriesPages returns the files' pictures in the order of their positions. Those at one position are times.
// Those of another size or direction, such as a localiser, are a series of their own.
func SeriesPages(fsys fs.FS, folder string, names []string) (pictures []stored.Picture, err error) {
	var stacks [][]slice
	for _, name := range names {
		s, err := readSlice(fsys, stored.Within(folder, name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		i := slices.IndexFunc(stacks, func(stack []slice) bool {
			return stack[0].Width == s.Width && stack[0].Height == s.Height && !(r3.Norm(r3.Sub(stack[0].normal, s.normal)) > 0.01)
		})
		if i < 0 {
			i, stacks = len(stacks), append(stacks, nil)
		}
		stacks[i] = append(stacks[i], s)
	}
	for _, stack := range stacks {
		pictures = append(pictures, arrange(stack)...)
	}
	stored.Sort(pictures)
	return pictures, nil
}

func arrange(stack []slice) (pictures []stored.Picture) {
	slices.SortStableFunc(stack, func(a, b slice) int { return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.number, b.number)) })
	series, at := stack[0].series, stored.Position{Channel: 1}
	var steps []float64
	for i, s := range stack {
		if step := s.depth - stack[max(0, i-1)].depth; i > 0 && step == 0 {
			at.Time++
		} else if at.Slice, at.Time = at.Slice+1, 1; step > 0 {
			steps = append(steps, step)
		}
		s.Series, s.Position = series, at
		pictures = append(pictures, s.Picture)
	}
	if len(steps) > 0 {
		series.Spacing[2] = robust.Median(steps)
	}
	uneven := len(steps) > 0 && slices.Max(steps) > 1.05*slices.Min(steps)
	for i := 0; uneven && i < len(pictures); i++ {
		pictures[i].Note = "the slices are unevenly spaced, or some are missing"
	}
	return pictures
}
