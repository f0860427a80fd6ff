package spikes

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
)

// The plot shows a file's first signals, and of a long one a busy stretch.
const maxPlottedLines, plottedSamples, mostPlottedSamples = 3, 800, 8000

// stemColors names the palette's colours from its second on.
var stemColors = [...]string{"red", "green", "pink", "yellow", "light blue", "black"}

// fitPlot shows signals with their fit, baseline, events and residual.
type fitPlot struct {
	clock *signals.Clock
	kinds []string // the templates' names
	lines []plottedLine
}

// plottedLine is the stretch of a line that is shown, from sample first on.
type plottedLine struct {
	name                   string
	index, first           int
	samples, fit, baseline []float64
	events                 []judged
	// length and count are the whole line's samples and events.
	length, count int
	// shows says that the stretch has events.
	shows bool
}

// addSamples takes a line, or the part of one that starts at sample first. The first part with events is shown.
func (p *fitPlot) addSamples(part scanline, first int, name string) {
	if first == 0 && len(p.lines) < maxPlottedLines {
		p.lines = append(p.lines, plottedLine{name: cmp.Or(name, fmt.Sprint("line ", part.Index)), index: part.Index})
	}
	l := &p.lines[len(p.lines)-1]
	if l.index != part.Index {
		return
	}
	if l.length += len(part.Samples); first > 0 && (l.shows || len(part.Events) == 0) {
		return
	}
	from, to := busiest(part, first)
	l.first, l.shows, l.samples, l.fit = first+from, len(part.Events) > 0, slices.Clone(part.Samples[from:to]), slices.Clone(part.Fit[from:to])
	if part.Baseline != nil {
		l.baseline = slices.Clone(part.Baseline[from:to])
	}
}

// addEvents takes some of a line's events, after their samples.
func (p *fitPlot) addEvents(index int, events []judged) {
	l := &p.lines[len(p.lines)-1]
	for i := 0; i < len(events) && l.index == index; i++ {
		if events[i].reason == "" {
			l.count++
		}
		if at := events[i].Position - float64(l.first); at > -1 && at < float64(len(l.samples)) {
			l.events = append(l.events, events[i])
		}
	}
}

// busiest returns the stretch of a part's samples in which the events add up to most.
// It is longer if they are far apart, so that it shows several.
func busiest(part scanline, offset int) (first, end int) {
	const shownEvents = 10
	size := min(max(plottedSamples, shownEvents*len(part.Samples)/max(1, len(part.Events))), mostPlottedSamples)
	var total, most float64
	lead, last := size/20, 0
	for _, e := range part.Events {
		for ; last < len(part.Events) && part.Events[last].Position < e.Position+float64(size-2*lead); last++ {
			total += math.Abs(part.Events[last].Amplitude)
		}
		if total > most {
			most, first = total, int(e.Position)-offset-lead
		}
		total -= math.Abs(e.Amplitude)
	}
	first = max(0, min(first, len(part.Samples)-size))
	return first, min(first+size, len(part.Samples))
}

func (p *fitPlot) panels(l plottedLine) []diagram.Panel {
	axis, time := diagram.Axis{Label: "position (samples)"}, func(position float64) float64 { return position }
	if p.clock != nil {
		axis.Label, time = p.clock.Label, p.clock.Time
	}
	from, to := time(float64(l.first)), time(float64(l.first+len(l.samples)-1))
	axis.Min, axis.Max = min(from, to), max(from, to)
	var times, residual []float64
	for i, v := range l.samples {
		times, residual = append(times, time(float64(l.first+i))), append(residual, v-l.fit[i])
	}
	stems := make([]diagram.Series, len(p.kinds)+1) // the last is for weak events
	for _, e := range l.events {
		s := &stems[e.Template]
		if s.Color = 2 + e.Template%len(stemColors); e.reason != "" {
			s = &stems[len(p.kinds)]
			s.Color = diagram.Gray
		}
		s.Style, s.X, s.Y = diagram.Stems, append(s.X, time(e.Position)), append(s.Y, e.height)
	}
	// The key is a title, because one beside the chart would shift the stems from under their signal.
	var key []string
	for k, kind := range p.kinds {
		if len(p.kinds) > 1 && stems[k].X != nil {
			key = append(key, kind+" "+stemColors[k%len(stemColors)])
		}
	}
	if stems[len(p.kinds)].X != nil {
		key = append(key, "weak events grey")
	}
	title := fmt.Sprintf("%s: %d events", l.name, l.count)
	if len(l.samples) < l.length {
		title += fmt.Sprintf(" in %d samples, of which %d are shown", l.length, len(l.samples))
	}
	curves := []diagram.Series{{X: times, Y: l.samples, Color: diagram.Gray}, {X: times, Y: l.fit, Color: 1}}
	if title += ". Fit blue"; l.baseline != nil {
		title, curves = title+", baseline orange", append(curves, diagram.Series{X: times, Y: l.baseline, Color: 5})
	}
	unlabelled := diagram.Axis{Min: axis.Min, Max: axis.Max}
	return []diagram.Panel{
		diagram.Chart{Title: title, X: unlabelled, Y: diagram.Axis{Label: "signal"}, Series: curves},
		diagram.Chart{Title: strings.Join(key, ", "), X: unlabelled, Y: diagram.Axis{Label: "event height"}, Series: stems, YMarks: []float64{0}},
		diagram.Chart{X: axis, Y: diagram.Axis{Label: "residual"}, YMarks: []float64{0},
			Series: []diagram.Series{{X: times, Y: residual, Color: diagram.Gray}}},
	}
}

func (p *fitPlot) save(task *batch.Task, suffix string, r *result) error {
	figure := diagram.Figure{Columns: 1, PanelWidth: 640, PanelHeight: 135}
	for _, line := range p.lines {
		figure.Panels = append(figure.Panels, p.panels(line)...)
	}
	r.Pictures = append(r.Pictures, picture{Shown: suffix, Full: suffix})
	return task.WriteFile(suffix, figure.WriteDraft)
}
