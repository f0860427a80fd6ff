package figures

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
)

// secondOrderError is that of f - τ·f' + τ²·f”/2 at the edge of a cell, where it is largest.
func secondOrderError(f *cbp.Template, delta float64) float64 {
	const step = 1e-4
	lo, hi := f.Support()
	shift, squares := delta/2, 0.0
	for t := lo + 1; t < hi; t++ {
		value, slope := f.At(t)
		_, before := f.At(t - step)
		_, after := f.At(t + step)
		want, _ := f.At(t - shift)
		miss := value - shift*slope + shift*shift/2*(after-before)/(2*step) - want
		squares += miss * miss
	}
	return math.Sqrt(squares)
}

func cbpInterpolation(_ context.Context, s *Sheet) error {
	f, err := paperTemplate()
	if err != nil {
		return err
	}
	curves := []struct {
		name     string
		color    int
		maxError func(*cbp.Template, float64) float64
	}{
		{"nearest neighbour", byBP.color, cbp.BP.MaxError}, {"Taylor", byTaylor.color, cbp.Taylor.MaxError},
		{"second-order Taylor", diagram.Gray, secondOrderError}, {"polar", byPolar.color, cbp.Polar.MaxError},
	}
	spacings := floats.LogSpan(make([]float64, 11), 0.25, 8)
	const atOne = 4 // the index of a spacing of 1
	chart := diagram.Chart{
		X: diagram.Axis{Label: "Spacing Δ (samples)", Log: true, Ticks: []float64{0.25, 0.5, 1, 2, 4, 8}},
		Y: diagram.Axis{Label: "Largest error", Log: true},
	}
	var slopes, errors [4]float64
	s.Table("", "interpolator,delta,error", func(table *batch.CSV) {
		for i, c := range curves {
			var values []float64
			for _, delta := range spacings {
				values = append(values, c.maxError(f, delta))
				table.Text(c.name).Float(delta, 4).Float(values[len(values)-1], 4).End()
			}
			slopes[i], errors[i] = math.Log(values[atOne]/values[0])/math.Log(spacings[atOne]/spacings[0]), values[atOne]
			chart.Series = append(chart.Series, diagram.Series{
				Name: fmt.Sprintf("%s (slope %.2f)", c.name, slopes[i]), Style: diagram.LinePoints, X: spacings, Y: values, Color: c.color,
			})
		}
	})
	s.Plot("", diagram.NewFigure(chart))
	s.Claim("Polar is much more accurate than the nearest neighbour and first-order Taylor.", 10*errors[3] < min(errors[0], errors[1]),
		"At Δ = 1 it is %.0f and %.0f times as accurate.", errors[0]/errors[3], errors[1]/errors[3])
	s.Claim("Polar and second-order Taylor converge at the same rate.", math.Abs(slopes[2]-slopes[3]) < 0.1,
		"The slopes are %.2f for the nearest neighbour, %.2f for Taylor, %.2f for second-order Taylor and %.2f for polar.", slopes[0], slopes[1], slopes[2], slopes[3])
	s.Claim("Polar beats second-order Taylor by an order of magnitude.", errors[2] >= 10*errors[3],
		"It does so by %.1f times.", errors[2]/errors[3])
	return nil
}
