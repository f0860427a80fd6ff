package figures

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/internal/number"
)

// writeSummary writes claims.csv and report.html.
func writeSummary(out *folder, o Options, papers []Paper, sheets map[string]*Sheet) error {
	page := report.Document{
		Title:   "The papers' experiments, repeated",
		Summary: "Each figure was computed by this program, and each claim checked against the result.",
		About:   report.About{Version: o.Version, Command: strings.Join(append([]string{"orientpipe figures"}, o.Names...), " ") + " -o out"},
	}
	if o.Trials > 0 {
		page.About.Command += fmt.Sprint(" --trials ", o.Trials)
	}
	var summary Sheet
	var claims, held int
	summary.Table(strings.TrimSuffix(claimsFile, ".csv"), "figure,claim,measured,holds", func(table *batch.CSV) {
		for _, p := range papers {
			page.Sections = append(page.Sections, report.Section{Title: "Paper: " + p.Name, Text: p.Citation})
			for _, f := range p.Figures {
				s := sheets[f.Name]
				page.Sections = append(page.Sections, s.section(f))
				claims, held = claims+len(s.claims), held+s.held()
				for _, c := range s.claims {
					table.Text(f.Name, c.Paper, c.Measured, number.YesNo(c.Holds)).End()
				}
			}
		}
	})
	page.Facts = []report.Fact{{Name: "Figures", Value: strconv.Itoa(len(sheets))}, {Name: "Claims that hold", Value: fmt.Sprintf("%d of %d", held, claims)}}
	page.Sections = append(page.Sections, report.Section{Title: "All claims", Links: []report.Link{{Text: claimsFile, Path: claimsFile}}})
	if summary.add(batch.ReportFile, page.Write); summary.err != nil {
		return summary.err
	}
	return out.save(summary.files...)
}

func (s *Sheet) section(f Figure) report.Section {
	section := report.Section{Title: f.Name + ": " + f.Title, Text: f.Method}
	for _, file := range s.files {
		if name, isPlot := strings.CutSuffix(file.name, ".png"); isPlot {
			section.Figures = append(section.Figures, report.PlotFigure(name, name))
		} else if strings.HasSuffix(file.name, ".csv") {
			section.Links = append(section.Links, report.Link{Text: file.name, Path: file.name})
		}
	}
	if len(s.claims) > 0 {
		section.Table = &report.Table{Columns: []report.Column{{Name: "Claim"}, {Name: "We measure"}, {Name: "Holds"}}}
		for _, c := range s.claims {
			section.Table.Rows = append(section.Table.Rows, report.Row{Cells: []string{c.Paper, c.Measured, number.YesNo(c.Holds)}})
		}
	}
	return section
}
