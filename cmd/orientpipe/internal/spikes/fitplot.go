package spikes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
)

// The plot shows a file's first signals, and of a long one the stretch with the most events.
const maxPlottedLines, maxPlottedSamples = 3, 800

// stemColors names the palette's colours from its second on.
var stemColors = [...]string{"red", "green", "pink", "yellow", "light blue", "black"}

// fitPlot shows signals with their fit, events and residual.
type fitPlot struct {
	clock  *signals.Clock
	kinds  []string // the templates' names
	height func(cbp.Event) float64

	lines []scanline
	names []string
}

func (p *fitPlot) add(line scanline, name string) {
	if len(p.lines) < maxPlottedLines {
		p.lines, p.names = append(p.lines, line), append(p.names, cmp.Or(name, fmt.Sprint("line ", line.Index)))
	}
}

// busiest returns the stretch of samples that is plotted.
func busiest(line scanline) (first, end int) {
	const lead = 40 // samples before its first event
	most, last := 0, 0
	for i, e := range line.Events {
		for last < len(line.Events) && line.Events[last].Position < e.Position+maxPlottedSamples-2*lead {
			last++
		}
		if last-i > most {
			most, first = last-i, int(e.Position)-lead
		}
	}
	first = max(0, min(first, len(line.Samples)-maxPlottedSamples))
	return first, min(first+maxPlottedSamples, len(line.Samples))
}

func (p *fitPlot) panels(line scanline, name string) []diagram.Panel {
	first, end := busiest(line)
	axis, time := diagram.Axis{Label: "position (samples)"}, func(position float64) float64 { return position }
	if p.clock != nil {
		axis.Label, time = p.clock.Label, p.clock.Time
	}
	from, to := time(float64(first)), time(float64(end-1))
	axis.Min, axis.Max = min(from, to), max(from, to)
	var times, residual []float64
	for i := first; i < end; i++ {
		times, residual = append(times, time(float64(i))), append(residual, line.Samples[i]-line.Fit[i])
	}
	stems := make([]diagram.Series, len(p.kinds))
	for _, e := range line.Events {
		if s := &stems[e.Template]; e.Position > float64(first-1) && e.Position < float64(end) {
			s.Style, s.Color = diagram.Stems, 2+e.Template%len(stemColors)
			s.X, s.Y = append(s.X, time(e.Position)), append(s.Y, p.height(e))
		}
	}
	// The key is a title, because one beside the chart would shift the stems from under their signal.
	var key []string
	for k := range stems {
		if len(stems) > 1 && stems[k].X != nil {
			key = append(key, p.kinds[k]+" "+stemColors[k%len(stemColors)])
		}
	}
	title := fmt.Sprintf("%s: %d events", name, len(line.Events))
	if end-first < len(line.Samples) {
		title += fmt.Sprintf(" in %d samples, of which the busiest %d are shown", len(line.Samples), end-first)
	}
	unlabelled := diagram.Axis{Min: axis.Min, Max: axis.Max}
	return []diagram.Panel{
		diagram.Chart{Title: title, X: unlabelled, Y: diagram.Axis{Label: "signal, fit (blue)"}, Series: []diagram.Series{
			{X: times, Y: line.Samples[first:end], Color: diagram.Gray},
			{X: times, Y: line.Fit[first:end], Color: 1},
		}},
		diagram.Chart{Title: strings.Join(key, ", "), X: unlabelled, Y: diagram.Axis{Label: "event height"}, Series: stems, YMarks: []float64{0}},
		diagram.Chart{X: axis, Y: diagram.Axis{Label: "residual"}, YMarks: []float64{-3 * line.Noise, 3 * line.Noise},
			Series: []diagram.Series{{X: times, Y: residual, Color: diagram.Gray}}},
	}
}

func (p *fitPlot) save(task *batch.Task, suffix string, r *result) error {
	figure := diagram.Figure{Columns: 1, PanelWidth: 640, PanelHeight: 135}
	for i, line := range p.lines {
		figure.Panels = append(figure.Panels, p.panels(line, p.names[i])...)
	}
	r.Pictures = append(r.Pictures, picture{Shown: suffix, Full: suffix})
	return task.WriteFile(suffix, figure.WritePNG)
}
