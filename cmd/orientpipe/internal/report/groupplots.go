package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
)

const (
	plotHeight = 225 // in points
	// maxDots bounds the dots of one group, which by then are a solid cloud.
	maxDots = 400
)

// dotPlots has a row for each channel, and a column for each measure that is no angle and has values.
func (g groups) dotPlots() diagram.Figure {
	figure := diagram.Figure{PanelWidth: 180 + 45*float64(len(g.plotted[0])), PanelHeight: plotHeight}
	if slices.ContainsFunc(g.plotted[0], func(s study.Sample) bool { return len([]rune(g.labels[s.Group])) > 10 }) { // the names will slant
		figure.PanelHeight += 50
	}
	var measures []int
	for i, m := range study.Measures {
		if !m.Axial && slices.ContainsFunc(g.Samples, func(s study.Sample) bool { return s.Means[i].N > 0 }) {
			measures = append(measures, i)
		}
	}
	figure.Columns = min(len(measures), 2)
	for _, samples := range g.plotted {
		for _, measure := range measures {
			figure.Panels = append(figure.Panels, g.dotPlot(samples, measure))
		}
	}
	return figure
}

func (g groups) dotPlot(samples []study.Sample, measure int) diagram.Chart {
	chart := diagram.Chart{Title: samples[0].Label(), Y: diagram.Axis{Label: study.Measures[measure].Label}}
	means := diagram.Series{Name: "mean, 95%", Style: diagram.Means, Color: diagram.Black}
	keys := []diagram.Series{{Name: samples[0].Noun, Style: diagram.Dots, Color: diagram.Gray}}
	for i, s := range samples {
		dots, rings := diagram.Series{Style: diagram.Dots, Color: i + 1}, diagram.Series{Style: diagram.Rings, Color: i + 1}
		step, nth := 1+(s.Images()-1)/maxDots, 0
		for j, unit := range s.Units {
			// A replicate's images stand in its column. Multiples of the golden ratio scatter single images evenly.
			_, across := math.Modf(0.5 + float64(j)*math.Phi)
			if s.Replicated {
				across = (float64(j) + 0.5) / float64(len(s.Units))
			}
			x := float64(i) - 0.36 + 0.5*across
			for _, v := range unit.Images(measure) {
				if nth++; nth%step == 0 {
					dots.X, dots.Y = append(dots.X, x), append(dots.Y, v)
				}
			}
			if s.Replicated && j < maxDots {
				rings.X, rings.Y = append(rings.X, x), append(rings.Y, unit.Value(measure))
				keys = append(keys[:1], diagram.Series{Name: "replicate", Style: diagram.Rings, Color: diagram.Gray})
			}
		}
		m, label := s.Means[measure], g.labels[s.Group]
		if m.N == 0 {
			label += " (none)"
		}
		chart.X.Names, chart.Series = append(chart.X.Names, label), append(chart.Series, dots, rings)
		means.X, means.Y = append(means.X, float64(i)+0.3), append(means.Y, m.Value)
		means.Low, means.High = append(means.Low, m.Low), append(means.High, m.High)
	}
	chart.Series = slices.Concat(chart.Series, keys, []diagram.Series{means})
	if study.Measures[measure].Share {
		chart.Y.Max = shareAxis(chart.Series)
	}
	return chart
}

// shareAxis returns the top of an axis from 0 that holds some values of at most 1.
func shareAxis(all []diagram.Series) float64 {
	top := 0.1
	for _, s := range all {
		for _, v := range slices.Concat(s.Y, s.High) {
			if v > top {
				top = v
			}
		}
	}
	return min(1.02, 1.08*top)
}

func (g groups) title(s study.Sample) string {
	about := strings.TrimPrefix(s.Label()+", "+number.Count(s.Images(), "image"), ", ")
	return strings.TrimPrefix(g.labels[s.Group]+"\n"+about, "\n")
}

func (g groups) roses(of func(study.Sample) study.Shares) diagram.Figure {
	samples, rim := slices.Concat(g.plotted...), 0.0
	for _, s := range samples {
		rim = slices.Max(append(of(s).Normalised(), rim))
	}
	figure := diagram.Figure{Columns: min(len(samples), 4), PanelWidth: 200, PanelHeight: plotHeight}
	for _, channel := range g.plotted {
		for _, s := range channel {
			figure.Panels = append(figure.Panels, diagram.Rose{Title: g.title(s), Shares: of(s).Normalised(), Colormap: g.colormap, Rim: rim})
		}
		if len(channel) > 1 { // each channel starts a row
			figure.Columns = min(len(channel), 4)
			figure.Panels = append(figure.Panels, make([]diagram.Panel, (figure.Columns-len(channel)%figure.Columns)%figure.Columns)...)
		}
	}
	return figure
}

func histogramChart(label string) diagram.Chart {
	return diagram.Chart{
		X: diagram.Axis{Label: label, Min: -90, Max: 90, Ticks: []float64{-90, -60, -30, 0, 30, 60, 90}},
		Y: diagram.Axis{Label: "Share of votes (% per 5°)"}, YMarks: []float64{100.0 / float64(len(study.Shares{}))},
	}
}

func (g groups) histograms() diagram.Figure {
	const bins = len(study.Shares{})
	figure := diagram.Figure{Columns: min(len(g.plotted), 2), PanelHeight: plotHeight}
	for _, samples := range g.plotted {
		chart := histogramChart("Orientation (degrees)")
		chart.Title = samples[0].Label()
		for _, s := range samples {
			series := diagram.Series{Style: diagram.Bars}
			if len(samples) > 1 {
				series = diagram.Series{Name: g.labels[s.Group]}
			}
			for bin, share := range s.Pooled.Normalised() {
				series.X, series.Y = append(series.X, (float64(bin)+0.5)*180/float64(bins)-90), append(series.Y, 100*share)
				chart.Y.Max = max(chart.Y.Max, 105*share)
			}
			chart.Series = append(chart.Series, series)
		}
		figure.Panels = append(figure.Panels, chart)
	}
	return figure
}

// profilePlots has a row for each channel, with its order and its direction.
func (g groups) profilePlots(along string, profiles []study.Profile) (figure diagram.Figure, caption string) {
	const mostLines = 8
	var names []string
	for _, p := range profiles {
		if len(names) <= mostLines && !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
	}
	caption = "Each line is one stack."
	if g.Groups[0] != "" {
		caption = "Each line is a group's mean, with its 95% confidence interval."
	}
	if len(names) > mostLines {
		names, caption = names[:mostLines], fmt.Sprintf("%s Only the first %d are shown.", caption, mostLines)
	}
	short := labels(names)
	figure = diagram.Figure{Columns: 2, PanelHeight: plotHeight}
	for _, samples := range g.plotted {
		at := study.Stratum{Channel: samples[0].Channel}
		order := diagram.Chart{Title: at.Label(), X: diagram.Axis{Label: along, Whole: true, Min: math.Inf(1)}, Y: diagram.Axis{Label: study.Measures[study.Order].Label}}
		direction := order
		direction.Y = diagram.Axis{Label: study.Measures[study.Direction].Label, Min: -93, Max: 93, Ticks: []float64{-90, -45, 0, 45, 90}}
		for _, p := range profiles {
			if nth := slices.Index(names, p.Name); nth >= 0 && p.Channel == at.Channel {
				shift := 0.3 * ((float64(nth)+0.5)/float64(len(names)) - 0.5) // keeps the bars apart
				line := diagram.Series{Name: cmp.Or(g.labels[p.Name], short[p.Name]), Style: diagram.LinePoints, Color: 1 + max(nth, slices.Index(g.Groups, p.Name))}
				order.X.Min, order.X.Max = min(order.X.Min, float64(p.At[0])-0.4), max(order.X.Max, float64(p.At[len(p.At)-1])+0.4)
				order.Series = append(order.Series, profileSeries(line, p, study.Order, shift))
				line.Style = diagram.Points // a line would cross the chart where the angle wraps
				direction.Series = append(direction.Series, profileSeries(line, p, study.Direction, shift))
			}
		}
		if order.Y.Max, direction.X = shareAxis(order.Series), order.X; order.Series != nil {
			figure.Panels = append(figure.Panels, order, direction)
		}
	}
	return figure, caption
}

func profileSeries(s diagram.Series, p study.Profile, measure int, shift float64) diagram.Series {
	const mostMarked = 40
	if len(p.At) > mostMarked && s.Style == diagram.LinePoints {
		s.Style = diagram.Line
	} else if len(p.At) > mostMarked {
		s.Style = diagram.Dots
	}
	for i, m := range p.Means[measure] {
		if study.Measures[measure].Axial && m.N > 2 && math.IsNaN(m.Low) { // the images do not agree
			m.Value = math.NaN()
		}
		if i%(1+len(p.At)/mostMarked) != 0 {
			m.Low = math.NaN()
		}
		s.X, s.Y, s.Low, s.High = append(s.X, float64(p.At[i])+shift), append(s.Y, m.Value), append(s.Low, m.Low), append(s.High, m.High)
	}
	return s
}
