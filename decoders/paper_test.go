package decoders_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/oracle"
)

func (d decoded) last() decoders.Iteration {
	last, _ := d.Last()
	return last
}

func (d decoded) sharpened(i int) []float64 {
	c := make([]float64, d.n)
	for j := range c {
		c[j] = float64(d.last().Channels.Row(j)[i])
	}
	return c
}

func TestCheckValues(t *testing.T) {
	table := decoders.NewFlowTable(7)
	for at, want := range map[[2]int]float64{{32, 8}: 0.09086, {32, 16}: 0.07616, {48, 32}: 0.02888} {
		if got := table[at[0]][at[1]]; math.Abs(got-want) > 1e-5 {
			t.Errorf("T%v is %.5f, want %v", at, got, want)
		}
	}
	for name, want := range map[string]oracle.Result{
		"ml": {Value: 3.15922}, "harmonic": {Value: 3.12374}, "flow": {Value: 3.16470, Steps: 5}, "flow-plain": {Value: 3.15271, Steps: 4},
	} {
		got := decode(t, name, []float64{.02, .05, .2, .35, .25, .1, .03})
		if off := got.off(0, want.Value); off > 2e-5 {
			t.Errorf("%s is %g from %v", name, off, want.Value)
		}
		if want.Steps > 0 && got.last().Steps[0] != float32(want.Steps) {
			t.Errorf("%s takes %v steps, want %d", name, got.last().Steps[0], want.Steps)
		}
	}
}

// Theorem 2.4. All encoded values have one norm, so least squares is the largest dot product.
func TestMLIsLeastSquares(t *testing.T) {
	for _, n := range []int{3, 4, 7, 12} {
		vectors := mixtures(n, 100)
		got := decode(t, "ml", vectors...)
		for i, c := range vectors {
			fit := func(x float64) (dot float64) {
				for j, v := range oracle.Encode(x, n) {
					dot += v * c[j]
				}
				return dot
			}
			ours := fit(float64(got.Orientation[i]) * float64(n) / 180)
			for x := 0.0; x < float64(n); x += 0.01 {
				if fit(x) > ours*(1+1e-7) {
					t.Fatalf("%v fits %v better than ml's %v degrees", x, c, got.Orientation[i])
				}
			}
		}
	}
}

// Theorem 2.3: a change leaves three channels' value alone exactly if it satisfies equation 6.
func TestInvarianceConstraint(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	for _, c := range mixtures(3, 200) {
		normal := [3]float64{c[1] - c[2], c[2] - c[0], c[0] - c[1]}
		length := math.Hypot(math.Hypot(normal[0], normal[1]), normal[2])
		var change [3]float64
		violation := 0.0
		for j := range change {
			change[j] = 0.1 * length * random.Float64()
			violation += change[j] * normal[j] / length
		}
		allowed, forbidden := make([]float64, 3), make([]float64, 3)
		for j := range c {
			allowed[j] = c[j] + length + change[j] - violation*normal[j]/length
			forbidden[j] = allowed[j] + 0.1*normal[j]
		}
		got := decode(t, "ml", c, allowed, forbidden)
		if value := float64(got.Orientation[0]) / 60; got.off(1, value) > 1e-4 || got.off(2, value) < 0.03 {
			t.Fatalf("%v and its changes decode to %v", c, got.Orientation)
		}
	}
}

// Theorem 2.5: equation 10's matrix forgets its input, and Denève's own moves every value but the symmetric ones.
func TestDeneveIsBiased(t *testing.T) {
	const s, mu = 0.1, 0.9
	for _, c := range mixtures(3, 20) {
		u := math.Sqrt(s/(3*(1-mu))) * oracle.Sum(scaled([][]float64{c}, 1/oracle.Sum(c))[0])
		if o := u * u / (s + mu*3*u*u); math.Abs(o-1.0/3) > 1e-12 {
			t.Fatalf("equation 10 gives %v, want 1/3", o)
		}
	}
	for _, n := range []int{3, 7} {
		values, vectors := singles(n)
		none, one, many := decode(t, "deneve:0", vectors...), decode(t, "deneve:1", vectors...), decode(t, "deneve:100", vectors...)
		for i, x := range values {
			symmetric := 2*x == math.Round(2*x)
			if none.off(i, x) > 1e-5 || (one.off(i, x) < 1e-3) != symmetric {
				t.Errorf("n = %d: no step moves %v by %g, and one by %g", n, x, none.off(i, x), one.off(i, x))
			}
			if !symmetric && (many.off(i, math.Round(x)) > 1e-3 || many.last().Unsettled[i] != 0 || one.last().Unsettled[i] != 1) {
				t.Errorf("n = %d: %v does not settle at a channel's centre", n, x)
			}
		}
	}
}

// Equation 12 reaches the cone in one step, and keeps the value and the mass.
func TestThreeChannelFlow(t *testing.T) {
	vectors := mixtures(3, 200)
	got, direct := decode(t, "flow-plain", vectors...), decode(t, "ml", vectors...)
	for i := range vectors {
		c := got.sharpened(i)
		squares := c[0]*c[0] + c[1]*c[1] + c[2]*c[2]
		if math.Abs(oracle.Sum(c)-1) > 1e-5 || math.Abs(squares-0.5) > 1e-5 || got.off(i, float64(direct.Orientation[i])/60) > 1e-5 {
			t.Fatalf("%v becomes %v", vectors[i], c)
		}
	}
}

func TestFlowProperties(t *testing.T) {
	for _, name := range []string{"flow", "flow-plain"} {
		for _, n := range counts[1:] {
			vectors := mixtures(n, 200)
			got := decode(t, name, vectors...)
			for i := range vectors {
				c := got.sharpened(i)
				if math.Abs(oracle.Sum(c)-1) > 1e-5 {
					t.Fatalf("%s changes the mass of %v to %v", name, vectors[i], oracle.Sum(c))
				}
				for _, v := range c {
					if !(v >= 0) {
						t.Fatalf("%s turns %v into %v", name, vectors[i], c)
					}
				}
			}
			values, vectors := singles(n)
			got = decode(t, name, vectors...)
			for i, x := range values {
				if got.off(i, x) > 1e-5 || got.last().Steps[i] != 0 {
					t.Fatalf("%s, n = %d: the single value %v is no fixed point", name, n, x)
				}
			}
		}
	}
}

func TestHarmonicSecondMode(t *testing.T) {
	const n = 15
	for share, found := range map[float64]bool{0.9: true, 0.6: true, 0.2: false, 0: false} {
		c := oracle.Encode(2.3, n)
		for j, v := range oracle.Encode(8.9, n) {
			c[j] += share * v
		}
		got := decode(t, "harmonic", c)
		second := float64(got.Second[0]) * n / 180
		if got.off(0, 2.3) > 0.02 || math.IsNaN(second) == found || math.Abs(math.Remainder(second-8.9, n)) > 0.02 {
			t.Errorf("a second mode of %v gives %v and %v degrees", share, got.Orientation[0], got.Second[0])
		}
	}
}
