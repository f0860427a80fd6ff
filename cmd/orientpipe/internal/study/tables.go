package study

import (
	"io"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/internal/inference"
	"github.com/orientpipe/orientpipe/internal/number"
)

// The tables' names.
const (
	GroupsFile      = "groups.csv"
	ComparisonsFile = "comparisons.csv"
)

func writeEstimate(table *batch.CSV, e inference.Estimate) *batch.CSV {
	return table.Fixed(e.Value, 6).Fixed(e.Low, 6).Fixed(e.High, 6)
}

// WriteGroups writes a row for each stratum, group and measure.
func (a *Analysis) WriteGroups(w io.Writer) error {
	table := batch.NewCSV(w, "group", "channel", "measure", "n", "mean", "low", "high", "time", "unit", "images", "failed")
	for _, s := range a.Samples {
		for _, i := range a.Measured {
			m := Measures[i]
			writeEstimate(table.Text(s.Group, s.Channel, m.Name).Int(s.Means[i].N), s.Means[i].Estimate)
			table.Number(number.UnlessZero(float64(s.Time))).Text(s.UnitName()).Int(s.Images()).Int(s.Failed).End()
		}
	}
	return table.Flush()
}

// WriteComparisons writes a row for each comparison and measure.
func (a *Analysis) WriteComparisons(w io.Writer) error {
	table := batch.NewCSV(w, "measure", "channel", "group_a", "group_b", "difference", "low", "high", "p_value", "p_adjusted", "time", "n_a", "n_b")
	for _, c := range a.Comparisons {
		for _, i := range a.Measured {
			m := Measures[i]
			t := c.Tests[i]
			writeEstimate(table.Text(m.Name, c.A.Channel, c.A.Group, c.B.Group), t.Estimate).Float(t.P, 6).Float(t.Adjusted, 6)
			table.Number(number.UnlessZero(float64(c.A.Time))).Int(c.A.Means[i].N).Int(c.B.Means[i].N).End()
		}
	}
	return table.Flush()
}
