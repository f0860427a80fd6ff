package raster

import (
	"fmt"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

// Plane is a picture of float32 samples in memory, row by row from the top. It is a Source.
type Plane struct {
	Width, Height int
	Pix           []float32
}

// NewPlane returns a plane of zeros.
func NewPlane(width, height int) *Plane {
	width, height = max(0, width), max(0, height)
	// The spare block lets kernels read the last row where it lies.
	return &Plane{Width: width, Height: height, Pix: buffer.Make[float32](width*height + kernel.Block)[:width*height]}
}

// Load reads all of src into a new plane.
func Load(src Source) (*Plane, error) {
	info, err := Describe(src)
	if err != nil {
		return nil, err
	}
	p := NewPlane(info.Width, info.Height)
	if err := src.Read(info.Bounds(), p.Pix, p.Width); err != nil {
		return nil, err
	}
	return p, nil
}

// Row returns row y, sharing the plane's memory.
func (p *Plane) Row(y int) []float32 {
	end := (y + 1) * p.Width
	return p.Pix[y*p.Width : end : end]
}

// At returns the sample in column x of row y. It is NaN outside the plane, and all over a nil one.
func (p *Plane) At(x, y int) float32 {
	if p == nil || x < 0 || y < 0 || x >= p.Width || y >= p.Height {
		return float32(math.NaN())
	}
	return p.Row(y)[x]
}

func (p *Plane) check() error {
	if p == nil {
		return errNoSource
	}
	if p.Width < 0 || p.Height < 0 || len(p.Pix) < p.Width*p.Height {
		return fmt.Errorf("a plane of %d x %d cannot have %d samples", p.Width, p.Height, len(p.Pix))
	}
	return nil
}

// Info implements Source.
func (p *Plane) Info() Info {
	return Info{Width: p.Width, Height: p.Height, PixelAspect: 1, Unit: 1}
}

// Read implements Source.
func (p *Plane) Read(r image.Rectangle, dst []float32, stride int) error {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		copy(dst[(y-r.Min.Y)*stride:], p.Row(y)[r.Min.X:r.Max.X])
	}
	return nil
}
