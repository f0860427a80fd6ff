package figures

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/internal/number"
)

const claimsFile = "claims.csv"

// finish writes claims.csv and report.html.
func finish(ctx context.Context, results *batch.Results) error {
	page := report.Document{
		Title:   "The papers' experiments, repeated",
		Summary: "Each figure was computed by this program, and each claim checked against the result.",
		About:   report.About{Version: results.Version, Command: results.Command},
	}
	made := map[string]result{}
	err := batch.Each(ctx, results, func(record batch.Record[result]) error {
		if record.Error != "" {
			page.Failures = append(page.Failures, report.Failure{Name: record.Name, Cause: record.Error})
		} else {
			made[record.Name] = record.Result
		}
		return nil
	})
	out, creating := results.Create(claimsFile)
	if err := cmp.Or(err, creating); err != nil {
		return err
	}
	table := batch.NewCSV(out, "figure", "claim", "measured", "holds")
	var papers, ours result
	for _, p := range Papers() {
		figures := slices.DeleteFunc(p.Figures, func(f Figure) bool { return made[f.Name].Suffixes == nil })
		if len(figures) > 0 {
			page.Sections = append(page.Sections, report.Section{Title: "Paper: " + p.Name, Short: p.Name + ":", Text: p.Citation})
		}
		for _, f := range figures {
			r := made[f.Name]
			page.Sections = append(page.Sections, r.section(f))
			for _, c := range r.Claims {
				if c.isOurs() {
					ours.Claims = append(ours.Claims, c)
				} else {
					papers.Claims = append(papers.Claims, c)
				}
				table.Text(f.Name, c.Paper, c.Measured, number.YesNo(c.Holds)).End()
			}
		}
	}
	if err := table.Flush(); err != nil || !results.Report {
		return err
	}
	page.Facts = []report.Fact{{Name: "Figures", Value: strconv.Itoa(len(made))}}
	for i, r := range []result{papers, ours} {
		if len(r.Claims) > 0 {
			page.Facts = append(page.Facts, report.Fact{Name: []string{"of the papers' claims hold", "of our own claims hold"}[i], Value: fmt.Sprintf("%d of %d", r.held(), len(r.Claims))})
		}
	}
	page.Sections = append(page.Sections, report.Section{Title: "All claims", Links: []report.Link{{Text: claimsFile, Path: claimsFile}}})
	return results.WriteFile(batch.ReportFile, page.Write)
}

func (r result) section(f Figure) report.Section {
	section := report.Section{Title: f.Name + ": " + f.Title, Short: strings.SplitN(f.Name, "-", 2)[1], Text: f.Method}
	for _, suffix := range r.Suffixes {
		file := f.Name + suffix
		if name, isPlot := strings.CutSuffix(file, ".png"); isPlot {
			section.Figures = append(section.Figures, report.PlotFigure(name, name))
		} else if strings.HasSuffix(file, ".csv") {
			section.Links = append(section.Links, report.Link{Text: file, Path: file})
		}
	}
	if len(r.Claims) > 0 {
		section.Table = &report.Table{Columns: []report.Column{{Name: "Claim"}, {Name: "We measure"}, {Name: "Holds"}}}
		for _, c := range r.Claims {
			section.Table.Rows = append(section.Table.Rows, report.Row{Cells: []string{c.Paper, c.Measured, number.YesNo(c.Holds)}, Marked: !c.Holds})
		}
	}
	return section
}
