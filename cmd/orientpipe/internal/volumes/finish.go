package volumes

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/volume"
)

// NewCommand describes `volume` to the batch runner. A small run's results are also printed to log.
func NewCommand(log io.Writer) batch.Command {
	return batch.Command{
		Name:  "volume",
		Files: []string{summaryFile, histogramFile, profileFile, study.GroupsFile, study.ComparisonsFile}, ReportFiles: append(report.ComparisonFiles(), batch.ReportFile, keyFile),
		Finish: func(ctx context.Context, results *batch.Results) error { return finish(ctx, results, log) },
	}
}

func finish(ctx context.Context, results *batch.Results, log io.Writer) error {
	var settings Settings
	if err := results.Settings(&settings); err != nil {
		return err
	}
	p, err := settings.parse()
	design, errDesign := settings.Design(results.Names(), results.Folders)
	tables, errTables := newTables(results, &p)
	if err := cmp.Or(err, errDesign, errTables); err != nil {
		return err
	}
	const mostLines, mostSentences = 12, 6
	page, groups := reportPage{plan: &p}, study.New(design)
	groups.OfVolumes = true
	var lines []string
	err = batch.Each(ctx, results, func(record batch.Record[result]) error {
		tables.add(record, design.Of(record.Name))
		groups.Add(record.Name, record.Result.studied())
		if len(lines) <= mostLines {
			lines = append(lines, record.Result.lines(record.Name)...)
		}
		if results.Report {
			page.add(record, design.Of(record.Name).Group)
		}
		return nil
	})
	analysis := groups.Analyse()
	if err = cmp.Or(err, tables.flush(), results.WriteFile(study.GroupsFile, analysis.WriteGroups), results.WriteFile(study.ComparisonsFile, analysis.WriteComparisons)); err != nil {
		return err
	}
	if len(lines) > mostLines {
		lines = nil
		if tables.assumed > 0 {
			lines = []string{fmt.Sprintf("voxels were taken as cubes in %s with no distance between slices: if they are not, give --voxel-size", number.Count(tables.assumed, "volume"))}
		}
	}
	for _, line := range append(lines, analysis.Sentences(mostSentences)...) {
		fmt.Fprintln(log, batch.OneLine(line))
	}
	if !results.Report {
		return nil
	}
	return page.write(results, analysis)
}

// studied returns the volumes that have a result. A direction is compared by the tensor's part in the slices.
func (r result) studied() (pages []study.Page) {
	for _, v := range r.Volumes {
		page := study.Page{Series: v.Series, Channel: v.Channel, Time: v.Time, ChannelName: v.ChannelName}
		for _, s := range v.Regions {
			values := map[string]complex128{study.Planarity: complex(s.Planarity, 0)}
			if a := s.Tensor; s.Structure == volume.Fibres {
				values[study.Measures[study.Order].Name], values[study.Measures[study.Anisotropy].Name] = complex(s.Order, 0), complex(s.Anisotropy, 0)
				values[study.Azimuth], values[study.AlongZ] = complex(a[0]-a[1], -2*a[3]), complex(a[2], 0)
			}
			page.Volume = append(page.Volume, values)
		}
		if v.Error == "" {
			pages = append(pages, page)
		}
	}
	return pages
}

func (v *volumeResult) title(name string) string {
	if v.Label == "" {
		return name
	}
	return name + " (" + v.Label + ")"
}

// lines has one for each region.
func (r result) lines(name string) (lines []string) {
	for _, v := range r.Volumes {
		if len(v.Regions) == 0 && v.Error == "" {
			lines = append(lines, v.title(name)+": "+emptyMask)
		}
		for _, s := range v.Regions {
			region := ""
			if len(v.Regions) > 1 {
				region = ", region " + number.UnlessZero(float64(s.Label))
			}
			lines = append(lines, v.title(name)+region+": "+joinNotes(describe(s), v.Geometry.Note))
		}
	}
	return lines
}

// describe sums up a region in a few words.
func describe(s volume.Summary) string {
	direction := func(axis [3]float64) string {
		azimuth, elevation := anglesOf(axis, 1)
		return fmt.Sprintf("azimuth %s°, elevation %s°", number.Fixed(azimuth, 1), number.Fixed(elevation, 1))
	}
	switch said, _, _ := strings.Cut(remark(s), ", so"); {
	case s.Structure == volume.Sheets:
		return "sheets, with their normal at " + direction(s.Normal)
	case s.Structure == volume.Nothing:
		return said
	case said != "":
		return fmt.Sprintf("%s (order %.2f)", said, s.Order)
	}
	return fmt.Sprintf("fibres at %s, order %.2f", direction(s.Axis), s.Order)
}
