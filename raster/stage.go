package raster

import (
	"cmp"
	"image"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

// Stage is one step of a computation. It makes the rows of an area from the top down, and pulls what it needs
// from the stages before it, so that a chain of them stays in the cache. A pixel never depends on the area.
// A stage has one reader: [Fork] gives it two. It is not safe for concurrent use.
type Stage interface {
	Layout() Layout
	// Start begins an area, which may reach outside the page, and starts the stages before this one.
	Start(area image.Rectangle) error
	// Next returns the area's next row, one for each plane. With zero Rows for keep, the result lasts until
	// the next call. Otherwise it is keep, which must have room for it, or memory that lasts until the next Start.
	Next(keep Rows) Rows
}

// Layout describes what a Stage makes.
type Layout struct {
	// Page is the picture at the start of the chain.
	Page   Info
	Planes int
	// Reach is how many columns and rows of the picture on each side of a pixel can affect it.
	Reach image.Point
}

// Grow returns r with a margin on every side.
func Grow(r image.Rectangle, margin image.Point) image.Rectangle {
	return image.Rectangle{r.Min.Sub(margin), r.Max.Add(margin)}
}

// Reader is the Stage that starts a chain: the samples of a Source, and NaN outside it.
type Reader struct {
	src  Source
	info Info
	// window is own, or the lender's.
	window  *Window
	own     Window
	lender  *Reader
	outside Rows
	area    image.Rectangle
	y       int
}

// NewReader returns a reader of src.
func NewReader(src Source) *Reader {
	r := new(Reader)
	r.Reset(src)
	return r
}

// Reset turns the reader to another source, or to none. It keeps its memory.
func (r *Reader) Reset(src Source) {
	r.src, r.window, r.lender = src, nil, nil
	r.info, _ = Describe(src) // Load tells
}

// Borrow turns the reader to another's source, of which it need not read what that one has loaded.
// The other must not load while this one is pulled from.
func (r *Reader) Borrow(from *Reader) {
	r.src, r.info, r.window, r.lender = from.src, from.info, nil, from
}

func (r *Reader) holds(area image.Rectangle) bool {
	return r != nil && r.window != nil && area.In(r.window.Rect)
}

// Load reads an area, unless it already has. Areas within it are then started without a read.
func (r *Reader) Load(wanted image.Rectangle) error {
	area := withinRows(wanted, r.info)
	if r.holds(area) {
		return nil
	}
	if r.lender.holds(area) {
		r.window = r.lender.window
		return nil
	}
	if h, ok := r.src.(held); ok && area.In(h.window.Rect) {
		r.window = h.window
		return nil
	}
	_, err := Describe(r.src)
	if r.window = nil; err == nil {
		err = r.own.loadRows(r.src, wanted)
	}
	if err == nil {
		r.window = &r.own
	}
	return err
}

// Layout implements Stage.
func (r *Reader) Layout() Layout { return Layout{Page: r.info, Planes: 1} }

// Start implements Stage.
func (r *Reader) Start(area image.Rectangle) error {
	r.area, r.y = area, area.Min.Y
	if area.Min.Y < 0 || area.Max.Y > r.info.Height {
		r.outside.Resize(1, area.Dx())
		fillNaN(r.outside.Data)
	}
	return r.Load(area)
}

// Next implements Stage.
func (r *Reader) Next(Rows) Rows {
	y := r.y
	r.y++
	if y < 0 || y >= r.info.Height {
		return r.outside
	}
	stride := kernel.Pad(r.area.Dx())
	return Rows{Data: r.window.From(r.area.Min.X, y)[:stride], Count: 1, Stride: stride}
}

// Refuse returns a stage whose Start fails with err, so that a chain can be written without a check at each step.
// A nil err stands for a missing stage.
func Refuse(err error) Stage { return refusal{cmp.Or(err, errNoSource)} }

type refusal struct{ err error }

func (refusal) Layout() Layout                { return Layout{} }
func (r refusal) Start(image.Rectangle) error { return r.err }
func (refusal) Next(Rows) Rows                { return Rows{} }
