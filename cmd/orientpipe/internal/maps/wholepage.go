package maps

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
)

// defectCount is of a whole page, of which so many pixels have an orientation.
type defectCount struct {
	Defects, Pixels int64
}

// wholePage returns the page's own numbers that it has, by their columns in summary.csv.
func (p pageResult) wholePage() map[string]float64 {
	values, size := map[string]float64{}, cmp.Or(p.PixelSize, math.NaN())
	set := func(column string, v float64) {
		if !math.IsNaN(v) {
			values[column] = v
		}
	}
	set(study.LengthPixels, measure.CorrelationLength(p.Lags))
	set(study.LengthMicrons, measure.CorrelationLength(p.Lags)*size)
	if c := p.Count; c != nil && c.Pixels > 0 {
		density := 1e6 * float64(c.Defects) / float64(c.Pixels)
		set(study.DefectCount, float64(c.Defects))
		set(study.DefectsPerMegapixel, density)
		set(study.DefectsPerSquareMillimetre, density/(size*size*cmp.Or(p.PixelAspect, 1)))
	}
	return values
}

func wholePageCell(column string) func(pageRow) string {
	return func(r pageRow) string {
		if r.Lags == nil && r.Count == nil { // spares most rows the map
			return ""
		}
		if v, found := r.wholePage()[column]; found {
			return number.Significant(v, 6)
		}
		return ""
	}
}

// writeWholePageTables writes a table for each measure of whole pages, with the records of all of them.
func (in *input) writeWholePageTables(pages []pageResult) error {
	type row struct {
		page   *pageResult
		record any
	}
	for _, kind := range in.measures {
		if kind.Local || kind == measure.Statistics { // whose table is the batch's
			continue
		}
		columns := []measure.Column{{Name: "page", Cell: func(r any) string { return number.UnlessZero(float64(r.(row).page.Number)) }}}
		for _, c := range kind.Columns {
			columns = append(columns, measure.Column{Name: c.Name, Text: c.Text, Cell: func(r any) string { return c.Cell(r.(row).record) }})
		}
		if kind == measure.Correlation {
			columns = slices.Insert(columns, 2, measure.Column{Name: "distance_um", Cell: func(r any) string {
				return r.(row).page.microns(r.(row).record.(measure.Lag).Distance)
			}})
		}
		err := in.task.WriteFile(tableSuffix(kind), func(w io.Writer) error {
			table := newTable(w, columns)
			for i := range pages {
				for _, record := range pages[i].records[kind] {
					writeRow(table, columns, row{&pages[i], record})
				}
			}
			return table.Flush()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// microns writes a length in pixel widths, or nothing if their size is not known.
func (p pageResult) microns(pixels float64) string {
	return number.Significant(pixels*cmp.Or(p.PixelSize, math.NaN()), 6)
}
