package volume_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/orientpipe/orientpipe/internal/oracle"
	"github.com/orientpipe/orientpipe/samples/solids"
	"github.com/orientpipe/orientpipe/volume"
)

// cut returns a corner of a cube.
func cut(s *solids.Solid, size volume.Point) *solids.Solid {
	part := &solids.Solid{Size: size, Spacing: s.Spacing}
	for row := range size[1] * size[2] {
		part.Samples = append(part.Samples, s.Samples[(row/size[1]*s.Size[1]+row%size[1])*s.Size[0]:][:size[0]]...)
	}
	return part
}

func TestTheKernelsAgreeWithTheFormulas(t *testing.T) {
	s := cut(solids.Network(1, 40, 0.3, isotropic).AddNoise(1, 0.2), volume.Point{39, 27, 25})
	s.Samples[len(s.Samples)/3] = float32(math.NaN())
	exact := oracle.Volume{Size: s.Size}
	for i := range s.Samples {
		s.Samples[i] = 1000 + 300*s.Samples[i]
		exact.Samples = append(exact.Samples, float64(s.Samples[i]))
	}
	for _, c := range []struct {
		recipe volume.Recipe
		pitch  [3]float64
	}{{volume.Recipe{}, isotropic}, {volume.Recipe{}, [3]float64{1, 1, 3}}, {volume.Recipe{Sigma: 6}, [3]float64{4, 2, 1}}, {volume.Recipe{Tensor: true, Sigma: 2}, [3]float64{1, 1, 2}}} {
		s.Spacing = [3]float64{0.25 * c.pitch[0], 0.25 * c.pitch[1], 0.25 * c.pitch[2]}
		field, _ := estimate(t, s, c.recipe, volume.Second, volume.Angles, volume.Normal, volume.Planarity, volume.Eigenvalues)
		r := c.recipe.Complete()
		cells, formulas := oracle.VolumeRecipe{Presmooth: r.Presmooth, Inner: r.Inner, Sigma: r.Sigma, Pitch: c.pitch}.Estimate(exact)
		if field.Cells.Max != cells {
			t.Fatalf("%v: there are %v cells, want %v", c, field.Cells.Max, cells)
		}
		random, seconds := rand.New(rand.NewPCG(1, 1)), 0
		for range 40 {
			cell := [3]int{random.IntN(cells[0]), random.IntN(cells[1]), random.IntN(cells[2])}
			at, want := volume.Point{cell[0] * field.Step[0], cell[1] * field.Step[1], cell[2] * field.Step[2]}, formulas(cell)
			axis, second, angles := field.At(volume.Axis, at), field.At(volume.Second, at), field.At(volume.Angles, at)
			azimuth, elevation := volume.AnglesOf([3]float64(axis))
			if want.Second != (r3.Vec{}) {
				seconds++
			}
			l := want.Eigenvalues
			for name, agrees := range map[string]bool{
				"axis":        degreesBetween(vec(axis), want.Axis) < 0.02 && axis[2] >= 0 && math.Abs(floats.Norm(axis, 2)-1) < 1e-6,
				"second":      want.Second == r3.Vec{} && math.IsNaN(second[0]+second[1]+second[2]) || want.Second != r3.Vec{} && degreesBetween(vec(second), want.Second) < 0.02,
				"angles":      floats.EqualApprox(angles, []float64{azimuth, elevation}, 1e-4),
				"coherence":   math.Abs(field.At(volume.Coherence, at)[0]-want.Coherence) < 1e-3,
				"normal":      degreesBetween(vec(field.At(volume.Normal, at)), want.Normal) < 0.02,
				"planarity":   math.Abs(field.At(volume.Planarity, at)[0]-(l[0]-l[1])/(l[0]+l[1])) < 1e-3,
				"eigenvalues": floats.Distance(field.At(volume.Eigenvalues, at), l[:], 1) < 1e-3*l[0],
			} {
				if !agrees {
					t.Errorf("%v: the %s of cell %v differs: the axis is %.4f and the second %.4f, want %.4f", c, name, cell, axis, second, want)
				}
			}
		}
		if (seconds == 0) != c.recipe.Tensor {
			t.Errorf("%v: %d of the cells have a second axis", c, seconds)
		}
	}
}
