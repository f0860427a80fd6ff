package cbp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// column is a stretch of a signal, and zero outside it.
type column struct {
	first  int
	values []float64
}

func (c column) end() int { return c.first + len(c.values) }

func (c column) dot(d column) float64 {
	lo, hi := max(c.first, d.first), min(c.end(), d.end())
	if lo >= hi {
		return 0
	}
	return floats.Dot(c.values[lo-c.first:hi-c.first], d.values[lo-d.first:hi-d.first])
}

// addTo adds weight times c to d, which spans it.
func (c column) addTo(d column, weight float64) {
	if len(c.values) > 0 {
		floats.AddScaled(d.values[c.first-d.first:][:len(c.values)], weight, c.values)
	}
}

// arena hands out slices that live until the next reset.
type arena struct {
	memory []float64
	used   int
}

func (a *arena) reset() { a.used = 0 }

func (a *arena) take(n int) []float64 {
	if a.used+n > len(a.memory) {
		a.memory, a.used = make([]float64, max(1024, 2*len(a.memory), 2*n)), 0
	}
	a.used += n
	return a.memory[a.used-n : a.used : a.used]
}

// normalMatrix is JᵀJ for columns J that are roughly in order along the signal. Only its envelope is
// stored, so factoring it and finding its variances take time linear in the number of columns.
type normalMatrix struct {
	// rows[i] runs from the diagonal to the last entry of the envelope, which never moves left.
	rows, inverse [][]float64
	earliest      []int
	memory        arena
}

func (m *normalMatrix) build(columns []column) {
	m.memory.reset()
	buffer.Resize(&m.rows, len(columns))
	buffer.Resize(&m.earliest, len(columns))
	earliest := math.MaxInt // the first sample of column i and all later ones
	for i := len(columns) - 1; i >= 0; i-- {
		if len(columns[i].values) > 0 {
			earliest = min(earliest, columns[i].first)
		}
		m.earliest[i] = earliest
	}
	end := 0
	for i, c := range columns {
		for end <= i || end < len(columns) && m.earliest[end] < c.end() {
			end++
		}
		row := m.memory.take(end - i)
		for k := range row {
			row[k] = c.dot(columns[i+k])
		}
		m.rows[i] = row
	}
}

// clearBand makes the matrix n zeros square, with room for so many entries from the diagonal on.
func (m *normalMatrix) clearBand(n, width int) {
	m.memory.reset()
	for i := range buffer.Resize(&m.rows, n) {
		m.rows[i] = m.memory.take(min(width, n-i))
		clear(m.rows[i])
	}
}

// factor adds damping times the diagonal, and replaces the matrix by D and U of Uᵀ·D·U.
func (m *normalMatrix) factor(damping float64) {
	const tiny = 1e-30 // for a column of zeros
	for _, row := range m.rows {
		row[0] += max(damping, 1e-12)*row[0] + tiny
	}
	for i, row := range m.rows {
		row[0] = max(row[0], tiny)
		for k := 1; k < len(row); k++ {
			ratio, below := row[k]/row[0], m.rows[i+k]
			for j, v := range row[k:] {
				below[j] -= ratio * v
			}
			row[k] = ratio
		}
	}
}

// solve replaces x by the factored matrix's inverse times x.
func (m *normalMatrix) solve(x []float64) {
	for i, row := range m.rows {
		for k := 1; k < len(row); k++ {
			x[i+k] -= row[k] * x[i]
		}
	}
	for i := len(m.rows) - 1; i >= 0; i-- {
		row := m.rows[i]
		sum := x[i] / row[0]
		for k := 1; k < len(row); k++ {
			sum -= row[k] * x[i+k]
		}
		x[i] = sum
	}
}

// invert finds the entries of the factored matrix's inverse within the envelope, by Takahashi's recurrence.
func (m *normalMatrix) invert() {
	buffer.Resize(&m.inverse, len(m.rows))
	for i := len(m.rows) - 1; i >= 0; i-- {
		row := m.rows[i]
		inverse := m.memory.take(len(row))
		inverse[0] = 1 / row[0]
		for j := 1; j < len(row); j++ {
			var sum float64
			for k := 1; k < len(row); k++ {
				sum -= row[k] * m.covariance(i+k, i+j)
			}
			inverse[j] = sum
			inverse[0] -= row[j] * sum
		}
		m.inverse[i] = inverse
	}
}

// covariance returns an entry of the inverse. It is taken as zero outside the envelope.
func (m *normalMatrix) covariance(i, j int) float64 {
	if i > j {
		i, j = j, i
	}
	if row := m.inverse[i]; j-i < len(row) {
		return row[j-i]
	}
	return 0
}
