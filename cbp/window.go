package cbp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// atom is one shifted template of either sign, with a weight that is never negative.
type atom struct {
	cell   int
	gram   *gram
	d      vector // d[0] is the sign
	weight float64
}

// window minimises ½‖y - fit‖² + μ·Σweight over the atoms of a few neighbouring cells, with the
// rest held still. It is non-negative least squares, with the columns generated as they are needed.
type window struct {
	*dictionary
	signed bool
	mu     float64
	// slack is how far a correlation may be from μ at the optimum.
	slack float64
	// correlations holds each column's product with the residual, with overlap spare cells on either side.
	correlations []float64
	// work counts multiplications, roughly.
	work int

	first, end int // cells
	atoms      []atom
	factor     cholesky // of the first atoms
	candidates []candidate
	moves      []move // by cell, since the correlations were last updated
	half, step []float64
}

type candidate struct {
	excess float64 // of the correlation over μ
	d      vector
}

type move struct {
	gram *gram // nil if there is none
	z    vector
}

// at returns the correlations of a cell's columns. Past the method's own, they are those of later cells.
func (w *window) at(cell int) *vector {
	return (*vector)(w.correlations[(cell+w.overlap)*w.columns:])
}

func (v *vector) dot(u *vector) float64 { return v[0]*u[0] + v[1]*u[1] + v[2]*u[2] }

// improve takes a few steps towards the window's optimum, and reports whether it was not there already.
func (w *window) improve() bool {
	const rounds = 3 // more would polish what the neighbours are about to upset
	w.factor.reset()
	for round := range rounds {
		var unsettled float64
		for i := range w.atoms {
			a := &w.atoms[i]
			if off := math.Abs(a.d.dot(w.at(a.cell)) - w.mu); off > unsettled {
				unsettled = off
			}
		}
		if unsettled > w.slack {
			w.activate(4 * unsettled) // a smaller excess may go when the present atoms settle
		} else if !w.activate(w.slack) {
			return round > 0
		}
		w.extendFactor()
		w.descend()
		w.updateCorrelations()
	}
	return true
}

// findViolations finds, for each cell, the best atom whose correlation is more than threshold above μ.
// A cell without one has an excess of zero. It reports whether any has.
func (w *window) findViolations(threshold float64) (found bool) {
	buffer.Resize(&w.candidates, w.end-w.first+1)
	kind := w.first % len(w.interpolators)
	for i := range w.end - w.first {
		p, g, c := &w.interpolators[kind], w.at(w.first+i), &w.candidates[i]
		if kind++; kind == len(w.interpolators) {
			kind = 0
		}
		c.excess = 0
		// No atom gains more than this on the cell's centre.
		needed := w.mu + threshold - math.Abs(g[1])*p.reach[1] - math.Abs(g[2])*p.reach[2]
		if g[0] > needed {
			if correlation, d := p.best(g[0], g[1], g[2]); correlation > w.mu+threshold {
				*c, found = candidate{correlation - w.mu, d}, true
			}
		}
		if w.signed && -g[0] > needed {
			if correlation, d := p.best(-g[0], -g[1], -g[2]); correlation > w.mu+max(threshold, c.excess) {
				*c, found = candidate{correlation - w.mu, vector{-1, -d[1], -d[2]}}, true
			}
		}
	}
	w.candidates[w.end-w.first].excess = 0
	return found
}

// activate adds, with no weight yet, the atoms whose excess is a local maximum above threshold.
// It reports whether there were any.
func (w *window) activate(threshold float64) bool {
	if !w.findViolations(threshold) {
		return false
	}
	var before float64
	for i := range w.end - w.first {
		c := &w.candidates[i]
		if c.excess > 0 && c.excess >= before && c.excess > w.candidates[i+1].excess {
			w.atoms = append(w.atoms, atom{cell: w.first + i, gram: w.gram(w.first + i), d: c.d})
		}
		before = c.excess
	}
	return true
}

// extendFactor brings the atoms that the Cholesky factor lacks into it.
func (w *window) extendFactor() {
	for i := len(w.factor.rows); i < len(w.atoms); i++ {
		a, row := &w.atoms[i], w.factor.nextRow()
		cell := -1
		var products vector // of a with the columns of cell
		for k := range row {
			b := &w.atoms[k]
			if b.cell != cell {
				cell, products = b.cell, vector{}
				if apart := cell - a.cell; apart >= -w.overlap && apart <= w.overlap {
					at := (apart + w.overlap) * w.columns
					g0, g1, g2 := (*vector)(a.gram[0][at:]), (*vector)(a.gram[1][at:]), (*vector)(a.gram[2][at:])
					products[0] = a.d[0]*g0[0] + a.d[1]*g1[0] + a.d[2]*g2[0]
					products[1] = a.d[0]*g0[1] + a.d[1]*g1[1] + a.d[2]*g2[1]
					products[2] = a.d[0]*g0[2] + a.d[1]*g1[2] + a.d[2]*g2[2]
				}
			}
			row[k] = products.dot(&b.d)
		}
		w.factor.add(row)
		w.work += i * (i + 20) / 2
	}
}

// descend moves the weights to their least-squares optimum, dropping each atom whose weight reaches zero on the way.
func (w *window) descend() {
	buffer.Resize(&w.half, len(w.atoms))
	for i := range w.atoms {
		a := &w.atoms[i]
		w.half[i] = a.d.dot(w.at(a.cell)) - w.mu
	}
	w.factor.forward(w.half)
	w.record(-1)
	for len(w.atoms) > 0 {
		w.step = append(w.step[:0], w.half[:len(w.atoms)]...)
		w.factor.backward(w.step)
		w.work += 2 * len(w.atoms) * len(w.atoms)
		length, blocked := 1.0, -1
		for i, step := range w.step {
			if weight := w.atoms[i].weight; weight+length*step < 0 {
				length, blocked = -weight/step, i
			}
		}
		for i, step := range w.step {
			a := &w.atoms[i]
			if a.weight += length * step; a.weight < 0 {
				a.weight = 0
			}
			w.half[i] *= 1 - length
		}
		if blocked < 0 {
			break
		}
		w.factor.remove(blocked, w.half)
		w.atoms = append(w.atoms[:blocked], w.atoms[blocked+1:]...)
	}
	w.record(1)
}

// record adds the atoms to their cells' moves, or with a sign of -1 takes them away.
func (w *window) record(sign float64) {
	for i := range w.atoms {
		a := &w.atoms[i]
		m, weight := &w.moves[a.cell-w.first], sign*a.weight
		m.gram = a.gram
		m.z[0] += weight * a.d[0]
		m.z[1] += weight * a.d[1]
		m.z[2] += weight * a.d[2]
	}
}

// updateCorrelations accounts for the moves, and clears them.
func (w *window) updateCorrelations() {
	size := (2*w.overlap + 1) * w.columns
	for i := range w.end - w.first {
		m := &w.moves[i]
		if m.gram == nil {
			continue
		}
		near := w.correlations[(w.first+i)*w.columns:][:size]
		for c := range w.columns {
			if m.z[c] != 0 {
				floats.AddScaled(near, -m.z[c], m.gram[c][:size])
			}
		}
		*m = move{}
		w.work += size * w.columns
	}
}
