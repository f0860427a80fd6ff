package outside

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/visualize"
)

// stripes is a user's own Source, which says no more about itself than it must.
type stripes struct {
	info   raster.Info
	broken bool
}

func (s stripes) Info() raster.Info { return s.info }

func (s stripes) Read(r image.Rectangle, dst []float32, stride int) error {
	if s.broken {
		panic("a bug of the user's")
	}
	return samples.Grating(s.info.Width, s.info.Height, 30, 12).Image.Read(r, dst, stride)
}

func errorOf[T any](_ T, err error) error { return err }

func TestZeroValuesWork(t *testing.T) {
	var pool pipeline.Pool
	var field pipeline.Field
	page := must(pool.Prepare(t.Context(), stripes{info: raster.Info{Width: 50, Height: 40}}, nil, pipeline.Disturbance{}))(t)
	check(t, pool.Estimate(t.Context(), &field, page, must(pipeline.Preset("tensor"))(t)))
	if mean := must(measure.Summarize(&field, measure.Options{}))(t)[0].Mean; !(math.Abs(mean-30) < 0.1) {
		t.Errorf("a source with no pixel aspect has the mean %v, want 30", mean)
	}
	if second := field.Second.At(3, 3); !math.IsNaN(float64(second)) {
		t.Errorf("the tensor has the second orientation %v", second)
	}
	pool.Close()
	pool.Close()
	check(t, new(imageio.Dataset).Close())

	empty := must(pipeline.Estimate(t.Context(), new(image.Gray), pipeline.Default()))(t)
	if s := must(measure.Summarize(empty, measure.Options{}))(t); len(s) != 1 || s[0].Pixels != 0 || !must(visualize.Hue(empty, 0))(t).Rect.Empty() {
		t.Errorf("an empty image has the summaries %v", s)
	}

	// A field of the user's own, in slices with no spare capacity.
	plane := func(v float32) *raster.Plane {
		return &raster.Plane{Width: 7, Height: 3, Pix: slices.Clip(slices.Repeat([]float32{v}, 21))}
	}
	own := &raster.Field{Orientation: plane(0), Coherence: plane(1), Evidence: plane(2), Second: plane(60), SecondCoherence: plane(1)}
	mean, colour := must(measure.Summarize(own, measure.Options{}))(t)[0].Mean, must(visualize.Hue(own, 0))(t).RGBAAt(6, 2)
	if !(math.Abs(mean-30) < 0.1) || colour != (color.RGBA{0, 255, 255, 255}) {
		t.Errorf("votes for 0 and 60 have the mean %v and the colour %v", mean, colour)
	}
}

func TestMisuseIsAnError(t *testing.T) {
	ctx, recipe, none := t.Context(), pipeline.Default(), pipeline.Disturbance{}
	pool, closed := pipeline.NewPool(2, 0), pipeline.NewPool(2, 0)
	closed.Close()
	info := raster.Info{Width: 50, Height: 40, Narrow: true}
	page, broken := must(pool.Prepare(ctx, stripes{info: info}, nil, none))(t), must(pool.Prepare(ctx, stripes{info: info}, stripes{info, true}, none))(t)
	partial := &pipeline.Field{Orientation: raster.NewPlane(50, 40), Coherence: raster.NewPlane(50, 40), Evidence: raster.NewPlane(50, 40)}
	check(t, pool.Estimate(ctx, partial, page, recipe))
	for name, err := range map[string]error{
		"a nil image":               errorOf(pipeline.Estimate(ctx, nil, recipe)),
		"a nil *image.Gray":         errorOf(pipeline.Estimate(ctx, (*image.Gray)(nil), recipe)),
		"an image with no pixels":   errorOf(pipeline.Estimate(ctx, &image.Gray{Rect: image.Rect(0, 0, 99, 99)}, recipe)),
		"a zero recipe":             errorOf(pipeline.Estimate(ctx, mesh(9, 9), pipeline.Recipe{})),
		"a negative aspect":         errorOf(pool.Prepare(ctx, raster.WithPixelAspect(stripes{info: info}, -1), nil, none)),
		"a short plane":             errorOf(pool.Prepare(ctx, &raster.Plane{Width: 9, Height: 9}, nil, none)),
		"a nil plane as the mask":   errorOf(pool.Prepare(ctx, stripes{info: info}, (*raster.Plane)(nil), none)),
		"a closed pool":             closed.Estimate(ctx, new(pipeline.Field), page, recipe),
		"a nil pool":                (*pipeline.Pool)(nil).Estimate(ctx, new(pipeline.Field), page, recipe),
		"a zero page":               pool.Estimate(ctx, new(pipeline.Field), new(pipeline.Prepared), recipe),
		"a nil field":               pool.Estimate(ctx, nil, page, recipe),
		"a field of another size":   pool.Estimate(ctx, &pipeline.Field{Orientation: raster.NewPlane(9, 9)}, page, recipe),
		"a field beside the page":   pool.Estimate(ctx, &pipeline.Field{Rect: image.Rect(45, 0, 55, 9)}, page, recipe),
		"a source that panics":      errorOf(pool.Prepare(ctx, stripes{info, true}, nil, none)),
		"a mask that panics":        pool.Estimate(ctx, new(pipeline.Field), broken, recipe),
		"a sweep with no visitor":   pool.Sweep(ctx, page, recipe, info.Bounds(), nil),
		"a zero row":                errorOf(new(pipeline.Row).Decode(nil, true)),
		"a summary of nothing":      errorOf(measure.Summarize(nil, measure.Options{})),
		"a summary with no seconds": errorOf(measure.Summarize(partial, measure.Options{Vote: measure.Uniform})),
		"a negative cell":           errorOf(measure.Vectors(partial, measure.Options{Cell: -1})),
		"a map of a zero field":     errorOf(visualize.Hue(new(raster.Field), 0)),
		"an overlay of no picture":  errorOf(visualize.Overlay(&raster.Field{Orientation: partial.Orientation, Coherence: partial.Coherence, Evidence: partial.Evidence}, 0)),
		"a run with no evidence":    visualize.Painter{}.Hue(image.NewRGBA(info.Bounds()), raster.Run{Orientation: []float32{1}}),
		"a zero decoder":            errorOf(new(decoders.Decoder).Decode(raster.NewRows(9, 4), 4, false)),
		"encoding no rows":          errorOf(channels.EncodeRow(raster.Rows{}, 4, 9, 1)),
		"rotating nothing":          errorOf(raster.Load(filters.AddNoise(filters.Rotate(nil, 3), 1, 1))),
		"rotating by NaN":           errorOf(raster.Load(filters.Rotate(raster.NewPlane(9, 9), math.NaN()))),
		"a zero dataset":            errorOf(new(imageio.Dataset).Source(0, raster.Luma)),
		"a zero stack":              new(imageio.StackWriter).WriteRows(0, 0, 0, nil),
		"a zero template":           errorOf(cbp.Solve(ctx, make([]float64, 99), cbp.Options{Templates: []*cbp.Template{{}}})),
		"a zero solver":             errorOf(new(cbp.Solver).Solve(ctx, make([]float64, 99))),
		"a zero scanner":            errorOf(new(cbp.Scanner).Scan(ctx, make([]float64, 99))),
	} {
		if err == nil {
			t.Errorf("%s gives no error", name)
		}
	}
}
