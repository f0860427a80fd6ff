package spikes

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/internal/number"
)

const (
	summaryFile     = "summary.csv"
	eventsSuffix    = ".events.csv"
	weakSuffix      = ".weak.csv"
	baselineSuffix  = ".baseline.csv"
	fitSuffix       = ".fit.png"
	overlaySuffix   = ".events.png"
	thumbnailSuffix = ".events.small.png"
)

// Command describes `spikes` to the batch runner.
var Command = batch.Command{Name: "spikes", Files: []string{summaryFile}, ReportFiles: []string{batch.ReportFile}, Finish: finish}

var summaryColumns = []string{
	"file", "status", "message", "events", "noise_sd", "objective", "gap", "certified", "lines", "residual_sd", "blur", "delta", "lambda",
	"weak_events", "stretch", "templates",
}

func finish(ctx context.Context, results *batch.Results) error {
	out, err := results.Create(summaryFile)
	if err != nil {
		return err
	}
	columns := summaryColumns
	if results.Format == 1 { // its records have nothing for the later columns
		columns = columns[:1+slices.Index(columns, "lambda")]
	}
	table := batch.NewCSV(out, columns...)
	err = batch.Each(ctx, results, func(record batch.Record[result]) error {
		r, status := record.Result, "ok"
		if record.Error != "" || r.Failed {
			status = "error"
		}
		if r.Failed && record.Earlier != "" {
			r.Message += "; " + record.Earlier
		}
		table.Text(record.Name, status, cmp.Or(record.Error, r.Message))
		if r.Lines == 0 {
			table.Empty(len(columns) - 3).End()
			return nil
		}
		table.Int(r.Events).Float(r.Noise, 6).Float(r.Objective, 12).Float(r.Gap, 3).Text(r.certified()).Int(r.Lines)
		table.Float(r.Residual, 6).Float(r.Blur, 4).Float(r.Delta, -1).Float(r.Lambda, 6)
		if len(columns) == len(summaryColumns) {
			table.Int(r.Weak).Number(number.UnlessZero(math.Round(1000*r.Stretch) / 1000)).Text(r.Templates)
		}
		table.End()
		return nil
	})
	if err := cmp.Or(err, table.Flush()); err != nil || !results.Report {
		return err
	}
	return writeReport(ctx, results)
}

func (r result) certified() string { return number.YesNo(r.Uncertified == 0) }

func writeReport(ctx context.Context, results *batch.Results) error {
	var settings Settings
	if err := results.Settings(&settings); err != nil {
		return err
	}
	page := report.Document{Title: "Events in signals", About: report.About{Version: results.Version, Command: results.Command}}
	section := report.Section{
		Title: "Files",
		Text:  "Each plot shows a signal with its fit and baseline, the height of each event, and the residual. Weak events are grey.",
		Links: []report.Link{{Text: summaryFile, Path: summaryFile}},
		Table: &report.Table{Columns: []report.Column{
			{Name: "File"}, {Name: "Events", Numeric: true},
			{Name: "Weak", Help: "Set apart as background, or by --min-height or --min-gap", Numeric: true},
			{Name: "Lines", Help: "Signals or scanlines", Numeric: true},
			{Name: "Noise", Help: "Standard deviation in the band of the events, in the file's own units", Numeric: true},
			{Name: "Residual", Help: "Root mean square of what the fit leaves", Numeric: true},
			{Name: "Certified", Help: "Whether the convex solve reached its tolerance"},
			{Name: "Gap", Help: "Relative duality gap of the convex solve", Numeric: true},
		}},
	}
	images := len(settings.Templates) == 0
	if images {
		page.Title = "Edges and lines in images"
		section.Text = "Along a scanline, rising edges are orange and falling ones blue. Bright lines are green and dark ones magenta. Weak events are faint."
		section.Table.Columns = append(section.Table.Columns, report.Column{Name: "Blur (px)", Numeric: true})
	}
	var events, uncertified int
	err := batch.Each(ctx, results, func(record batch.Record[result]) error {
		r := record.Result
		if record.Error != "" || r.Failed {
			page.Failures = append(page.Failures, report.Failure{Name: record.Name, Cause: cmp.Or(record.Error, r.Message)})
		}
		if r.Lines == 0 {
			return nil
		}
		events, uncertified = events+r.Events, uncertified+r.Uncertified
		cells := []string{record.Name, strconv.Itoa(r.Events), strconv.Itoa(r.Weak), strconv.Itoa(r.Lines), short(r.Noise), short(r.Residual), r.certified(), short(r.Gap)}
		if images {
			cells = append(cells, number.Fixed(r.Blur, 2))
		}
		section.Cards = append(section.Cards, r.card(record.Name))
		section.Table.Rows = append(section.Table.Rows, report.Row{Cells: cells, Card: len(section.Cards)})
		return nil
	})
	if err != nil {
		return err
	}
	page.Summary = "Events were found by continuous basis pursuit, and then refined."
	if settings.Raw {
		page.Summary = "Events are the convex solution of continuous basis pursuit, with no refinement."
	}
	page.Facts = []report.Fact{
		{Name: "Files", Value: strconv.Itoa(results.Inputs)}, {Name: "Events", Value: strconv.Itoa(events)},
		{Name: "Lines not certified", Value: strconv.Itoa(uncertified)},
	}
	page.Sections = []report.Section{section}
	if page.About.Settings, err = report.ListSettings(settings); err != nil {
		return err
	}
	for i, fact := range page.About.Settings {
		if fact.Value == "0" && slices.Contains([]string{"delta", "lambda", "noise_sd", "blur"}, fact.Name) {
			page.About.Settings[i].Value = "automatic"
		}
	}
	return results.WriteFile(batch.ReportFile, page.Write)
}

func (r result) card(name string) report.Card {
	card := report.Card{Title: name, Text: r.Message}
	links := []report.Link{{Text: "events", Path: name + eventsSuffix}}
	if r.Weak > 0 {
		links = append(links, report.Link{Text: "weak events", Path: name + weakSuffix})
	}
	for _, p := range r.Pictures {
		card.Wide = card.Wide || strings.HasSuffix(p.Shown, fitSuffix)
		card.Figures = append(card.Figures, report.Figure{
			Path: name + p.Shown, Full: name + p.Full, Caption: name + p.Full,
			Links: links,
		})
	}
	return card
}

func short(v float64) string { return number.Significant(v, 3) }
