package volume_test

import (
	"math"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/orientpipe/orientpipe/samples/solids"
	"github.com/orientpipe/orientpipe/volume"
)

const side = 72

var anyDirection, isotropic = [3]float64{}, [3]float64{1, 1, 1}

// firstSeed is of those that the constants were not chosen on. Set ORIENTPIPE_SEED to try others.
func firstSeed() uint64 {
	if seed, err := strconv.ParseUint(os.Getenv("ORIENTPIPE_SEED"), 10, 64); err == nil {
		return seed
	}
	return 101
}

func stackOf(s *solids.Solid) volume.Stack {
	stack := volume.FromSamples(s.Samples, s.Size)
	stack.Spacing = s.Spacing
	return stack
}

func estimate(t *testing.T, s *solids.Solid, r volume.Recipe, further ...volume.Quantity) (*volume.Field, volume.Summary) {
	t.Helper()
	field, summary, err := volume.Estimate(t.Context(), stackOf(s), r, further...)
	if err != nil {
		t.Fatal(err)
	}
	return field, summary
}

func vec(u []float64) r3.Vec { return r3.Vec{X: u[0], Y: u[1], Z: u[2]} }

func degreesBetween(a, b r3.Vec) float64 {
	return math.Atan2(r3.Norm(r3.Cross(a, b)), math.Abs(r3.Dot(a, b))) * 180 / math.Pi
}

// eachFibreVoxel visits the estimate and the truth wherever errors count.
func eachFibreVoxel(s *solids.Solid, field *volume.Field, visit func(found, truth r3.Vec)) {
	for i, a := range s.Axes {
		if a != ([3]float32{}) {
			visit(vec(field.At(volume.Axis, volume.Point{i % s.Size[0], i / s.Size[0] % s.Size[1], i / s.Size[0] / s.Size[1]})), vec([]float64{float64(a[0]), float64(a[1]), float64(a[2])}))
		}
	}
}

func meanError(s *solids.Solid, field *volume.Field) float64 {
	var sum, count float64
	eachFibreVoxel(s, field, func(found, truth r3.Vec) { sum, count = sum+degreesBetween(found, truth), count+1 })
	return sum / count
}

func plies(angles ...float64) func(uint64) *solids.Solid {
	return func(seed uint64) *solids.Solid {
		return solids.Laminate{Angles: angles, Thickness: 20, Fraction: 0.4}.Draw(seed, side)
	}
}

func parallel(radius float64) func(uint64) *solids.Solid {
	return func(seed uint64) *solids.Solid { return solids.Parallel(seed, side, radius, anyDirection) }
}

func network(fraction float64) func(uint64) *solids.Solid {
	return func(seed uint64) *solids.Solid { return solids.Network(seed, side, fraction, isotropic) }
}

func crossing(seed uint64) *solids.Solid {
	return solids.Laminate{Angles: []float64{0, 60}, Thickness: 4, Fraction: 0.3}.Draw(seed, side)
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws many volumes")
	}
}

// The bounds are a tenth above the errors of the method's prototype. Networks vary much with the seed, so theirs are from these very volumes.
// With -v, it prints the table of docs/volume-method.md.
func TestErrorsAreWithinATenthOfThePrototypes(t *testing.T) {
	skipIfShort(t)
	const seeds = 8
	for _, scene := range []struct {
		name             string
		draw             func(seed uint64) *solids.Solid
		noise, prototype float64
	}{
		{"plies that meet at 45°", plies(0, 45, 90, 135), 0.1, 0.56},
		{"plies that meet at 90°", plies(0, 90), 0.1, 0.53},
		{"plies that meet at 20°", plies(0, 20), 0.1, 4.01},
		{"touching fibres that cross at 60°", crossing, 0.1, 4.27},
		{"a network, 15% fibre", network(0.15), 0.1, 8.26},
		{"bright grains", func(seed uint64) *solids.Solid { return solids.Inclusions(seed, side) }, 0.1, 0.34},
		{"a network, 2% fibre, noise 0.3", network(0.02), 0.3, 1.62},
		{"parallel", parallel(2), 0.1, 0.11},
		{"parallel, noise 0.5", parallel(2), 0.5, 0.91},
		{"parallel, noise 1", parallel(2), 1, 3.16},
		{"parallel, radius 5", parallel(5), 0.1, 0.18},
		{"wavy", func(seed uint64) *solids.Solid { return solids.Wavy(seed, side) }, 0.1, 1.17},
	} {
		var errors [3]float64
		for seed := firstSeed(); seed < firstSeed()+seeds; seed++ {
			s := scene.draw(seed).AddNoise(seed, scene.noise)
			for i, recipe := range []volume.Recipe{{}, {Tensor: true}, {Tensor: true, Sigma: 2}} {
				if i == 0 || testing.Verbose() {
					field, _ := estimate(t, s, recipe)
					errors[i] += meanError(s, field) / seeds
				}
			}
		}
		if t.Logf("| %s | %.2f | %.2f | %.2f |", scene.name, errors[0], errors[1], errors[2]); !(errors[0] <= 1.1*scene.prototype) {
			t.Errorf("%s: the error is %.2f°, where the prototype's is %.2f°", scene.name, errors[0], scene.prototype)
		}
	}
}

func TestNoDirectionIsBiased(t *testing.T) {
	skipIfShort(t)
	for _, every := range []int{1, 3} {
		worst, worstMain := 0.0, 0.0
		for seed := firstSeed(); seed < firstSeed()+16; seed++ {
			s := solids.Parallel(seed, side, 2, anyDirection)
			if every > 1 {
				s = s.Coarsen(2.5, every)
			}
			field, summary := estimate(t, s.AddNoise(seed, 0.05), volume.Recipe{})
			var sum, axis r3.Vec
			eachFibreVoxel(s, field, func(found, truth r3.Vec) { sum, axis = r3.Add(sum, r3.Scale(r3.Dot(found, truth), found)), truth })
			worst, worstMain = max(worst, degreesBetween(sum, axis)), max(worstMain, degreesBetween(vec(summary.Axis[:]), axis))
		}
		// The main axis is from the cells' own axes, which are far noisier than the map's.
		if t.Logf("slices %d apart: the map's worst bias is %.3f°, and the main axis's %.3f°", every, worst, worstMain); !(worst < 0.2 && worstMain < 0.5) {
			t.Errorf("with slices %d apart, the bias reaches %.2f° in the map and %.2f° in the main axis", every, worst, worstMain)
		}
	}
}

func TestTheOrientationTensorHoldsAtAnyDensity(t *testing.T) {
	skipIfShort(t)
	for _, fraction := range []float64{0.02, 0.15, 0.5} {
		for _, noise := range []float64{0.05, 0.3} {
			worst := 0.0
			for i, stretch := range [][3]float64{isotropic, {3, 1, 1}, {1, 1, 4}, {1, 1, 0.2}, {3, 1, 0.3}} {
				seed := firstSeed() + uint64(i)
				s := solids.Network(seed, 128, fraction, stretch).AddNoise(seed, noise)
				_, summary := estimate(t, s, volume.Recipe{})
				worst = max(worst, floats.Distance(summary.Tensor[:], s.Tensor[:], math.Inf(1)))
			}
			if t.Logf("%g%% fibre, noise %g: %.3f", 100*fraction, noise, worst); !(worst <= 0.05) {
				t.Errorf("at %g%% fibre and noise %g, an entry is off by %.3f", 100*fraction, noise, worst)
			}
		}
	}
}

func TestAMicroscopesBlurHardlyTiltsTheOrientationTensor(t *testing.T) {
	skipIfShort(t)
	const bound = 0.09 // the prototype's error
	for _, fraction := range []float64{0.02, 0.15} {
		s := solids.Network(firstSeed(), 128, fraction, isotropic).Coarsen(2.5, 3).AddNoise(firstSeed(), 0.1)
		_, got := estimate(t, s, volume.Recipe{})
		if t.Logf("%g%% fibre: zz is %.3f, and truly %.3f", 100*fraction, got.Tensor[2], s.Tensor[2]); !(floats.Distance(got.Tensor[:], s.Tensor[:], math.Inf(1)) < bound) {
			t.Errorf("at %g%% fibre the tensor is %.2f, want %.2f", 100*fraction, got.Tensor, s.Tensor)
		}
	}
}
