package cbp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

// shrinkage solves basis pursuit of either sign roughly, by accelerated shrinkage (Beck and Teboulle's FISTA) on a
// grid of whole or half samples. A photograph's edges are too dense for the active set to be quick, and need no more.
type shrinkage struct {
	grids []grid
	delta float64
	// half is the reach of the filters, and step the inverse of the largest curvature.
	half int
	step float32
	// Rows have a margin of zeros on either side, of whole blocks so that stores are aligned.
	margin               int
	y, residual, scratch []float32
	events               []Event
}

// grid is one template at every sample, plus an offset.
type grid struct {
	template int
	offset   float64
	// forward and backward are its samples, and the same reversed.
	forward, backward []float32
	// weights are the solution, and ahead is where momentum would take them.
	weights, ahead []float32
}

func newShrinkage(templates []*Template, width float64) *shrinkage {
	const reach, finerBelow = 3, 1 // in widths, and in samples
	s := &shrinkage{delta: 1, half: max(3, int(math.Ceil(reach*width)))}
	if s.margin = kernel.Pad(s.half); width < finerBelow {
		s.delta = 0.5
	}
	var curvature float64
	for k, f := range templates {
		for offset := 0.5 - s.delta/2; offset > -0.5; offset -= s.delta {
			samples := f.shifted(offset, -s.half, 2*s.half+1)
			g := grid{template: k, offset: offset}
			for _, v := range samples {
				g.forward = append(g.forward, float32(v))
			}
			g.backward = slices.Clone(g.forward)
			slices.Reverse(g.backward)
			s.grids, curvature = append(s.grids, g), curvature+math.Pow(floats.Norm(samples, 1), 2)
		}
	}
	s.step = float32(1 / curvature)
	return s
}

type shrinkageArgs struct {
	dst, base, src, taps      []float32
	pairs                     int
	step, threshold, momentum float32
}

func (a *shrinkageArgs) filter(k *kernel.Builder) kernel.Value {
	src, taps := k.Row(&a.src), k.Table(&a.taps)
	sum := k.Var(k.Const(0))
	k.Repeat(&a.pairs, func() {
		sum.Set(src.At(1).MulAdd(taps.At(1), src.At(0).MulAdd(taps.At(0), sum.Value)))
		src.Step(2)
		taps.Step(2)
	})
	return src.Load().MulAdd(taps.Load(), sum.Value)
}

func sharpPhotograph(a *shrinkageArgs) { a.pairs = 3 }

var (
	subtractFiltered = kernel.Define("subtractFiltered", func(k *kernel.Builder, a *shrinkageArgs) {
		k.Store(&a.dst, a.filter(k).Neg().Add(k.Load(&a.base)))
	}).Unrolled(sharpPhotograph)
	// shrink steps from base along the residual's correlation, and shrinks towards zero, into dst. Base then runs ahead.
	shrink = kernel.Define("shrink", func(k *kernel.Builder, a *shrinkageArgs) {
		moved, threshold := a.filter(k).MulAdd(k.Param(&a.step), k.Load(&a.base)), k.Param(&a.threshold)
		next := moved.Sub(moved.Min(threshold).Max(threshold.Neg()))
		k.Store(&a.base, next.Sub(k.Load(&a.dst)).MulAdd(k.Param(&a.momentum), next))
		k.Store(&a.dst, next)
	}).Unrolled(sharpPhotograph)
)

// reaching returns a row from the first sample that a filter reads.
func (s *shrinkage) reaching(row []float32) []float32 { return row[s.margin-s.half:] }

// leave sets the residual of n samples under the weights, or under those ahead.
func (s *shrinkage) leave(n int, ahead bool) {
	a := shrinkageArgs{dst: s.residual[s.margin:], base: s.y[s.margin:], pairs: s.half}
	for _, g := range s.grids {
		if a.src, a.taps = s.reaching(g.weights), g.backward; ahead {
			a.src = s.reaching(g.ahead)
		}
		subtractFiltered.Run(&a, n)
		a.base = a.dst
	}
	clear(s.residual[s.margin+n:])
}

// solve works as [convex.solve] does. Each run of weights that have one sign becomes an event.
// Those under least a sample are left out: they follow a slope.
func (s *shrinkage) solve(y []float64, mu, tolerance, least float64) (solution solution) {
	const rounds, steps = 16, 32
	n, size := len(y), kernel.RowStride(len(y))+2*s.margin
	for _, row := range []*[]float32{&s.y, &s.residual, &s.scratch} {
		clear(buffer.Resize(row, size))
	}
	for i := range s.grids {
		clear(buffer.Resize(&s.grids[i].weights, size))
		clear(buffer.Resize(&s.grids[i].ahead, size))
	}
	for i, v := range y {
		s.y[s.margin+i] = float32(v)
	}
	solution.stop = WorkLimit
	for round := 0; round < rounds && solution.stop != Certified; round++ {
		for k := round * steps; k < (round+1)*steps; k++ {
			s.leave(n, true)
			for _, g := range s.grids {
				shrink.Run(&shrinkageArgs{g.weights[s.margin:], g.ahead[s.margin:], s.reaching(s.residual), g.forward, s.half, s.step, s.step * float32(mu), float32(k) / float32(k+3)}, n)
				clear(g.ahead[s.margin+n:])
				clear(g.weights[s.margin+n:])
			}
		}
		if solution.objective, solution.gap = s.certify(n, mu); solution.gap <= tolerance {
			solution.stop = Certified
		}
	}
	solution.residual = y
	for i, v := range s.residual[s.margin:][:n] {
		y[i] = float64(v)
	}
	solution.events = s.runs(n, least*s.delta)
	return solution
}

// certify is [convex.certify] for the present weights.
func (s *shrinkage) certify(n int, mu float64) (objective, gap float64) {
	s.leave(n, false)
	var squares, along, sizes float64
	for i, r := range s.residual {
		squares, along = squares+float64(r*r), along+float64(r*s.y[i])
	}
	largest := float32(mu)
	for _, g := range s.grids {
		clear(s.scratch)
		subtractFiltered.Run(&shrinkageArgs{dst: s.scratch, base: s.scratch, src: s.reaching(s.residual), taps: g.forward, pairs: s.half}, n)
		for i, c := range s.scratch[:n] {
			if sizes += math.Abs(float64(g.weights[s.margin+i])); c > largest || -c > largest {
				largest = max(c, -c)
			}
		}
	}
	objective = squares/2 + mu*sizes
	return objective, dualityGap(objective, squares, along, mu/float64(largest))
}

// runs returns the events in order, valid until the next solve.
func (s *shrinkage) runs(n int, least float64) []Event {
	events := s.events[:0]
	for grids := range slices.Chunk(s.grids, int(1/s.delta)) {
		var total, moment float64
		for i := range n + 1 {
			for k := len(grids) - 1; k >= 0; k-- {
				w := float64(grids[k].weights[s.margin+i])
				if math.Abs(w) < least {
					w = 0
				}
				if total != 0 && w*total <= 0 {
					events = append(events, Event{Position: moment / total, Amplitude: total, Template: grids[k].template})
					total, moment = 0, 0
				}
				if w != 0 {
					total, moment = total+w, moment+w*(float64(i)+grids[k].offset)
				}
			}
		}
	}
	if s.events = events; len(s.grids) > int(1/s.delta) {
		sortEvents(events)
	}
	return events
}
