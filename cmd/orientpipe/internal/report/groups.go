package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/visualize"
)

// The plots' file names, without extension.
const (
	orderPlot        = "order-by-image"
	rosesPlot        = "pooled-roses"
	alignedRosesPlot = "aligned-roses"
	histogramPlot    = "pooled-histogram"
	depthPlot        = "order-by-depth"
	timePlot         = "order-by-time"
)

// The most that the plots show. The tables have everything.
const maxPlottedGroups, maxPlottedChannels, maxFindings = 16, 4, 12

// groups presents a study.
type groups struct {
	*study.Analysis
	colormap visualize.Colormap
	labels   map[string]string
	// plotted has the samples of each channel, at its last time.
	plotted [][]study.Sample
	save    func(name string, plot diagram.Figure, caption string) Figure
}

func newGroups(a *study.Analysis, colormap visualize.Colormap, save func(string, diagram.Figure, string) Figure) groups {
	g := groups{Analysis: a, colormap: colormap, labels: labels(a.Groups), save: save}
	for i, at := range a.Strata {
		if isLast := i+1 == len(a.Strata) || a.Strata[i+1].Channel != at.Channel; isLast && len(g.plotted) < maxPlottedChannels {
			g.plotted = append(g.plotted, a.Samples[i*len(a.Groups):][:min(len(a.Groups), maxPlottedGroups)])
		}
	}
	return g
}

func (g groups) hasVotes() bool {
	return slices.ContainsFunc(g.Samples, func(s study.Sample) bool { return s.Pooled.Normalised() != nil })
}

// comparison answers whether the groups differ.
func (g groups) comparison() Section {
	s := Section{Title: "Do the groups differ?", Short: "Groups", Findings: g.Sentences(maxFindings), Table: g.table()}
	s.Links = []Link{{study.GroupsFile, study.GroupsFile}, {study.ComparisonsFile, study.ComparisonsFile}}
	if slices.ContainsFunc(g.Samples, func(s study.Sample) bool { return s.Means[study.Order].N > 0 }) {
		s.Figures = []Figure{g.save(orderPlot, g.dotPlots(), "Each "+g.Samples[0].Noun+" and each replicate, with the group's mean and its 95% confidence interval. "+
			"Intervals may overlap although the groups differ: go by the sentence above."+g.limits())}
	}
	return s
}

// ComparisonFiles lists the files that Comparison may create.
func ComparisonFiles() []string { return []string{orderPlot + ".png", orderPlot + ".svg"} }

// Comparison returns the section on whether the groups differ, and saves its plot.
func Comparison(files Files, a *study.Analysis) (s Section, err error) {
	s = newGroups(a, visualize.OrientationJ, func(name string, plot diagram.Figure, caption string) (f Figure) {
		f, err = SaveFigure(files, name, plot, caption)
		return f
	}).comparison()
	return s, err
}

// limits says what the plots leave out.
func (g groups) limits() (text string) {
	if len(g.Groups) > maxPlottedGroups {
		text = fmt.Sprintf(" Only the first %d groups are shown.", maxPlottedGroups)
	}
	if g.plotted[len(g.plotted)-1][0].Stratum != g.Strata[len(g.Strata)-1] {
		text += fmt.Sprintf(" Only the first %d channels are shown.", maxPlottedChannels)
	}
	return text
}

func (g groups) table() *Table {
	noun := g.Samples[0].Noun
	table := &Table{Columns: []Column{
		{Name: "Group"}, {Name: "In plots"}, {Name: "Channel"}, {Name: "Time", Numeric: true},
		{Name: "n", Numeric: true, Help: fmt.Sprintf("What the test counts: the replicates, each the mean of its %ss, or else the %[1]ss.", noun)},
		{Name: strings.ToUpper(noun[:1]) + noun[1:] + "s", Numeric: true}, {Name: "Failed files", Numeric: true},
		{Name: "Order", Numeric: true}, {Name: "95% interval", Numeric: true}, {Name: "Anisotropy", Numeric: true},
		{Name: "Direction (°)", Numeric: true, Help: "Which way the group's images run on average. It is left out if they do not agree."},
	}}
	for _, s := range g.Samples[:min(len(g.Samples), maxRows)] {
		order, direction, label := s.Means[study.Order], s.Means[study.Direction], g.labels[s.Group]
		if label == s.Group {
			label = ""
		}
		if direction.N > 2 && math.IsNaN(direction.Low) {
			direction.Value = math.NaN()
		}
		table.Rows = append(table.Rows, Row{Cells: []string{
			s.Group, label, s.Channel, number.UnlessZero(float64(s.Time)), number.Count(order.N, s.UnitName()), strconv.Itoa(s.Images()), number.UnlessZero(float64(s.Failed)),
			number.Fixed(order.Value, 3), interval(order.Low, order.High), number.Fixed(s.Means[study.Anisotropy].Value, 3), number.Fixed(direction.Value, 1),
		}})
	}
	if table.DropEmpty("In plots", "Channel", "Time", "Failed files"); !slices.Contains(g.Measured, study.Direction) {
		table.DropEmpty("Direction (°)")
	}
	return table
}

func interval(low, high float64) string {
	if !(high >= low) {
		return ""
	}
	return number.Fixed(max(0, low), 2) + "–" + number.Fixed(min(1, high), 2)
}

// distributions shows which way the images run.
func (g groups) distributions() Section {
	s := Section{Title: "Orientations", Text: "Each image counts once, whatever its size." + g.limits()}
	s.Figures = append(s.Figures, g.save(rosesPlot, g.roses(func(s study.Sample) study.Shares { return s.Pooled }), "As the images lie. A petal's area shows its share."))
	if slices.ContainsFunc(g.Samples, func(s study.Sample) bool { return s.Images() > 1 }) {
		s.Figures = append(s.Figures, g.save(alignedRosesPlot, g.roses(func(s study.Sample) study.Shares { return s.Aligned }),
			"With each image turned so that its own mean is at 0°, for samples that lay any way round."))
	}
	s.Figures = append(s.Figures, g.save(histogramPlot, g.histograms(), "As the images lie. The dotted line is isotropy."))
	return s
}

// stacks shows how the images change with depth and time. It has no figures if there are no stacks.
func (g groups) stacks() Section {
	s := Section{Title: "Depth and time"}
	for _, along := range []struct {
		name, label string
		profiles    []study.Profile
	}{{depthPlot, "Slice", g.ByDepth()}, {timePlot, "Time point", g.ByTime()}} {
		if plot, caption := g.profilePlots(along.label, along.profiles); plot.Panels != nil {
			s.Figures = append(s.Figures, g.save(along.name, plot, caption))
		}
	}
	return s
}
