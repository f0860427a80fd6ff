package volume

import "github.com/orientpipe/orientpipe/internal/kernel"

type greatestArgs struct {
	dst   []float32
	rows  [][]float32
	count int
}

// greatest takes NaN and negative samples for 0.
var greatest = kernel.Define("greatest", func(k *kernel.Builder, a *greatestArgs) {
	most, rows := k.Var(k.Const(0)), k.List(&a.rows)
	k.Repeat(&a.count, func() { most.Set(rows.NextRow().Load().Max(most.Value)) })
	k.Store(&a.dst, most.Value)
})

// labeller gives each cell the greatest label of its voxels, so that no thin region is lost. Without a mask, that is 1.
type labeller struct {
	mask           *window
	step           Point
	width          int
	labels, voxels []float32
	phases, list   [][]float32
}

func (l *labeller) start(memory *arena, mask *window, step Point, width int) {
	l.mask, l.step, l.width = mask, step, width
	l.labels, l.voxels, l.phases = memory.ones(width), memory.row(2*pitch), memory.ring(2, width)
}

func (l *labeller) row(x, y, z int) []float32 {
	if l.mask == nil {
		return l.labels
	}
	l.list = l.list[:0]
	for slice := z * l.step[Z]; slice < min((z+1)*l.step[Z], l.mask.area.Max[Z]); slice++ {
		for row := y * l.step[Y]; row < min((y+1)*l.step[Y], l.mask.area.Max[Y]); row++ {
			l.list = append(l.list, l.mask.from(x*l.step[X], row, slice))
		}
	}
	if greatest.Run(&greatestArgs{l.voxels, l.list, len(l.list)}, l.width*l.step[X]); l.step[X] == 1 {
		return l.voxels
	}
	splitPairs.Run(&pairArgs{l.voxels, l.phases[0], l.phases[1]}, l.width)
	greatest.Run(&greatestArgs{l.labels, l.phases, len(l.phases)}, l.width)
	return l.labels
}
