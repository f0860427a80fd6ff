package cbp

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// maxOrder is the most earlier samples from which the noise is predicted.
const maxOrder = 32

// autoregression is a model of coloured noise: filtered by taps, it is white with this variance.
type autoregression struct {
	taps     []float64
	variance float64
	// cost is Schwarz's criterion: minus twice the log-likelihood, plus log n for each tap.
	cost float64
}

// autocovariance returns the first lags of x, whose ends are tapered lest they leak into the weak bands.
func autocovariance(x []float64) []float64 {
	x = slices.Clone(x)
	energy, taper := float64(len(x)), min(len(x)/20, 8*maxOrder)
	for i := range taper {
		w := (1 - math.Cos(math.Pi*(float64(i)+0.5)/float64(taper))) / 2
		x[i], x[len(x)-1-i], energy = w*x[i], w*x[len(x)-1-i], energy-2*(1-w*w)
	}
	covariance := make([]float64, min(maxOrder, len(x)/10)+1)
	for lag := range covariance {
		covariance[lag] = floats.Dot(x[lag:], x[:len(x)-lag]) / energy
	}
	covariance[0] += 1e-9*covariance[0] + 1e-200
	return covariance
}

// levinson returns the cheapest model, of any order, of n samples with this autocovariance.
func levinson(covariance []float64, n int) autoregression {
	size := float64(n)
	taps, variance := []float64{1}, covariance[0]
	best := autoregression{taps, variance, size * math.Log(variance)}
	for order := 1; order < len(covariance); order++ {
		var reflection float64
		for i, tap := range taps {
			reflection -= tap * covariance[order-i] / variance
		}
		longer := append(slices.Clone(taps), 0)
		for i, tap := range taps {
			longer[order-i] += reflection * tap
		}
		taps, variance = longer, variance*(1-reflection*reflection)
		if cost := size*math.Log(variance) + float64(order)*math.Log(size); cost < best.cost {
			best = autoregression{taps, variance, cost}
		}
	}
	return best
}

// spectrumBins divide the frequencies up to half a cycle a sample.
const spectrumBins = 4 * maxOrder

func binFrequency(bin int) float64 { return math.Pi * (float64(bin) + 0.5) / spectrumBins }

// spectrum returns the power in each bin, as the variance of white noise that has as much.
func (a autoregression) spectrum() []float64 {
	power := make([]float64, spectrumBins)
	for bin := range power {
		var response complex128
		turn := cmplx.Rect(1, binFrequency(bin))
		for _, tap := range a.taps {
			response = response*turn + complex(tap, 0)
		}
		power[bin] = a.variance / (real(response)*real(response) + imag(response)*imag(response))
	}
	return power
}

// fillSpectrum adds to a covariance what its spectrum lacks of a level.
func fillSpectrum(covariance, spectrum []float64, level float64) {
	for bin, power := range spectrum {
		if power >= level {
			continue
		}
		wave, turn := complex((level-power)/spectrumBins, 0), cmplx.Rect(1, binFrequency(bin))
		for lag := range covariance {
			covariance[lag], wave = covariance[lag]+real(wave), wave*turn
		}
	}
}

// whiten filters y into dst. The samples before the first are those that the taps predict, run backwards.
func whiten(dst, y, taps []float64) []float64 {
	order := len(taps) - 1
	start := make([]float64, 2*order)
	copy(start[order:], y)
	for i := order - 1; i >= 0; i-- {
		start[i] = -floats.Dot(taps[1:], start[i+1:][:order]) / taps[0]
	}
	floats.ScaleTo(dst, taps[0], y)
	const piece = 1024 // which stays in the cache for all taps
	for first := 0; first < len(y); first += piece {
		end := min(first+piece, len(y))
		for lag := 1; lag <= order; lag++ {
			from := max(first, lag)
			floats.AddScaled(dst[from:end], taps[lag], y[from-lag:end-lag])
			floats.AddScaled(dst[first:from], taps[lag], start[order-(from-first):order])
		}
	}
	return dst
}

// filtered returns the template as taps leave it, at unit norm, and the norm that it had.
// Tails that no noise would let us see are cut off.
func (f *Template) filtered(taps []float64) (*Template, float64) {
	const negligible = 1e-7 // of the energy, at each end
	size := len(f.values) + (len(taps)-1)*tableSteps
	values, slopes := make([]float64, size), make([]float64, size)
	for lag, tap := range taps {
		floats.AddScaled(values[lag*tableSteps:][:len(f.values)], tap, f.values)
		floats.AddScaled(slopes[lag*tableSteps:][:len(f.values)], tap, f.slopes)
	}
	energy := floats.Dot(values, values)
	first, last := energyQuantile(values, negligible), energyQuantile(values, 1-negligible)
	first, last = max(0, first-tableSteps), min(size-2, last+tableSteps)
	norm := math.Sqrt(energy / tableSteps)
	floats.Scale(1/norm, values)
	floats.Scale(1/norm, slopes)
	g := &Template{lo: f.lo + float64(first)/tableSteps, hi: f.lo + float64(last)/tableSteps, scale: 1, samples: f.samples}
	g.shape = g.lookUp
	g.setTable(values[first:last+2], slopes[first:last+2])
	return g, norm
}
