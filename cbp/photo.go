package cbp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// In a photograph an edge is only roughly a blurred step: it varies in blur, overshoots, and lies on texture.
// The constants were chosen on photographs of bar codes, sharp and blurred.
const (
	// The next two apply in full from this misfit, as a share of the contrast, and to gradients up to this wide.
	fullMisfit, fullWidth = 0.045, 0.65
	// penaltyShare is the noise that the convex problem assumes, as a share of the contrast,
	// and overshootShare is the most by which an edge overshoots.
	penaltyShare, overshootShare = 0.015, 0.3
	// Any edge may have a companion of ringShare, within ringWidths and ringPixels, that only makes up for its shape.
	ringShare, ringWidths, ringPixels = 0.2, 4.5, 4
	// The assumed noise is at least this share of the contrast, and this much of the real one.
	leastPenaltyShare, leastPenaltyNoises = 0.003, 0.4
	// An edge is texture below faintShare of the contrast, and noise below faintNoises.
	faintShare, faintNoises = 0.05, 5
	// joinWidths is how far apart the parts of one edge lie, in standard deviations of its gradient.
	joinWidths = 2.8
	// smoothingBlurs is how much the gradient is smoothed before its peaks are found.
	smoothingBlurs = 1.3
	// photoTolerance is the duality gap beyond which the edges no longer change.
	photoTolerance = 0.3
)

// joinRuns makes one event, at their centroid, of each run of like ones that are within a gap of the next.
func joinRuns(events []Event, gap float64) []Event {
	joined, last := events[:0], math.Inf(-1)
	for _, e := range events {
		if n := len(joined) - 1; n >= 0 && e.Position-last <= gap && alike(&joined[n], &e) {
			joined[n] = merged(joined[n], e)
		} else {
			joined = append(joined, e)
		}
		last = e.Position
	}
	return joined
}

// roughness is 1 for edges as a camera sharpens them, and falls to 0 as blur erases their faults.
func (s *Scanner) roughness() float64 {
	misfit, sharpness := s.options.Misfit/(fullMisfit*s.options.Contrast), fullWidth*fullWidth/(s.width*s.width)
	return min(1, math.Pow(max(misfit, sharpness), 2))
}

func (s *Scanner) smoothing() float64 { return max(0.5, smoothingBlurs*s.options.Blur) }

// keepClear turns the convex solution for a photograph's row into its clear edges and lines, and its faint ones.
func (s *Scanner) keepClear(events []Event, sigma, least, mu float64) (clear, faint []Event) {
	// A shallow slope comes as a comb, which would add up to a tall edge.
	events = slices.DeleteFunc(events, func(e Event) bool { return math.Abs(e.Amplitude) < leastSlope*sigma*s.width })
	events = joinRuns(events, joinWidths*s.width)
	overshoot, reach := overshootShare*s.roughness(), 5*s.width+2
	kept := make([]Event, 0, len(events))
	first := 0
	for _, e := range events {
		for events[first].Position <= e.Position-reach {
			first++
		}
		var tallest, echo float64 // echo is the most that its neighbours could account for
		for k := first; k < len(events) && events[k].Position < e.Position+reach; k++ {
			share := overshoot
			if math.Abs(events[k].Position-e.Position) < min(ringWidths*s.width, ringPixels) {
				share = max(share, ringShare)
			}
			tallest, echo = max(tallest, math.Abs(events[k].Amplitude)), max(echo, share*math.Abs(events[k].Amplitude))
		}
		if size := math.Abs(e.Amplitude); size > max(echo, faintNoises*sigma) && (tallest > 2.5*faintNoises*sigma || s.shows(e, sigma)) {
			kept = append(kept, e)
		}
	}
	slopes := make([]bool, len(kept))
	s.fit.dropSlopes(s.shaded, kept, sigma, func(i int) { slopes[i] = true })
	clear = kept[:0]
	for i, e := range kept {
		switch {
		case slopes[i]:
		case math.Abs(e.Amplitude) <= least:
			faint = append(faint, e)
		default:
			clear = append(clear, e)
		}
	}
	clear = joinRuns(clear, joinWidths*s.width+1)
	extent := floats.Max(s.shaded) - floats.Min(s.shaded)
	for _, events := range [2][]Event{clear, faint} {
		previous := math.Inf(-1)
		for i := range events {
			room := events[i].Position - previous
			if previous = events[i].Position; i+1 < len(events) {
				room = min(room, events[i+1].Position-previous)
			}
			events[i].Amplitude += math.Copysign(mu*s.heights[events[i].Template], events[i].Amplitude) // which the penalty took
			s.centre(&events[i], room, sigma)
			s.readHeight(&events[i], room)
			events[i].Amplitude = min(max(events[i].Amplitude, -extent), extent) // a thin line can be fitted far taller
		}
	}
	s.separate(clear)
	return clear, faint
}

// readHeight takes an edge's height from the levels on either side, if there is room for that.
// The convex solution's includes the overshoot, and depends on the blur.
func (s *Scanner) readHeight(e *Event, room float64) {
	near := 2.5 * s.width
	far := min(room-near, near+3+2*s.width)
	var levels [2]float64
	for side, ends := range [2][2]float64{{e.Position - far, e.Position - near}, {e.Position + near, e.Position + far}} {
		first, end := max(0, int(math.Ceil(ends[0]))), min(len(s.pixels), int(math.Floor(ends[1]))+1)
		if e.Template != Edge || first >= end {
			return
		}
		levels[side] = sum(s.pixels[first:end]) / float64(end-first)
	}
	// A softer edge has not finished by then, and a faint neighbour may have undone it.
	if ratio := (levels[1] - levels[0]) / e.Amplitude; ratio > 0.6 && ratio < 1.1 {
		e.Amplitude *= ratio
	}
}

// shows reports whether the smoothed gradient at an event stands above the noise.
// Deblurring magnifies noise into close pairs of edges, which cancel in it.
func (s *Scanner) shows(e Event, sigma float64) bool {
	const leastScore = 4.5
	value, _, _, z := s.gradientAt(e.Position)
	value *= math.Exp(-z * z / 2)
	return e.Template != Edge || value*math.Copysign(1, e.Amplitude) > leastScore*sigma*math.Sqrt(math.SqrtPi/(2*s.smoothing()))
}

// gradientAt returns the differences under a Gaussian, and their first two derivatives in its position,
// in units of its width. The second is negated. The Gaussian is 1 at start, which is so many widths from its middle.
func (s *Scanner) gradientAt(at float64) (value, slope, curvature, start float64) {
	const reach = 3.5
	smoothing := s.smoothing()
	end := max(0, min(len(s.differences), int(math.Ceil(at-0.5+reach*smoothing))))
	first := min(end, max(0, int(math.Ceil(at-0.5-reach*smoothing))))
	// The Gaussian's next value is the last times a ratio that itself falls by a constant factor.
	z, pitch := (float64(first)+0.5-at)/smoothing, 1/smoothing
	start = z
	weight, ratio := 1.0, math.Exp(-(z+pitch/2)*pitch)
	for _, d := range s.differences[first:end] {
		d *= weight
		value, slope, curvature = value+d, slope+d*z, curvature+d*(1-z*z)
		z, weight, ratio = z+pitch, weight*ratio, ratio*s.fall
	}
	return value, slope, curvature, start
}

// centre moves an edge to the peak of the smoothed gradient, if there is one close by, and sets its standard errors.
// That assumes nothing about its profile.
func (s *Scanner) centre(e *Event, room, sigma float64) {
	blur := s.options.Blur
	smoothing := s.smoothing()
	total := math.Hypot(smoothing, s.width)
	// These are for an isolated edge. The weights on the pixels are a Gaussian's second derivative.
	e.AmplitudeError = sigma * s.gain * math.Abs(s.heights[e.Template])
	e.PositionError = sigma * math.Sqrt(0.75*math.SqrtPi/smoothing) * total * total * total / (smoothing * smoothing * smoothing * math.Abs(e.Amplitude)) * smoothing
	if e.Template != Edge {
		return
	}
	at := e.Position
	for range 4 {
		_, slope, curvature, _ := s.gradientAt(at)
		if curvature*e.Amplitude <= 0 {
			return
		}
		step := smoothing * min(max(slope/curvature, -0.7), 0.7)
		if at += step; math.Abs(at-e.Position) > min(blur+0.5, room/2) {
			return
		} else if math.Abs(step) < 0.05 {
			break
		}
	}
	e.Position = at
}
