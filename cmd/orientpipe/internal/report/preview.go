package report

import (
	"cmp"
	"image"
	"io"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// The budget of a run's pictures. A page's thumbnails take about 0.5 MB, and its copy up to 4.
const (
	// MaxPictured is the most pages that get thumbnails.
	MaxPictured = 300
	// MaxCopied is the most pages that also get a large copy of their input.
	MaxCopied = 20
	// The overlay is half its page's size, within these limits, which keeps its cost a small part of the page's.
	// The other thumbnails and the grid of angles have the least size.
	minThumbnail, maxThumbnail = 160, 400
	maxCopy                    = 2048
)

// Pictures are the files of one page, each as a suffix to its input's name. One that was not made is empty.
// They are stored with the input's record, so fields may be added but not changed.
type Pictures struct {
	Input, InputCopy, Map, Overlay, Rose, Angles, LeftOut string
	Others                                                []OtherPicture
}

// OtherPicture is the thumbnail of an output.
type OtherPicture struct{ Name, Suffix string }

// Preview gathers the pictures of one page while it is being measured.
// Different rows may be added at the same time, in any order.
type Preview struct {
	input, copy  *thumbnail.Grey
	hue, overlay *thumbnail.Colour
	angles       *angleGrid
	leftOut      *image.RGBA
	painter      visualize.Painter
	full, size   image.Point
	others       map[string]*thumbnail.Colour
}

// PreviewBytes returns about the most memory that the preview of such a page takes.
func PreviewBytes(full image.Point) int64 {
	const most = 24*maxThumbnail*maxThumbnail + 4*maxCopy*maxCopy // with their taps
	return min(most, 16*int64(full.X)*int64(full.Y))
}

// NewPreview prepares for a page whose map has that painter. Its pictures have square pixels.
func NewPreview(page raster.Info, painter visualize.Painter, withCopy bool) *Preview {
	full, contrast, aspect := page.Bounds().Size(), painter.Exposure.Contrast, cmp.Or(page.PixelAspect, 1)
	shape := image.Pt(max(1, int(float64(full.X)/max(1, aspect)+0.5)), max(1, int(float64(full.Y)*min(1, aspect)+0.5)))
	lead, small := thumbnail.Fit(shape, min(max(max(shape.X, shape.Y)/2, minThumbnail), maxThumbnail)), thumbnail.Fit(shape, minThumbnail)
	p := &Preview{
		painter: painter, full: full, size: lead, others: map[string]*thumbnail.Colour{}, overlay: thumbnail.NewColour(full, lead),
		input: thumbnail.NewGrey(full, small, contrast), hue: thumbnail.NewColour(full, small), angles: newAngleGrid(full, small),
	}
	if withCopy && small != shape {
		p.copy = thumbnail.NewGrey(full, thumbnail.Fit(shape, maxCopy), contrast)
	}
	return p
}

// Expect prepares for the thumbnail of an output, which AddPicture then takes.
func (p *Preview) Expect(output string) { p.others[output] = thumbnail.NewColour(p.full, p.size) }

// AddPicture takes a part of an output.
func (p *Preview) AddPicture(output string, part *image.RGBA) {
	for y := part.Rect.Min.Y; y < part.Rect.Max.Y; y++ {
		p.others[output].Add(part.Rect.Min.X, y, part.Pix[part.PixOffset(part.Rect.Min.X, y):][:4*part.Rect.Dx()])
	}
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
		row.Rect = image.Rect(run.X, run.Y, run.X+run.Len(), run.Y+1)
		var err error
		if p.hue.Wants(run.Y) {
			err = p.painter.Hue(row, run)
			p.hue.Add(run.X, run.Y, row.Pix[:4*run.Len()])
		}
		if p.overlay.Wants(run.Y) {
			err = cmp.Or(err, p.painter.Overlay(row, run))
			p.overlay.Add(run.X, run.Y, row.Pix[:4*run.Len()])
		}
		return err
	}
}

// Save writes the pictures, once all rows are in. Their suffixes have page in them, such as "" or ".p0001".
func (p *Preview) Save(files Files, page string) (pictures Pictures, err error) {
	var all errgroup.Group
	save := func(ending string, write func(io.Writer) error) string {
		suffix := "/" + page + ending
		all.Go(func() error { return files.WriteFile(suffix, write) })
		return suffix
	}
	pictures = Pictures{
		Input:   save(".input.png", func(w io.Writer) error { return pngstream.WriteGrey(w, p.input.Image()) }),
		Map:     save(".map.png", func(w io.Writer) error { return pngstream.Write(w, p.hue.Image()) }),
		Overlay: save(".overlay.png", func(w io.Writer) error { return pngstream.Write(w, p.overlay.Image()) }),
		Angles:  save(".angles.js", p.angles.write),
	}
	if p.copy != nil {
		pictures.InputCopy = save(".full.png", func(w io.Writer) error { return pngstream.WriteGrey(w, p.copy.Image()) })
	}
	if p.leftOut != nil {
		pictures.LeftOut = save(".left-out.png", func(w io.Writer) error { return pngstream.Write(w, p.leftOut) })
	}
	for _, name := range slices.Sorted(maps.Keys(p.others)) {
		pictures.Others = append(pictures.Others, OtherPicture{name, save("."+name+".png", func(w io.Writer) error { return pngstream.Write(w, p.others[name].Image()) })})
	}
	return pictures, all.Wait()
}

// SaveRose writes the rose of a page's regions, in which each counts once, and returns its suffix.
func SaveRose(files Files, page string, regions []measure.Summary, colormap visualize.Colormap) (string, error) {
	suffix := page + ".rose.svg"
	return suffix, files.WriteFile(suffix, diagram.NewFigure(diagram.Rose{Shares: study.SharesOf(regions).Normalised(), Colormap: colormap}).WriteSVG)
}
