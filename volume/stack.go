package volume

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

// Stack is a volume that is read slice by slice, so that it need not fit in memory. A missing voxel is NaN or infinite.
type Stack struct {
	Size Point
	// Spacing is a voxel's size, in any one unit. All zeros mean cubes.
	Spacing [3]float64
	// Slice opens one, counted from 0. It is called from several goroutines at once, unless the stack is Sequential.
	// A source that is an io.Closer is closed after use.
	Slice      func(z int) (raster.Source, error)
	Sequential bool
}

// FromSamples returns the stack of samples in which x varies fastest and z slowest. It shares their memory.
func FromSamples(samples []float32, size Point) Stack {
	return Stack{Size: size, Slice: func(z int) (raster.Source, error) {
		area := size[X] * size[Y]
		if len(samples) != area*size[Z] {
			return nil, fmt.Errorf("a volume of %d x %d x %d cannot have %d samples", size[X], size[Y], size[Z], len(samples))
		}
		return &raster.Plane{Width: size[X], Height: size[Y], Pix: samples[z*area:][:area]}, nil
	}}
}

// mostElongated is the most that a voxel's sides may differ by, as a ratio.
const mostElongated = 100

// pitch returns the spacing in multiples of the finest.
func (s Stack) pitch() (pitch [3]float64, err error) {
	if s.Slice == nil {
		return pitch, errors.New("the stack has no slices")
	}
	if s.Spacing == ([3]float64{}) {
		return [3]float64{1, 1, 1}, nil
	}
	for axis, side := range s.Spacing {
		if pitch[axis] = side / slices.Min(s.Spacing[:]); !(side > 0 && pitch[axis] <= mostElongated) {
			return pitch, fmt.Errorf("the voxels are %g x %g x %g, but their sides must be positive and within %d times each other", s.Spacing[X], s.Spacing[Y], s.Spacing[Z], mostElongated)
		}
	}
	return pitch, nil
}

// use lends a slice that has been checked, with its description.
func (s Stack) use(z int, read func(raster.Source, raster.Info) error) error {
	src, err := s.Slice(z)
	if file, ok := src.(io.Closer); ok && err == nil {
		defer func() { _ = file.Close() }() // it was only read
	}
	var info raster.Info
	if err == nil {
		info, err = raster.Describe(src)
	}
	if err == nil && (info.Width != s.Size[X] || info.Height != s.Size[Y]) {
		err = fmt.Errorf("it is %d x %d, but the volume is %d x %d", info.Width, info.Height, s.Size[X], s.Size[Y])
	}
	if err == nil {
		err = read(src, info)
	}
	if err != nil {
		return fmt.Errorf("slice %d: %w", z+1, err)
	}
	return nil
}

// scale says that a sample s stands for the stored value offset + unit*s. Files may give each slice its own.
type scale struct{ offset, unit float64 }

// adopt brings the samples of a slice to the scale.
func (s scale) adopt(samples []float32, from raster.Info) {
	if unit := cmp.Or(from.Unit, 1); from.Offset != s.offset || unit != s.unit {
		for i, v := range samples {
			samples[i] = float32((from.Offset - s.offset + unit*float64(v)) / s.unit)
		}
	}
}
