package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
)

const relativePlot, correlationPlot = "relative-angles", "correlation-by-distance"

// CorrelationLength writes that of a page's own numbers with its unit, or nothing.
func CorrelationLength(whole map[string]float64) string {
	if length, found := whole[study.LengthMicrons]; found {
		return number.Significant(length, 3) + " µm"
	}
	if length, found := whole[study.LengthPixels]; found {
		return number.Fixed(length, 1) + " pixels"
	}
	return ""
}

// curveSections has one for relative angles and one for the correlation, if the study has them.
func (g groups) curveSections() (sections []Section) {
	if plot := g.curvePlots(study.RelativeShares, study.RelativeByDistance); plot.Panels != nil {
		sections = append(sections, Section{
			Title: "Relative angles", Text: "0° is along the radius from a centre, or parallel to the nearest outline. Each line is the mean of a group's images." + g.limits(),
			Figures: []Figure{g.save(relativePlot, plot, "The dotted lines are isotropy. Distances are negative inside an outline.")},
			Links:   []Link{{"relative-histogram.csv", "relative-histogram.csv"}, {"relative-by-distance.csv", "relative-by-distance.csv"}},
		})
	}
	if plot := g.curvePlots(study.CorrelationByDistance); plot.Panels != nil {
		sections = append(sections, Section{
			Title: "Correlation", Text: "How alike the orientations are at two places: 1 if parallel, and 0 if unrelated. Each line is the mean of a group's images." + g.limits(),
			Figures: []Figure{g.save(correlationPlot, plot, "With no overall alignment, the correlation length is where a curve crosses the upper dotted line, at 1/e.")},
		})
	}
	return sections
}

func curveChart(curve study.Curve) diagram.Chart {
	distance := diagram.Axis{Label: fmt.Sprintf("Distance (%s)", map[bool]string{false: "pixels", true: "µm"}[curve.Physical])}
	switch curve.Kind {
	case study.RelativeShares:
		return histogramChart("Relative angle (degrees)")
	case study.RelativeByDistance:
		return diagram.Chart{X: distance, Y: diagram.Axis{Label: "Across (−1) or along (+1)", Min: -1.05, Max: 1.05}, YMarks: []float64{0}}
	}
	return diagram.Chart{X: distance, Y: diagram.Axis{Label: "Correlation"}, YMarks: []float64{0, 1 / math.E}}
}

// curvePlots has a panel for each channel, kind and unit that has data.
func (g groups) curvePlots(kinds ...study.CurveKind) diagram.Figure {
	figure := diagram.Figure{PanelHeight: plotHeight}
	for _, samples := range g.plotted {
		for _, kind := range kinds {
			for _, curve := range []study.Curve{{Kind: kind, Physical: true}, {Kind: kind}} {
				chart := curveChart(curve)
				for i := range samples {
					line := diagram.Series{Name: g.labels[samples[i].Group], Color: i + 1}
					if kind == study.RelativeByDistance {
						line.Style = diagram.LinePoints
					}
					if line.X, line.Y = g.Curve(&samples[i], curve); line.X == nil {
						continue
					}
					if chart.Series = append(chart.Series, line); kind == study.RelativeShares {
						chart.Y.Max = max(chart.Y.Max, 1.05*slices.Max(line.Y))
					}
				}
				if chart.Title = samples[0].Label(); chart.Series != nil {
					figure.Panels = append(figure.Panels, chart)
				}
			}
		}
	}
	figure.Columns = min(len(figure.Panels), 2)
	return figure
}
