package volume

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

// Field holds some quantities for a box of cells.
type Field struct {
	Cells Box
	// Step is how many voxels make a cell, and Voxels are those of the cells.
	Step   Point
	Voxels Box

	// Each quantity has its rows one after another, and each row its components, a stride apart.
	data   [quantities][]float32
	stride int
	// input has the voxels, if they were asked for.
	input        *window
	black, white float32
}

func (f *Field) allocate(memory *arena, cells Box, wanted []Quantity) {
	f.Cells, f.stride, f.data = cells, kernel.Pad(cells.Len(X)), [quantities][]float32{}
	for _, q := range wanted {
		if !f.Has(q) {
			f.data[q] = memory.row(cells.Len(Z) * cells.Len(Y) * q.Components() * f.stride)
		}
	}
}

func (f *Field) place(p *Prepared, cells Box) {
	f.Cells, f.Step, f.black, f.white = cells, p.step(), p.black, p.white
	for axis, step := range f.Step {
		f.Voxels.Min[axis], f.Voxels.Max[axis] = step*cells.Min[axis], min(step*cells.Max[axis], p.voxels.Max[axis])
	}
}

// Has reports whether it holds a quantity.
func (f *Field) Has(q Quantity) bool { return f != nil && q >= 0 && q < quantities && f.data[q] != nil }

func (f *Field) from(q Quantity, x, y, z int) kernel.Rows {
	row := (z-f.Cells.Min[Z])*f.Cells.Len(Y) + y - f.Cells.Min[Y]
	return kernel.Rows{Data: f.data[q][row*q.Components()*f.stride+x-f.Cells.Min[X]:], Count: q.Components(), Stride: f.stride}
}

// Row returns one component of a quantity that it has, along a row of its cells. It shares the field's memory.
func (f *Field) Row(q Quantity, component, y, z int) []float32 {
	return f.from(q, f.Cells.Min[X], y, z).Data[component*f.stride:][:f.Cells.Len(X)]
}

// VoxelRow is Row along a row of voxels, each of which has its cell's value. It may use the memory of spare.
func (f *Field) VoxelRow(spare *[]float32, q Quantity, component, y, z int) []float32 {
	cells := f.Row(q, component, y/f.Step[Y], z/f.Step[Z])
	if f.Step[X] == 1 {
		return cells
	}
	joinPairs.Run(&pairArgs{buffer.Resize(spare, 2*f.stride), cells, cells}, len(cells))
	return (*spare)[:f.Voxels.Len(X)]
}

// At returns a quantity's components at a voxel. They are NaN outside the field, and for a quantity that it lacks.
func (f *Field) At(q Quantity, voxel Point) []float64 {
	values := make([]float64, q.Components())
	known := f.Has(q) && !f.Voxels.Intersect(Box{voxel, Point{voxel[X] + 1, voxel[Y] + 1, voxel[Z] + 1}}).Empty()
	for i := range values {
		if values[i] = math.NaN(); known {
			values[i] = float64(f.Row(q, i, voxel[Y]/f.Step[Y], voxel[Z]/f.Step[Z])[voxel[X]/f.Step[X]-f.Cells.Min[X]])
		}
	}
	return values
}
