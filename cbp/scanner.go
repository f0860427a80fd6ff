package cbp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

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

// minStretch is the fewest pixels in a row in which events are sought.
const minStretch = 3

// ScanOptions describe what to look for on scanlines.
type ScanOptions struct {
	// Lines asks for thin lines as well as edges.
	Lines bool
	// Blur is the standard deviation of the Gaussian that blurs each feature, in pixels.
	Blur float64
	// Noise is that of the pixels, and Delta is by default 1, or half of a blur above 4.
	Settings
}

// Check reports the first thing wrong with the options. Blur and Noise may still be zero.
func (o ScanOptions) Check() error {
	if o.Blur != 0 && !(o.Blur >= MinBlur && o.Blur <= MaxBlur) {
		return fmt.Errorf("the blur must be from %g to %d pixels, not %g", MinBlur, MaxBlur, o.Blur)
	}
	return o.check()
}

// Scanner finds edges and thin lines in one row of intensities after another.
// It owns its scratch space, so it is not safe for concurrent use.
//
// It solves the convex problem on the differences between neighbouring pixels, in which an edge is a
// Gaussian with s² = blur² + 1/12 and a line is its derivative, both of either sign. Unless Raw is set,
// it then fits the positions to the pixels themselves, and drops events under 4.5 standard errors.
type Scanner struct {
	options ScanOptions
	convex  *convex
	// heights turns the amplitude of each template into a height in the image.
	heights [2]float64
	// gain is how much differenced noise of unit σ correlates with the edge template.
	gain                float64
	fit                 stepFit
	pixels, differences []float64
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
	s, templates := &Scanner{options: o}, []*Template{edge}
	s.heights[Edge] = edge.area()
	if o.Lines {
		line := newTemplate(gaussDerivativeShape(width), -reach, reach)
		templates, s.heights[Line] = append(templates, line), -line.scale*width*width*width/o.Blur
	}
	first, n := -int(reach)-1, edge.length()+3
	s.gain = floats.Distance(edge.shifted(0, first, n), edge.shifted(1, first, n), 2)
	s.fit.setBlur(o.Blur)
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
	total := &Result{Fit: make([]float64, len(pixels)), Noise: s.options.Noise, Delta: s.convex.delta}
	total.Lambda = cmp.Or(s.options.Lambda, 3*s.gain/s.options.Noise)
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
		total.Events = append(total.Events, r.Events...)
		copy(total.Fit[first:], r.Fit)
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

func (s *Scanner) scanStretch(ctx context.Context, pixels []float64) (*Result, error) {
	level := pixels[0]
	s.pixels = append(s.pixels[:0], pixels...)
	floats.AddConst(-level, s.pixels)
	unit := unitOf(s.pixels, s.options.Noise)
	floats.Scale(1/unit, s.pixels)
	floats.SubTo(buffer.Resize(&s.differences, len(pixels)-1), s.pixels[1:], s.pixels[:len(pixels)-1])

	sigma := s.options.Noise / unit
	mu, err := s.options.penalty(sigma, unit, s.gain)
	if err != nil {
		return nil, err
	}
	r, err := s.convex.result(ctx, s.differences, sigma, mu, s.options.tolerance())
	if err != nil {
		return nil, err
	}
	if !s.options.Raw {
		r.Events = Merge(r.Events, max(2, s.options.Blur))
	}
	for i := range r.Events {
		e := &r.Events[i]
		if !s.options.Raw {
			e.Amplitude += math.Copysign(mu, e.Amplitude) // which the penalty took
		}
		e.Position += 0.5
		e.Amplitude *= s.heights[e.Template]
	}
	if s.options.Raw {
		r.Fit = floats.CumSum(make([]float64, len(pixels)), append([]float64{0}, r.Fit...))
		floats.AddConst((sum(s.pixels)-sum(r.Fit))/float64(len(pixels)), r.Fit)
	} else {
		r.Events = s.fit.run(s.pixels, r.Events, sigma)
		r.Fit = floats.SubTo(make([]float64, len(pixels)), s.pixels, s.fit.residual.values)
	}
	r.rescale(unit, level)
	return r, nil
}
