package spiketrain

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/orientpipe/orientpipe/cbp"
)

func TestMatchIsMaximal(t *testing.T) {
	// Pairing the first true event with its nearest estimate would leave the second without one.
	truth := []cbp.Event{{Position: 10, Amplitude: 1}, {Position: 11, Amplitude: 1.4}, {Position: 30, Amplitude: 1}, {Position: 50, Amplitude: 1}}
	estimates := []cbp.Event{{Position: 10, Amplitude: 1.2}, {Position: 12, Amplitude: 0.9}, {Position: 33.1, Amplitude: 1}, {Position: 50, Amplitude: 1, Template: 1}, {Position: 70, Amplitude: 1}}
	if got := Match(truth, estimates); got != (Score{Events: 4, Misses: 2, FalsePositives: 3}) {
		t.Errorf("got %+v", got)
	}
}

func TestDrawAndPickPeaks(t *testing.T) {
	f, _ := cbp.Gauss(3)
	model := Model{Templates: []*cbp.Template{f, f}, Samples: 50000, Rate: 0.02, SNR: 10}
	if _, events := model.Draw(rand.New(rand.NewPCG(1, 1))); math.Abs(float64(len(events))-2000) > 200 {
		t.Errorf("%d events, want about 2000", len(events))
	}
	peaks := PickPeaks(model.Clean([]cbp.Event{{Position: 40.3, Amplitude: 2}}), f)
	if len(peaks) != 1 || math.Abs(peaks[0].Position-40.3) > 0.01 || math.Abs(peaks[0].Amplitude-2) > 0.01 {
		t.Errorf("got %+v", peaks)
	}
}
