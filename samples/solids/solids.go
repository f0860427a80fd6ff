// Package solids draws seeded volumes of round fibres whose directions are known.
// Fibres have a contrast of 1, lengths are in voxels, and vectors are (x, y, z).
package solids

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"
)

// Solid is a volume with its truth. In its slices, x varies fastest and z slowest.
type Solid struct {
	Size    [3]int
	Spacing [3]float64
	Samples []float32
	// Axes has the direction of each voxel's fibre. It is zero outside the fibres, and where errors are not to count.
	Axes [][3]float32
	// Tensor is the true orientation tensor, by fibre length: xx, yy, zz, xy, xz and yz.
	Tensor [6]float64
}

// edge is the standard deviation of the blur at a surface, and margin how near a face errors do not count.
const edge, margin = 0.7, 10

// inside returns the share of a voxel that lies within a blurred surface, at a distance outside it.
func inside(distance float64) float32 { return float32(math.Erfc(distance/(edge*math.Sqrt2)) / 2) }

// line passes through a point, which is measured from the centre of the volume.
type line struct{ point, axis r3.Vec }

func array(v r3.Vec) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }

func newCube(side int) *Solid {
	return &Solid{Size: [3]int{side, side, side}, Spacing: [3]float64{1, 1, 1}, Samples: make([]float32, side*side*side), Axes: make([][3]float32, side*side*side)}
}

// place returns that of a voxel of a cube, from its centre.
func (s *Solid) place(index int) r3.Vec {
	side := s.Size[0]
	centre := float64(side-1) / 2
	return r3.Vec{X: float64(index%side) - centre, Y: float64(index/side%side) - centre, Z: float64(index/side/side) - centre}
}

// draw returns the union of cylinders round some lines. bend, unless it is nil, shifts them along y and gives the slope of that.
func draw(side int, radius float64, lines []line, bend func(x float64) (shift, slope float64)) *Solid {
	s, total := newCube(side), 0.0
	nearest := make([]float32, len(s.Samples)) // by how much the distance is short of the reach
	reach, centre := radius+4*edge, float64(side-1)/2
	for _, l := range lines {
		p, a, i := array(l.point), array(l.axis), 0
		for axis := range a {
			if math.Abs(a[axis]) > math.Abs(a[i]) {
				i = axis
			}
		}
		j, k, half := (i+1)%3, (i+2)%3, reach/math.Abs(a[i])
		var at [3]int
		for at[i] = 0; at[i] < side; at[i]++ {
			along, axis := (float64(at[i])-centre-p[i])/a[i], a
			cj, ck := centre+p[j]+along*a[j], centre+p[k]+along*a[k]
			if bend != nil {
				shift, slope := bend(float64(at[i]))
				cj, axis = cj+shift, array(r3.Unit(r3.Vec{X: 1, Y: slope}))
			}
			if min(cj, ck) > -0.5 && max(cj, ck) < float64(side)-0.5 {
				total += s.addLength(axis, 1/math.Abs(axis[i]))
			}
			for at[j] = max(0, int(cj-half)); at[j] < min(side, int(cj+half)+2); at[j]++ {
				for at[k] = max(0, int(ck-half)); at[k] < min(side, int(ck+half)+2); at[k]++ {
					u, v := float64(at[j])-cj, float64(at[k])-ck
					slant := u*a[j] + v*a[k]
					distance, index := math.Sqrt(max(0, u*u+v*v-slant*slant)), (at[2]*side+at[1])*side+at[0]
					if float32(reach-distance) <= nearest[index] {
						continue
					}
					nearest[index], s.Samples[index] = float32(reach-distance), inside(distance-radius)
					if distance < radius && min(at[0], at[1], at[2]) >= margin && max(at[0], at[1], at[2]) < side-margin {
						s.Axes[index] = [3]float32{float32(axis[0]), float32(axis[1]), float32(axis[2])}
					}
				}
			}
		}
	}
	for i := range s.Tensor {
		s.Tensor[i] /= total
	}
	return s
}

func (s *Solid) addLength(a [3]float64, length float64) float64 {
	for i, product := range [...]float64{a[0] * a[0], a[1] * a[1], a[2] * a[2], a[0] * a[1], a[0] * a[2], a[1] * a[2]} {
		s.Tensor[i] += length * product
	}
	return length
}

// AddNoise adds white Gaussian noise of that standard deviation, and returns s.
func (s *Solid) AddNoise(seed uint64, deviation float64) *Solid {
	random := rand.New(rand.NewPCG(seed, 1))
	for i := range s.Samples {
		s.Samples[i] += float32(deviation * random.NormFloat64())
	}
	return s
}

// Coarsen returns what a microscope would record that blurs along z by a Gaussian and keeps every so many slices.
func (s *Solid) Coarsen(blur float64, every int) *Solid {
	coarse := &Solid{Size: s.Size, Spacing: [3]float64{1, 1, float64(every)}, Tensor: s.Tensor}
	area, reach := s.Size[0]*s.Size[1], int(4*blur)
	for z := 0; z < s.Size[2]; z += every {
		slice := make([]float32, area)
		for d := -reach; d <= reach; d++ {
			weight := float32(math.Exp(-0.5*float64(d*d)/(blur*blur)) / (blur * math.Sqrt(2*math.Pi)))
			for i, v := range s.Samples[max(0, min(z+d, s.Size[2]-1))*area:][:area] {
				slice[i] += weight * v
			}
		}
		coarse.Samples, coarse.Axes = append(coarse.Samples, slice...), append(coarse.Axes, s.Axes[z*area:][:area]...)
	}
	coarse.Size[2] = len(coarse.Samples) / area
	return coarse
}
