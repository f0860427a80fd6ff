package maps

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
)

// NewCommand describes `map` to the batch runner. A small run's results are also printed to log.
func NewCommand(log io.Writer) batch.Command {
	return batch.Command{
		Name:  "map",
		Files: []string{summaryFile, histogramFile, relativeFile, zonesFile, study.GroupsFile, study.ComparisonsFile, legendFile}, ReportFiles: report.MapFiles(),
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
	design, err := settings.Design(results.Names(), results.Folders)
	if err != nil {
		return err
	}
	tables, err := newTables(results, settings)
	if err != nil {
		return err
	}
	page, groups := report.Map{Colormap: p.colormap}, study.New(design)
	var brief digest
	err = batch.Each(ctx, results, func(record batch.Record[result]) error {
		if results.Format == 1 {
			record.Result.fromFormat1()
		}
		tables.add(record, design.Of(record.Name))
		groups.Add(record.Name, record.Result.studied())
		brief.add(record)
		switch {
		case !results.Report:
		case record.Error != "":
			page.Fail(record.Name, record.Error)
		default:
			page.Add(record.Name, design.Of(record.Name).Group, reportPages(record))
		}
		return nil
	})
	if err != nil {
		return err
	}
	analysis := groups.Analyse()
	err = cmp.Or(tables.flush(), results.WriteFile(study.GroupsFile, analysis.WriteGroups), results.WriteFile(study.ComparisonsFile, analysis.WriteComparisons),
		results.WriteFile(legendFile, func(w io.Writer) error {
			_, err := w.Write(legends[p.colormap]())
			return err
		}))
	if err != nil {
		return err
	}
	brief.print(log)
	const mostPrinted = 6
	for _, sentence := range analysis.Sentences(mostPrinted) {
		fmt.Fprintln(log, batch.OneLine(sentence))
	}
	if !results.Report {
		return nil
	}
	settings.GroupRows, page.Methods = nil, methods(settings, results, analysis)
	facts, err := report.ListSettings(settings)
	if err != nil {
		return err
	}
	return page.Write(results, analysis, report.About{Version: results.Version, Command: results.Command, Settings: facts})
}

// studied returns the pages that have a result. Those that the file does not place are slices.
func (r result) studied() (pages []study.Page) {
	for _, p := range r.Pages {
		if p.Error == "" {
			pages = append(pages, study.Page{
				Series: p.Series, Channel: p.Channel, Slice: cmp.Or(p.Slice, p.Number), Time: p.Time, ChannelName: p.ChannelName,
				Regions: p.Regions, PixelSize: p.PixelSize, Lags: p.Lags, Whole: p.wholePage(),
			})
		}
	}
	return pages
}

// place names the page along each axis on which its file's first and last pages differ.
func (p pageResult) place(first, last pageResult) string {
	if last.Slice == last.Number { // a plain stack
		return ""
	}
	var parts []string
	for _, axis := range []struct {
		noun, name string
		of         func(pageResult) int
	}{
		{"series", p.SeriesName, func(p pageResult) int { return p.Series }}, {"channel", p.ChannelName, func(p pageResult) int { return p.Channel }},
		{"slice", "", func(p pageResult) int { return p.Slice }}, {"time", "", func(p pageResult) int { return p.Time }},
	} {
		if at := axis.of(p); at > 0 && (at != axis.of(first) || at != axis.of(last)) {
			parts = append(parts, cmp.Or(axis.name, fmt.Sprint(axis.noun, " ", at)))
		}
	}
	return strings.Join(parts, ", ")
}

func reportPages(record batch.Record[result]) []report.MapPage {
	shown := make([]report.MapPage, len(record.Result.Pages))
	for i, page := range record.Result.Pages {
		shown[i] = report.MapPage{Number: page.Number, Error: page.Error, Width: page.Width, Height: page.Height, Regions: page.Regions, LeftOut: joinNotes(page.LeftOut, page.Notes), PixelSize: page.PixelSize, PixelAspect: page.PixelAspect, Whole: page.wholePage()}
		shown[i].Place = page.place(record.Result.Pages[0], record.Result.Pages[len(shown)-1])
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
