package maps

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
)

const (
	summaryFile   = "summary.csv"
	histogramFile = "histogram.csv"
	// These two are written with --relative-to.
	relativeFile = "relative-histogram.csv"
	zonesFile    = "relative-by-distance.csv"
)

// pageRow is what a row of summary.csv says besides the statistics. For an input that failed, it has no page.
type pageRow struct {
	name, status string
	study.Membership
	pageResult
}

// pageColumns are those of a pageRow, each with the column of summary.csv that it follows.
var pageColumns = []struct {
	after, name string
	text        bool
	cell        func(pageRow) string
}{
	{"", "file", true, func(r pageRow) string { return r.name }},
	{"file", "page", false, func(r pageRow) string { return number.UnlessZero(float64(r.Number)) }},
	{"region", "status", true, func(r pageRow) string { return r.status }},
	{"message", "width", false, func(r pageRow) string { return number.UnlessZero(float64(r.Width)) }},
	{"width", "height", false, func(r pageRow) string { return number.UnlessZero(float64(r.Height)) }},
	{"height", "pixel_aspect", false, func(r pageRow) string { return number.Significant(cmp.Or(r.PixelAspect, math.NaN()), 6) }},
	{"pixels", "channel", false, func(r pageRow) string { return number.UnlessZero(float64(r.Channel)) }},
	{"channel", "slice", false, func(r pageRow) string { return number.UnlessZero(float64(r.Slice)) }},
	{"slice", "time", false, func(r pageRow) string { return number.UnlessZero(float64(r.Time)) }},
	{"order_high", "group", true, func(r pageRow) string { return r.Group }},
	{"group", "replicate", true, func(r pageRow) string { return r.Replicate }},
	{"replicate", "series", false, func(r pageRow) string { return number.UnlessZero(float64(r.Series)) }},
	{"series", "series_name", true, func(r pageRow) string { return r.SeriesName }},
	{"series_name", "channel_name", true, func(r pageRow) string { return r.ChannelName }},
	{"channel_name", "pixel_size_um", false, func(r pageRow) string { return number.Significant(cmp.Or(r.PixelSize, math.NaN()), 6) }},
	{"relative_order", study.LengthPixels, false, wholePageCell(study.LengthPixels)},
	{study.LengthPixels, study.LengthMicrons, false, wholePageCell(study.LengthMicrons)},
	{study.LengthMicrons, study.DefectCount, false, wholePageCell(study.DefectCount)},
	{study.DefectCount, study.DefectsPerMegapixel, false, wholePageCell(study.DefectsPerMegapixel)},
	{study.DefectsPerMegapixel, study.DefectsPerSquareMillimetre, false, wholePageCell(study.DefectsPerSquareMillimetre)},
}

// summaryRow is a record of summary.csv. One with a failure has no region.
type summaryRow struct {
	pageRow
	// region is a measure.Summary, as every column takes it.
	region  any
	failure string
}

var summaryColumns = func() (columns []measure.Column) {
	for _, c := range measure.Statistics.Columns {
		columns = append(columns, measure.Column{Name: c.Name, Text: c.Text, Cell: func(record any) string {
			switch row := record.(*summaryRow); {
			case row.failure == "":
				return c.Cell(row.region)
			case c.Name == "message":
				return row.failure
			}
			return ""
		}})
	}
	for _, c := range pageColumns {
		place := slices.IndexFunc(columns, func(other measure.Column) bool { return other.Name == c.after }) + 1
		columns = slices.Insert(columns, place, measure.Column{Name: c.name, Text: c.text, Cell: func(record any) string { return c.cell(record.(*summaryRow).pageRow) }})
	}
	return columns
}()

func headings(columns []measure.Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

func newTable(w io.Writer, columns []measure.Column) *batch.CSV {
	return batch.NewCSV(w, headings(columns)...)
}

func writeRow(table *batch.CSV, columns []measure.Column, record any) {
	for _, c := range columns {
		if c.Text {
			table.Text(c.Cell(record))
		} else {
			table.Number(c.Cell(record))
		}
	}
	table.End()
}

func writeRecords(table *batch.CSV, kind *measure.Kind, from measure.Accumulator) {
	for _, record := range from.Records() {
		writeRow(table, kind.Columns, record)
	}
}

// tables are those of the whole run.
type tables struct {
	summary, histogram *batch.CSV
	// relative and zones are nil without a reference.
	relative, zones *batch.CSV
	columns         []measure.Column
	// histogramOf is one of the HistogramChoices.
	histogramOf string
}

func newTables(results *batch.Results, settings Settings) (t tables, err error) {
	create := func(name string, headings ...string) *batch.CSV {
		file, createErr := results.Create(name)
		if err = cmp.Or(err, createErr); err != nil {
			return nil
		}
		return batch.NewCSV(file, headings...)
	}
	columns := summaryColumns
	if results.Format == 1 { // its records have nothing for the later columns
		columns = columns[:1+slices.IndexFunc(columns, func(c measure.Column) bool { return c.Name == "time" })]
	}
	histogram := []string{"file", "page", "region", "angle_deg", "share"}
	t = tables{summary: create(summaryFile, headings(columns)...), histogram: create(histogramFile, histogram...), columns: columns, histogramOf: settings.Histogram}
	if settings.RelativeTo != "" {
		t.relative = create(relativeFile, histogram...)
		t.zones = create(zonesFile, "file", "page", "region", "from", "to", "from_um", "to_um", "relative_deg", "relative_order", "share")
	}
	return t, err
}

func (t tables) add(record batch.Record[result], member study.Membership) {
	fail := func(page int, why string) {
		writeRow(t.summary, t.columns, &summaryRow{pageRow: pageRow{record.Name, "error", member, pageResult{Number: page}}, failure: why})
	}
	if record.Error != "" {
		fail(0, record.Error)
	}
	for _, page := range record.Result.Pages {
		if page.Error != "" && record.Earlier != "" {
			page.Error += "; " + record.Earlier
		}
		if page.Error != "" {
			fail(page.Number, page.Error)
		}
		t.summary.AddEach(page.Regions, func(table *batch.CSV, region measure.Summary) {
			writeRow(table, t.columns, &summaryRow{pageRow: pageRow{record.Name, "ok", member, page}, region: region})
		})
		t.addHistograms(t.histogram, record.Name, page.Number, page.Regions)
		if t.relative != nil {
			t.addRelative(record.Name, page)
		}
	}
}

func (t tables) addHistograms(table *batch.CSV, name string, page int, regions []measure.Summary) {
	switch t.histogramOf {
	case "none":
		return
	case "pages":
		regions = []measure.Summary{{Histogram: study.MeanHistogram(regions)}}
	}
	table.AddEach(regions, func(table *batch.CSV, region measure.Summary) {
		start := table.Text(name).Int(page).Number(number.UnlessZero(float64(region.Label))).Take()
		for bin, share := range region.Histogram {
			table.Number(start).Number(binCentres[bin]).Float(share, 6).End()
		}
	})
}

var binCentres = func() (cells [measure.Bins]string) {
	for bin := range cells {
		cells[bin] = number.Fixed(measure.BinCentre(bin), 1)
	}
	return cells
}()

func (t tables) addRelative(name string, page pageResult) {
	t.addHistograms(t.relative, name, page.Number, study.RelativeHistograms(page.Regions))
	for _, region := range page.Regions {
		for _, z := range cmp.Or(region.Relative, new(measure.Relative)).ByDistance {
			t.zones.Text(name).Int(page.Number).Number(number.UnlessZero(float64(region.Label))).Fixed(z.From, 0).Fixed(z.To, 0)
			t.zones.Number(page.microns(z.From)).Number(page.microns(z.To)).Fixed(z.Mean, 3).Fixed(z.Order, 4).Float(z.Share, 6).End()
		}
	}
}

func (t tables) flush() (err error) {
	for _, table := range []*batch.CSV{t.summary, t.histogram, t.relative, t.zones} {
		if table != nil {
			err = cmp.Or(err, table.Flush())
		}
	}
	return err
}
