package cbp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

const (
	// emptyBand is the white noise that is assumed, as a share of the noise in the templates' band, and
	// templateRoughness as a share of the typical amplitude. They keep empty bands from being magnified.
	emptyBand, templateRoughness = 0.1, 0.01
	// leastNoise is a share of the typical amplitude. Below it, combs of events fit the interpolation's error.
	leastNoise = 0.005
	// cleanNoise is the share that is taken for noise in a signal that has none, or it would be fitted without end.
	cleanNoise = 2e-4
)

// noiseModel is a filter that makes the noise white, with the templates as it leaves them.
type noiseModel struct {
	taps      []float64
	templates []*Template
	// gains turn amplitudes of the plain templates into those of the filtered ones. The least is 1.
	gains []float64
	// sigma is the noise that the data show in the templates' band, and assumed is at least that.
	sigma, assumed float64
}

func (m noiseModel) white() bool { return len(m.taps) == 1 }

func whiteModel(templates []*Template, sigma, typical float64) noiseModel {
	return noiseModel{[]float64{1}, templates, slices.Repeat([]float64{1}, len(templates)), sigma, max(sigma, leastNoise*typical)}
}

func colouredModel(templates []*Template, taps []float64) noiseModel {
	m := noiseModel{taps: taps}
	for _, f := range templates {
		g, norm := f.filtered(taps)
		m.templates, m.gains = append(m.templates, g), append(m.gains, norm)
	}
	least := floats.Min(m.gains)
	floats.Scale(1/least, m.taps)
	floats.Scale(1/least, m.gains)
	return m
}

// estimateNoise models a fit's residual. Events of the typical amplitude have been, or will be, found in it.
func (s *Solver) estimateNoise(t *trace, residual []float64, typical float64, events int) noiseModel {
	if t.given > 0 {
		return whiteModel(s.templates, t.given, typical)
	}
	covariance := autocovariance(residual)
	spectrum := levinson(covariance, len(residual)).spectrum()
	// Differences read the white noise robustly, but a hum near the highest frequency swamps them.
	const spectrumError = 1.2
	floor := max(t.floor, cleanNoise*typical)
	white := max(floor, min(t.whiteNoise(residual), spectrumError*math.Sqrt(floats.Min(spectrum[spectrumBins/2:]))))
	// Less noise in the templates' band than above it means that events have absorbed some, as far as their number allows.
	band := t.bandNoise(residual, s.templates)
	white = max(floor, min(white, band*(1.5+4*s.duration*float64(events)/float64(len(residual)))))
	fillSpectrum(covariance, spectrum, white*white)
	assumed := math.Hypot(emptyBand*band, templateRoughness*typical)
	covariance[0] += assumed * assumed

	taps := levinson(covariance, len(residual)).taps
	if chance := 1 + 3*math.Sqrt(s.duration/float64(len(residual))); band < chance*white && (len(taps) == 1 || t.spread(residual) < 1.25*white) {
		return whiteModel(s.templates, white, typical)
	} else if len(taps) == 1 {
		return whiteModel(s.templates, band, typical)
	}
	m := colouredModel(s.templates, taps)
	m.sigma = max(white, t.bandNoise(whiten(buffer.Resize(&s.whitened, len(residual)), residual, m.taps), m.templates))
	m.assumed = max(m.sigma, leastNoise*typical)
	return m
}

// typicalAmplitude returns the size that halves the events' energy.
func typicalAmplitude(events []Event) float64 {
	sizes := make([]float64, len(events))
	for i, e := range events {
		sizes[i] = math.Abs(e.Amplitude)
	}
	if slices.Sort(sizes); len(sizes) == 0 {
		return 0
	}
	if len(sizes) >= 20 { // a giant or two are artefacts
		buffer.Fill(sizes[len(sizes)-2:], sizes[len(sizes)-3])
	}
	return sizes[energyQuantile(sizes, 0.5)]
}
