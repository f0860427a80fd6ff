package cbp_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/samples/spiketrain"
)

func TestErrorsPerEvent(t *testing.T) {
	long(t)
	for snr, limit := range map[float64]float64{48: 0.15, 24: 0.20, 12: 0.22, 6: 0.28} {
		for _, model := range []spiketrain.Model{
			{Templates: paperTemplate(), Samples: 150000, Rate: 0.02, SNR: snr},
			{Templates: gammatones(), Samples: 40000, Rate: 0.01, SNR: snr},
		} {
			y, truth := model.Draw(seeded(int(snr)))
			r := must(cbp.Solve(t.Context(), y, cbp.Options{Templates: model.Templates}))
			errors := spiketrain.Match(truth, r.Events).Errors()
			t.Logf("%d templates, SNR %g: %.3f errors an event, noise read at %.2f", len(model.Templates), snr, errors, r.Noise/model.Noise())
			if errors > limit || r.Stop != cbp.Certified {
				t.Errorf("%d templates, SNR %g: %.3f errors an event, %v", len(model.Templates), snr, errors, r.Stop)
			}
		}
	}
}

// spacedEvents returns a group of events every 100 samples, at random fractions of a sample.
func spacedEvents(groups int, offsets ...float64) (events []cbp.Event) {
	random := seeded(groups)
	for i := range groups {
		start := 100*float64(i) + 45 + 4*random.Float64()
		for _, offset := range offsets {
			events = append(events, cbp.Event{Position: start + offset, Amplitude: 1})
		}
	}
	return events
}

func byGroup(events []cbp.Event) map[int][]cbp.Event {
	groups := map[int][]cbp.Event{}
	for _, e := range events {
		groups[int(e.Position/100)] = append(groups[int(e.Position/100)], e)
	}
	return groups
}

func TestIsolatedEventsReachTheBound(t *testing.T) {
	long(t)
	truth := spacedEvents(2000, 0)
	for _, snr := range []float64{48, 12, 6} {
		model := spiketrain.Model{Templates: paperTemplate(), Samples: 100 * len(truth), SNR: snr}
		found := byGroup(must(cbp.Solve(t.Context(), model.Signal(seeded(2), truth), cbp.Options{Templates: model.Templates})).Events)
		// For t·exp(-t²/2s²) of unit norm, ‖f'‖² = 3/(2s²).
		bound := model.Noise() * 4 / math.Sqrt(1.5)
		var misses, positionErrors, amplitudeErrors []float64
		for i, want := range truth {
			if group := found[i]; len(group) == 1 {
				misses = append(misses, group[0].Position-want.Position)
				positionErrors, amplitudeErrors = append(positionErrors, group[0].PositionError), append(amplitudeErrors, group[0].AmplitudeError)
			}
		}
		t.Logf("SNR %g: %d single, timed at %.3f times the bound", snr, len(misses), rms(misses)/bound)
		if len(misses) < len(truth)*99/100 || rms(misses) > 1.15*bound {
			t.Errorf("SNR %g: %d single events, timed at %.2f times the bound", snr, len(misses), rms(misses)/bound)
		}
		if p, a := rms(positionErrors)/bound, rms(amplitudeErrors)/model.Noise(); math.Abs(p-1) > 0.1 || math.Abs(a-1) > 0.1 {
			t.Errorf("SNR %g: standard errors are %.2f and %.2f times the true ones", snr, p, a)
		}
	}
}

func rms(values []float64) float64 { return floats.Norm(values, 2) / math.Sqrt(float64(len(values))) }

func TestClosePairsAreResolved(t *testing.T) {
	const pairs = 300
	truth := spacedEvents(pairs, 0, 4)
	for _, snr := range []float64{48, 24, 12} {
		model := spiketrain.Model{Templates: paperTemplate(), Samples: 100 * pairs, SNR: snr}
		found := byGroup(must(cbp.Solve(t.Context(), model.Signal(seeded(3), truth), cbp.Options{Templates: model.Templates})).Events)
		var resolved int
		var scores []float64
		for i := range pairs {
			if g := found[i]; len(g) == 2 && math.Abs(g[0].Position-truth[2*i].Position) < 2 && math.Abs(g[1].Position-truth[2*i+1].Position) < 2 {
				resolved++
				scores = append(scores, (g[0].Position-truth[2*i].Position)/g[0].PositionError)
			}
		}
		t.Logf("SNR %g: %d of %d resolved, misses are %.2f standard errors", snr, resolved, pairs, rms(scores))
		if resolved < pairs*95/100 || math.Abs(rms(scores)-1) > 0.2 {
			t.Errorf("SNR %g: %d of %d resolved, misses are %.2f standard errors", snr, resolved, pairs, rms(scores))
		}
	}
}

func TestOffsetMakesNoEvents(t *testing.T) {
	// A Gaussian has area, so that events and an offset can stand in for each other.
	model := spiketrain.Model{Templates: []*cbp.Template{must(cbp.Gauss(4))}, Samples: 5000, Rate: 0.04, SNR: 48}
	y, truth := model.Draw(seeded(4))
	for _, signed := range []bool{false, true} {
		options := cbp.Options{Templates: model.Templates, Signed: signed}
		plain := must(cbp.Solve(t.Context(), y, options))
		if errors := spiketrain.Match(truth, plain.Events).Errors(); errors > 0.45 || math.Abs(plain.Offset) > 0.2*model.Noise() {
			t.Errorf("signed %v: %.2f errors an event, and an offset of %.2f σ", signed, errors, plain.Offset/model.Noise())
		}
		raised := append([]float64(nil), y...)
		floats.AddConst(1000, raised)
		r := must(cbp.Solve(t.Context(), raised, options))
		if score := spiketrain.Match(plain.Events, r.Events); score.Errors() > 0 || math.Abs(r.Offset-1000-plain.Offset) > 1e-4 {
			t.Errorf("signed %v: an offset of 1000 was read as %g, with %+v", signed, r.Offset, score)
		}
	}
}

func TestSignalsWithoutEvents(t *testing.T) {
	model := spiketrain.Model{Templates: []*cbp.Template{must(cbp.Gauss(2))}, Samples: 20000, SNR: 1}
	noise := model.Signal(seeded(5), nil)
	constant, padded, coarse := make([]float64, 500), append(make([]float64, 30000), noise...), make([]float64, len(noise))
	floats.AddConst(7, constant)
	for i, v := range noise {
		coarse[i] = math.Round(0.25 * v / model.Noise())
	}
	for name, y := range map[string][]float64{"zero": make([]float64, 500), "constant": constant, "noise": noise, "padded": padded, "coarse": coarse} {
		if r := must(cbp.Solve(t.Context(), y, cbp.Options{Templates: model.Templates})); len(r.Events) > 2 || r.Stop != cbp.Certified {
			t.Errorf("%s: %d events, %v", name, len(r.Events), r.Stop)
		}
	}
}

func TestCleanSignalIsRecoveredExactly(t *testing.T) {
	var samples []float64
	for m := -24.0; m <= 24; m++ {
		samples = append(samples, -7*m*math.Exp(-m*m/32))
	}
	flipped := must(cbp.Sampled(samples))
	truth := []cbp.Event{{Position: 60.25, Amplitude: 1}, {Position: 66.5, Amplitude: 0.6}, {Position: 140.9, Amplitude: 1.4}}
	for name, c := range map[string]struct {
		made, sought *cbp.Template
		sign         float64
	}{
		"built in": {paperTemplate()[0], paperTemplate()[0], 1},
		"narrow":   {must(cbp.Gauss(1)), must(cbp.Gauss(1)), 1},
		"sampled":  {paperTemplate()[0], flipped, -1},
	} {
		y := spiketrain.Model{Templates: []*cbp.Template{c.made}, Samples: 200}.Clean(truth)
		r := must(cbp.Solve(t.Context(), y, cbp.Options{Templates: []*cbp.Template{c.sought}, Signed: c.sign < 0}))
		if len(r.Events) != len(truth) {
			t.Fatalf("%s: %+v", name, r.Events)
		}
		for i, e := range r.Events {
			if math.Abs(e.Position-truth[i].Position) > 2e-3 || math.Abs(c.sign*e.Amplitude-truth[i].Amplitude) > 2e-3 {
				t.Errorf("%s: got %+v, want %+v", name, e, truth[i])
			}
		}
	}
}

func TestAutomaticModeSurvivesRandomProblems(t *testing.T) {
	for seed := range 60 {
		y, o := randomProblem(seeded(seed))
		o.Settings = cbp.Settings{Method: o.Method}
		r := must(cbp.Solve(t.Context(), y, o))
		for i, e := range r.Events {
			if !(e.PositionError > 0 && e.AmplitudeError > 0) || math.IsNaN(e.Position+e.Amplitude) || i > 0 && e.Position < r.Events[i-1].Position || e.Amplitude < 0 && !o.Signed {
				t.Errorf("seed %d: %+v", seed, e)
			}
		}
	}
}

func TestFilteredNoiseMakesFewFalseEvents(t *testing.T) {
	model := spiketrain.Model{Templates: paperTemplate(), Samples: 20000, Rate: 0.005, SNR: 24}
	random := seeded(9)
	_, truth := model.Draw(random)
	white := model.Signal(random, nil)
	for name, disturbance := range map[string]func(i int) float64{
		"low-pass": func(i int) (sum float64) {
			for k := max(0, i-5); k <= min(len(white)-1, i+5); k++ {
				sum += white[k] * math.Exp(-float64((k-i)*(k-i))/4.5) / 3.76
			}
			return sum
		},
		"smoothed by three": func(i int) float64 { return (white[max(0, i-1)] + white[i] + white[min(len(white)-1, i+1)]) / 3 },
	} {
		y := model.Clean(truth)
		for i := range y {
			y[i] += disturbance(i)
		}
		r := must(cbp.Solve(t.Context(), y, cbp.Options{Templates: model.Templates}))
		report, score := t.Logf, spiketrain.Match(truth, r.Events)
		if score.Errors() > 0.15 || math.Abs(r.Noise/model.Noise()-1) > 0.25 {
			report = t.Errorf
		}
		report("%s: %+v, noise read at %.2f", name, score, r.Noise/model.Noise())
	}
}
