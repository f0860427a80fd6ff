package outputs_test

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/regions"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/visualize"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pixels renders an output over area, and returns its values within part.
func pixels(t *testing.T, r *outputs.Renderer, o *outputs.Output, area, part image.Rectangle) (values []uint32) {
	collect := func(result outputs.Result) {
		for i := range part.Dx() * part.Dy() {
			x, y := part.Min.X+i%part.Dx(), part.Min.Y+i/part.Dx()
			if picture := result.Outputs[0].Picture; picture != nil {
				values = append(values, binary.BigEndian.Uint32(picture.Pix[picture.PixOffset(x, y):]))
			}
			for _, plane := range result.Outputs[0].Planes {
				values = append(values, math.Float32bits(plane.At(x-area.Min.X, y-area.Min.Y)))
			}
		}
	}
	if o.Marks == nil {
		check(t, r.Render(t.Context(), outputs.Request{Area: area, Outputs: []*outputs.Output{o}}, func(result outputs.Result) error {
			collect(result)
			return nil
		}))
		return values
	}
	records := map[*measure.Kind][]any{
		measure.Statistics: {measure.Summary{Pixels: 9000, Mean: 50, Order: 0.9}},
		measure.Defects:    {measure.Defect{X: 40, Y: 62, Charge: 0.5, Axis: 100}, measure.Defect{X: 98, Y: 103, Charge: -0.5}},
	}
	check(t, r.Mark(area, o, records[o.Marks], func(picture *image.RGBA) error {
		collect(outputs.Result{Outputs: []outputs.Rendered{{Picture: picture}}})
		return nil
	}))
	return values
}

func TestEveryOutputIsTheSameInAnyRectangle(t *testing.T) {
	var pool pipeline.Pool
	// Its last cells are cut short, so that their glyphs reach into their neighbours.
	mesh := samples.Crossing(131, 20, -50, 12).WithNoise(0.05, 1).Image
	page, err := pool.Prepare(t.Context(), mesh, nil, pipeline.Disturbance{})
	check(t, err)
	r, err := outputs.NewRenderer(&pool, page, pipeline.Default(), measure.Options{Reference: regions.Centre{X: 50, Y: 60}})
	check(t, err)
	r.Painter.Exposure, err = visualize.Meter(r.Setup.Provenance)
	check(t, err)
	for _, o := range outputs.All() {
		for _, area := range []image.Rectangle{image.Rect(0, 0, 131, 64), image.Rect(37, 21, 70, 90), image.Rect(100, 100, 127, 128), image.Rect(129, 5, 130, 9)} {
			got, want := pixels(t, r, o, area, area), pixels(t, r, o, r.Setup.Bounds, area)
			if !slices.Equal(got, want) || area.Dx() > 1 && slices.Min(got) == slices.Max(got) {
				t.Errorf("%s in %v is blank, or differs from that part of the whole", o.Name, area)
			}
		}
	}
}
