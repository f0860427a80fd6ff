package figures

import (
	"context"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// contest is the error of one of our presets and of the tensor, against some condition.
type contest struct {
	title, condition, preset string
	levels                   []float64
	scene                    func(level float64) samples.Scene
	// score returns the mean error in degrees.
	score func(level float64, scene samples.Scene, field *pipeline.Field) float64
}

func (c contest) run(ctx context.Context, s *Sheet) (diagram.Chart, error) {
	chart := diagram.Chart{Title: c.title, X: diagram.Axis{Label: c.condition}, Y: diagram.Axis{Label: "Mean error (degrees)"}}
	ours, _ := pipeline.Preset(c.preset)
	tensor, _ := pipeline.Preset("tensor")
	tensor.Sigma = ours.Fixed().Sigma
	recipes, names := []pipeline.Recipe{ours, tensor}, []string{c.preset, "tensor"}
	if ours.Sigma == pipeline.Auto {
		recipes, names = append(recipes, ours.Fixed()), append(names, c.preset+", sigma 3")
	}
	for _, name := range names {
		chart.Series = append(chart.Series, diagram.Series{Name: name, Style: diagram.LinePoints, X: c.levels})
	}
	for _, level := range c.levels {
		scene := c.scene(level)
		for i, recipe := range recipes {
			field, err := estimateField(ctx, s, scene.Image, recipe)
			if err != nil {
				return chart, err
			}
			chart.Series[i].Y = append(chart.Series[i].Y, c.score(level, scene, field))
			chart.Y.Max = max(chart.Y.Max, 1.05*slices.Max(chart.Series[i].Y))
		}
	}
	return chart, nil
}

func wholeError(_ float64, scene samples.Scene, field *pipeline.Field) float64 {
	return scene.MeanError(field.Orientation)
}

const contestTile = 64

// errorAtDistance scores the pixels whose centres lie that far from the nearest edge of their tile.
func errorAtDistance(distance float64, scene samples.Scene, field *pipeline.Field) float64 {
	truth := raster.NewPlane(scene.Truth.Width, scene.Truth.Height)
	for i := range truth.Pix {
		x, y := i%truth.Width%contestTile, i/truth.Width%contestTile
		if truth.Pix[i] = scene.Truth.Pix[i]; float64(min(x, y, contestTile-1-x, contestTile-1-y))+0.5 != distance {
			truth.Pix[i] = float32(math.NaN())
		}
	}
	return samples.Scene{Truth: truth}.MeanError(field.Orientation)
}

const firstFamily = 17

// crossingError is the mean distance from each family to the nearest orientation that was found.
func crossingError(between float64, _ samples.Scene, field *pipeline.Field) float64 {
	const margin = 32
	total, count := 0.0, 0.0
	for y := margin; y < field.Orientation.Height-margin; y++ {
		for x := margin; x < field.Orientation.Width-margin; x++ {
			for _, family := range []float64{firstFamily, firstFamily + between} {
				off := math.Abs(samples.Difference(float64(field.Orientation.At(x, y)), family))
				if second := math.Abs(samples.Difference(float64(field.Second.At(x, y)), family)); second < off {
					off = second
				}
				total, count = total+off, count+1
			}
		}
	}
	return total / count
}

func againstTensor(ctx context.Context, s *Sheet) error {
	clean := samples.Patchwork(1024, 768, contestTile, 7)
	quiet := clean.WithNoise(0.1, 1)
	contests := []contest{
		{"Noise", "Noise (standard deviations of the texture)", "default", []float64{0, 0.1, 0.25, 0.5, 1, 1.5, 2},
			func(sd float64) samples.Scene { return clean.WithNoise(sd, 1) }, wholeError},
		{"Boundaries, at noise 0.1", "Distance from a tile's edge (pixels)", "default", evenly(10, 0.5, 9.5),
			func(float64) samples.Scene { return quiet }, errorAtDistance},
		{"Outliers of 10 standard deviations", "Hot pixels (%)", "default", []float64{0, 0.25, 0.5, 1, 2},
			func(percent float64) samples.Scene { return quiet.WithHotPixels(percent/100, 10, 1) }, wholeError},
		{"Crossings", "Angle between the fibres (degrees)", "crossings", []float64{10, 20, 30, 45, 60, 75, 90},
			func(between float64) samples.Scene {
				return samples.Crossing(192, firstFamily, firstFamily+between, 16).WithNoise(0.02, 1)
			}, crossingError},
	}
	charts := make([]diagram.Chart, len(contests))
	for i, c := range contests {
		var err error
		if charts[i], err = c.run(ctx, s); err != nil {
			return err
		}
	}
	plotCharts(s, "level", "mean_error_deg", diagram.Figure{Columns: 2}, charts...)
	ratio := func(chart, level int) float64 {
		return charts[chart].Series[0].Y[level] / charts[chart].Series[1].Y[level]
	}
	s.Claim("Ours: channels are more accurate than the structure tensor in moderate noise.", ratio(0, 4) < 1,
		"The error is %.2f of the tensor's at noise 0.1, %.2f at 0.5 and %.2f at 1.", ratio(0, 1), ratio(0, 3), ratio(0, 4))
	s.Claim("Ours: and in noise that drowns the texture.", ratio(0, 6) < 1, "At noise 2 the error is %.2f of the tensor's.", ratio(0, 6))
	s.Claim("Ours: boundaries stay sharper.", ratio(1, 2) < 1, "At 2.5 pixels from an edge the error is %.2f of the tensor's.", ratio(1, 2))
	s.Claim("Ours: outliers count for less.", ratio(2, 3) < 1, "With 1%% hot pixels the error is %.2f of the tensor's.", ratio(2, 3))
	s.Claim("Ours: crossing fibres are told apart.", ratio(3, 4) < 0.2,
		"At 60 degrees apart, the error is %.1f degrees against the tensor's %.1f.", charts[3].Series[0].Y[4], charts[3].Series[1].Y[4])
	return nil
}
