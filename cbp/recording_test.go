package cbp_test

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/samples/spiketrain"
)

// recording is a signal that is drawn from formulas, with the times of its events.
type recording struct {
	*rand.Rand
	y, truth []float64
}

func newRecording(seed, samples int) *recording {
	return &recording{Rand: seeded(seed), y: make([]float64, samples)}
}

func bump(t float64) float64 { return math.Exp(-t * t / 18) }

func swing(t float64) float64 { return t / 4 * math.Exp(0.5-t*t/32) }

func transient(t float64) float64 { return 1.4 * (math.Exp(-max(t, 0)/20) - math.Exp(-max(t, 0)/2)) }

func (r *recording) draw(shape func(float64) float64, at, height, stretch float64) {
	for i := max(0, int(at)-200); i < min(len(r.y), int(at)+200); i++ {
		r.y[i] += height * shape((float64(i)-at)/stretch)
	}
}

func (r *recording) event(shape func(float64) float64, at, height, stretch float64) {
	r.draw(shape, at, height, stretch)
	r.truth = append(r.truth, at)
}

// train adds events at random, one in 80 samples, with widths that vary by a share.
func (r *recording) train(shape func(float64) float64, stretch, variation float64) *recording {
	for range len(r.y) / 80 {
		r.event(shape, 50+r.Float64()*float64(len(r.y)-100), 0.7+0.6*r.Float64(), stretch*math.Exp(variation*r.NormFloat64()))
	}
	return r
}

func (r *recording) add(f func(t float64) float64) *recording {
	for i := range r.y {
		r.y[i] += f(float64(i))
	}
	return r
}

func (r *recording) white(sd float64) *recording {
	return r.add(func(float64) float64 { return sd * r.NormFloat64() })
}

// coloured adds noise with a gain at each frequency, in cycles a sample.
func (r *recording) coloured(sd float64, gain func(f float64) float64) *recording {
	fft := fourier.NewFFT(len(r.y))
	spectrum := make([]complex128, len(r.y)/2+1)
	for k := 1; k < len(spectrum); k++ {
		spectrum[k] = cmplx.Rect(gain(fft.Freq(k))*math.Sqrt(r.ExpFloat64()), 2*math.Pi*r.Float64())
	}
	noise := fft.Sequence(nil, spectrum)
	floats.AddScaled(r.y, sd/rms(noise), noise)
	return r
}

func lowPass(corner, order float64) func(float64) float64 {
	return func(f float64) float64 { return 1 / math.Sqrt(1+math.Pow(f/corner, 2*order)) }
}

func pink(f float64) float64 { return 1 / math.Sqrt(f) }

// f1 pairs the events with the truth one to one.
func (r *recording) f1(events []cbp.Event, tolerance float64) float64 {
	truth, hits := slices.Sorted(slices.Values(r.truth)), 0
	for i, k := 0, 0; i < len(events) && k < len(truth); {
		switch apart := events[i].Position - truth[k]; {
		case math.Abs(apart) <= tolerance:
			i, k, hits = i+1, k+1, hits+1
		case apart < 0:
			i++
		default:
			k++
		}
	}
	return 2 * float64(hits) / float64(len(events)+len(truth))
}

// peer is the best F1 of a high-pass, a matched filter and a threshold, chosen on the truth.
func (r *recording) peer(f *cbp.Template, tolerance float64) (best float64) {
	for _, half := range []int{2, 5, 20, 80} {
		y := slices.Clone(r.y)
		for i := range y {
			around := r.y[max(0, i-half):min(len(y), i+half+1)]
			y[i] -= floats.Sum(around) / float64(len(around))
		}
		peaks := spiketrain.PickPeaks(y, f)
		sizes := slices.SortedFunc(slices.Values(peaks), func(a, b cbp.Event) int { return cmp.Compare(b.Amplitude, a.Amplitude) })
		for count := len(r.truth) / 4; count < min(len(sizes), len(r.truth)*5/4); count++ {
			above := slices.DeleteFunc(slices.Clone(peaks), func(e cbp.Event) bool { return e.Amplitude < sizes[count].Amplitude })
			best = max(best, r.f1(above, tolerance))
		}
	}
	return best
}

func (r *recording) solve(t *testing.T, f *cbp.Template) *cbp.Result {
	return must(cbp.Solve(t.Context(), r.y, cbp.Options{Templates: []*cbp.Template{f}}))
}

func TestNuisancesOfRealRecordings(t *testing.T) {
	long(t)
	gauss, derivative := must(cbp.Gauss(3)), must(cbp.GaussDerivative(4))
	for name, c := range map[string]struct {
		template *cbp.Template
		draw     func(r *recording)
	}{
		"drift": {gauss, func(r *recording) {
			r.train(bump, 1, 0).white(0.04).add(func(t float64) float64 { return t/400 + 2*math.Sin(t/300) })
		}},
		"hum": {gauss, func(r *recording) {
			r.train(bump, 1, 0).white(0.04).add(func(t float64) float64 { return 0.3*math.Sin(t*0.31) + math.Sin(t*2.5) })
		}},
		"pink":     {gauss, func(r *recording) { r.train(bump, 1, 0).white(0.01).coloured(0.15, pink) }},
		"low-pass": {gauss, func(r *recording) { r.train(bump, 1, 0).white(0.002).coloured(0.1, lowPass(0.1, 4)) }},
		"blue":     {gauss, func(r *recording) { r.train(bump, 1, 0).coloured(0.5, func(f float64) float64 { return f }) }},
		"louder later": {gauss, func(r *recording) {
			r.train(bump, 1, 0).add(func(t float64) float64 { return (0.02 + 0.1*math.Floor(t/11000)) * r.NormFloat64() })
		}},
		"glitches": {gauss, func(r *recording) {
			r.train(bump, 1, 0).white(0.04)
			for k := range 12 {
				r.y[r.IntN(len(r.y))] += math.Pow(-2, float64(k+1))
			}
		}},
		"varied widths":   {derivative, func(r *recording) { r.train(swing, 1, 0.1).white(0.01) }},
		"narrow template": {gauss, func(r *recording) { r.train(bump, 1.4, 0).white(0.02) }},
		"narrow swing":    {derivative, func(r *recording) { r.train(swing, 1.7, 0).white(0.02) }},
		"wide template":   {gauss, func(r *recording) { r.train(bump, 0.7, 0).white(0.02) }},
		"distant neurons": {derivative, func(r *recording) {
			for range len(r.y) / 16 {
				r.draw(swing, r.Float64()*float64(len(r.y)), 0.02+0.18*r.Float64(), math.Exp(0.2*r.NormFloat64()))
			}
			r.train(swing, 1, 0).white(0.02)
		}},
		"dense transients": {must(cbp.RiseDecay(2, 20)), func(r *recording) {
			r.y = r.y[:4000]
			r.train(transient, 1, 0).train(transient, 1, 0).train(transient, 1, 0).white(0.04)
		}},
	} {
		r := newRecording(41, 16000)
		c.draw(r)
		result := r.solve(t, c.template)
		ours, peer, report := r.f1(result.Events, 2), r.peer(c.template, 2), t.Logf
		if ours <= peer || ours < 0.9 || result.Doubts != 0 {
			report = t.Errorf
		}
		report("%s: F1 %.3f, the tuned peer's %.3f, doubts %b", name, ours, peer, result.Doubts)
	}
}

func TestNoiseOfAnyColourHasFewEvents(t *testing.T) {
	long(t)
	for name, gain := range map[string]func(float64) float64{
		"pink": pink, "brown": func(f float64) float64 { return 1 / f }, "blue": func(f float64) float64 { return f },
		"low-pass": lowPass(0.1, 4), "steep": lowPass(0.03, 8), "slow": lowPass(0.003, 2),
		"narrow band": func(f float64) float64 { return lowPass(0.005, 2)(math.Abs(f - 0.04)) },
	} {
		for _, f := range []*cbp.Template{must(cbp.Gauss(3)), must(cbp.GaussDerivative(4)), must(cbp.Gauss(12)), must(cbp.RiseDecay(2, 20))} {
			r := newRecording(42, 1<<16).coloured(1, gain).solve(t, f)
			if events := len(r.Events) + len(r.Weak); events*10000 > 1<<16 {
				t.Errorf("%s noise has %d events of a template that peaks at %.2f", name, events, f.Peak())
			}
		}
	}
}

// heartbeat has a Q, an R and an S wave.
func heartbeat(t float64) float64 {
	return math.Exp(-t*t/16) - 0.15*math.Exp(-(t+8)*(t+8)/20) - 0.12*math.Exp(-(t-7)*(t-7)/8)
}

func TestHeartbeatsAreOneEventEach(t *testing.T) {
	long(t)
	r, ventricular := newRecording(43, 60000), 0
	for at := 150.0; at < 59700; at += 260 + 60*r.Float64() {
		if len(r.truth)%12 == 5 { // wide and notched, with a T wave that points down
			r.event(bump, at, 1.3, 3.5)
			r.draw(bump, at+12, 0.35, 1)
			r.draw(bump, at+70, -0.5, 7)
			ventricular++
			continue
		}
		r.event(heartbeat, at, 1+0.06*r.NormFloat64(), math.Exp(0.08*r.NormFloat64()))
		r.draw(bump, at-60, 0.1, 3)
		r.draw(bump, at+100, 0.25, 6)
	}
	r.white(0.005).coloured(0.015, lowPass(0.15, 2)).coloured(0.3, lowPass(0.0005, 2))
	var samples []float64
	for m := -18.0; m <= 18; m++ {
		samples = append(samples, heartbeat(m))
	}
	result := r.solve(t, must(cbp.Sampled(samples)))
	unlike := len(slices.DeleteFunc(slices.Clone(result.Events), func(e cbp.Event) bool { return !e.Unlike }))
	if f1 := r.f1(result.Events, 12); f1 < 0.99 || unlike > ventricular || unlike < ventricular*9/10 {
		t.Errorf("F1 %.3f, with %d of %d ventricular beats marked", f1, unlike, ventricular)
	}
}

func TestBurstsAreKeptAndDoubted(t *testing.T) {
	long(t)
	r, f := newRecording(44, 3000), must(cbp.RiseDecay(2, 20))
	for start := 50.0; start < 2800; start += 170 {
		for at, end := start, start+10+30*r.Float64(); at < end; at += 2 + 2*r.Float64() {
			r.event(transient, at, 0.2, 1.05)
		}
	}
	result := r.white(0.01).solve(t, f)
	if ours, peer := r.f1(result.Events, 2), r.peer(f, 2); ours < 0.8 || ours < peer || result.Doubts&cbp.Piled == 0 {
		t.Errorf("F1 %.3f, the tuned peer's %.3f, doubts %b", ours, peer, result.Doubts)
	}
}

func TestCrowdedEventsAreNoColouredNoise(t *testing.T) {
	long(t)
	r := newRecording(50, 20000).train(transient, 1, 0).train(transient, 1, 0).train(transient, 1, 0).train(transient, 1, 0)
	if f1 := r.f1(r.white(0.2).solve(t, must(cbp.RiseDecay(2, 20))).Events, 3); f1 < 0.9 {
		t.Errorf("F1 %.3f", f1)
	}
}

func TestAFaintCrowdIsFound(t *testing.T) {
	long(t)
	r := newRecording(51, 8000)
	for range 400 {
		r.event(transient, 50+7900*r.Float64(), 0.7+0.6*r.Float64(), 1)
	}
	// Taken for coloured noise, it scores under 0.2.
	if f1 := r.f1(r.white(0.35).solve(t, must(cbp.RiseDecay(2, 20))).Events, 3); f1 < 0.78 {
		t.Errorf("F1 %.3f", f1)
	}
}

func TestRegularEventsAreNoHum(t *testing.T) {
	r := newRecording(45, 4000)
	for at := 30.0; at < 3970; at += 25 {
		r.event(bump, at, 1, 1)
	}
	if f1 := r.f1(r.white(0.04).solve(t, must(cbp.Gauss(3))).Events, 1); f1 < 1 {
		t.Errorf("F1 %.3f", f1)
	}
}

func TestAGiantHidesNoEvents(t *testing.T) {
	r := newRecording(46, 8000).train(bump, 1, 0).white(0.04)
	r.event(bump, 4000.3, 2000, 1.1)
	if f1 := r.f1(r.solve(t, must(cbp.Gauss(3))).Events, 3); f1 < 0.9 {
		t.Errorf("F1 %.3f", f1)
	}
}

func TestBaselineAndHeightsUnderAStretchedTemplate(t *testing.T) {
	drift := func(t float64) float64 { return 5 + math.Sin(t/500) }
	r, f := newRecording(47, 6000), must(cbp.Gauss(3))
	for at := 70.0; at < 5950; at += 60 + 80*r.Float64() {
		r.event(bump, at, 2, 1.5)
	}
	r.y[1234] += 30
	result := r.white(0.03).add(drift).solve(t, f)
	if math.Abs(result.Stretch-1.5) > 0.02 || r.f1(result.Events, 0.5) < 1 || !slices.Equal(result.Glitches, []float64{1234}) {
		t.Fatalf("stretch %.3f, F1 %.3f, glitches %v", result.Stretch, r.f1(result.Events, 0.5), result.Glitches)
	}
	for _, e := range result.Events {
		if height, level := e.Amplitude*f.Peak(), result.Baseline[int(e.Position)]; math.Abs(height-2) > 0.07 || math.Abs(level-drift(e.Position)) > 0.03 {
			t.Errorf("a height of %.3f on a baseline of %.3f, at %.1f", height, level, e.Position)
		}
	}
}

func TestNoEventIsLostOrDoubledBetweenParts(t *testing.T) {
	long(t)
	solver := must(cbp.NewSolver(cbp.Options{Templates: []*cbp.Template{must(cbp.Gauss(3))}}))
	r := newRecording(48, 9<<17)
	parts := solver.Parts(len(r.y))
	for k, p := range parts[1:] {
		for step := -3.0; step <= 3; step++ {
			r.event(bump, float64(p.First)+0.02*float64(k-4)+70*step, 1, 1)
		}
	}
	result := must(solver.Solve(t.Context(), r.white(0.03).y))
	large := slices.DeleteFunc(result.Events, func(e cbp.Event) bool { return e.Amplitude < 1 })
	if len(parts) != 9 || len(result.Fit) != len(r.y) || r.f1(large, 0.5) < 1 {
		t.Errorf("%d parts, %d of %d events", len(parts), len(large), len(r.truth))
	}
}

func TestFittingNoiseIsDoubted(t *testing.T) {
	y := newRecording(49, 2000).coloured(1, lowPass(0.1, 4)).y
	r := must(cbp.Solve(t.Context(), y, cbp.Options{Templates: []*cbp.Template{must(cbp.Gauss(2))}, Signed: true, Noise: 0.005}))
	if r.Doubts&cbp.Dense == 0 {
		t.Errorf("%d events, and the doubts %b", len(r.Events), r.Doubts)
	}
}

func BenchmarkMillionSamples(b *testing.B) {
	const samples = 1 << 20
	paper, _ := spiketrain.Model{Templates: paperTemplate(), Samples: samples, Rate: 0.02, SNR: 24}.Draw(seeded(1))
	for _, c := range []struct {
		name     string
		y        []float64
		template *cbp.Template
	}{
		{"white", paper, paperTemplate()[0]},
		{"drift", newRecording(1, samples).train(bump, 1, 0).white(0.01).coloured(0.15, pink).y, must(cbp.Gauss(3))},
		{"noise", newRecording(1, samples).coloured(1, lowPass(0.1, 4)).y, must(cbp.Gauss(3))},
		{"transients", newRecording(1, samples).train(transient, 1, 0).white(0.04).y, must(cbp.RiseDecay(2, 20))},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				must(cbp.Solve(b.Context(), c.y, cbp.Options{Templates: []*cbp.Template{c.template}}))
			}
		})
	}
}
