package raster

import (
	"errors"
	"fmt"
	"image"
)

// Field is an estimate at every pixel of a rectangle of a page. Its planes are NaN at missing pixels,
// outside the mask, and where the picture is flat. Their pixel (0, 0) is the rectangle's top left.
type Field struct {
	// Rect is the part of the page that the planes cover. The zero rectangle means the whole page.
	Rect image.Rectangle
	// Orientation is in degrees in [-90, 90), along the structure and counter-clockwise from horizontal.
	Orientation *Plane
	// Coherence is 1 for a single orientation, and 0 where all are alike.
	Coherence *Plane
	// Evidence is the local gradient strength, in the picture's samples per pixel: see [Info].Unit.
	Evidence *Plane
	// Second and SecondCoherence describe a crossing structure, and are NaN where there is none.
	// They are nil if the decoder cannot find one.
	Second, SecondCoherence *Plane

	Provenance Provenance
}

// Provenance says what a field was estimated from, and how. Statistics and pictures depend on it.
type Provenance struct {
	// Picture and Mask are as they were measured: rotated, and with any added noise. Mask may be nil.
	// They are read again for statistics and pictures, so leave their image unchanged and their file open.
	Picture, Mask Source
	// LeftOut says in words what was found not to be the sample, and is missing from Picture. It may be empty.
	LeftOut string
	// Gaps says that Picture may have missing pixels.
	Gaps bool
	// Gain brings Picture's gradients to where float32 can square them, and Step is the rounding of its samples. Either may be 0.
	Gain, Step float64
	// Smoothing is the sigma of all the estimator's Gaussians together, or a typical one where it varies.
	Smoothing float64
	// Reach is how many rows above and below a pixel can affect it. Overlap is how many rows' work that adds to each side of a band.
	Reach, Overlap int
	// Channels is the channel count, and Weight the power of the gradient with which a pixel counted.
	Channels int
	Weight   float64
	// Bimodal says that the decoder looks for a second orientation, and Multiscale that the scale varies from place to place.
	Bimodal, Multiscale bool
}

// Planes returns the places of all five planes, in the order that they are declared.
func (f *Field) Planes() [5]**Plane {
	return [...]**Plane{&f.Orientation, &f.Coherence, &f.Evidence, &f.Second, &f.SecondCoherence}
}

// Bounds returns the part of the page that the field covers.
func (f *Field) Bounds() image.Rectangle {
	for _, plane := range f.Planes() {
		if f.Rect == (image.Rectangle{}) && *plane != nil {
			return (*plane).Info().Bounds()
		}
	}
	return f.Rect
}

// CheckSize returns an error unless each plane is nil or of that size.
func (f *Field) CheckSize(size image.Point) error {
	for _, place := range f.Planes() {
		if plane := *place; plane != nil && (plane.check() != nil || image.Pt(plane.Width, plane.Height) != size) {
			return fmt.Errorf("the field has a plane of %d x %d with %d samples, but covers %d x %d pixels", plane.Width, plane.Height, len(plane.Pix), size.X, size.Y)
		}
	}
	return nil
}

// Check returns an error unless the field has an orientation, a coherence and an evidence for every pixel.
func (f *Field) Check() error {
	if f == nil || f.Orientation == nil || f.Coherence == nil || f.Evidence == nil {
		return errors.New("the field lacks its orientation, coherence or evidence: estimate into a field with no planes to get all")
	}
	return f.CheckSize(f.Bounds().Size())
}

// EachRun visits the rows of the field within area, with their labels and, if asked, their samples.
// A run lasts until its visit returns.
func (f *Field) EachRun(area image.Rectangle, samples bool, visit func(Run)) error {
	if err := f.Check(); err != nil {
		return err
	}
	bounds := f.Bounds()
	area = area.Intersect(bounds)
	var picture, mask Window
	const rowsPerRead = 32 // few enough to stay in the cache
	for top := area.Min.Y; top < area.Max.Y; top += rowsPerRead {
		part := image.Rect(area.Min.X, top, area.Max.X, min(top+rowsPerRead, area.Max.Y))
		var err error
		if samples {
			err = picture.Load(f.Provenance.Picture, part)
		}
		if err == nil && f.Provenance.Mask != nil {
			err = mask.Load(f.Provenance.Mask, part)
		}
		if err != nil {
			return err
		}
		for y := part.Min.Y; y < part.Max.Y; y++ {
			// These keep their capacity, which spares kernels a padded copy.
			row := func(p *Plane) []float32 {
				if p == nil {
					return nil
				}
				return p.Pix[(y-bounds.Min.Y)*p.Width+area.Min.X-bounds.Min.X:][:area.Dx()]
			}
			run := Run{X: area.Min.X, Y: y, Orientation: row(f.Orientation), Coherence: row(f.Coherence), Evidence: row(f.Evidence)}
			if f.Second != nil && f.SecondCoherence != nil {
				run.Second, run.SecondCoherence = row(f.Second), row(f.SecondCoherence)
			}
			if samples {
				run.Samples = picture.From(run.X, y)[:area.Dx()]
			}
			if f.Provenance.Mask != nil {
				run.Labels = mask.From(run.X, y)[:area.Dx()]
			}
			visit(run)
		}
	}
	return nil
}
