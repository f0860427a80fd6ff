package bias

import (
	"math/rand/v2"
	"testing"
)

func TestThePooledIntervalOfThreePhotosHoldsTheTruth(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(2, 3))
	for _, truth := range []complex128{0, -0.05} {
		misses := 0
		for range trials {
			var p pooled
			for range 3 {
				p.add(&outcome{Channels: 9, Pull: truth + complex(0.01*random.NormFloat64(), 0.01*random.NormFloat64())})
			}
			if p.finish(); p.Low > p.degrees(truth) || p.High < p.degrees(truth) {
				misses++
			}
		}
		if misses < trials*3/100 || misses > trials*6/100 {
			t.Errorf("a pull of %v is missed %d times in %d", truth, misses, trials)
		}
	}
}
