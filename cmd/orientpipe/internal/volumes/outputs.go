package volumes

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/volume"
)

// output is something that --save can name.
type output struct {
	name, summary string
	// needs are the quantities that it is made from. With colours, it needs what a painter does.
	needs   []volume.Quantity
	colours bool
	// start writes the headers, and returns the function that writes a slice of cells.
	start func(t target) (sliceWriter, error)
}

type sliceWriter func(f *volume.Field, z int) error

// target is where an output of a volume goes.
type target struct {
	*measured
	create func(suffix string) (io.WriterAt, error)
}

var xyz, signed = []string{"x", "y", "z"}, [2]float64{-1, 1}

var allOutputs = []output{
	{name: "colour", summary: "the volume in colour: red along x, green along y, blue along z", colours: true, start: startColours},
	numbers("axis", "the unit vector along the fibre, as x, y and z", volume.Axis, 0, signed, xyz...),
	numbers("second", "the axis of a second family, where fibres cross", volume.Second, 0, signed, xyz...),
	numbers("azimuth", "the axis's angle in the slice, in degrees", volume.Angles, 0, [2]float64{-90, 90}, "azimuth"),
	numbers("elevation", "its angle out of the slice, in degrees", volume.Angles, 1, [2]float64{-90, 90}, "elevation"),
	numbers("coherence", "how much of the neighbourhood runs along the axis, from 0 to 1", volume.Coherence, 0, [2]float64{0, 1}, "coherence"),
	numbers("planarity", "near 1 in sheets, near 0 among parallel fibres", volume.Planarity, 0, [2]float64{0, 1}, "planarity"),
	numbers("normal", "the unit vector across a sheet", volume.Normal, 0, signed, xyz...),
	numbers("eigenvalues", "those of the structure tensor, the largest first", volume.Eigenvalues, 0, [2]float64{0, 1000}, "largest", "middle", "least"),
	{name: "vectors", summary: "the axes on a coarse grid, for ParaView (.vti) and napari (.npy)", needs: []volume.Quantity{volume.Axis, volume.Coherence}, start: startVectors},
}

// Saveable lists what Settings.Save can name.
func Saveable() (names, summaries []string) {
	for _, o := range allOutputs {
		names, summaries = append(names, o.name), append(summaries, o.summary)
	}
	return names, summaries
}

// chooseOutputs returns them in a fixed order, so that the order typed does not redo a run.
func chooseOutputs(names []string, tensor bool) ([]output, error) {
	known, _ := Saveable()
	wanted := map[string]bool{}
	for _, name := range names {
		name = strings.Replace(strings.TrimSpace(name), "color", "colour", 1)
		if !slices.Contains(known, name) && (name != "none" || len(names) > 1) {
			return nil, fmt.Errorf("cannot save %q: choose from %s, or none alone", name, strings.Join(known, ", "))
		}
		wanted[name] = true
	}
	if tensor && wanted["second"] {
		return nil, errors.New("the structure tensor gives no second axis: leave out --preset tensor")
	}
	return slices.DeleteFunc(slices.Clone(allOutputs), func(o output) bool { return !wanted[o.name] }), nil
}

// grid describes voxels that are each so many of the input's.
func (m *measured) grid(step volume.Point) imageio.Volume {
	var size [3]int
	var spacing, origin [3]float64
	for axis, side := range m.Spacing {
		size[axis], spacing[axis], origin[axis] = (m.Size[axis]+step[axis]-1)/step[axis], side*float64(step[axis]), side*float64(step[axis]-1)/2
	}
	triple := func(v [3]float64) imageio.Spacing { return imageio.Spacing{X: v[0], Y: v[1], Z: v[2]} }
	return imageio.Volume{Width: size[0], Height: size[1], Slices: size[2], Spacing: triple(spacing), Origin: triple(origin), Calibrated: m.Calibrated}
}

// newWriter starts a file of that name on the grid of cells, or on that of voxels.
func (t target) newWriter(name string, fullSize bool, window [2]float64, components []string) (*imageio.VolumeWriter, error) {
	v := t.grid(t.prepared.Step())
	if fullSize {
		v = t.grid(volume.Point{1, 1, 1})
	}
	v.Components, v.Window = components, window
	return imageio.NewVolumeWriter(func(within string) (io.WriterAt, error) { return t.create("." + name + t.format.Extension() + within) }, t.format, v)
}

// eachVoxelSlice visits those of a slice of cells.
func eachVoxelSlice(f *volume.Field, z int, visit func(z int) error) (err error) {
	for slice := z * f.Step[volume.Z]; slice < min((z+1)*f.Step[volume.Z], f.Voxels.Max[volume.Z]) && err == nil; slice++ {
		err = visit(slice)
	}
	return err
}

// numbers is the output of some components of a quantity, from the first on.
func numbers(name, summary string, q volume.Quantity, first int, window [2]float64, components ...string) output {
	return output{name: name, summary: summary, needs: []volume.Quantity{q}, start: func(t target) (sliceWriter, error) {
		w, err := t.newWriter(name, t.FullSize, window, components)
		return func(f *volume.Field, z int) error {
			if !t.FullSize {
				return w.WriteRows(z, f.Cells.Min[volume.Y], f.Cells.Len(volume.Y), func(c, y int) []float32 { return f.Row(q, first+c, y, z) })
			}
			var spare []float32
			return eachVoxelSlice(f, z, func(z int) error {
				return w.WriteRows(z, f.Voxels.Min[volume.Y], f.Voxels.Len(volume.Y), func(c, y int) []float32 { return f.VoxelRow(&spare, q, first+c, y, z) })
			})
		}, err
	}}
}

// startColours gives a cell the brightness of its first voxel.
func startColours(t target) (sliceWriter, error) {
	const rgba = 4
	w, err := t.newWriter("colour", t.FullSize, [2]float64{}, nil)
	return func(f *volume.Field, z int) error {
		var painter volume.Painter
		if !t.FullSize {
			return w.WriteColours(z, f.Cells.Min[volume.Y], f.Cells.Len(volume.Y), rgba*f.Step[volume.X], func(y int) []byte {
				return painter.Row(f, y*f.Step[volume.Y], z*f.Step[volume.Z])
			})
		}
		return eachVoxelSlice(f, z, func(z int) error {
			return w.WriteColours(z, f.Voxels.Min[volume.Y], f.Voxels.Len(volume.Y), rgba, func(y int) []byte { return painter.Row(f, y, z) })
		})
	}, err
}
