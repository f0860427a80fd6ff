package cbp_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/samples/spiketrain"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// long marks a test that need not be repeated for each instruction set.
func long(t *testing.T) {
	if testing.Short() {
		t.SkipNow()
	}
	t.Parallel()
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

func paperTemplate() []*cbp.Template { return []*cbp.Template{must(cbp.GaussDerivative(4))} }

func gammatones() []*cbp.Template {
	return []*cbp.Template{must(cbp.Gammatone(4, 0.03, 0.05, 100)), must(cbp.Gammatone(4, 0.03, 0.09, 100))}
}

func TestReachesTheConicSolversObjective(t *testing.T) {
	paths := must(filepath.Glob("testdata/*.json"))
	if len(paths) != 14 {
		t.Fatalf("found %d instances", len(paths))
	}
	for _, path := range paths {
		var instance struct {
			Method                          string
			Signed                          bool
			Sigma, Lambda, Delta, Objective float64
			Y, Fit                          []float64
			Templates                       []struct {
				Name   string
				Params struct{ S, N, B, Freq, Length float64 }
			}
		}
		if err := json.Unmarshal(must(os.ReadFile(path)), &instance); err != nil {
			t.Fatal(err)
		}
		options := cbp.Options{Signed: instance.Signed,
			Method: must(cbp.ParseMethod(instance.Method)), Delta: instance.Delta, Noise: instance.Sigma, Lambda: instance.Lambda, Raw: true}
		for _, f := range instance.Templates {
			switch p := f.Params; f.Name {
			case "gauss":
				options.Templates = append(options.Templates, must(cbp.Gauss(p.S)))
			case "gauss_deriv":
				options.Templates = append(options.Templates, must(cbp.GaussDerivative(p.S)))
			default:
				options.Templates = append(options.Templates, must(cbp.Gammatone(p.N, p.B, p.Freq, p.Length)))
			}
		}
		r := must(cbp.Solve(t.Context(), instance.Y, options))
		if r.Stop != cbp.Certified || r.Gap > 1e-6 || math.Abs(r.Objective/instance.Objective-1) > 1e-6 {
			t.Errorf("%s: objective %.10g, want %.10g; gap %g, %v", path, r.Objective, instance.Objective, r.Gap, r.Stop)
		}
		if bound := r.Objective * (1 - r.Gap); bound > instance.Objective*(1+1e-9) {
			t.Errorf("%s: the certified bound %.12g is above the optimum %.12g", path, bound, instance.Objective)
		}
		if d := floats.Distance(r.Fit, instance.Fit, 2); d > instance.Sigma*math.Sqrt(2e-6*r.Objective) {
			t.Errorf("%s: the fit is %g from the optimal one", path, d)
		}
	}
}

// randomProblem includes tiny signals, duplicate templates, spacings that never repeat, and extreme scales.
func randomProblem(random *rand.Rand) ([]float64, cbp.Options) {
	pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
	var o cbp.Options
	longest := 0
	for k := range 1 + random.IntN(3) {
		f := []*cbp.Template{
			must(cbp.Gauss(0.8 + 2*random.Float64())), must(cbp.GaussDerivative(0.9 + 2*random.Float64())),
			must(cbp.Gammatone(3, 0.08, 0.15*random.Float64(), 30)), must(cbp.Sampled([]float64{0.2, 0.7, 1, 0.3, -0.5, -0.4, -0.1})),
		}[random.IntN(4)]
		if k > 0 && random.IntN(3) == 0 {
			f = o.Templates[0]
		}
		lo, hi := f.Support()
		o.Templates, longest = append(o.Templates, f), max(longest, int(hi-lo)+1)
	}
	model := spiketrain.Model{Templates: o.Templates, Samples: longest + int(pick(0, 3, 40, 200)), SNR: pick(2, 12, 100)}
	o.Signed = random.IntN(2) == 0
	events := make([]cbp.Event, random.IntN(2+model.Samples/12))
	for i := range events {
		events[i] = cbp.Event{Position: random.Float64() * float64(model.Samples), Amplitude: pick(1, 1, -1, 0.1, 5), Template: random.IntN(len(o.Templates))}
	}
	y, scale := model.Signal(random, events), pick(1, 1, 1e-200, 1e200, 65535)
	floats.Scale(scale, y)
	o.Settings = cbp.Settings{Method: cbp.Method(random.IntN(3)), Delta: pick(0.5, 1, 1.25, 2, 7, 0.5+2*random.Float64()), Raw: true, Noise: scale * model.Noise()}
	o.Lambda = pick(0.5, 3, 30) / o.Noise
	return y, o
}

// The dual bound is worked out again here, from the returned fit and a dense search over shifts.
func TestRandomProblemsAreCertified(t *testing.T) {
	for seed := range 150 {
		y, o := randomProblem(seeded(seed))
		r, err := cbp.Solve(t.Context(), y, o)
		if err != nil || r.Stop != cbp.Certified {
			t.Fatalf("seed %d: %v, %+v", seed, err, r)
		}
		residual := floats.SubTo(make([]float64, len(y)), y, r.Fit)
		floats.Scale(1/o.Noise, residual)
		floats.Scale(1/o.Noise, y)
		squares, mu := floats.Dot(residual, residual), o.Lambda*o.Noise
		primal := squares / 2
		for _, e := range r.Events {
			primal += o.Lambda * math.Abs(e.Amplitude)
			if e.Amplitude < 0 && !o.Signed {
				t.Errorf("seed %d: negative amplitude", seed)
			}
		}
		if math.Abs(primal/r.Objective-1) > 1e-9 {
			t.Errorf("seed %d: the events cost %g, and the objective is %g", seed, primal, r.Objective)
		}
		if o.Delta != math.Trunc(o.Delta) {
			continue // Interpolate makes the atoms of whole grid points only
		}
		shrink := min(1, mu/largestCorrelation(residual, o))
		if dual := shrink*floats.Dot(residual, y) - shrink*shrink*squares/2; dual < primal*(1-1e-6) {
			t.Errorf("seed %d: primal %g, dual %g", seed, primal, dual)
		}
	}
}

func largestCorrelation(residual []float64, o cbp.Options) float64 {
	const reach = 50
	padded := make([]float64, len(residual)+4*reach)
	copy(padded[reach:], residual)
	largest := 1e-300
	for _, f := range o.Templates {
		for shift := -8.0; shift <= 8; shift++ {
			atom := o.Method.Interpolate(f, o.Delta, o.Delta*shift/16, -reach, 2*reach)
			for centre := 0; centre < len(residual)-1+int(o.Delta); centre += int(o.Delta) {
				c := floats.Dot(atom, padded[centre:][:len(atom)])
				if o.Signed {
					c = math.Abs(c)
				}
				largest = max(largest, c)
			}
		}
	}
	return largest
}

func TestRawEventIsPlacedAndShrunk(t *testing.T) {
	model := spiketrain.Model{Templates: paperTemplate(), Samples: 100}
	y := model.Clean([]cbp.Event{{Position: 50.3, Amplitude: 1}})
	for method, within := range map[cbp.Method]float64{cbp.Polar: 0.002, cbp.Taylor: 0.05} { // their errors are O(Δ³) and O(Δ²)
		r := must(cbp.Solve(t.Context(), y, cbp.Options{Templates: model.Templates, Method: method, Delta: 1, Noise: 0.1, Lambda: 10, Raw: true}))
		events := cbp.Merge(r.Events, 2)
		if len(events) != 1 || math.Abs(events[0].Position-50.3) > within || math.Abs(events[0].Amplitude-0.9) > 0.02 {
			t.Errorf("%v: %+v", method, events)
		}
	}
}

func TestSolverCanBeReused(t *testing.T) {
	for _, delta := range []float64{0, 1.37, math.Pi} {
		o := cbp.Options{Templates: paperTemplate(), Delta: delta}
		solver := must(cbp.NewSolver(o))
		for seed, n := range []int{100, 400, 120, 120, 700} {
			y, _ := spiketrain.Model{Templates: o.Templates, Samples: n, Rate: 0.05, SNR: 24}.Draw(seeded(seed))
			if again, fresh := must(solver.Solve(t.Context(), y)), must(cbp.Solve(t.Context(), y, o)); !floats.Same(again.Fit, fresh.Fit) || again.Gap != fresh.Gap {
				t.Errorf("delta %g, signal %d: a used solver gives another result", delta, seed)
			}
		}
	}
}

func TestHopelessPenaltyIsReported(t *testing.T) {
	y, _ := spiketrain.Model{Templates: paperTemplate(), Samples: 60, Rate: 0.1, SNR: 24}.Draw(seeded(1))
	r := must(cbp.Solve(t.Context(), y, cbp.Options{Templates: paperTemplate(), Signed: true, Noise: 1, Lambda: 1e-18, Raw: true}))
	if r.Stop == cbp.Certified || r.Gap <= 1e-6 {
		t.Errorf("%v with a gap of %g", r.Stop, r.Gap)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	y, _ := spiketrain.Model{Templates: paperTemplate(), Samples: 500, Rate: 0.02, SNR: 24}.Draw(seeded(1))
	if _, err := cbp.Solve(ctx, y, cbp.Options{Templates: paperTemplate()}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	solve := func(y []float64, s cbp.Settings) error {
		_, err := cbp.Solve(t.Context(), y, cbp.Options{Templates: paperTemplate(), Settings: s})
		return err
	}
	failure := func(_ any, err error) error { return err }
	y := make([]float64, 100)
	for _, c := range []struct {
		err  error
		want string
	}{
		{solve(append(y[:70:70], math.NaN()), cbp.Settings{}), "sample 70 is NaN"},
		{solve(y[:48], cbp.Settings{}), "shorter than its template"},
		{solve(nil, cbp.Settings{}), "0 samples"},
		{solve(y, cbp.Settings{Lambda: -1}), "penalty must be a positive"},
		{solve(y, cbp.Settings{Noise: math.Inf(1)}), "noise must be a positive"},
		{solve(append(y[:70:70], 1), cbp.Settings{Noise: 1e-300}), "out of all proportion"},
		{solve(y, cbp.Settings{Delta: 1e-9}), "too fine"},
		{solve(y, cbp.Settings{Delta: 1e9}), "wider than the templates"},
		{failure(cbp.NewSolver(cbp.Options{})), "template is missing"},
		{failure(cbp.Gauss(0.5)), "too narrow"},
		{failure(cbp.Gauss(math.NaN())), "too narrow"},
		{failure(cbp.Gauss(1e9)), "the limit is 4096"},
		{failure(cbp.Gammatone(4, 0.03, 440, 100)), "cycles a sample"},
		{failure(cbp.Sampled([]float64{0, 0, 0})), "zero everywhere"},
		{failure(cbp.Sampled(nil)), "zero everywhere"},
		{failure(cbp.Sampled([]float64{0, 1, 0})), "too narrow"},
		{failure(cbp.Sampled([]float64{0, math.Inf(1)})), "sample 1"},
		{failure(cbp.ParseMethod("polra")), "polar, taylor, bp"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want %q", c.err, c.want)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	model := spiketrain.Model{Templates: paperTemplate(), Samples: 100000, Rate: 0.02, SNR: 24}
	y, _ := model.Draw(seeded(1))
	for name, raw := range map[string]bool{"raw": true, "automatic": false} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(cbp.Solve(b.Context(), y, cbp.Options{Templates: model.Templates, Raw: raw, Noise: model.Noise()}))
			}
		})
	}
}
