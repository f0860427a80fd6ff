package pipeline_test

import (
	"math"
	"testing"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

func preset(t testing.TB, name string) pipeline.Recipe {
	t.Helper()
	recipe, err := pipeline.Preset(name)
	if err != nil {
		t.Fatal(err)
	}
	return recipe
}

// setup is what a test may vary besides the picture and the recipe.
type setup struct {
	pipeline.Disturbance
	mask    raster.Source
	workers int
	memory  int64
}

func (s setup) estimate(t testing.TB, src raster.Source, recipe pipeline.Recipe) *pipeline.Field {
	t.Helper()
	pool := pipeline.NewPool(s.workers, s.memory)
	defer pool.Close()
	page, err := pool.Prepare(t.Context(), src, s.mask, s.Disturbance)
	if err != nil {
		t.Fatal(err)
	}
	info := src.Info()
	field := newField(info.Width, info.Height)
	field.Second = raster.NewPlane(info.Width, info.Height)
	if err := pool.Estimate(t.Context(), field, page, recipe); err != nil {
		t.Fatal(err)
	}
	return field
}

func estimate(t testing.TB, src raster.Source, recipe pipeline.Recipe) *pipeline.Field {
	t.Helper()
	return setup{}.estimate(t, src, recipe)
}

// apart returns the angle between two orientations, or NaN.
func apart(got float32, want float64) float64 {
	return math.Abs(samples.Difference(float64(got), want))
}

func isNaN(v float32) bool { return math.IsNaN(float64(v)) }

func countNaN(p *raster.Plane) (count int) {
	for _, v := range p.Pix {
		if isNaN(v) {
			count++
		}
	}
	return count
}

// worst returns the largest error among the pixels that have an estimate.
func worst(p *raster.Plane, want float64) (largest float64) {
	for _, v := range p.Pix {
		if !isNaN(v) {
			largest = max(largest, apart(v, want))
		}
	}
	return largest
}

func newField(width, height int) *pipeline.Field {
	plane := func() *raster.Plane { return raster.NewPlane(width, height) }
	return &pipeline.Field{Orientation: plane(), Coherence: plane(), Evidence: plane()}
}

func errorOf(t testing.TB, scene samples.Scene, recipe pipeline.Recipe) float64 {
	t.Helper()
	return scene.MeanError(estimate(t, scene.Image, recipe).Orientation)
}
