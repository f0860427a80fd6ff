package report

import (
	"image"
	"io"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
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
	Input, InputCopy, Map, Rose, Angles, LeftOut string
}

// Preview gathers the pictures of one page while it is being measured.
// Different rows may be added at the same time, in any order.
type Preview struct {
	input, copy *thumbnail.Grey
	colours     *thumbnail.Colour
	angles      *angleGrid
	leftOut     *image.RGBA
	painter     visualize.Painter
}

// PreviewBytes returns about the most memory that the preview of such a page takes.
func PreviewBytes(full image.Point) int64 {
	const thumbnails = 20 * maxThumbnail * maxThumbnail // two of them, with their taps
	copied := thumbnail.Fit(full, maxCopy)
	return int64(copied.X)*int64(copied.Y) + min(thumbnails, 8*int64(full.X)*int64(full.Y))
}

// NewPreview prepares for a page of that size, whose map has that painter.
func NewPreview(full image.Point, painter visualize.Painter) *Preview {
	contrast := painter.Exposure.Contrast
	small := thumbnail.Fit(full, min(max(max(full.X, full.Y)/3, minThumbnail), maxThumbnail))
	p := &Preview{
		painter: painter,
		input:   thumbnail.NewGrey(full, small, contrast),
		colours: thumbnail.NewColour(full, small),
		angles:  newAngleGrid(full, thumbnail.Fit(full, max(small.X, small.Y, minThumbnail)*2/3)),
	}
	if small != full {
		longest := maxCopy
		if max(full.X, full.Y) >= 2*maxCopy { // one tap a pixel would alias, and more would take too much memory
			longest /= 2
		}
		p.copy = thumbnail.NewGrey(full, thumbnail.Fit(full, longest), contrast)
	}
	return p
}

// Visitor returns a function for one goroutine, which takes runs of up to width pixels.
func (p *Preview) Visitor(width int) func(raster.Run) error {
	row := &image.RGBA{Pix: make([]byte, 4*width)}
	return func(run raster.Run) error {
		p.input.Add(run.X, run.Y, run.Samples)
		if p.copy != nil {
			p.copy.Add(run.X, run.Y, run.Samples)
		}
		p.angles.add(run)
		if !p.colours.Wants(run.Y) {
			return nil
		}
		row.Rect = image.Rect(run.X, run.Y, run.X+run.Len(), run.Y+1)
		err := p.painter.Hue(row, run)
		p.colours.Add(run.X, run.Y, row.Pix[:4*run.Len()])
		return err
	}
}

// Save writes the pictures, once all rows are in. Their suffixes start with page, such as "" or ".p0001".
func (p *Preview) Save(files Files, page string, regions []measure.Summary) (Pictures, error) {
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
	var all measure.Mixture
	all.AddRegions(regions)
	pictures := Pictures{
		Input:  saveBMP(".report-input.bmp", p.input.Image()),
		Map:    saveBMP(".report-map.bmp", p.colours.Image()),
		Angles: save(".report-angles.js", p.angles.write),
		Rose:   save(".rose.svg", diagram.NewFigure(diagram.Rose{Shares: all.Shares(), Colormap: p.painter.Colormap}).WriteSVG),
	}
	if p.copy != nil {
		pictures.InputCopy = saveBMP(".report-full.bmp", p.copy.Image())
	}
	if p.leftOut != nil {
		pictures.LeftOut = saveBMP(".report-left-out.bmp", p.leftOut)
	}
	return pictures, err
}
