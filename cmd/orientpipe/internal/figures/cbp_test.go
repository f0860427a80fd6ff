package figures

import (
	"math"
	"reflect"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/samples/spiketrain"
)

func cbpSheet(t *testing.T, workers int) *Sheet {
	pool := schedule.New(workers, 0)
	t.Cleanup(pool.Close)
	return &Sheet{Pool: pool, trials: 1, shared: new(sync.Map)}
}

func TestCBPFiguresAreComplete(t *testing.T) {
	common := cbpSheet(t, 2)
	for _, f := range cbpPaper().Figures {
		s := *common
		s.name = f.Name
		if err := f.Make(t.Context(), &s); err != nil || s.err != nil || len(s.files) != 3 || len(s.claims) == 0 {
			t.Errorf("%s: %d files, %d claims, %v, %v", f.Name, len(s.files), len(s.claims), err, s.err)
		}
		for _, c := range s.claims {
			if strings.Contains(c.Measured, "NaN") || strings.Contains(c.Measured, "%!") {
				t.Errorf("%s: %s", f.Name, c.Measured)
			}
		}
	}
}

func TestCBPStudyIgnoresTheWorkers(t *testing.T) {
	f, _ := paperTemplate()
	var outcomes [2][]outcome
	for i, workers := range []int{1, 3} {
		st, err := runStudy(t.Context(), cbpSheet(t, workers), spiketrain.Model{Templates: []*cbp.Template{f}, Samples: 500, Rate: 0.02}, []float64{4}, byPolar, byAutomatic)
		if err != nil {
			t.Fatal(err)
		}
		outcomes[i] = st.outcomes
	}
	if !reflect.DeepEqual(outcomes[0], outcomes[1]) {
		t.Error("the outcomes differ")
	}
}

func TestCBPGeometryMatchesTheClosedForm(t *testing.T) {
	// Two such templates d apart have the product (1 - d²/32)·exp(-d²/64).
	product := func(d float64) float64 { return (1 - d*d/32) * math.Exp(-d*d/64) }
	f, _ := paperTemplate()
	got, _ := newTwoCells(f, cbp.BP).fit(0.3, 0.6, false)
	if want := math.Sqrt(1 + 0.09 + 0.36 + 0.36*product(4) - 0.6*product(2.6) - 1.2*product(1.4)); math.Abs(got-want) > 1e-6 {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestCBPFrontier(t *testing.T) {
	var outcomes []outcome
	for _, p := range [][2]float64{{3, 1}, {1, 4}, {2, 3}, {1.5, 2}, {4, 2}} {
		outcomes = append(outcomes, outcome{misfit: p[0], sparsity: p[1]})
	}
	if misfit, sparsity := frontier(outcomes); !floats.Equal(misfit, []float64{1, 1.5, 3}) || !floats.Equal(sparsity, []float64{4, 2, 1}) {
		t.Errorf("got %v, %v", misfit, sparsity)
	}
}
