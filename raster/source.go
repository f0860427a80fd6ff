// Package raster holds the data that pass between the other packages: a [Source] is a picture that is read
// by rectangle, a [Stage] makes rows from it, and a [Field] is the orientation at every pixel.
package raster

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
)

// Source is one grey page that can be read by rectangle, so that it need not fit in memory.
// It is safe for concurrent use.
type Source interface {
	Info() Info
	// Read puts the samples of r, which lies within the page, into dst: sample (x, y) goes to
	// dst[(y-r.Min.Y)*stride + x-r.Min.X], and nothing else is written.
	// A missing pixel is NaN or infinite.
	Read(r image.Rectangle, dst []float32, stride int) error
}

// Info describes a Source.
type Info struct {
	Width, Height int
	// PixelAspect is a pixel's height over its width, as in ImageJ. It is 1, or 0, for square pixels.
	PixelAspect float64
	// A sample s stands for the stored value Offset + Unit*s. They are 0 and 1 unless float32
	// cannot hold the stored values, such as 3e9 + 0..100 or 1e-200. A Unit of 0 means 1.
	Offset, Unit float64
	// Narrow promises that the samples come from integers of at most 24 bits,
	// so that no pass over the page is needed to find their scale.
	Narrow bool
	// DataBar is how many rows at the bottom the file says are not the sample.
	DataBar int
}

// Bounds returns the page's rectangle, which starts at (0, 0).
func (i Info) Bounds() image.Rectangle { return image.Rect(0, 0, i.Width, i.Height) }

var errNoSource = errors.New("there is no picture: the image or source is nil")

// Describe returns src's Info with its zeros made ones, or an error if src cannot be measured.
func Describe(src Source) (Info, error) {
	if src == nil {
		return Info{}, errNoSource
	}
	if own, ok := src.(interface{ check() error }); ok {
		if err := own.check(); err != nil {
			return Info{}, err
		}
	}
	i := src.Info()
	i.PixelAspect, i.Unit = cmp.Or(i.PixelAspect, 1), cmp.Or(i.Unit, 1)
	positive := func(v float64) bool { return v > 0 && v <= math.MaxFloat64 }
	switch {
	case i.Width < 0 || i.Height < 0:
		return i, fmt.Errorf("a picture cannot be %d x %d", i.Width, i.Height)
	case !positive(i.PixelAspect):
		return i, fmt.Errorf("the pixel aspect is %v, but a pixel's height over its width must be positive", i.PixelAspect)
	case !positive(i.Unit):
		return i, fmt.Errorf("the unit of the samples is %v, but must be positive", i.Unit)
	}
	return i, nil
}

// WithInfo returns src under another description of the same size.
func WithInfo(src Source, info Info) Source { return described{src, info} }

// WithPixelAspect returns src with another pixel shape, height over width.
func WithPixelAspect(src Source, aspect float64) Source {
	info, _ := Describe(src) // whoever measures the result is told
	info.PixelAspect = aspect
	return described{src, info}
}

type described struct {
	Source
	info Info
}

func (d described) Info() Info { return d.info }

func (d described) check() error {
	if d.Source == nil {
		return errNoSource
	}
	return nil
}
