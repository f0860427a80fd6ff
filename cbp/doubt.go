package cbp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Doubts is a set of reasons not to trust a fit. They are judged on the data, since false events absorb the residual.
type Doubts uint

const (
	// Dense means that events are nearly as many as the grid can hold, and so may be fitting noise.
	Dense Doubts = 1 << iota
	// Piled means that events overlap far more than their number explains: in bursts, or under too narrow a template.
	Piled
	// BaselineOutside means that the baseline leaves the range of the samples, and so trades against the events.
	BaselineOutside
)

// piledExcess is the [pileExcess] that chance does not explain.
const piledExcess = 0.6

// doubt looks over the result for y, before it is rescaled.
func (s *Solver) doubt(r *Result, y []float64) (d Doubts) {
	const (
		denseShare, fewestDense = 0.25, 10
		fewestPiled             = 10
		outsideShare            = 0.1 // of the samples' range
	)
	rate := float64(len(r.Events)) / float64(len(y))
	if len(r.Events) >= fewestDense && rate*max(1, s.convex.delta) > denseShare {
		d |= Dense
	}
	if s.options.Raw {
		return d
	}
	if len(r.Events) >= fewestPiled && pileExcess(r.Events, s.duration, len(y)) > piledExcess {
		d |= Piled
	}
	lo, hi := floats.Min(y), floats.Max(y)
	if math.Max(lo-floats.Min(r.Baseline), floats.Max(r.Baseline)-hi) > outsideShare*(hi-lo)+r.Noise {
		d |= BaselineOutside
	}
	return d
}
