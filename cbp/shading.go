package cbp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/robust"
)

const (
	// Shading is a slope that lasts for most of a window, of this many blurs and at least this many pixels on either side.
	shadingBlurs, shadingPixels = 12, 16
	// leastSlope is in σ a pixel. A shallower one starts only faint edges, which are tested one by one.
	leastSlope = 0.7
)

// shading finds steep ramps, which the convex problem would fit as combs of edges.
type shading struct {
	slopes, window []float64
	// level is the ramps' height at each pixel, or empty if there are none.
	level []float64
}

// remove subtracts from pixels the running median of their slope, where that keeps one sign.
func (s *shading) remove(pixels []float64, blur, sigma float64) {
	// Under a wide blur a shallower slope starts edges, and it shows over a longer lag.
	half, lag := max(shadingPixels, int(shadingBlurs*blur)), 2*max(1, int(math.Round(blur)))
	s.level = s.level[:0]
	if len(pixels) <= half+lag {
		return
	}
	least, perPixel := leastSlope*sigma*2/float64(lag), 1/float64(lag)
	slopes := buffer.Resize(&s.slopes, len(pixels)-lag)
	for i := range slopes {
		slopes[i] = (pixels[i+lag] - pixels[i]) * perPixel
	}
	size := min(2*half, len(slopes))
	var counts steepCounts // of the window that starts at first
	counts.add(slopes[:size-1], least, 1)
	done := 0
	for first := 0; first+size <= len(slopes); first++ {
		counts.add(slopes[first+size-1:][:1], least, 1)
		if at := first + (size+lag)/2; at > done && 8*max(counts.rising, counts.falling) > 5*size {
			// A ramp is followed both ways while any of it is left, since each stop would leave a corner.
			for i := at - 1; i > done && s.follow(i, i-(size+lag)/2, size, len(pixels), least); {
				i--
			}
			for done = at; done < len(pixels) && s.follow(done, done-(size+lag)/2, size, len(pixels), least); {
				done++
			}
		}
		counts.add(slopes[first:][:1], least, -1)
	}
	if len(s.level) > 0 {
		floats.Sub(pixels, floats.CumSum(s.level, s.level))
	}
}

type steepCounts struct{ rising, falling int }

func (c *steepCounts) add(slopes []float64, least float64, weight int) {
	for _, slope := range slopes {
		// By the sign bits, since branches on a photograph's slopes cannot be predicted.
		c.rising += weight * int(math.Float64bits(least-slope)>>63)
		c.falling += weight * int(math.Float64bits(least+slope)>>63)
	}
}

// follow notes the slope at pixel i of n, from the window that starts at first, and reports whether that is a ramp.
func (s *shading) follow(i, first, size, n int, least float64) bool {
	s.window = append(s.window[:0], s.slopes[min(max(first, 0), len(s.slopes)-size):][:size]...)
	var counts steepCounts
	if counts.add(s.window, least, 1); 8*min(counts.rising, counts.falling) >= size {
		return false
	}
	// An edge in the window pulls at the median. The slopes' own noise is about least.
	median, slope, count := robust.Median(s.window), 0.0, 0
	for _, v := range s.window {
		if math.Abs(v-median) <= 3*least {
			slope, count = slope+v, count+1
		}
	}
	slope /= float64(max(1, count))
	if math.Abs(slope) <= least/3 {
		return false
	}
	if len(s.level) == 0 {
		clear(buffer.Resize(&s.level, n))
	}
	s.level[i] = slope
	return true
}

// dropSlopes drops each faint edge that a straight slope explains as well. The events are in order.
func (f *stepFit) dropSlopes(pixels []float64, events []Event, sigma float64, drop func(i int)) {
	const faint, fewestPixels, leastScore = 16, 6, 4.5
	reach := 16*f.blur + 4
	for i, e := range events {
		if e.Template != Edge || math.Abs(e.Amplitude) > faint*sigma*max(1, f.blur) {
			continue
		}
		// Like neighbours of like size may be more of the same slope. Any other ends the stretch that is looked at.
		ends := [2]float64{max(0, e.Position-reach), min(float64(len(pixels)-1), e.Position+reach)}
		for side, step := range [2]int{-1, 1} {
			direction := float64(step)
			for k := i + step; k >= 0 && k < len(events); k += step {
				if near := events[k].Position - 3*direction*f.blur; (near-ends[side])*direction >= 0 {
					break
				} else if !alike(&e, &events[k]) || math.Abs(events[k].Amplitude) > max(2*math.Abs(e.Amplitude), faint*sigma) {
					ends[side] = near
					break
				}
			}
		}
		inside := (e.Position-ends[0] >= fewestPixels || ends[0] == 0) && (ends[1]-e.Position >= fewestPixels || int(ends[1]) == len(pixels)-1)
		first := int(math.Ceil(ends[0]))
		if !inside || int(ends[1])-first < fewestPixels {
			continue
		}
		// The step, less the straight line that is nearest to it, measures what only an edge can explain.
		step, profile := make([]float64, int(ends[1])+1-first), &f.profiles[Edge]
		for k := range step {
			step[k], _ = profile.lookUp(min(max(float64(first+k)-e.Position, profile.lo), profile.hi))
		}
		if (column{first, unitShape(withoutSlope(step))}).dot(column{values: pixels})*math.Copysign(1, e.Amplitude) < leastScore*sigma {
			drop(i)
		}
	}
}

// withoutSlope returns values less their tilt about the middle.
func withoutSlope(values []float64) []float64 {
	slope := unitShape(floats.Span(make([]float64, len(values)), -1, 1))
	return floats.AddScaledTo(slope, values, -floats.Dot(values, slope), slope)
}
