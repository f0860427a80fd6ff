package figures

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/visualize"
)

// stimulus is one of the paper's two pictures, in noisy variants. The first is the one that is shown.
type stimulus struct {
	name    string
	variant func(nth int) samples.Scene
}

const (
	stimulusSize = 256
	variants     = 24
)

var (
	barStimulus = stimulus{"bar", func(nth int) samples.Scene {
		return samples.Bar(stimulusSize, 20+180*float64(nth)/variants).WithNoise(0.03, uint64(nth))
	}}
	patchworkStimulus = stimulus{"patchwork", func(nth int) samples.Scene {
		return samples.Patchwork(stimulusSize, stimulusSize, 64, uint64(nth)).WithNoise(0.2, uint64(nth))
	}}
)

func (st stimulus) scenes(ctx context.Context, s *Sheet) ([]samples.Scene, error) {
	return Shared(s, st.name, func() ([]samples.Scene, error) {
		return Parallel(ctx, s, variants, func(nth int) (samples.Scene, error) { return st.variant(nth), nil })
	})
}

func paperRecipe(n int, decoder string) pipeline.Recipe {
	r, _ := pipeline.Preset("paper")
	r.Channels, r.Decoder = n, decoder
	return r
}

func estimateField(ctx context.Context, s *Sheet, picture *raster.Plane, recipe pipeline.Recipe) (*pipeline.Field, error) {
	pool, field := (*pipeline.Pool)(s.Pool), new(pipeline.Field)
	page, err := pool.Prepare(ctx, picture, nil, pipeline.Disturbance{AsIs: true})
	if err != nil {
		return nil, err
	}
	return field, pool.Estimate(ctx, field, page, recipe)
}

// hueMap paints a field at full saturation, as the paper does, and exposed for its strongest edges.
func hueMap(field pipeline.Field) (image.Image, error) {
	field.Coherence = &raster.Plane{Width: field.Coherence.Width, Height: field.Coherence.Height, Pix: slices.Repeat([]float32{1}, len(field.Coherence.Pix))}
	field.Provenance.Weight = 2
	return visualize.Hue(&field, visualize.OrientationJ)
}

// measure returns the map of the first variant, and the median error of the pixels of all.
// The median leaves out the tiles' edges, where every decoder errs.
func (st stimulus) measure(ctx context.Context, s *Sheet, title string, recipe pipeline.Recipe) (shown diagram.Picture, median float64, err error) {
	scenes, err := st.scenes(ctx, s)
	if err != nil {
		return shown, 0, err
	}
	var errors []float64
	for nth, scene := range scenes {
		field, err := estimateField(ctx, s, scene.Image, recipe)
		if err == nil && nth == 0 {
			shown.Image, err = hueMap(*field)
		}
		if err != nil {
			return shown, 0, err
		}
		for i := 0; i < len(scene.Truth.Pix); i += 7 {
			if off := samples.Difference(float64(field.Orientation.Pix[i]), float64(scene.Truth.Pix[i])); !math.IsNaN(off) {
				errors = append(errors, math.Abs(off))
			}
		}
	}
	slices.Sort(errors)
	shown.Title = title
	return shown, errors[len(errors)/2], nil
}

func (st stimulus) gradients(ctx context.Context, s *Sheet) error {
	recipe := paperRecipe(3, "ml")
	_, averaged, err := st.measure(ctx, s, "", recipe)
	if err != nil {
		return err
	}
	recipe.Sigma = 0
	gradient, raw, err := st.measure(ctx, s, "Gradient orientation", recipe)
	if err != nil {
		return err
	}
	picture := st.variant(0).Image
	grey, err := thumbnail.GreyPage(picture, thumbnail.Fit(picture.Info().Bounds().Size(), stimulusSize), must(thumbnail.SampleContrast(picture)))
	if err != nil {
		return err
	}
	s.Plot("", diagram.NewFigure(diagram.Picture{Title: "Stimulus", Image: grey}, gradient, key()))
	s.Table("", "sigma,median_error_deg", func(table *batch.CSV) {
		table.Int(0).Fixed(raw, 3).End()
		table.Int(3).Fixed(averaged, 3).End()
	})
	s.Claim("Averaging the channels of the noisy gradient recovers the "+st.name+"'s orientation.", averaged < raw/2,
		"The median error falls from %.1f to %.1f degrees.", raw, averaged)
	return nil
}

func key() diagram.Picture {
	return diagram.Picture{Title: "Key", Image: visualize.OrientationJ.Legend()}
}

func (st stimulus) threeChannels(ctx context.Context, s *Sheet) error {
	steps := []int{0, 5, 10, 100}
	var figure diagram.Figure
	var errors []float64
	for _, k := range steps {
		picture, median, err := st.measure(ctx, s, fmt.Sprint(k, " steps"), paperRecipe(3, fmt.Sprint("deneve:", k)))
		if err != nil {
			return err
		}
		figure.Panels, errors = append(figure.Panels, picture), append(errors, median)
	}
	figure.Panels = append(figure.Panels, key())
	s.Plot("", figure)
	s.Table("", "steps,median_error_deg", func(table *batch.CSV) {
		for i, k := range steps {
			table.Int(k).Fixed(errors[i], 3).End()
		}
	})
	s.Claim("Direct decoding of the "+st.name+" shows no significant bias, and Denève's steps add more and more.", errors[0] < 2 && slices.IsSorted(errors),
		"The median error is %.1f degrees after 0 steps, %.1f after 5, %.1f after 10 and %.1f after 100.", errors[0], errors[1], errors[2], errors[3])
	return nil
}

func sevenChannels(ctx context.Context, s *Sheet) error {
	flows := diagram.HeatMap{
		Title: "Flow towards the larger of two channels a and b",
		X:     diagram.Axis{Label: "Imbalance, |√b - √a| / (√a + √b)", Max: 1}, Y: diagram.Axis{Label: "Strength, 2(a + b - √(ab))", Max: 1},
		Z: diagram.Axis{Label: "Share of the mass"},
	}
	for _, row := range decoders.NewFlowTable(channels.PaperCount) {
		flows.Values = append(flows.Values, row[:])
	}
	s.Plot("-table", diagram.NewFigure(basisChart(channels.PaperCount, 1), flows))
	s.Table("-table", "mu,u,flow", func(table *batch.CSV) {
		for i, row := range flows.Values {
			for j, flow := range row {
				table.Float(float64(i)/float64(len(row)-1), -1).Float(float64(j)/float64(len(row)-1), -1).Fixed(flow, 6).End()
			}
		}
	})

	stimuli, names := []stimulus{barStimulus, patchworkStimulus}, []string{"deneve:100", "flow-plain", "flow"}
	figure := diagram.Figure{Columns: len(names) + 1}
	errors := make([][]float64, len(stimuli))
	for i, st := range stimuli {
		for _, name := range names {
			picture, median, err := st.measure(ctx, s, name, paperRecipe(channels.PaperCount, name))
			if err != nil {
				return err
			}
			figure.Panels, errors[i] = append(figure.Panels, picture), append(errors[i], median)
		}
		figure.Panels = append(figure.Panels, key())
		s.Claim("On the "+st.name+", Denève's method is visibly biased and the flow is not.", errors[i][1] < errors[i][0]/3,
			"The median error is %.1f degrees for Denève, %.1f for the flow as written, and %.1f with our guards.", errors[i][0], errors[i][1], errors[i][2])
	}
	s.Plot("", figure)
	s.Table("", "stimulus,decoder,median_error_deg", func(table *batch.CSV) {
		for i, st := range stimuli {
			for d, name := range names {
				table.Text(st.name, name).Fixed(errors[i][d], 3).End()
			}
		}
	})
	return nil
}
