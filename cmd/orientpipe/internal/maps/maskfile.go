package maps

import (
	"fmt"
	"image"
	"path/filepath"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
)

const turnedToo = "the mask was drawn without that tag, and was turned too"

// maskFile is a mask that is an image.
type maskFile struct {
	*imageio.Dataset
	name string
	// pages has the mask's page for each view.
	pages []int
}

// openMask takes one page for all views, one for each of the image's pages, or one for each view.
func openMask(path string, imagePages int, views []view) (mask, error) {
	name := filepath.Base(path)
	file, err := imageio.Open(path)
	if err != nil {
		return nil, fmt.Errorf("mask %s: %w", name, err)
	}
	m := &maskFile{Dataset: file, name: name}
	for nth, v := range views {
		switch count := len(file.Pages); {
		case count == 1 || count == len(views):
			m.pages = append(m.pages, min(nth, count-1))
		case count == imagePages && len(v.indices) == 1:
			m.pages = append(m.pages, v.indices[0])
		default:
			_ = file.Close() // it was only read
			err = fmt.Errorf("mask %s has %d pages, but the image has %d", name, count, imagePages)
			if len(views) < imagePages {
				err = fmt.Errorf("%w, which give %d to measure", err, len(views))
			}
			return nil, err
		}
	}
	return m, nil
}

func (m *maskFile) memory(nth int) int64 { return m.Pages[m.pages[nth]].Memory }
func (m *maskFile) sequential() bool     { return m.Sequential }

func (m *maskFile) on(nth int, v view) (pageMask, error) {
	var notes []string
	src, err := m.Labels(m.pages[nth])
	if err != nil {
		return pageMask{}, fmt.Errorf("mask %s: %w", m.name, err)
	}
	// ImageJ shows the picture as it is stored, and so do other programs whose mask fits only that way.
	size, turned := src.Info().Bounds(), v.Orient(src)
	switch {
	case v.Orientation == 0 || m.Pages[m.pages[nth]].Orientation != 0:
	case turned.Info().Bounds() == v.whole && (m.FromImageJ || size != v.whole):
		src, notes = turned, []string{turnedToo}
	default:
		notes = []string{"the mask was not turned: if it was drawn in ImageJ, it is misplaced, so save it there as TIFF"}
	}
	return pageMask{labels: labels{src, m.name}, notes: notes}, nil
}

// labels gives a mask's stored values as its samples, so that 0 means outside.
type labels struct {
	raster.Source
	name string
}

func (l labels) Read(r image.Rectangle, dst []float32, stride int) error {
	if err := l.Source.Read(r, dst, stride); err != nil {
		return fmt.Errorf("mask %s: %w", l.name, err)
	}
	info := l.Info()
	if info.Offset == 0 && info.Unit == 1 {
		return nil
	}
	for y := range r.Dy() {
		row := dst[y*stride:][:r.Dx()]
		for x, sample := range row {
			label := info.Offset + info.Unit*float64(sample)
			if max(label, -label) > 1<<24 {
				return fmt.Errorf("mask %s: the label %.0f is too large; labels go up to %d", l.name, label, 1<<24)
			}
			row[x] = float32(label)
		}
	}
	return nil
}
