package cbp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

const (
	// Windows double after this many sweeps, because slow progress means that distant atoms are coupled.
	sweepsPerSize = 12
	maxDoublings  = 4
	maxSweeps     = 400
	// rounding is the error of a correlation, for a signal of size 1.
	rounding = 2e-15
)

// convex solves the paper's problem by sweeping half-overlapping windows over the grid.
type convex struct {
	window
	hop int // cells in a block; a window is two blocks
	// blocks holds the atoms, and stale marks the windows whose correlations changed since their last visit.
	blocks   [][]atom
	stale    []bool
	residual []float64 // with the dictionary's margins
}

// solution is the outcome of a convex solve, in the units of ½‖y - fit‖² + μ·Σ|amplitude|.
type solution struct {
	events         []Event
	residual       []float64 // valid until the next solve
	objective, gap float64
	stop           Stop
}

func newConvex(method Method, templates []*Template, delta float64, signed bool) (*convex, error) {
	d, err := newDictionary(method, templates, delta)
	if err != nil {
		return nil, err
	}
	return &convex{dictionary: d, signed: signed}, nil
}

// solve minimises to a relative duality gap of tolerance. The samples of y are of size 1 at most.
func (c *convex) solve(ctx context.Context, y []float64, mu, tolerance float64) (solution, error) {
	if err := c.resize(len(y)); err != nil {
		return solution{}, err
	}
	c.mu, c.slack, c.work = mu, max(mu*tolerance/2, rounding), 0
	c.hop = max(2, (c.overlap+1)/2)
	buffer.Resize(&c.blocks, (c.cells+c.hop-1)/c.hop)
	for i := range c.blocks {
		c.blocks[i] = c.blocks[i][:0]
	}
	buffer.Resize(&c.correlations, (c.cells+2*c.overlap)*c.columns+2)
	clear(c.correlations)
	c.rebuild(y)

	converged, err := c.sweep(ctx)
	if err != nil {
		return solution{}, err
	}
	s := c.certify(y)
	switch {
	case s.gap <= tolerance:
		s.stop = Certified
	case converged:
		s.stop = PrecisionLimit
	default:
		s.stop = WorkLimit
	}
	return s, nil
}

// sweep visits stale windows until none is left, or until it has done work in proportion to the grid.
func (c *convex) sweep(ctx context.Context) (converged bool, err error) {
	budget := 1e9 + float64(c.cells)*(2e6+2e4*float64(c.overlap))
	c.markAllStale()
	for sweep := 1; sweep <= maxSweeps; sweep++ {
		changed := false
		for b := range c.blocks {
			if !c.stale[b] {
				continue
			}
			c.stale[b] = false
			if !c.visit(b) {
				continue
			}
			changed = true
			if err := ctx.Err(); err != nil || float64(c.work) > budget {
				return false, err
			}
		}
		if !changed {
			return true, nil
		}
		if sweep%sweepsPerSize == 0 && sweep <= maxDoublings*sweepsPerSize {
			c.doubleWindows()
		}
	}
	return false, nil
}

func (c *convex) markAllStale() {
	buffer.Resize(&c.stale, len(c.blocks))
	for b := range c.stale {
		c.stale[b] = true
	}
	buffer.Resize(&c.moves, 2*c.hop)
}

// visit improves the window of blocks b and b+1, and reports whether that changed anything.
func (c *convex) visit(b int) bool {
	pair := c.blocks[b:min(b+2, len(c.blocks))]
	c.first, c.end = b*c.hop, min((b+2)*c.hop, c.cells)
	c.atoms = c.atoms[:0]
	for _, block := range pair {
		c.atoms = append(c.atoms, block...)
	}
	if !c.improve() {
		return false
	}
	for i := range pair {
		pair[i] = pair[i][:0]
	}
	for _, a := range c.atoms {
		if a.weight == 0 {
			continue
		}
		if a.cell < c.first+c.hop {
			pair[0] = append(pair[0], a)
		} else {
			pair[1] = append(pair[1], a)
		}
	}
	for k := max(0, (c.first-c.overlap)/c.hop-1); k <= min(len(c.blocks)-1, (c.end-1+c.overlap)/c.hop); k++ {
		c.stale[k] = true
	}
	return true
}

func (c *convex) doubleWindows() {
	for b := range c.blocks {
		if b%2 == 0 { // swapped, so that no two blocks share memory
			c.blocks[b/2], c.blocks[b] = c.blocks[b], c.blocks[b/2]
		} else {
			c.blocks[b/2] = append(c.blocks[b/2], c.blocks[b]...)
		}
	}
	c.hop, c.blocks = 2*c.hop, c.blocks[:(len(c.blocks)+1)/2]
	c.markAllStale()
}

// rebuild works out the residual and its correlations afresh from the atoms, and returns the events that these form.
func (c *convex) rebuild(y []float64) []Event {
	buffer.Resize(&c.residual, len(y)+2*c.margin)
	copy(c.residual[c.margin:], y)
	var events []Event
	for _, block := range c.blocks {
		slices.SortStableFunc(block, func(a, b atom) int { return cmp.Or(a.cell-b.cell, int(a.d[0]-b.d[0])) })
		var z vector
		for i, a := range block {
			z = vector{z[0] + a.weight*a.d[0], z[1] + a.weight*a.d[1], z[2] + a.weight*a.d[2]}
			if i+1 < len(block) && block[i+1].cell == a.cell && block[i+1].d[0] == a.d[0] {
				continue
			}
			c.subtract(c.residual, a.cell, z)
			p, centre := c.locate(a.cell)
			sign := a.d[0]
			events = append(events, Event{
				Position: centre + p.offset(vector{sign * z[0], sign * z[1], sign * z[2]}), Amplitude: z[0],
				Template: a.cell % len(c.interpolators), PositionError: math.NaN(), AmplitudeError: math.NaN(),
			})
			z = vector{}
		}
	}
	clear(c.residual[:c.margin])
	clear(c.residual[c.margin+len(y):])
	c.correlate(c.correlations[c.overlap*c.columns:], c.residual)
	sortEvents(events)
	return events
}

// certify bounds the distance from the optimum. The residual, shrunk until no atom correlates with it
// by more than μ, is a point of the dual problem, whose value is ⟨r, y⟩ - ‖r‖²/2.
func (c *convex) certify(y []float64) solution {
	s := solution{events: c.rebuild(y), residual: c.residual[c.margin:][:len(y)]}
	var excess float64
	for c.first = 0; c.first < c.cells; c.first = c.end {
		c.end = min(c.first+256, c.cells)
		if c.findViolations(excess) {
			for _, candidate := range c.candidates {
				excess = max(excess, candidate.excess)
			}
		}
	}
	squares := floats.Dot(s.residual, s.residual)
	s.objective = squares / 2
	for _, e := range s.events {
		s.objective += c.mu * math.Abs(e.Amplitude)
	}
	s.gap = dualityGap(s.objective, squares, floats.Dot(s.residual, y), c.mu/(c.mu+excess))
	return s
}

// dualityGap is relative to the objective, for a residual r with these ‖r‖² and ⟨r, y⟩ that must be shrunk by a factor.
func dualityGap(objective, squares, along, shrink float64) float64 {
	if dual := shrink*along - shrink*shrink*squares/2; dual < objective {
		return 1 - dual/objective
	}
	return 0
}
