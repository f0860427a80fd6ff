package maps

import (
	"cmp"
	"math"
	"strconv"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/measure"
)

const (
	summaryFile   = "summary.csv"
	histogramFile = "histogram.csv"
)

var summaryColumns = []string{
	"file", "page", "region", "status", "message", "width", "height", "pixel_aspect", "valid_fraction",
	"directional", "mean_deg", "order", "peak1_deg", "peak1_share", "peak2_deg", "peak2_share", "mean_coherence",
	"peak1_spread_deg", "peak2_spread_deg", "p_value", "pixels", "channel", "slice", "time",
}

// tables are summary.csv and histogram.csv.
type tables struct{ summary, histogram *batch.CSV }

func newTables(results *batch.Results) (tables, error) {
	summary, err := results.Create(summaryFile)
	if err != nil {
		return tables{}, err
	}
	histogram, err := results.Create(histogramFile)
	if err != nil {
		return tables{}, err
	}
	return tables{batch.NewCSV(summary, summaryColumns...), batch.NewCSV(histogram, "file", "page", "region", "angle_deg", "share")}, nil
}

func (t tables) add(record batch.Record[result]) {
	if record.Error != "" {
		errorRow(t.summary, record.Name, "", record.Error)
	}
	for _, page := range record.Result.Pages {
		if page.Error != "" {
			errorRow(t.summary, record.Name, strconv.Itoa(page.Number), page.Error)
		}
		for _, region := range page.Regions {
			summaryRow(t.summary, record.Name, page, region)
			for bin, share := range region.Histogram {
				t.histogram.Text(record.Name).Int(page.Number).Float(label(region), 9).Fixed(measure.BinCentre(bin), 1).Float(share, 6).End()
			}
		}
	}
}

func (t tables) flush() error { return cmp.Or(t.summary.Flush(), t.histogram.Flush()) }

// label is NaN, an empty cell, for a page without a mask.
func label(region measure.Summary) float64 { return unlessZero(float64(region.Label)) }

func unlessZero(v float64) float64 {
	if v == 0 {
		return math.NaN()
	}
	return v
}

func errorRow(table *batch.CSV, name, page, message string) {
	cells := []string{name, page, "", "error", message}
	table.Text(cells...).Empty(len(summaryColumns) - len(cells)).End()
}

func summaryRow(table *batch.CSV, name string, page pageResult, s measure.Summary) {
	directional := "no"
	if s.Directional {
		directional = "yes"
	}
	table.Text(name).Int(page.Number).Float(label(s), 9).Text("ok", s.Message)
	table.Int(page.Width).Int(page.Height).Float(page.PixelAspect, 6).Fixed(s.ValidFraction, 4)
	table.Text(directional).Fixed(s.Mean, 3).Fixed(s.Order, 4)
	for _, peak := range s.Peaks {
		table.Fixed(peak.Angle, 3).Fixed(peak.Share, 4)
	}
	table.Fixed(s.MeanCoherence, 4).Fixed(s.Peaks[0].Spread, 3).Fixed(s.Peaks[1].Spread, 3).Float(s.PValue, 3).Fixed(float64(s.Pixels), 0)
	for _, index := range []int{page.Channel, page.Slice, page.Time} {
		table.Fixed(unlessZero(float64(index)), 0)
	}
	table.End()
}
