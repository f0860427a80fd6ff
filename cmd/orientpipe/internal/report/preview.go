package report

import (
	"image"
	"io"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// A thumbnail is a third of its page's size, within these limits, which keeps its cost a small part of the page's.
const minThumbnail, maxThumbnail = 160, 400

// maxCopy is the longest side of the input's copy. A browser struggles with much more.
const maxCopy = 4096

// Pictures are the files of one page, each as a suffix to its input's name. One that was not made is empty.
// They are stored with the input's record, so fields may be added but not changed.
type Pictures struct {
	Input, InputCopy, Map, Rose, Angles string
}

// Preview gathers the pictures of one page while it is being measured.
// Different rows may be added at the same time, in any order.
type Preview struct {
	input, copy *visualize.GreyCopy
	colours     *visualize.Thumbnail
	angles      *angleGrid
}

// NewPreview prepares for a page of that size, whose input is to be shown with that contrast.
func NewPreview(full image.Point, contrast visualize.Contrast) *Preview {
	small := visualize.Fit(full, min(max(max(full.X, full.Y)/3, minThumbnail), maxThumbnail))
	p := &Preview{
		input:   visualize.NewGreyCopy(full, small, contrast),
		colours: visualize.NewThumbnail(full, small),
		angles:  newAngleGrid(full, visualize.Fit(full, max(small.X, small.Y, minThumbnail)*2/3)),
	}
	if small != full {
		longest := maxCopy
		if max(full.X, full.Y) >= 2*maxCopy { // one tap a pixel would alias, and more would take too much memory
			longest /= 2
		}
		p.copy = visualize.NewGreyCopy(full, visualize.Fit(full, longest), contrast)
	}
	return p
}

// Add takes a run of the field, and the picture's samples under it.
func (p *Preview) Add(run raster.Run, samples []float32) {
	samples = samples[:len(run.Orientation)]
	p.input.Add(run.X, run.Y, samples)
	if p.copy != nil {
		p.copy.Add(run.X, run.Y, samples)
	}
	p.angles.add(run)
}

// WantsColours reports whether AddColours uses row y. If no map is being saved, paint only those.
func (p *Preview) WantsColours(y int) bool { return p.colours.Wants(y) }

// AddColours takes the map's pixels from (x, y) rightwards, each four bytes: red, green, blue and one that is ignored.
func (p *Preview) AddColours(x, y int, pix []byte) { p.colours.Add(x, y, pix) }

// Save writes the pictures, once all rows are in. Their suffixes start with page, such as "" or ".p0001".
func (p *Preview) Save(files Files, page string, regions []measure.Summary, colormap visualize.Colormap) (Pictures, error) {
	var err error
	save := func(suffix string, write func(io.Writer) error) string {
		if err == nil {
			err = files.WriteFile(page+suffix, write)
		}
		return page + suffix
	}
	saveBMP := func(suffix string, picture image.Image) string {
		return save(suffix, func(w io.Writer) error { return writeBMP(w, picture) })
	}
	var all pool
	all.addRegions(regions)
	pictures := Pictures{
		Input:  saveBMP(".report-input.bmp", p.input.Image()),
		Map:    saveBMP(".report-map.bmp", p.colours.Image()),
		Angles: save(".report-angles.js", p.angles.write),
		Rose:   save(".rose.svg", visualize.NewFigure(visualize.Rose{Shares: all.shares(), Colormap: colormap}).WriteSVG),
	}
	if p.copy != nil {
		pictures.InputCopy = saveBMP(".report-full.bmp", p.copy.Image())
	}
	return pictures, err
}
