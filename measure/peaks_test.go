package measure_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// vonMises draws an axial von Mises angle by rejection.
func vonMises(random *rand.Rand, centre, kappa float64) float64 {
	for {
		offset := 180*random.Float64() - 90
		if random.Float64() < math.Exp(kappa*(math.Cos(offset*math.Pi/90)-1)) {
			return centre + offset
		}
	}
}

// spreadOf integrates the circular standard deviation of such angles.
func spreadOf(kappa float64) float64 {
	var mass, resultant float64
	for i := range 3600 {
		cos := math.Cos(float64(i) * math.Pi / 1800)
		mass += math.Exp(kappa * (cos - 1))
		resultant += cos * math.Exp(kappa*(cos-1))
	}
	return math.Sqrt(-2*math.Log(resultant/mass)) * 90 / math.Pi
}

func TestPeaksRecoverAMixture(t *testing.T) {
	type family struct{ centre, kappa, share float64 }
	for _, families := range [][]family{
		{{12.3, 8, 1}},
		{{-89.6, 3, 0.6}},
		{{40.4, 30, 0.2}},
		{{80.2, 10, 0.5}, {-55.7, 25, 0.3}},
		{{-20, 6, 0.55}, {33.3, 200, 0.15}},
		{{10, 15, 0.55}, {40, 15, 0.45}},
		{{0, 20, 0.45}, {50, 20, 0.3}, {-70, 20, 0.2}},
	} {
		t.Run(fmt.Sprint(families), func(t *testing.T) {
			runs := randomField(300, 200, 6, func(random *rand.Rand) float64 {
				chance := random.Float64()
				for _, f := range families {
					if chance -= f.share; chance < 0 {
						return vonMises(random, f.centre, f.kappa)
					}
				}
				return 180 * random.Float64()
			})
			s := tallyOf(runs).Summaries()[0]
			for i, f := range families[:min(2, len(families))] {
				wantAngle(t, "the centre", s.Peaks[i].Angle, f.centre, 0.4)
				wantNear(t, "the share", s.Peaks[i].Share, f.share, 0.03)
				wantNear(t, "the spread", s.Peaks[i].Spread, spreadOf(f.kappa), 0.05*spreadOf(f.kappa))
			}
			if len(families) == 1 && (!math.IsNaN(s.Peaks[1].Angle) || s.Message != "no second peak") {
				t.Errorf("the second peak is %v, and the message %q", s.Peaks[1], s.Message)
			}
		})
	}
}

func TestASmallPeakIsNotDrawnIntoTheTailsOfALargeOne(t *testing.T) {
	runs := randomField(300, 200, 8, func(random *rand.Rand) float64 {
		if random.Float64() < 0.05 {
			return 70 + 4*random.NormFloat64()
		}
		return 35 + 5*math.Tan(math.Pi*random.Float64()) // Cauchy
	})
	s := tallyOf(runs).Summaries()[0]
	wantAngle(t, "the first peak", s.Peaks[0].Angle, 35, 1)
	wantAngle(t, "the second peak", s.Peaks[1].Angle, 70, 5)
}
