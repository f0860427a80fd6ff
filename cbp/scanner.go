package cbp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// The kinds of event on a scanline, as Event.Template.
const (
	// Edge is a step blurred by a Gaussian. Its amplitude is the rise in intensity along the line.
	Edge = iota
	// Line is a Gaussian bump as wide as the blur. Its amplitude is its height, positive if it is bright.
	Line
)

// MinBlur and MaxBlur bound the blur of a scanline, in pixels.
const (
	MinBlur = 0.3
	MaxBlur = 64
)

// roundingSteps is the least height of an edge. A smooth slope is rounded to single steps.
const roundingSteps = 1.5

// minStretch is the fewest pixels in a row in which events are sought.
const minStretch = 3

// ScanOptions describe what to look for on scanlines.
type ScanOptions struct {
	// Lines asks for thin lines as well as edges.
	Lines bool
	// Blur is the standard deviation of the Gaussian that blurs each feature, in pixels.
	Blur float64
	// Contrast, if not zero, says that the edges are only roughly blurred steps, as in a photograph, and is the height
	// of the strong ones. Edges are then placed at the gradient's peaks, and faint ones are set apart as texture.
	Contrast float64
	// Misfit is the root mean square by which such edges differ from the model, beyond the noise.
	Misfit float64
	// Rounding is the step between the pixels' values, if they have one. No edge is as small as that.
	Rounding float64
	// Noise is that of the pixels, and Delta is by default 1, or half of a blur above 4.
	Settings
}

// Check reports the first thing wrong with the options. Blur and Noise may still be zero.
func (o ScanOptions) Check() error {
	if o.Blur != 0 && !(o.Blur >= MinBlur && o.Blur <= MaxBlur) {
		return fmt.Errorf("the blur must be from %g to %d pixels, not %g", MinBlur, MaxBlur, o.Blur)
	}
	return errors.Join(o.check(), checkPositive("contrast", o.Contrast), checkPositive("rounding", o.Rounding))
}

// Scanner finds edges and thin lines in one row of intensities after another.
// It owns its scratch space, so it is not safe for concurrent use.
//
// It solves the convex problem on the differences between neighbouring pixels, in which an edge is a
// Gaussian with s² = blur² + 1/12 and a line is its derivative, both of either sign. Unless Raw is set,
// it then fits the positions to the pixels themselves, and drops events under 4.5 standard errors,
// or on a photograph does as [ScanOptions.Contrast] says.
type Scanner struct {
	options ScanOptions
	convex  *convex
	// shrinkage stands in for convex on a photograph, unless a method or a spacing was asked for.
	shrinkage *shrinkage
	// heights turns the amplitude of each template into a height in the image.
	heights [2]float64
	// gain is how much differenced noise of unit σ correlates with the edge template.
	gain float64
	// width is the standard deviation of an edge in the differences.
	width float64
	// fall is exp(-1/smoothing²).
	fall    float64
	shading shading
	fit     stepFit
	// pixels are those that came, shaded, less their ramps.
	shaded, pixels, differences []float64
}

// NewScanner prepares to scan. Blur and Noise must be set: [Calibrate] finds them.
func NewScanner(o ScanOptions) (*Scanner, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if o.Blur == 0 || o.Noise == 0 {
		return nil, errors.New("a scanner needs the blur and the noise, which Calibrate finds")
	}
	width := math.Sqrt(o.Blur*o.Blur + 1.0/12) // a difference averages over one pixel
	reach := gaussReach * width
	edge := newTemplate(gaussShape(width), -reach, reach)
	s, templates := &Scanner{options: o, width: width}, []*Template{edge}
	s.heights[Edge] = edge.Area()
	if o.Lines {
		line := newTemplate(gaussDerivativeShape(width), -reach, reach)
		templates, s.heights[Line] = append(templates, line), -line.scale*width*width*width/o.Blur
	}
	first, n := -int(reach)-1, edge.length()+3
	s.gain = floats.Distance(edge.shifted(0, first, n), edge.shifted(1, first, n), 2)
	s.fit.setBlur(o.Blur)
	s.fall = math.Exp(-1 / (s.smoothing() * s.smoothing()))
	if s.rough() && o.Method == Polar && o.Delta == 0 {
		s.shrinkage = newShrinkage(templates, width)
	}
	var err error
	if s.convex, err = newConvex(o.Method, templates, cmp.Or(o.Delta, max(1, math.Floor(width/2))), true); err != nil {
		return nil, err
	}
	return s, nil
}

// Scan finds the events in a row of intensities. A pixel that is NaN or infinite is missing: it splits
// the row, and the fit is NaN there. The objective is that of the differences, summed over the parts.
func (s *Scanner) Scan(ctx context.Context, pixels []float64) (*Result, error) {
	if s.convex == nil {
		return nil, errors.New("a scanner must come from NewScanner")
	}
	total := &Result{Fit: make([]float64, len(pixels)), Noise: s.options.Noise, Delta: s.convex.delta, Stretch: 1, Rough: s.rough()}
	total.Lambda = cmp.Or(s.options.Lambda, 3*s.gain*s.assumed()/s.options.Noise)
	for i := range total.Fit {
		total.Fit[i] = math.NaN()
	}
	var slack float64
	for first, stretch := range stretches(pixels) {
		r, err := s.scanStretch(ctx, stretch)
		if err != nil {
			return nil, err
		}
		for i := range r.Events {
			r.Events[i].Position += float64(first)
		}
		for i := range r.Weak {
			r.Weak[i].Position += float64(first)
		}
		total.Events, total.Weak = append(total.Events, r.Events...), append(total.Weak, r.Weak...)
		copy(total.Fit[first:], r.Fit)
		total.Delta = r.Delta
		total.Objective += r.Objective
		slack += r.Objective * r.Gap
		total.Stop = max(total.Stop, r.Stop)
	}
	if slack > 0 {
		total.Gap = slack / total.Objective
	}
	return total, nil
}

// stretches yields each run of finite pixels that is long enough to scan, with its first index.
func stretches(pixels []float64) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		first := 0
		for i := range len(pixels) + 1 {
			if i < len(pixels) && !math.IsNaN(pixels[i]-pixels[i]) {
				continue
			}
			if i-first >= minStretch && !yield(first, pixels[first:i]) {
				return
			}
			first = i + 1
		}
	}
}

func (s *Scanner) rough() bool { return s.options.Contrast > 0 && !s.options.Raw }

// assumed returns the noise for which the penalty is set, over the real one. In a photograph it can be lower,
// so that narrow bars survive: what noise starts is dropped by its height.
func (s *Scanner) assumed() float64 {
	if !s.rough() {
		return 1
	}
	return max(leastPenaltyNoises, max(leastPenaltyShare, penaltyShare*s.roughness())*s.options.Contrast/s.options.Noise)
}

func (s *Scanner) scanStretch(ctx context.Context, pixels []float64) (*Result, error) {
	level := pixels[0]
	s.pixels = append(s.pixels[:0], pixels...)
	floats.AddConst(-level, s.pixels)
	unit := unitOf(s.pixels, s.options.Noise)
	floats.Scale(1/unit, s.pixels)
	sigma := s.options.Noise / unit
	if s.shaded = append(s.shaded[:0], s.pixels...); !s.options.Raw {
		s.shading.remove(s.pixels, s.options.Blur, sigma)
	}
	floats.SubTo(buffer.Resize(&s.differences, len(pixels)-1), s.pixels[1:], s.pixels[:len(pixels)-1])

	mu, err := s.options.penalty(sigma, unit, s.gain*s.assumed())
	if err != nil {
		return nil, err
	}
	r, err := s.solve(ctx, sigma, mu)
	if err != nil {
		return nil, err
	}
	fitted := !s.options.Raw && !s.rough()
	if fitted {
		r.Events = Merge(r.Events, max(2, s.options.Blur))
	}
	for i := range r.Events {
		e := &r.Events[i]
		if fitted {
			e.Amplitude += math.Copysign(mu, e.Amplitude) // which the penalty took
		}
		e.Position += 0.5
		e.Amplitude *= s.heights[e.Template]
	}
	least := roundingSteps * s.options.Rounding / unit
	switch {
	case fitted:
		r.Events = s.fit.run(s.pixels, s.shaded, r.Events, sigma, least)
		r.Fit = floats.SubTo(make([]float64, len(pixels)), s.pixels, s.fit.residual.values)
	case s.rough():
		r.Events, r.Weak = s.keepClear(r.Events, sigma, max(least, faintShare*s.options.Contrast/unit), mu)
		r.Fit = s.integrate(r.Fit)
		s.removeDrift(r.Fit)
	default:
		r.Fit = s.integrate(r.Fit)
	}
	if len(s.shading.level) > 0 {
		floats.Add(r.Fit, s.shading.level)
	}
	r.rescale(unit, level)
	return r, nil
}

// solve finds the convex solution for the differences.
func (s *Scanner) solve(ctx context.Context, sigma, mu float64) (*Result, error) {
	if s.shrinkage == nil {
		return s.convex.result(ctx, s.differences, sigma, mu, s.options.tolerance())
	}
	least := leastSlope * sigma / s.heights[Edge]
	solution := s.shrinkage.solve(slices.Clone(s.differences), mu, cmp.Or(s.options.Tolerance, photoTolerance), least)
	return solution.result(s.differences, sigma, mu, s.shrinkage.delta), ctx.Err()
}

// integrate turns the fit to the differences into one to the pixels.
func (s *Scanner) integrate(differences []float64) []float64 {
	fit := make([]float64, len(differences)+1)
	floats.CumSum(fit[1:], differences)
	floats.AddConst((sum(s.pixels)-sum(fit))/float64(len(fit)), fit)
	return fit
}

// removeDrift keeps an integrated fit near the pixels, from which texture and the penalty would make it wander.
func (s *Scanner) removeDrift(fit []float64) {
	half, sums := int(shadingBlurs*s.width), buffer.Resize(&s.differences, len(fit)+1)
	sums[0] = 0
	for i, v := range s.pixels {
		sums[i+1] = sums[i] + v - fit[i]
	}
	for i := range fit {
		first, end := max(0, i-half), min(len(fit), i+half+1)
		fit[i] += (sums[end] - sums[first]) / float64(end-first)
	}
}
