package figures

import (
	"math"
	"testing"
)

func TestFigure7WindowSelection(t *testing.T) {
	trial := selectWindows(300)
	if ml, maxR2 := trial.differing(trial.ml), trial.differing(trial.maxR2); ml != 0 || maxR2 < 300*29/100 {
		t.Errorf("of 300 vectors, ml differs from brute force in %d and maxr2 in %d", ml, maxR2)
	}
}

func TestFigure8StationaryPoints(t *testing.T) {
	if distinct, moved := settle("deneve:100"); distinct != 3 || moved < 0.4 {
		t.Errorf("Denève ends on %d points, and moves values by up to %v spacings", distinct, moved)
	}
	if distinct, moved := settle("flow-plain"); distinct != 36 || moved > 1e-5 {
		t.Errorf("equation 12 ends on %d points, and moves values by up to %v spacings", distinct, moved)
	}
}

// The expected values come from an independent float64 implementation.
func TestFigure14BroadDistributions(t *testing.T) {
	for name, want := range map[string][2]float64{
		"ml": {0.019, 0.073}, "deneve:10": {0.31, 0.23}, "flow-plain": {0.003, 0.005}, "flow": {0.003, 0.028}, "harmonic": {0.004, 0},
	} {
		for i, sd := range []float64{0.5, 1.5} {
			if got := worstOf(exactBias(name, sd)); math.Abs(got-want[i]) > 0.001+0.04*want[i] {
				t.Errorf("%s at sd %v: the worst bias is %.4f spacings, want %v", name, sd, got, want[i])
			}
		}
	}
}
