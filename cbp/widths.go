package cbp

import (
	"math"
	"slices"
)

// separate allows for the shift that each edge's neighbours give its peak, which makes narrow bars too wide.
// Undoing that magnifies the noise. So widths are corrected in full, and positions, whose scatter matters more, in part.
func (s *Scanner) separate(events []Event) {
	const rounds, positionShare = 3, 0.2
	const settled = 0.05 // a shift this small changes little in another round
	variance := s.smoothing()*s.smoothing() + s.width*s.width
	peaks := slices.Clone(events)
	for round := range rounds {
		previous := Event{Template: Line}
		for i, peak := range peaks {
			own, neighbours := peak.Position-events[i].Position, [2]Event{previous, {Template: Line}}
			if previous = events[i]; i+1 < len(events) {
				neighbours[1] = events[i+1]
			}
			if round > 0 && math.Abs(own) < settled {
				continue
			}
			var shift, room float64 = 0, math.Inf(1)
			for _, e := range neighbours {
				if apart := e.Position - peak.Position; e.Template == Edge && peak.Template == Edge && apart*apart < 12*variance {
					shift += min(max(e.Amplitude/peak.Amplitude, -1), 1) * apart * decay(max(0, apart*apart-own*own)/(2*variance))
					room = min(room, math.Abs(apart)/4)
				}
			}
			events[i].Position = peak.Position - min(max(shift, -room), room)
		}
	}
	setWidths(events, nil)
	for i := range events {
		e := &events[i]
		// The peaks of a bar's edges part this much more slowly than its edges do.
		if e.Width > 0 && e.Width*e.Width < 20*variance {
			e.WidthError *= 1 + 2*decay(e.Width*e.Width/(4*variance))
		}
		e.Position = peaks[i].Position + positionShare*(e.Position-peaks[i].Position)
	}
}

// setWidths gives each edge the distance to the next that is not far smaller, if that goes the other way.
// Covariance, if not nil, is that of the positions of two of the events.
func setWidths(events []Event, covariance func(i, k int) float64) {
	const leastShare, mostPassed = 1.0 / 3, 8 // so that a fibre's own texture does not end it
	for i := range events {
		a := &events[i]
		k := i + 1 + slices.IndexFunc(events[i+1:min(len(events), i+2+mostPassed)], func(b Event) bool {
			return b.Template == Edge && math.Abs(b.Amplitude) >= leastShare*math.Abs(a.Amplitude)
		})
		if b := events[k]; a.Template == Edge && (a.Amplitude > 0) != (b.Amplitude > 0) {
			variance := a.PositionError*a.PositionError + b.PositionError*b.PositionError
			if covariance != nil {
				variance -= 2 * covariance(i, k)
			}
			a.Width, a.WidthError = b.Position-a.Position, math.Sqrt(variance)
		}
	}
}

// decay is exp(-x) for x from 0 up, within 0.001, and quicker.
func decay(x float64) float64 {
	x /= 8
	x = 1 / (1 + x*(1+x*(0.5+x*(1.0/6+x/20))))
	x *= x
	x *= x
	return x * x
}

// RenewWidths sets the widths of a scanline's edges after some events were added or taken away.
// One that still ends at the same edge is kept, with its correction for blur.
func RenewWidths(events []Event) {
	const mostCorrection = 0.5 // of a width
	before := slices.Clone(events)
	for i := range events {
		events[i].Width, events[i].WidthError = 0, 0
	}
	setWidths(events, nil)
	for i, old := range before {
		if e := &events[i]; math.Abs(e.Width-old.Width) < min(mostCorrection*e.Width, 2) {
			e.Width, e.WidthError = old.Width, old.WidthError
		}
	}
}
