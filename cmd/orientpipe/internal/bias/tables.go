package bias

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

const (
	photosFile = "bias.csv"
	pooledFile = "pooled.csv"
)

// Command describes `bias` to the batch runner.
var Command = batch.Command{Name: "bias", Files: []string{photosFile, pooledFile}, ReportFiles: append(plotFiles(), batch.ReportFile), Finish: finish}

var outcomeColumns = []string{
	"decoder", "channels", "noise", "bias_deg", "bias_low_deg", "bias_high_deg",
	"error_deg", "ripple", "mean_iterations", "unconverged_share", "pixels",
}

func outcomeCells(table *batch.CSV, o *outcome) *batch.CSV {
	steps, unsettled := o.iterations()
	table.Text(o.Decoder).Int(o.Channels).Float(o.Noise, -1).Fixed(o.bias(), 4).Fixed(o.Low, 4).Fixed(o.High, 4)
	return table.Fixed(o.meanError(), 4).Fixed(o.ripple(), 4).Fixed(steps, 2).Fixed(unsettled, 6).Fixed(float64(o.Counts.Pixels), 0)
}

func finish(ctx context.Context, results *batch.Results) error {
	s := &summary{}
	if err := results.Settings(&s.Settings); err != nil {
		return err
	}
	err := results.WriteFile(photosFile, func(w io.Writer) error {
		table := batch.NewCSV(w, slices.Concat([]string{"file"}, outcomeColumns, []string{"status", "message"})...)
		err := batch.Each(ctx, results, func(record batch.Record[result]) error {
			s.add(record)
			if record.Error != "" {
				table.Text(record.Name).Empty(len(outcomeColumns)).Text("error", record.Error).End()
			}
			for i := range record.Result.Outcomes {
				outcomeCells(table.Text(record.Name), &record.Result.Outcomes[i]).Text("ok", record.Result.Message).End()
			}
			return nil
		})
		return cmp.Or(err, table.Flush())
	})
	if err != nil {
		return err
	}
	err = results.WriteFile(pooledFile, func(w io.Writer) error {
		table := batch.NewCSV(w, slices.Concat(outcomeColumns, []string{"photos"})...)
		for i := range s.pooled {
			s.pooled[i].finish()
			outcomeCells(table, &s.pooled[i].outcome).Int(len(s.pooled[i].pulls)).End()
		}
		return table.Flush()
	})
	if err != nil || !results.Report {
		return err
	}
	return s.writeReport(results)
}
