package volume

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

// The histogram on the hemisphere z ≥ 0 has bins of equal area, about 6 degrees across. In Lambert's projection
// its Rings are equally wide, and ring r from the pole has 4(2r+1) bins, clockwise on the screen from the left.
const (
	Rings = 12
	Bins  = 4 * Rings * Rings
)

func binOf(k *kernel.Builder, u vector) value {
	ring := k.Const(1).Sub(u[Z]).AtLeast(0).Sqrt().MulConst(Rings).Floor().AtMost(Rings - 1)
	sectors := ring.MulAdd(k.Const(8), k.Const(4))
	sector := kernel.Turns(u[X], u[Y], u[X].Hypot(u[Y])).AddConst(0.5).Mul(sectors).Floor().AtLeast(0).Min(sectors.AddConst(-1))
	return ring.Mul(ring).MulAdd(k.Const(4), sector).ToInt()
}

// InBin returns a unit vector within a bin. outward and round run from 0 to 1 across it.
func InBin(bin int, outward, round float64) [3]float64 {
	ring := int(math.Sqrt(float64(bin / 4)))
	sin, cos := math.Sincos(2 * math.Pi * ((float64(bin-4*ring*ring)+round)/float64(8*ring+4) - 0.5))
	z := 1 - math.Pow((float64(ring)+outward)/Rings, 2)
	flat := math.Sqrt(1 - z*z)
	return [3]float64{flat * cos, flat * sin, z}
}

// AnglesOf returns an axis's azimuth and elevation in degrees, as [Angles] defines them.
func AnglesOf(u [3]float64) (azimuth, elevation float64) {
	if u[X] < 0 || u[X] == 0 && u[Y] < 0 {
		u = [3]float64{-u[X], -u[Y], -u[Z]}
	}
	return math.Atan2(-u[Y], math.Abs(u[X])) * 180 / math.Pi, math.Atan2(u[Z], math.Hypot(u[X], u[Y])) * 180 / math.Pi
}
