package report

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/visualize"
)

// The plots' file names, without extension.
const (
	rosesPlot     = "pooled-roses"
	histogramPlot = "pooled-histogram"
	orderPlot     = "order-by-image"
)

const (
	maxPlottedGroups = 16
	// plotHeight, in points, matches the legend's.
	plotHeight = 247
	// maxDots bounds the dots of one group, which by then are a solid cloud.
	maxDots = 400
)

// group is the files of one folder. Each counts once, whatever its size and number of pages,
// because the file and not the pixel is what an experiment repeats.
type group struct {
	name    string
	mixture measure.Mixture
	orders  []float64
}

// groups are in the order of their first files.
type groups struct {
	list   []*group
	byName map[string]*group
}

func (gs *groups) add(name string, file *measure.Mixture) {
	if file.Shares() == nil {
		return
	}
	folder := path.Dir(name)
	if folder == "." {
		folder = "(top folder)"
	}
	g := gs.byName[folder]
	if g == nil {
		if gs.byName == nil {
			gs.byName = map[string]*group{}
		}
		g = &group{name: folder}
		gs.list, gs.byName[folder] = append(gs.list, g), g
	}
	g.mixture.AddAsOne(file)
	g.orders = append(g.orders, file.Order())
}

// meanOrder returns the mean of the files' orders, and Student's 95% interval for it, which is NaN for one file.
func (g *group) meanOrder() (mean, low, high float64) {
	n := float64(len(g.orders))
	if n == 1 {
		return g.orders[0], math.NaN(), math.NaN()
	}
	mean, sd := stat.MeanStdDev(g.orders, nil)
	half := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(sd, n)
	return mean, max(0, mean-half), min(1, mean+half)
}

// section compares the groups, or shows the only one. It hands its plots to save.
func (gs *groups) section(colormap visualize.Colormap, save func(name string, plot diagram.Figure, caption string) Figure) Section {
	plotted := gs.list[:min(len(gs.list), maxPlottedGroups)]
	s := Section{Title: "All images together", Text: "Each file counts once, whatever its size.", Figures: []Figure{
		save(rosesPlot, roses(plotted, colormap), "Pooled orientations. A petal's area shows its share."),
		{Path: "legend.png", Caption: "The colours of the maps."},
		save(histogramPlot, histograms(plotted), "Pooled histogram. The dotted line is isotropy."),
	}}
	if len(gs.list) > 1 {
		s.Title, s.Table = "Folders compared", gs.table()
		s.Figures = append(s.Figures, save(orderPlot, orders(plotted), "Order by image, with the mean and its 95% confidence interval."))
	}
	if len(plotted) < len(gs.list) {
		s.Text += fmt.Sprintf(" The plots show the first %d folders.", len(plotted))
	}
	return s
}

func (gs *groups) table() *Table {
	table := &Table{Columns: []Column{
		{Name: "Folder"},
		{Name: "Files", Numeric: true},
		{Name: "Mean order", Numeric: true, Help: "How aligned each file is in itself, on average"},
		{Name: "95% from", Numeric: true, Help: "Student's confidence interval for the mean order, over files"},
		{Name: "95% to", Numeric: true},
		{Name: "Pooled mean (°)", Numeric: true, Help: "The axial mean of all files together"},
		{Name: "Pooled order", Numeric: true, Help: "The order of all files together: low unless they also run the same way"},
	}}
	for _, g := range gs.list {
		mean, low, high := g.meanOrder()
		table.Rows = append(table.Rows, Row{Cells: []string{
			g.name, strconv.Itoa(len(g.orders)), number.Fixed(mean, 3), number.Fixed(low, 3), number.Fixed(high, 3),
			number.Fixed(g.mixture.Mean(), 1), number.Fixed(g.mixture.Order(), 3),
		}})
	}
	return table
}

// label is the end of a group's name, short enough for a plot.
func (g *group) label() string {
	const longest = 24
	if name := []rune(g.name); len(name) > longest {
		return "…" + string(name[len(name)-longest+1:])
	}
	return g.name
}

func roses(list []*group, colormap visualize.Colormap) diagram.Figure {
	var rim float64
	for _, g := range list {
		rim = max(rim, slices.Max(g.mixture.Shares()))
	}
	figure := diagram.Figure{Columns: min(len(list), 4), PanelWidth: 215, PanelHeight: plotHeight}
	for _, g := range list {
		title := count(len(g.orders), "file")
		if len(list) > 1 {
			title = g.label() + " (" + title + ")"
		}
		figure.Panels = append(figure.Panels, diagram.Rose{Title: title, Shares: g.mixture.Shares(), Colormap: colormap, Rim: rim})
	}
	return figure
}

func histograms(list []*group) diagram.Figure {
	const width = 180.0 / measure.MixtureBins
	chart := diagram.Chart{
		X:      diagram.Axis{Label: "Orientation (degrees)", Min: -90, Max: 90, Ticks: []float64{-90, -60, -30, 0, 30, 60, 90}},
		Y:      diagram.Axis{Label: "Share of votes (% per 5°)"},
		YMarks: []float64{100.0 / measure.MixtureBins},
	}
	for _, g := range list {
		series := diagram.Series{Style: diagram.Bars}
		if len(list) > 1 {
			series = diagram.Series{Name: g.label()}
		}
		for bin, share := range g.mixture.Shares() {
			series.X, series.Y = append(series.X, (float64(bin)+0.5)*width-90), append(series.Y, 100*share)
			chart.Y.Max = max(chart.Y.Max, 105*share)
		}
		chart.Series = append(chart.Series, series)
	}
	return diagram.Figure{Panels: []diagram.Panel{chart}, PanelHeight: plotHeight}
}

func orders(list []*group) diagram.Figure {
	chart := diagram.Chart{X: diagram.Axis{Label: "Folder"}, Y: diagram.Axis{Label: "Order (0 isotropic, 1 parallel)", Max: 1}}
	means := diagram.Series{Style: diagram.Points, Color: diagram.Black}
	for i, g := range list {
		chart.X.Names = append(chart.X.Names, g.label())
		dots := diagram.Series{Style: diagram.Dots}
		n := min(len(g.orders), maxDots)
		for j := range n {
			// Multiples of the golden ratio scatter the dots evenly, and alike on every run.
			_, scatter := math.Modf(0.5 + float64(j)*math.Phi)
			dots.X, dots.Y = append(dots.X, float64(i)-0.3+0.4*scatter), append(dots.Y, g.orders[j*len(g.orders)/n])
		}
		chart.Series = append(chart.Series, dots)
		mean, low, high := g.meanOrder()
		means.X, means.Y = append(means.X, float64(i)+0.22), append(means.Y, mean)
		means.Low, means.High = append(means.Low, low), append(means.High, high)
	}
	chart.Series = append(chart.Series, means)
	return diagram.Figure{Panels: []diagram.Panel{chart}, PanelWidth: 180 + 40*float64(len(list)), PanelHeight: plotHeight}
}
