package inference

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func wantClose(t *testing.T, got []float64, want ...float64) {
	t.Helper()
	if !floats.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 || math.IsNaN(a) && math.IsNaN(b) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func axes(orders []float64, degrees ...float64) (all []complex128) {
	for i, order := range orders {
		all = append(all, cmplx.Rect(order, degrees[i]*math.Pi/90))
	}
	return all
}

// The values are from SciPy's ttest_ind, ttest_1samp and permutation_test.
func TestAgainstSciPy(t *testing.T) {
	a, b := []float64{0.31, 0.42, 0.28, 0.39, 0.35}, []float64{0.52, 0.44, 0.71, 0.38, 0.66, 0.59, 0.47}
	w, m := Welch(a, b), Mean(a)
	wantClose(t, []float64{w.P, w.Low, w.High, m.Low, m.High}, 0.005542853, 0.070784237, 0.306358621, 0.279214261, 0.420785739)
	turn := Turn(axes([]float64{0.5, 0.6, 0.3, 0.7, 0.4}, 85, -88, 70, 79, -80), axes([]float64{0.4, 0.8, 0.5, 0.6, 0.2, 0.7}, -75, -84, -60, 88, -45, -79))
	wantClose(t, []float64{turn.P, turn.Value}, 0.025974026, 16.855932409)
}

func TestHolm(t *testing.T) {
	nan := math.NaN()
	wantClose(t, Holm([]float64{0.04, nan, 0.01, 0.03, 0.6, 0.7}), 4*0.03, nan, 5*0.01, 4*0.03, 1, 1)
}

func TestTooLittleDataGiveNoVerdict(t *testing.T) {
	nan, one := math.NaN(), []complex128{1}
	wantClose(t, []float64{
		Welch([]float64{1}, []float64{2, 3}).P, Welch([]float64{1, 1}, []float64{2, 2}).P, Welch(nil, nil).P, Mean([]float64{1}).Low, Mean(nil).Value,
		Turn(one, []complex128{1i, 1}).P, Turn(nil, one).Value, Direction([]complex128{1, -1}).Value, Direction([]complex128{1, 1i, -1, 0.5}).Low,
	}, nan, nan, nan, nan, nan, nan, nan, nan, nan)
}

func TestRatesOfAlarm(t *testing.T) {
	const trials = 1000
	random := rand.New(rand.NewPCG(5, 6))
	numbers := func(n int, sd float64) (all []float64) {
		for range n {
			all = append(all, 0.4+sd*random.NormFloat64())
		}
		return all
	}
	directions := func(n int, order, mean, sd float64) (all []complex128) {
		for range n {
			all = append(all, cmplx.Rect(order*(0.5+random.Float64()), (mean+sd*random.NormFloat64())*math.Pi/90))
		}
		return all
	}
	for _, c := range []struct {
		name        string
		p           func() float64
		least, most float64
	}{
		{"3 and 3 alike", func() float64 { return Welch(numbers(3, 0.1), numbers(3, 0.1)).P }, 0.02, 0.065},
		{"4 scattered and 12 tight", func() float64 { return Welch(numbers(4, 0.2), numbers(12, 0.05)).P }, 0.03, 0.075},
		{"one direction, at the wrap", func() float64 { return Turn(directions(5, 0.5, 90, 12), directions(5, 0.5, 90, 12)).P }, 0.03, 0.07},
		{"one direction, unlike alignment", func() float64 { return Turn(directions(6, 0.2, 30, 18), directions(9, 0.6, 30, 7)).P }, 0.03, 0.09},
		{"any direction", func() float64 { return Turn(directions(20, 0.5, 0, 1000), directions(15, 0.5, 0, 1000)).P }, 0.03, 0.07},
		{"turned by 30 degrees", func() float64 { return Turn(directions(5, 0.5, 80, 12), directions(5, 0.5, -70, 12)).P }, 0.85, 1},
	} {
		alarms := 0.0
		for range trials {
			if c.p() < 0.05 {
				alarms += 1.0 / trials
			}
		}
		if t.Logf("%s: %.3f", c.name, alarms); alarms < c.least || alarms > c.most {
			t.Errorf("%s: the rate is not from %v to %v", c.name, c.least, c.most)
		}
	}
}
