package figures

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/orientpipe/orientpipe/internal/oracle"
	"github.com/orientpipe/orientpipe/internal/schedule"
)

// Theorem 2.4 is exact, so ml may never differ from brute force. How often maxr2 does depends on the vectors,
// so the count to match is that of its float64 formula on the same ones.
func TestFigure7WindowSelection(t *testing.T) {
	trial := selectWindows(300)
	var byFormula []float64
	for _, c := range trial.vectors {
		byFormula = append(byFormula, oracle.Decoders(nil)["maxr2"](c).Value)
	}
	if ml, maxR2, want := trial.differing(trial.ml), trial.differing(trial.maxR2), trial.differing(byFormula); ml != 0 || maxR2 != want || want == 0 {
		t.Errorf("of 300 vectors, ml differs from brute force in %d, and maxr2 in %d, want %d", ml, maxR2, want)
	}
}

// Every claim must hold, but for those that mathematics or docs/method.md shows to be false.
func TestEveryDecodingFigure(t *testing.T) {
	if testing.Short() {
		t.Skip("takes some seconds")
	}
	refuted := []string{
		"That length is 1/2 (Theorem 2.1).",             // the theorem gives its square
		"The flow is truly unbiased.",                   // not on broad distributions: see the test of figure 14
		"The population vector is an unbiased readout.", // only where the basis has one harmonic
	}
	pool, shared := schedule.New(0, 0), new(sync.Map)
	for _, f := range decodingPaper().Figures {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			s := &Sheet{Pool: pool, name: f.Name, shared: shared}
			if err := cmp.Or(f.Make(t.Context(), s), s.err); err != nil || len(s.claims) == 0 {
				t.Fatalf("%d claims, error %v", len(s.claims), err)
			}
			for _, c := range s.claims {
				if c.Holds == slices.Contains(refuted, c.Paper) || strings.Contains(c.Measured, "NaN") {
					t.Errorf("%q holds: %v. %s", c.Paper, c.Holds, c.Measured)
				}
			}
			for extension, start := range map[string]string{".png": "\x89PNG", ".svg": "<?xml", ".csv": ""} {
				i := slices.IndexFunc(s.files, func(made file) bool { return made.name == f.Name+extension })
				if i < 0 || !bytes.HasPrefix(s.files[i].data, []byte(start)) || bytes.Count(s.files[i].data, []byte("\n")) < 2 {
					t.Errorf("%s is missing or empty", f.Name+extension)
				}
			}
		})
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
