package cbp

import (
	"cmp"
	"math"
	"slices"
)

const (
	// A wave is unlike the templates if the fit leaves this share of the typical amplitude, and this many times
	// the noise, in their band. If no event was found under it, it needs the bare ones.
	unlikeShare, unlikeNoises = 0.4, 3.5
	bareShare, bareNoises     = 0.8, 6
	// An event fits its wave, if only roughly, when it leaves less than this share of its own amplitude.
	fittedShare = 0.75
	// longestWave is in durations. Anything longer is a movement of the baseline.
	longestWave = 12
)

// wave is a stretch in which the fit leaves much that correlates with a template, with one sign.
type wave struct {
	first, last int
	// largest is the correlation farthest from zero, with this template.
	largest  float64
	template int
}

// waveFinder correlates the residual with the templates, without whitening.
type waveFinder struct {
	residual column
	filters  []column
}

func (w waveFinder) correlation(template, at int) float64 {
	return column{w.filters[template].first + at, w.filters[template].values}.dot(w.residual)
}

// find returns the stretches that reach a level, out to half of it.
func (w waveFinder) find(level float64, stride int) (waves []wave) {
	var open wave
	for at := 0; at < len(w.residual.values)+stride; at += stride {
		here := wave{first: at, last: at}
		for k := 0; k < len(w.filters) && at < len(w.residual.values); k++ {
			if c := w.correlation(k, at); math.Abs(c) > max(level/2, math.Abs(here.largest)) {
				here.largest, here.template = c, k
			}
		}
		if here.largest*open.largest <= 0 {
			if math.Abs(open.largest) >= level {
				waves = append(waves, open)
			}
			open = here
		} else if open.last = at; math.Abs(here.largest) > math.Abs(open.largest) {
			open.largest, open.template = here.largest, here.template
		}
	}
	return waves
}

// joinWaves makes one event of all those under each wave that is unlike the templates, such as a ventricular beat.
//
// Whitening keeps only such a wave's sharp parts, which come out as a comb of small events,
// and leaves its bulk in the residual. So the wave is measured on the signal as it is.
func (s *Solver) joinWaves(t *trace, f *fit) {
	finder := waveFinder{residual: column{values: f.residual}}
	for _, template := range s.templates {
		finder.filters = append(finder.filters, template.core(len(t.y)/2))
	}
	typical, noise := typicalAmplitude(f.Events), max(f.noise.sigma, t.bandNoise(f.residual, s.templates))
	waves := finder.find(max(unlikeShare*typical, unlikeNoises*noise), max(1, int(s.duration/8)))
	under := func(w wave) (first, end int) {
		return eventsBefore(f.Events, float64(w.first)-s.duration), eventsBefore(f.Events, float64(w.last)+s.duration)
	}
	fitted := len(slices.DeleteFunc(slices.Clone(f.Events), func(e Event) bool { return math.Abs(e.Amplitude) < typical/2 }))
	upright := 0
	waves = slices.DeleteFunc(waves, func(w wave) bool {
		first, end := under(w)
		fits := slices.ContainsFunc(f.Events[first:end], func(e Event) bool { return math.Abs(w.largest) < fittedShare*math.Abs(e.Amplitude) })
		passed := fits || float64(w.last-w.first) > longestWave*s.duration ||
			first == end && math.Abs(w.largest) < max(bareShare*typical, bareNoises*noise*f.loud.at(float64(w.first), len(t.y)))
		if !passed && (w.largest > 0 || s.options.Signed) {
			upright++
			for _, e := range f.Events[first:end] {
				if math.Abs(e.Amplitude) >= typical/2 {
					fitted--
				}
			}
		}
		return passed
	})
	// A wave that comes with each event, as a tall T wave does, is a part that the template lacks, and no event.
	companions := 10*upright > 7*fitted && upright < 2*fitted
	var joined []Event
	done := 0
	for _, w := range waves {
		first, end := under(w)
		first = max(first, done)
		joined, done = append(joined, f.Events[done:first]...), max(first, end)
		parts := f.Events[first:done]
		addEvents(f.residual, parts, s.templates, 1)
		var one []Event
		if !companions && (w.largest > 0 || s.options.Signed) {
			one = []Event{finder.measure(w, s.duration, noise)}
		} else if len(parts) > 0 {
			one = []Event{slices.MaxFunc(parts, func(a, b Event) int { return cmp.Compare(math.Abs(a.Amplitude), math.Abs(b.Amplitude)) })}
		}
		addEvents(f.residual, one, s.templates, -1)
		joined, f.Waves = append(joined, one...), append(f.Waves, float64(w.first+w.last)/2)
	}
	f.Events = append(joined, f.Events[done:]...)
	sortEvents(f.Events)
}

// measure returns the event that stands for a wave.
func (w waveFinder) measure(v wave, margin, noise float64) Event {
	e := Event{Template: v.template, Unlike: true, AmplitudeError: noise, PositionError: float64(v.last-v.first+1) / math.Sqrt(12)}
	for at := v.first - int(margin); at <= v.last+int(margin); at++ {
		if c := w.correlation(v.template, at); (c-e.Amplitude)*v.largest > 0 {
			e.Position, e.Amplitude = float64(at), c
		}
	}
	return e
}

// eventsBefore counts the events, which are in order, that lie before a position.
func eventsBefore(events []Event, position float64) int {
	i, _ := slices.BinarySearchFunc(events, position, func(e Event, p float64) int { return cmp.Compare(e.Position, p) })
	return i
}
