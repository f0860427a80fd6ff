package maps

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/measure"
)

const legendFile = "legend.png"

// NewCommand describes `map` to the batch runner. A small run's results are also printed to log.
func NewCommand(log io.Writer) batch.Command {
	return batch.Command{
		Name:  "map",
		Files: []string{summaryFile, histogramFile, legendFile}, ReportFiles: report.MapFiles(),
		Finish: func(ctx context.Context, results *batch.Results) error { return finish(ctx, results, log) },
	}
}

func finish(ctx context.Context, results *batch.Results, log io.Writer) error {
	var settings Settings
	if err := results.Settings(&settings); err != nil {
		return err
	}
	p, err := settings.parse()
	if err != nil {
		return err
	}
	tables, err := newTables(results)
	if err != nil {
		return err
	}
	page := report.Map{Colormap: p.colormap}
	var brief digest
	err = batch.Each(ctx, results, func(record batch.Record[result]) error {
		if results.Format == 1 {
			record.Result.fromFormat1()
		}
		tables.add(record)
		brief.add(record)
		switch {
		case !results.Report:
		case record.Error != "":
			page.Fail(record.Name, record.Error)
		default:
			page.Add(record.Name, reportPages(record))
		}
		return nil
	})
	err = cmp.Or(err, tables.flush(), results.WriteFile(legendFile, func(w io.Writer) error { return pngstream.Write(w, p.colormap.Legend()) }))
	if err != nil {
		return err
	}
	brief.print(log)
	if !results.Report {
		return nil
	}
	facts, err := report.ListSettings(settings)
	if err != nil {
		return err
	}
	return page.Write(results, report.About{Version: results.Version, Command: results.Command, Settings: facts})
}

func reportPages(record batch.Record[result]) []report.MapPage {
	shown := make([]report.MapPage, len(record.Result.Pages))
	for i, page := range record.Result.Pages {
		shown[i] = report.MapPage{Number: page.Number, Error: page.Error, Width: page.Width, Height: page.Height, Regions: page.Regions, LeftOut: joinNotes(page.LeftOut, page.Notes), PixelSize: page.PixelSize}
		if record.Has(page.Pictures.Map) {
			shown[i].Pictures = page.Pictures
		}
		for _, output := range outputs.All() {
			if suffix := pictureSuffix(pages.Suffix(record.Result.Stack, page.Number), output); output.IsPicture() && record.Has(suffix) {
				shown[i].Outputs = append(shown[i].Outputs, suffix)
			}
		}
	}
	return shown
}

// digest is a line for each result, while there are few enough to read at a glance.
type digest []string

const mostDigested = 12

func (d *digest) add(record batch.Record[result]) {
	for _, page := range record.Result.Pages {
		for _, region := range page.Regions {
			if len(*d) > mostDigested {
				return
			}
			name := batch.OneLine(record.Name)
			if record.Result.Stack {
				name += fmt.Sprint(", page ", page.Number)
			}
			if page.ChannelName != "" && record.Result.Stack {
				name += fmt.Sprintf(" (%s)", batch.OneLine(page.ChannelName))
			}
			if len(page.Regions) > 1 {
				name += fmt.Sprintf(", region %.9g", region.Label)
			}
			*d = append(*d, name+": "+describe(region, joinNotes(page.LeftOut, page.Notes)))
		}
	}
}

func (d digest) print(log io.Writer) {
	if len(d) > 0 && len(d) <= mostDigested {
		fmt.Fprintln(log, strings.Join(d, "\n"))
	}
}

func describe(s measure.Summary, leftOut string) string {
	if math.IsNaN(s.Order) {
		return s.Message
	}
	if leftOut != "" {
		leftOut = "; " + leftOut
	}
	order := fmt.Sprintf("order %.2f", s.Order)
	if !s.Directional {
		return fmt.Sprintf("%s (%s)%s", s.Remark, order, leftOut)
	}
	var parts []string
	if !math.IsNaN(s.Mean) {
		parts = append(parts, fmt.Sprintf("mean %.1f°", s.Mean))
	}
	parts = append(parts, order)
	for _, peak := range s.Peaks {
		if !math.IsNaN(peak.Angle) {
			parts = append(parts, fmt.Sprintf("peak at %.1f° (%.0f%%)", peak.Angle, 100*peak.Share))
		}
	}
	return strings.Join(parts, ", ") + leftOut
}
