package cbp_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
)

// likeness is the best correlation, over shifts, of a waveform with a shape.
func likeness(w cbp.Waveform, shape func(float64) float64) (best float64) {
	for shift := -10.0; shift <= 10; shift += 0.1 {
		var product, energy float64
		for m := -100; m <= 100; m++ {
			v := shape(float64(m) + shift)
			if energy += v * v; m+w.Origin >= 0 && m+w.Origin < len(w.Samples) {
				product += v * w.Samples[m+w.Origin]
			}
		}
		best = max(best, product/(math.Sqrt(energy)*floats.Norm(w.Samples, 2)))
	}
	return best
}

func TestLearnFindsEachKindOnce(t *testing.T) {
	long(t)
	ringing := func(t float64) float64 { return -math.Exp(-t*t/40) * math.Cos(t*0.6) }
	for name, shapes := range map[string][]func(float64) float64{
		"bump": {bump}, "swing": {swing}, "transient": {transient}, "two": {bump, swing}, "three": {bump, swing, ringing},
	} {
		r := newRecording(51, 40000)
		for _, shape := range shapes {
			for range 120 {
				r.draw(shape, 40000*r.Float64(), 0.7+0.6*r.Float64(), math.Exp(0.04*r.NormFloat64()))
			}
		}
		r.white(0.04).coloured(0.5, lowPass(0.0003, 2))
		r.y[777] = 100
		waveforms := must(cbp.Learn(t.Context(), [][]float64{r.y[:25000], r.y[25000:]}, cbp.LearnOptions{}))
		if len(waveforms) != len(shapes) {
			t.Errorf("%s: %d waveforms", name, len(waveforms))
		}
		for k, shape := range shapes {
			var best float64
			for _, w := range waveforms {
				best = max(best, likeness(w, shape))
			}
			if best < 0.99 {
				t.Errorf("%s: shape %d is matched only to %.3f", name, k, best)
			}
		}
	}
}

func TestLearnNeedsPeaks(t *testing.T) {
	for _, y := range [][]float64{nil, {1, 2}, make([]float64, 500), newRecording(52, 20000).coloured(1, pink).y} {
		if waveforms, err := cbp.Learn(t.Context(), [][]float64{y}, cbp.LearnOptions{}); !errors.Is(err, cbp.ErrNoPeaks) {
			t.Errorf("%d samples: %d waveforms, %v", len(y), len(waveforms), err)
		}
	}
}
