package bias

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/measure"
)

var plots = []struct {
	name, short, title, text string
	draw                     func(*summary) diagram.Figure
}{
	{"bias-noise", "Noise", "Bias against noise", "The pooled bias with its 95% interval, on one scale that is logarithmic away from 0. " +
		"A bar that crosses 0 is no evidence of bias. The upper dashed line is saturation, the most that can be measured.", (*summary).againstNoise},
	{
		"bias-position", "Position", "Error against position within a channel spacing",
		"The axial mean difference from the de-rotated, noise-free harmonic estimate, by where that lies between two channel centres. " +
			"An unbiased decoder gives a flat line. Mind that each panel has its own scale.", (*summary).againstPosition,
	},
	{
		"bias-histograms", "", "Histograms",
		"All the estimates of the sweep. An unbiased decoder gives a flat line at 1. The dashed lines are the channel centres.", (*summary).histograms,
	},
}

func plotFiles() (files []string) {
	for _, p := range plots {
		files = append(files, p.name+".png", p.name+".svg")
	}
	return files
}

func (s *summary) againstNoise() diagram.Figure {
	figure := diagram.Figure{Columns: min(4, len(s.Decoders)), PanelWidth: 220, PanelHeight: 190}
	pad := max(0.005, (s.Noise[len(s.Noise)-1]-s.Noise[0])/12)
	var ticks []float64
	if len(s.Noise) <= 2 { // round ones would be crowded, and start below 0
		ticks = s.Noise
	}
	for channels, n := range s.Channels {
		most := 180 / (math.Pi * float64(n))
		for d, name := range s.Decoders {
			series := diagram.Series{Style: diagram.LinePoints, X: s.Noise}
			for noise := range s.Noise {
				p := s.at(noise, channels)[d]
				series.Y, series.Low, series.High = append(series.Y, p.bias()), append(series.Low, p.Low), append(series.High, p.High)
			}
			figure.Panels = append(figure.Panels, diagram.Chart{
				Title: fmt.Sprintf("%s, n = %d", label(name), n), Series: []diagram.Series{series}, YMarks: []float64{0, most},
				X: diagram.Axis{Label: "Noise (fraction of the range)", Min: s.Noise[0] - pad, Max: s.Noise[len(s.Noise)-1] + pad, Ticks: ticks},
				Y: diagram.Axis{Label: "Bias (degrees)", LinearWithin: 0.05, Min: -max(most, 10), Max: 1.3 * max(most, 10), Ticks: []float64{-10, -1, -0.1, 0, 0.1, 1, 10}},
			})
		}
	}
	return figure
}

// byDecoding draws one small chart for each decoder and channel count, at one noise level.
func (s *summary) byDecoding(noise int, draw func(p *pooled) diagram.Chart) diagram.Figure {
	figure := diagram.Figure{
		Title:   fmt.Sprint("Pooled over the photos, at noise ", s.Noise[noise]),
		Columns: min(4, len(s.Decoders)), PanelWidth: 220, PanelHeight: 160,
	}
	for channels, n := range s.Channels {
		for _, p := range s.at(noise, channels) {
			chart := draw(&p)
			chart.Title = fmt.Sprintf("%s, n = %d", label(p.Decoder), n)
			figure.Panels = append(figure.Panels, chart)
		}
	}
	return figure
}

func (s *summary) againstPosition() diagram.Figure {
	return s.byDecoding(0, func(p *pooled) diagram.Chart {
		series, reach := diagram.Series{Style: diagram.LinePoints}, 1.0
		for bin, sum := range p.Counts.PlaceError {
			off := cmplx.Phase(sum) * 90 / math.Pi
			series.X, series.Y = append(series.X, (float64(bin)+0.5)/placeBins), append(series.Y, off)
			reach = max(reach, 1.1*math.Abs(off))
		}
		return diagram.Chart{
			X: diagram.Axis{Label: "Position (spacings from a centre)", Max: 1}, Y: diagram.Axis{Label: "Error (degrees)", Min: -reach, Max: reach},
			Series: []diagram.Series{series}, YMarks: []float64{0},
		}
	})
}

func (s *summary) histograms() diagram.Figure {
	return s.byDecoding(s.shownNoise(), func(p *pooled) diagram.Chart {
		series, top := diagram.Series{}, 2.0
		for bin, count := range p.Counts.Histogram {
			share := float64(count) * measure.Bins / float64(p.Counts.Pixels)
			series.X, series.Y, top = append(series.X, measure.BinCentre(bin)), append(series.Y, share), max(top, 1.05*share)
		}
		chart := diagram.Chart{
			X: diagram.Axis{Label: "Orientation (degrees)", Min: -90, Max: 90, Ticks: []float64{-90, -45, 0, 45, 90}},
			Y: diagram.Axis{Label: "Share (1 = flat)", Max: top}, Series: []diagram.Series{series},
		}
		for j := range p.Channels {
			chart.XMarks = append(chart.XMarks, math.Remainder(180*float64(j)/float64(p.Channels), 180))
		}
		return chart
	})
}
