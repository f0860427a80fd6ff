package maps

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
)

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
			if place := page.place(record.Result.Pages[0], record.Result.Pages[len(record.Result.Pages)-1]); place != "" {
				name += " (" + batch.OneLine(place) + ")"
			}
			if len(page.Regions) > 1 {
				name += ", region " + cmp.Or(batch.OneLine(region.Name), fmt.Sprintf("%.9g", region.Label))
			}
			*d = append(*d, name+": "+describe(region, joinNotes(page.LeftOut, page.Notes))+page.describeFurther(region))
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

// describeFurther gives what was asked for besides the statistics.
func (p pageResult) describeFurther(s measure.Summary) (text string) {
	if r := s.Relative; r != nil {
		text = fmt.Sprintf("; relative angle %s°, relative order %.2f", number.Fixed(r.Mean, 1), r.Order)
	}
	if length := report.CorrelationLength(p.wholePage()); length != "" {
		text += "; correlation length " + length
	}
	if p.Count != nil {
		text += "; " + number.Count(int(p.Count.Defects), "defect")
	}
	return text
}
