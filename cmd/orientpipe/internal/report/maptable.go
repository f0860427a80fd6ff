package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
)

func mapColumns() []Column {
	return []Column{
		{Name: "File"}, {Name: "Group"}, {Name: "Page", Numeric: true}, {Name: "Plane"}, {Name: "Region", Numeric: true}, {Name: "Name"}, {Name: "Class"},
		{Name: "Directional", Help: "Whether a test finds that some directions are preferred, at the 1% level. If not, read the note under the name."},
		{Name: "Mean (°)", Numeric: true},
		{Name: "Order", Numeric: true},
		{Name: "95% interval", Numeric: true, Help: "For the order of the sample that this picture is one view of."},
		{Name: "Anisotropy", Numeric: true},
		{Name: "Peak 1 (°)", Numeric: true, Help: "The commonest orientation. Its share is its part of the votes, and its spread their standard deviation. Peak 2 is the next."},
		{Name: "Peak 1 share", Numeric: true}, {Name: "Peak 1 spread (°)", Numeric: true},
		{Name: "Peak 2 (°)", Numeric: true}, {Name: "Peak 2 share", Numeric: true},
		{Name: "Coherence", Numeric: true},
		{Name: "Elongation", Numeric: true, Help: "The region's length over its width."},
		{Name: "To shape (°)", Numeric: true, Help: "The mean's angle to the region's long axis."},
		{Name: "Relative (°)", Numeric: true, Help: "The mean angle to the radius from a centre, or to the nearest outline."}, {Name: "Relative order", Numeric: true},
		{Name: "Correlation length", Numeric: true, Help: "How far alignment carries, in the whole page."}, {Name: "Defects", Numeric: true, Help: "In the whole page."},
	}
}

// regionRow completes a page's row for one of its regions.
func (p MapPage) regionRow(row Row, r measure.Summary) Row {
	var label, elongation, toShape, relative, relativeOrder, defects string
	if len(p.Regions) > 1 {
		label = strconv.FormatFloat(float64(r.Label), 'f', -1, 32)
	}
	if r.Shape != nil && label+r.Name != "" {
		elongation, toShape = number.Fixed(r.Shape.Elongation, 2), number.Fixed(r.ToShape(), 1)
	}
	if r.Relative != nil {
		relative, relativeOrder = number.Fixed(r.Relative.Mean, 1), number.Fixed(r.Relative.Order, 3)
	}
	if count, found := p.Whole[study.DefectCount]; found {
		defects = number.Fixed(count, 0)
	}
	row.Cells = slices.Concat(row.Cells, []string{
		label, r.Name, r.Class, number.YesNo(r.Directional),
		number.Fixed(r.Mean, 1), number.Fixed(r.Order, 3), interval(r.OrderLow, r.OrderHigh), number.Fixed(r.Anisotropy, 3),
		number.Fixed(r.Peaks[0].Angle, 1), number.Fixed(r.Peaks[0].Share, 2), number.Fixed(r.Peaks[0].Spread, 1),
		number.Fixed(r.Peaks[1].Angle, 1), number.Fixed(r.Peaks[1].Share, 2), number.Fixed(r.MeanCoherence, 2),
		elongation, toShape, relative, relativeOrder, CorrelationLength(p.Whole), defects,
	})
	// The empty cells say that much.
	row.Note = strings.Join(slices.DeleteFunc(strings.Split(r.Message, "; "), func(note string) bool { return note == "no second peak" || note == "no peaks" }), "; ")
	return row
}
