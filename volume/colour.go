package volume

import (
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

// A colour is full from fullCoherence on. Some white stays in it, since pure blue is too dark to see.
const fullCoherence, mostSaturation = 0.5, 0.85

type colourArgs struct {
	dst                 []byte
	axis                [3][]float32
	coherence, voxels   []float32
	black, perIntensity float32
}

var paintAxes = kernel.Define("paintAxes", func(k *kernel.Builder, a *colourArgs) {
	brightness := k.Load(&a.voxels).Sub(k.Param(&a.black)).Mul(k.Param(&a.perIntensity)).Clamp(0, 1).MulConst(255)
	var u vector
	for axis := range u {
		u[axis] = k.Load(&a.axis[axis]).Abs().AtLeast(0)
	}
	u = u.times(k.Const(1).Div(u[X].Max(u[Y]).Max(u[Z]).AtLeast(0.5)))
	tint := k.Load(&a.coherence).MulConst(mostSaturation/fullCoherence).Clamp(0, mostSaturation).Mul(brightness)
	colour := k.Bits(0xff << 24)
	for axis, component := range u {
		colour = colour.Or(component.MulAdd(tint, brightness.Sub(tint)).Round().ToInt().ShiftLeft(8 * axis))
	}
	k.Bytes(&a.dst, 4).Store(colour)
})

// Painter colours a volume by its axes: red along x, green along y and blue along z. The brightness is the volume's own,
// and pale colours have a low coherence. The zero value is ready, for one goroutine.
type Painter struct {
	rows   [5][]float32
	pixels []byte
}

// Row returns a row of voxels as RGBA, in memory that the next call reuses. The field must be from a [Request] with Colours.
func (p *Painter) Row(f *Field, y, z int) []byte {
	a := colourArgs{coherence: f.VoxelRow(&p.rows[3], Coherence, 0, y, z), voxels: f.input.from(f.Voxels.Min[X], y, z)}
	for axis := range a.axis {
		a.axis[axis] = f.VoxelRow(&p.rows[axis], Axis, axis, y, z)
	}
	return p.paint(f, &a, f.Voxels.Len(X))
}

// Column is Row for a column of voxels.
func (p *Painter) Column(f *Field, x, z int) []byte {
	height := f.Voxels.Len(Y)
	for i := range p.rows {
		buffer.Resize(&p.rows[i], kernel.Pad(height))
	}
	for i := range height {
		y := f.Voxels.Min[Y] + i
		axis, coherence := f.from(Axis, x/f.Step[X], y/f.Step[Y], z/f.Step[Z]), f.from(Coherence, x/f.Step[X], y/f.Step[Y], z/f.Step[Z])
		for j, v := range [...]float32{axis.Data[0], axis.Data[axis.Stride], axis.Data[2*axis.Stride], coherence.Data[0], f.input.from(x, y, z)[0]} {
			p.rows[j][i] = v
		}
	}
	return p.paint(f, &colourArgs{axis: [3][]float32(p.rows[:3]), coherence: p.rows[3], voxels: p.rows[4]}, height)
}

func (p *Painter) paint(f *Field, a *colourArgs, n int) []byte {
	a.dst, a.black, a.perIntensity = buffer.Resize(&p.pixels, 4*kernel.Pad(n)), f.black, 1/(f.white-f.black)
	paintAxes.Run(a, n)
	return p.pixels[:4*n]
}

// Colour returns the RGBA of a unit vector at full brightness and coherence, for a key.
func Colour(axis [3]float64) [4]byte {
	var rows [5][kernel.Block]float32
	var pixels [4 * kernel.Block]byte
	rows[X][0], rows[Y][0], rows[Z][0], rows[3][0] = float32(axis[X]), float32(axis[Y]), float32(axis[Z]), 1
	paintAxes.Run(&colourArgs{pixels[:], [3][]float32{rows[X][:], rows[Y][:], rows[Z][:]}, rows[3][:], rows[3][:], 0, 1}, 1)
	return [4]byte(pixels[:4])
}
