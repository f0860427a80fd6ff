package volumes

import (
	"image"

	"github.com/orientpipe/orientpipe/volume"
)

// sections are the three slices through the middle of a volume, across z, y and x. They hold every so many voxels,
// in the colours of the axes, and are transparent where a sweep has not been.
type sections [3]image.RGBA

// sectionAxes are the axes across and down each.
var sectionAxes = [3][2]int{{volume.X, volume.Y}, {volume.X, volume.Z}, {volume.Y, volume.Z}}

func sectionStep(size volume.Point, axis int) int {
	const mostPixels = 1024
	return (size[axis] + mostPixels - 1) / mostPixels
}

func (s *sections) allocate(size volume.Point) {
	for i, axes := range sectionAxes {
		length := func(axis int) int { return (size[axis]-1)/sectionStep(size, axis) + 1 }
		s[i] = *image.NewRGBA(image.Rect(0, 0, length(axes[0]), length(axes[1])))
	}
}

// take copies what a slice of cells has of them. Different slices may be taken at once.
func (s *sections) take(f *volume.Field, size volume.Point, z int) error {
	var painter volume.Painter
	top, bottom := f.Voxels.Min[volume.Y], f.Voxels.Max[volume.Y]
	// put takes a run of voxels from the first on, across a section, at a place down it.
	put := func(section, down, first int, run func() []byte) {
		across, picture := sectionStep(size, sectionAxes[section][0]), &s[section]
		if step := sectionStep(size, sectionAxes[section][1]); down%step == 0 {
			colours := run()
			for at := (first + across - 1) / across; 4*(at*across-first) < len(colours); at++ {
				copy(picture.Pix[picture.PixOffset(at, down/step):][:4], colours[4*(at*across-first):])
			}
		}
	}
	return eachVoxelSlice(f, z, func(z int) error {
		for y := top; y < bottom && z == size[volume.Z]/2; y++ {
			put(0, y, 0, func() []byte { return painter.Row(f, y, z) })
		}
		if y := size[volume.Y] / 2; top <= y && y < bottom {
			put(1, z, 0, func() []byte { return painter.Row(f, y, z) })
		}
		put(2, z, top, func() []byte { return painter.Column(f, size[volume.X]/2, z) })
		return nil
	})
}

// merge takes those of another part of the volume.
func (s *sections) merge(part *sections) {
	for i := range s {
		for j, v := range part[i].Pix[:min(len(part[i].Pix), len(s[i].Pix))] {
			s[i].Pix[j] |= v
		}
	}
}
