package raster

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// Window is a copy of a rectangle of a Source. The zero value is ready, and Load reuses its memory.
type Window struct {
	// Rect may reach outside the source, where the samples are NaN.
	Rect image.Rectangle
	Rows
}

// Load fills the window with r.
func (w *Window) Load(src Source, r image.Rectangle) error {
	if src == nil {
		return errNoSource
	}
	w.Rect = r
	w.Resize(r.Dy(), r.Dx())
	inside := r.Intersect(src.Info().Bounds())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := w.Row(y - r.Min.Y)
		if y < inside.Min.Y || y >= inside.Max.Y {
			fillNaN(row)
			continue
		}
		fillNaN(row[:inside.Min.X-r.Min.X])
		fillNaN(row[inside.Max.X-r.Min.X:])
	}
	if inside.Empty() {
		return nil
	}
	return src.Read(inside, w.From(inside.Min.X, inside.Min.Y), w.Stride)
}

// From returns the samples from the source's pixel (x, y) to the end of the window.
func (w *Window) From(x, y int) []float32 {
	return w.Data[(y-w.Rect.Min.Y)*w.Stride+x-w.Rect.Min.X : cap(w.Data)]
}

func fillNaN(row []float32) { buffer.Fill(row, float32(math.NaN())) }

// Hold loads the window with the rows of r that src has, and returns src with that part in memory, until the window is loaded again.
// A [Reader] of it takes those samples where they lie.
func (w *Window) Hold(src Source, r image.Rectangle) (Source, error) {
	return held{src, w}, w.loadRows(src, r)
}

// loadRows is Load without the rows above and below the source.
func (w *Window) loadRows(src Source, r image.Rectangle) error {
	if src == nil {
		return errNoSource
	}
	w.Resize(min(r.Dy(), src.Info().Height), r.Dx()) // the next area will be as tall, and may not be cut
	return w.Load(src, withinRows(r, src.Info()))
}

func withinRows(r image.Rectangle, page Info) image.Rectangle {
	r.Min.Y, r.Max.Y = max(r.Min.Y, 0), min(r.Max.Y, page.Height)
	return r
}

type held struct {
	Source
	window *Window
}

func (h held) Read(r image.Rectangle, dst []float32, stride int) error {
	if !r.In(h.window.Rect) {
		return h.Source.Read(r, dst, stride)
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		copy(dst[(y-r.Min.Y)*stride:][:r.Dx()], h.window.From(r.Min.X, y))
	}
	return nil
}
