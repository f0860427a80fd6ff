package raster

import (
	"fmt"
	"image"
)

// Crop returns the part of src within r, whose top left corner becomes (0, 0).
func Crop(src Source, r image.Rectangle) (Source, error) {
	info, err := Describe(src)
	if err != nil {
		return nil, err
	}
	if r.Empty() || !r.In(info.Bounds()) {
		return nil, fmt.Errorf("%d x %d pixels from (%d, %d) do not lie within the image of %d x %d", r.Dx(), r.Dy(), r.Min.X, r.Min.Y, info.Width, info.Height)
	}
	info.Width, info.Height, info.DataBar = r.Dx(), r.Dy(), max(0, info.DataBar-(info.Height-r.Max.Y))
	return WithInfo(shifted{src, r.Min}, info), nil
}

type shifted struct {
	Source
	origin image.Point
}

func (s shifted) Read(r image.Rectangle, dst []float32, stride int) error {
	return s.Source.Read(r.Add(s.origin), dst, stride)
}
