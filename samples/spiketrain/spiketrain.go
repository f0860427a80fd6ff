// Package spiketrain simulates signals with known events, and scores estimates against them,
// as in section V of the continuous basis pursuit paper.
package spiketrain

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/orientpipe/orientpipe/cbp"
)

// Model is a Poisson train of events with amplitudes uniform in [0.5, 1.5], in white noise.
// With several templates, half of each one's events come from a shared train, jittered by 4 samples.
type Model struct {
	Templates []*cbp.Template
	Samples   int
	// Rate is the number of events a sample, for each template.
	Rate float64
	// SNR is the templates' peak over the noise's standard deviation.
	SNR float64
}

// Noise returns the noise's standard deviation.
func (m Model) Noise() float64 {
	var peak float64
	for _, f := range m.Templates {
		peak = max(peak, math.Abs(f.Peak()))
	}
	return peak / m.SNR
}

// Draw returns a signal and its events in order. They keep clear of the signal's ends.
func (m Model) Draw(random *rand.Rand) (signal []float64, events []cbp.Event) {
	if len(m.Templates) == 0 {
		return make([]float64, m.Samples), nil
	}
	lo, hi := m.Templates[0].Support()
	first, last := -lo, float64(m.Samples-1)-hi
	poisson := func(rate float64) (times []float64) {
		for t := first + random.ExpFloat64()/rate; t < last; t += random.ExpFloat64() / rate {
			times = append(times, t)
		}
		return times
	}
	var shared []float64
	own := m.Rate
	if len(m.Templates) > 1 {
		own /= 2
		shared = poisson(own)
	}
	for k := range m.Templates {
		times := poisson(own)
		for _, t := range shared {
			times = append(times, max(0, t+4*random.NormFloat64()))
		}
		for _, t := range times {
			events = append(events, cbp.Event{Position: t, Amplitude: 0.5 + random.Float64(), Template: k})
		}
	}
	slices.SortFunc(events, byPosition)
	return m.Signal(random, events), events
}

func byPosition(a, b cbp.Event) int { return cmp.Compare(a.Position, b.Position) }

// Signal returns the given events in noise.
func (m Model) Signal(random *rand.Rand, events []cbp.Event) []float64 {
	signal, noise := m.Clean(events), m.Noise()
	for i := range signal {
		signal[i] += noise * random.NormFloat64()
	}
	return signal
}

// Clean returns the given events without noise.
func (m Model) Clean(events []cbp.Event) []float64 {
	signal := make([]float64, m.Samples)
	for _, e := range events {
		f := m.Templates[e.Template]
		lo, hi := f.Support()
		for i := max(0, int(e.Position+lo)); i < min(m.Samples, int(e.Position+hi)+1); i++ {
			value, _ := f.At(float64(i) - e.Position)
			signal[i] += e.Amplitude * value
		}
	}
	return signal
}
