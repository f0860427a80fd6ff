package cbp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
)

const (
	// MaxTemplateLength is the longest support of a template, in samples.
	MaxTemplateLength = 4096

	// minWidth is the narrowest Gaussian whose sampled norm hardly depends on its shift.
	minWidth = 0.75
	// gaussReach is where a Gaussian is cut off, in standard deviations.
	gaussReach = 6
)

// Template is the waveform f of one kind of event, as a function of the time since the event.
// It is scaled so that its samples at whole times have unit norm. It is safe for concurrent use.
// The zero value is zero everywhere, and solvers refuse it.
type Template struct {
	shape  func(t float64) (value, slope float64)
	lo, hi float64
	scale  float64
	// values and slopes are a table, at lo + i/tableSteps.
	values, slopes []float64
	// phases holds the same in the order that they are read: entry i is phases[i mod tableSteps][i div tableSteps].
	phases               [tableSteps][][2]float64
	peak, peakTime, area float64
	// The middle 90% of the energy lies from coreFirst to coreLast.
	coreFirst, coreLast float64
	// samples is the length that a signal must have.
	samples int
	// width is 1/‖f'‖, the shift over which the template changes appreciably.
	width float64
	// continued, if set, is the template with a ramp in place of each end that was cut off.
	continued *Template
}

// Gauss returns the template exp(-t²/2s²), cut off at ±6s. The width s is at least 0.75 samples.
func Gauss(s float64) (*Template, error) { return gaussian(s, gaussShape) }

// GaussDerivative returns the template t·exp(-t²/2s²), cut off at ±6s. The width s is at least 0.75 samples.
func GaussDerivative(s float64) (*Template, error) { return gaussian(s, gaussDerivativeShape) }

func gaussian(s float64, shape func(s float64) func(float64) (float64, float64)) (*Template, error) {
	if !(s >= minWidth) {
		return nil, fmt.Errorf("the template is too narrow to place between samples: s is %g and must be at least %g", s, minWidth)
	}
	return checkedTemplate(shape(s), -gaussReach*s, gaussReach*s)
}

func gaussShape(s float64) func(float64) (float64, float64) {
	return func(t float64) (float64, float64) {
		e := math.Exp(-t * t / (2 * s * s))
		return e, -t / (s * s) * e
	}
}

func gaussDerivativeShape(s float64) func(float64) (float64, float64) {
	return func(t float64) (float64, float64) {
		e := math.Exp(-t * t / (2 * s * s))
		return t * e, (1 - t*t/(s*s)) * e
	}
}

// Gammatone returns the template t^(order-1)·exp(-2π·bandwidth·t)·cos(2π·frequency·t) for t in
// [0, length]. The bandwidth and the frequency are in cycles a sample.
func Gammatone(order, bandwidth, frequency, length float64) (*Template, error) {
	switch {
	case !(order >= 2 && order <= 32):
		return nil, fmt.Errorf("a gammatone's order must be from 2 to 32, not %g", order)
	case !(bandwidth > 0 && bandwidth < 0.5):
		return nil, fmt.Errorf("a gammatone's bandwidth must be above 0 and below 0.5 cycles a sample, not %g", bandwidth)
	case !(frequency >= 0 && frequency < 0.5):
		return nil, fmt.Errorf("a gammatone's frequency must be from 0 to below 0.5 cycles a sample, not %g", frequency)
	case !(length >= 2):
		return nil, fmt.Errorf("a gammatone's length must be at least 2 samples, not %g", length)
	}
	decay, turn := 2*math.Pi*bandwidth, 2*math.Pi*frequency
	return checkedTemplate(func(t float64) (float64, float64) {
		envelope := math.Pow(t, order-2) * math.Exp(-decay*t)
		sin, cos := math.Sincos(turn * t)
		return t * envelope * cos, envelope * ((order-1-decay*t)*cos - turn*t*sin)
	}, 0, length)
}

// RiseDecay returns the template exp(-t/decay) - exp(-t/rise) from t = 0 on, as of a synaptic current or a calcium
// transient. The time constants are in samples, and the rise is the shorter.
func RiseDecay(rise, decay float64) (*Template, error) {
	const reach = 6.5 // decays, which leave 0.15%
	if !(rise > 0 && decay > rise) {
		return nil, fmt.Errorf("the rise must be above 0 and shorter than the decay, not %g and %g samples", rise, decay)
	}
	return checkedTemplate(func(t float64) (float64, float64) {
		slow, fast := math.Exp(-t/decay), math.Exp(-t/rise)
		return slow - fast, fast/rise - slow/decay
	}, 0, reach*decay+rise)
}

// Sampled returns the cubic spline through samples, continued with zeros.
// An event's position is that of the middle of the samples, index (len(samples)-1)/2.
func Sampled(samples []float64) (*Template, error) {
	return SampledAt(samples, float64(len(samples)-1)/2)
}

// SampledAt is [Sampled] with an event's position at the given index, which lies within the samples.
func SampledAt(samples []float64, origin float64) (*Template, error) {
	if len(samples) > MaxTemplateLength {
		return nil, errLongTemplate(float64(len(samples)))
	}
	if err := checkFinite(samples, 0); err != nil {
		return nil, fmt.Errorf("the template's %w", err)
	}
	largest := floats.Norm(samples, math.Inf(1))
	if largest == 0 {
		return nil, errZeroTemplate
	}
	if !(origin >= 0 && origin <= float64(len(samples)-1)) {
		return nil, fmt.Errorf("the template's origin must be from 0 to %d, not %g", len(samples)-1, origin)
	}
	scaled := make([]float64, len(samples))
	for i, v := range samples {
		scaled[i] = v / largest
	}
	f := throughSamples(scaled, origin)
	before, after := ramp(scaled[0], len(scaled)/4), ramp(scaled[len(scaled)-1], len(scaled)/4)
	if slices.Reverse(before); len(before)+len(after) > 0 {
		f.continued = throughSamples(slices.Concat(before, scaled, after), origin+float64(len(before)))
		f.continued.scale = f.scale // so that amplitudes are still those of f
		f.continued.tabulate()
	}
	return f.checked()
}

// ramp leads the end of a template of height 1 to zero, if it was cut off: whitening would magnify the step.
// A step of half the height or more is taken as the waveform's own.
func ramp(end float64, length int) (samples []float64) {
	for i := length; i > 0 && math.Abs(end) > 0.02 && math.Abs(end) < 0.5; i-- {
		samples = append(samples, end*float64(i)/float64(length+1))
	}
	return samples
}

func throughSamples(samples []float64, origin float64) *Template {
	const margin = 3 // zeros on each side, over which the spline comes to rest
	times, values := make([]float64, len(samples)+2*margin), make([]float64, len(samples)+2*margin)
	floats.Span(times, -origin-margin, float64(len(samples)-1)-origin+margin)
	copy(values[margin:], samples)
	var spline interp.ClampedCubic
	_ = spline.Fit(times, values) // its equations are diagonally dominant, so it cannot fail
	f := newTemplate(func(t float64) (float64, float64) {
		return spline.Predict(t), spline.PredictDerivative(t)
	}, times[0], times[len(times)-1])
	f.samples = len(samples)
	return f
}

var errZeroTemplate = errors.New("the template is zero everywhere")

func errLongTemplate(length float64) error {
	return fmt.Errorf("the template is %.0f samples long, and the limit is %d", length, MaxTemplateLength)
}

func checkedTemplate(shape func(float64) (float64, float64), lo, hi float64) (*Template, error) {
	if hi-lo > MaxTemplateLength {
		return nil, errLongTemplate(hi - lo)
	}
	f := newTemplate(shape, lo, hi)
	return f.checked()
}

func newTemplate(shape func(float64) (float64, float64), lo, hi float64) *Template {
	f := &Template{shape: shape, lo: lo, hi: hi, scale: 1, samples: int(math.Floor(hi)-math.Ceil(lo)) + 1}
	f.scale = 1 / f.norm(0)
	f.tabulate()
	return f
}

// checked refuses a template whose energy depends much on where the samples fall.
func (f *Template) checked() (*Template, error) {
	if math.IsInf(f.scale, 0) {
		return nil, errZeroTemplate
	}
	for _, shift := range []float64{0.25, 0.5, 0.75} {
		if change := math.Abs(f.norm(shift) - 1); !(change <= 0.1) {
			return nil, fmt.Errorf("the template is too narrow to place between samples: a shift of %g changes its norm by %.0f%%", shift, 100*change)
		}
	}
	return f, nil
}

func (f *Template) norm(shift float64) float64 {
	return floats.Norm(f.shifted(shift, int(math.Floor(f.lo)), f.length()+3), 2)
}

// shifted returns f(m - position) for n whole times m from first.
func (f *Template) shifted(position float64, first, n int) []float64 {
	samples := make([]float64, n)
	for i := range samples {
		samples[i], _ = f.At(float64(first+i) - position)
	}
	return samples
}

// At returns f(t) and f'(t). Both are zero outside the support.
func (f *Template) At(t float64) (value, slope float64) {
	if t < f.lo || t > f.hi || f.shape == nil {
		return 0, 0
	}
	value, slope = f.shape(t)
	return f.scale * value, f.scale * slope
}

// Support returns the first and last time at which the template may differ from zero.
func (f *Template) Support() (lo, hi float64) { return f.lo, f.hi }

// Peak returns the template's value farthest from zero, the positive one in a tie.
// An event's height in the signal is its amplitude times this.
func (f *Template) Peak() float64 { return f.peak }

// PeakTime returns the time of [Template.Peak]. An event peaks at its position plus this times [Result.Stretch].
func (f *Template) PeakTime() float64 { return f.peakTime }

// duration is the span that holds 90% of the template's energy.
func (f *Template) duration() float64 { return f.coreLast - f.coreFirst }

// Area returns the template's integral over time. An event's is its amplitude times this.
func (f *Template) Area() float64 { return f.area }

// length is the most samples that one event touches.
func (f *Template) length() int { return int(f.hi-f.lo) + 1 }

// covers returns the samples [first, end) of a signal of n that an event at position touches.
func (f *Template) covers(position float64, n int) (first, end int) {
	first = min(n, max(0, int(math.Ceil(position+f.lo))))
	return first, max(first, min(n, int(math.Floor(position+f.hi))+1, first+f.length()))
}

func checkFinite(samples []float64, first int) error {
	for i, v := range samples {
		if math.IsNaN(v - v) {
			return fmt.Errorf("sample %d is %v, and every sample must be a finite number", first+i, v)
		}
	}
	return nil
}
