package figures

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
)

// twoCells is the problem of the paper's Figure 2. Each cell's constraint set is spanned by many of its atoms.
type twoCells struct {
	gram         [][]float64
	correlations []float64
}

const (
	atomsPerCell = 21
	geometryEdge = 1.2 // of the square of amplitudes that is drawn
)

func newTwoCells(f *cbp.Template, method cbp.Method) twoCells {
	const delta, reach = 4, 32
	signal := make([]float64, 2*reach)
	for i := range signal {
		signal[i], _ = f.At(float64(i-reach) - 0.65*delta)
	}
	var atoms [][]float64
	for cell := range 2 {
		for _, offset := range evenly(atomsPerCell, -delta/2, delta/2) {
			atoms = append(atoms, method.Interpolate(f, delta, offset, -reach-cell*delta, 2*reach))
		}
	}
	var p twoCells
	for _, a := range atoms {
		row := make([]float64, len(atoms))
		for k, b := range atoms {
			row[k] = floats.Dot(a, b)
		}
		p.gram, p.correlations = append(p.gram, row), append(p.correlations, floats.Dot(a, signal))
	}
	return p
}

// fit returns the least error with the given amplitude in each cell, and the amplitudes.
// If free, the cells may trade amplitude. It moves weight between the best pair of atoms until none gains.
func (p twoCells) fit(x1, x2 float64, free bool) (distance float64, amplitudes [2]float64) {
	weights := make([]float64, 2*atomsPerCell)
	weights[atomsPerCell/2], weights[atomsPerCell+atomsPerCell/2] = x1, x2
	gradient := make([]float64, len(weights))
	for i, row := range p.gram {
		gradient[i] = floats.Dot(row, weights) - p.correlations[i]
	}
	for range 2000 {
		from, to, amount, gain := 0, 0, 0.0, 1e-11
		for i, weight := range weights {
			for k := 0; weight > 0 && k < len(weights); k++ {
				if slope := gradient[i] - gradient[k]; slope > 0 && (free || i/atomsPerCell == k/atomsPerCell) {
					curvature := max(p.gram[i][i]+p.gram[k][k]-2*p.gram[i][k], 1e-14)
					step := min(weight, slope/curvature)
					if g := step * (slope - step*curvature/2); g > gain {
						from, to, amount, gain = i, k, step, g
					}
				}
			}
		}
		if amount == 0 {
			break
		}
		weights[from] -= amount
		weights[to] += amount
		floats.AddScaled(gradient, -amount, p.gram[from])
		floats.AddScaled(gradient, amount, p.gram[to])
	}
	for i, weight := range weights {
		amplitudes[i/atomsPerCell] += weight
	}
	// The signal has unit norm.
	return math.Sqrt(max(0, 1+floats.Dot(weights, gradient)-floats.Dot(weights, p.correlations))), amplitudes
}

// solutionPath holds the solutions from no penalty to an infinite one.
type solutionPath struct{ x1, x2, distance []float64 }

// path relies on this: a penalised solution is the best one for its own sum of amplitudes.
func (p twoCells) path() solutionPath {
	var s solutionPath
	for total := geometryEdge; total > 0; total -= 0.005 {
		// Weight starts in the nearer cell, so that an atom which both cells share counts as its own.
		distance, x := p.fit(0, total, true)
		s.x1, s.x2, s.distance = append(s.x1, x[0]), append(s.x2, x[1]), append(s.distance, distance)
	}
	best := floats.MinIdx(s.distance)
	return solutionPath{s.x1[best:], s.x2[best:], s.distance[best:]}
}

// contour traces a level of the error, which is convex, along rays from a point below that level.
func (p twoCells) contour(x1, x2, level float64) diagram.Series {
	curve := diagram.Series{}
	for _, angle := range evenly(181, 0, 2*math.Pi) {
		dy, dx := math.Sincos(angle)
		near, far, crossed := 0.0, 2*geometryEdge, false
		for range 12 {
			middle := (near + far) / 2
			a, b := x1+middle*dx, x2+middle*dy
			if min(a, b) < 0 || max(a, b) > geometryEdge {
				far = middle
			} else if distance, _ := p.fit(a, b, false); distance > level {
				far, crossed = middle, true
			} else {
				near = middle
			}
		}
		if !crossed {
			near = math.NaN()
		}
		curve.X, curve.Y = append(curve.X, x1+near*dx), append(curve.Y, x2+near*dy)
	}
	return curve
}

func cbpGeometry(ctx context.Context, s *Sheet) error {
	f, err := paperTemplate()
	if err != nil {
		return err
	}
	type drawn struct {
		solutionPath
		chart diagram.Panel
	}
	results, err := Parallel(ctx, s, len(convexRecoveries), func(i int) (drawn, error) {
		r := convexRecoveries[i]
		problem := newTwoCells(f, r.method)
		path := problem.path()
		chart := diagram.Chart{
			Title: r.name,
			X:     diagram.Axis{Label: "Amplitude at 0", Min: -0.05, Max: geometryEdge},
			Y:     diagram.Axis{Label: "Amplitude at Δ", Min: -0.05, Max: geometryEdge},
		}
		for nth, level := range []float64{0.15, 0.3, 0.45, 0.6} {
			if path.distance[0] < level {
				contour := problem.contour(path.x1[0]+0.01, path.x2[0], level)
				contour.Name, contour.Style, contour.Color = fmt.Sprint("error ", level), []diagram.Style{diagram.Line, diagram.Dashed}[nth%2], []int{diagram.Black, diagram.Gray}[nth/2]
				chart.Series = append(chart.Series, contour)
			}
		}
		chart.Series = append(chart.Series,
			diagram.Series{Name: "as λ grows", X: path.x1, Y: path.x2, Color: r.color},
			diagram.Series{Name: "no penalty", Style: diagram.Points, X: path.x1[:1], Y: path.x2[:1], Color: r.color},
			diagram.Series{Name: "truth", Style: diagram.Points, X: []float64{0}, Y: []float64{1}, Color: diagram.Black})
		return drawn{path, chart}, nil
	})
	if err != nil {
		return err
	}
	var panels []diagram.Panel
	var sparseAt, stray [3]float64 // the error where the path first has one event, and the share in the wrong cell at its start
	s.Table("", "method,amplitude_at_0,amplitude_at_delta,error", func(table *batch.CSV) {
		for i, r := range results {
			for k := range r.x1 {
				table.Text(convexRecoveries[i].name).Fixed(r.x1[k], 4).Fixed(r.x2[k], 4).Fixed(r.distance[k], 4).End()
			}
			panels = append(panels, r.chart)
			sparseAt[i] = r.distance[slices.IndexFunc(r.x1, func(x float64) bool { return x < 0.01 })]
			stray[i] = r.x1[0] / (r.x1[0] + r.x2[0])
		}
	})
	s.Plot("", diagram.Figure{Panels: panels, PanelWidth: 340, PanelHeight: 260})
	s.Claim("BP has a single event only when its reconstruction is poor.", sparseAt[0] > 0.3,
		"The error is then %.2f of the signal's norm.", sparseAt[0])
	s.Claim("Taylor reaches a single event with a good reconstruction.", sparseAt[1] < sparseAt[0]/2,
		"The error is then %.2f.", sparseAt[1])
	s.Claim("With no penalty, polar is much sparser than the others, and it reaches a single event at little cost.",
		stray[2] < min(stray[0], stray[1])/2 && sparseAt[2] < sparseAt[1],
		"The wrong cell has %.0f%% of the amplitude (Taylor %.0f%%, BP %.0f%%), and a single event has an error of %.3f.",
		100*stray[2], 100*stray[1], 100*stray[0], sparseAt[2])
	return nil
}
