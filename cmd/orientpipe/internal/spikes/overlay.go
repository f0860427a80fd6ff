package spikes

import (
	"image"
	"image/color"
	"io"
	"math"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/raster"
)

// maxOverlaySide bounds the picture, which is held whole.
const maxOverlaySide = 4096

// eventColors are by kind of event, for positive and negative amplitudes.
var eventColors = [...][2]color.RGBA{
	cbp.Edge: {{R: 255, G: 150}, {G: 190, B: 255}},
	cbp.Line: {{R: 60, G: 255, B: 90}, {R: 255, G: 70, B: 220}},
}

// overlay is a page in grey, with its events drawn over it.
type overlay struct {
	image *image.RGBA
	path  scanPath
	scale float64 // from the page to the picture
	// opaque is the height from which an event is fully drawn, so that faint ones do not hide the page.
	opaque float64
}

func overlayFootprint(info raster.Info) int64 {
	size := thumbnail.Fit(info.Bounds().Size(), maxOverlaySide)
	return 5 * int64(size.X) * int64(size.Y)
}

func newOverlay(page raster.Source, path scanPath) (*overlay, error) {
	info := page.Info()
	contrast, err := thumbnail.SampleContrast(page)
	if err != nil {
		return nil, err
	}
	grey, err := thumbnail.GreyPage(page, thumbnail.Fit(page.Info().Bounds().Size(), maxOverlaySide), contrast)
	if err != nil {
		return nil, err
	}
	size := grey.Rect.Size()
	o := &overlay{
		image: image.NewRGBA(grey.Rect), path: path, scale: float64(max(size.X, size.Y)) / float64(max(info.Width, info.Height)),
		opaque: info.Unit * (float64(contrast.White) - float64(contrast.Black)) / 4,
	}
	for i, v := range grey.Pix {
		dimmed := v - v/4
		*(*[4]uint8)(o.image.Pix[4*i:]) = [4]uint8{dimmed, dimmed, dimmed, 255}
	}
	return o, nil
}

// add draws a line's events. A line that is alone is drawn too, and its events are larger.
func (o *overlay) add(line scanline, events []judged, alone bool) {
	radius := 0
	if alone {
		radius = 1 + max(o.image.Rect.Dx(), o.image.Rect.Dy())/600
		for i := range line.Samples {
			o.dot(line.Index, float64(i), 0, color.RGBA{R: 255, G: 255, B: 120}, 0.6)
		}
	}
	for _, e := range events {
		if e.reason != "" {
			continue
		}
		shades := eventColors[e.Template]
		if e.Amplitude < 0 {
			shades[0] = shades[1]
		}
		o.dot(line.Index, e.Position, radius, shades[0], min(1, math.Abs(e.Amplitude)/o.opaque))
	}
}

func (o *overlay) dot(line int, position float64, radius int, c color.RGBA, opacity float64) {
	x, y := o.path.Point(line, position)
	centre := image.Pt(int((x+0.5)*o.scale), int((y+0.5)*o.scale))
	r := image.Rectangle{Min: centre, Max: centre.Add(image.Pt(1, 1))}.Inset(-radius).Intersect(o.image.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			pixel := o.image.Pix[o.image.PixOffset(x, y):]
			for k, v := range [3]uint8{c.R, c.G, c.B} {
				pixel[k] = uint8(float64(pixel[k]) + opacity*(float64(v)-float64(pixel[k])) + 0.5)
			}
		}
	}
}

// save writes the picture, and for a file's first pages a copy that is small enough for the report.
func (o *overlay) save(task *batch.Task, prefix string, r *result) error {
	const reportedPictures, reportedSide = 4, 640
	write := func(suffix string, picture *image.RGBA) error {
		return task.WriteFile(suffix, func(w io.Writer) error { return pngstream.Write(w, picture) })
	}
	names := picture{Shown: prefix + overlaySuffix, Full: prefix + overlaySuffix}
	if err := write(names.Full, o.image); err != nil || !task.Report() || len(r.Pictures) >= reportedPictures {
		return err
	}
	size := o.image.Rect.Size()
	if max(size.X, size.Y) > 2*reportedSide {
		small := thumbnail.NewColour(size, thumbnail.Fit(size, reportedSide))
		for y := range size.Y {
			small.Add(0, y, o.image.Pix[y*o.image.Stride:][:4*size.X])
		}
		names.Shown = prefix + thumbnailSuffix
		if err := write(names.Shown, small.Image()); err != nil {
			return err
		}
	}
	r.Pictures = append(r.Pictures, names)
	return nil
}
