package volumes

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/volume"
)

// vtiHeader is VTK's XML for image data, up to its raw samples.
const vtiHeader = `<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<ImageData WholeExtent="0 %d 0 %d 0 %d" Origin="%g %g %g" Spacing="%g %g %g">
<Piece Extent="0 %[1]d 0 %[2]d 0 %[3]d">
<PointData Vectors="axis"><DataArray type="Float32" Name="axis" NumberOfComponents="3" format="appended" offset="0"/></PointData>
</Piece>
</ImageData>
<AppendedData encoding="raw">_`

const vtiTrailer = "\n</AppendedData>\n</VTKFile>\n"

// vectorGrid is every so many cells along each axis, from the first on.
type vectorGrid struct {
	first, every, count volume.Point
	// origin and spacing are in the volume's unit, and length is that of a vector of coherence 1.
	origin, spacing [3]float64
	length          float64
}

func (m *measured) vectorGrid() (g vectorGrid, err error) {
	apart, err := m.Cell.InPixels("cell", m.finest())
	g.length = apart.Value * min(m.Spacing[0], m.Spacing[1], m.Spacing[2])
	for axis, step := range m.prepared.Step() {
		side, cells := m.Spacing[axis]*float64(step), m.prepared.Cells().Max[axis]
		g.every[axis] = int(max(1, min(math.Round(g.length/side), float64(cells))))
		g.first[axis] = g.every[axis] / 2
		g.count[axis] = (cells-g.first[axis]-1)/g.every[axis] + 1
		g.origin[axis], g.spacing[axis] = (float64(g.first[axis])+0.5)*side-m.Spacing[axis]/2, float64(g.every[axis])*side
	}
	return g, err
}

// startVectors writes the axes times their coherence, and zero where there is none. ParaView gets them on their grid.
// napari gets the start and the extent of a line through each point, as (z, y, x).
func startVectors(t target) (sliceWriter, error) {
	const triple = 3 * 4 // bytes
	g, err := t.vectorGrid()
	paraView, errParaView := t.create(".vectors.vti")
	napari, errNapari := t.create(".vectors.npy")
	if err = cmp.Or(err, errParaView, errNapari); err != nil {
		return nil, err
	}
	points := g.count[0] * g.count[1] * g.count[2]
	vti := fmt.Appendf(nil, vtiHeader, g.count[0]-1, g.count[1]-1, g.count[2]-1, g.origin[0], g.origin[1], g.origin[2], g.spacing[0], g.spacing[1], g.spacing[2])
	vti = binary.LittleEndian.AppendUint64(vti, uint64(points)*triple)
	npy := imageio.NPYHeader("<f4", points, 2, 3)
	err = cmp.Or(writeAt(paraView, vti, 0), writeAt(paraView, []byte(vtiTrailer), len(vti)+points*triple), writeAt(napari, npy, 0))
	return func(f *volume.Field, z int) error {
		if (z-g.first[volume.Z])%g.every[volume.Z] != 0 {
			return nil
		}
		top := (max(0, f.Cells.Min[volume.Y]-g.first[volume.Y]) + g.every[volume.Y] - 1) / g.every[volume.Y]
		onGrid, lines := g.sample(f, top, z/g.every[volume.Z])
		point := (z/g.every[volume.Z]*g.count[volume.Y] + top) * g.count[volume.X]
		return cmp.Or(writeAt(paraView, onGrid, len(vti)+point*triple), writeAt(napari, lines, len(npy)+2*point*triple))
	}, err
}

// sample returns the bytes of both files for a slice of the grid, from a row down to the field's last.
func (g vectorGrid) sample(f *volume.Field, top, slice int) (onGrid, lines []byte) {
	put := func(data []byte, v float64) []byte {
		return binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
	}
	z := g.first[volume.Z] + slice*g.every[volume.Z]
	for row, y := top, g.first[volume.Y]+top*g.every[volume.Y]; y < f.Cells.Max[volume.Y]; row, y = row+1, y+g.every[volume.Y] {
		for column := range g.count[volume.X] {
			var v [3]float64
			x := g.first[volume.X] + column*g.every[volume.X]
			for axis := range v {
				if component := float64(f.Row(volume.Axis, axis, y, z)[x] * f.Row(volume.Coherence, 0, y, z)[x]); !math.IsNaN(component) {
					v[axis] = component
				}
				onGrid = put(onGrid, v[axis])
			}
			for axis, at := range slices.Backward([]int{column, row, slice}) {
				lines = put(lines, g.origin[axis]+float64(at)*g.spacing[axis]-g.length*v[axis]/2)
			}
			for _, component := range slices.Backward(v[:]) {
				lines = put(lines, g.length*component)
			}
		}
	}
	return onGrid, lines
}

func writeAt(w io.WriterAt, data []byte, offset int) error {
	_, err := w.WriteAt(data, int64(offset))
	return err
}
