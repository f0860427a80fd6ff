package pipeline_test

import (
	"fmt"
	"testing"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// tiled repeats a noisy patchwork, which is slow to make at full size.
func tiled(width, height int) *raster.Plane {
	const size = 256
	tile, plane := samples.Patchwork(size, size, 64, 1).WithNoise(0.5, 1).Image, raster.NewPlane(width, height)
	for y := range height {
		for x := 0; x < width; x += size {
			copy(plane.Row(y)[x:], tile.Row(y%size))
		}
	}
	return plane
}

// BenchmarkEstimate times a picture in memory to three planes in memory, on one worker.
func BenchmarkEstimate(b *testing.B) {
	run := func(name string, picture *raster.Plane, recipe pipeline.Recipe, d pipeline.Disturbance) {
		b.Run(name, func(b *testing.B) {
			pool := pipeline.NewPool(1, 0)
			defer pool.Close()
			field := newField(picture.Width, picture.Height)
			for b.Loop() {
				page, err := pool.Prepare(b.Context(), picture, nil, d)
				if err == nil {
					err = pool.Estimate(b.Context(), field, page, recipe)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(picture.Pix)), "ns/pixel")
		})
	}
	big, none := tiled(4000, 3000), pipeline.Disturbance{}
	with := func(name string, change func(*pipeline.Recipe)) pipeline.Recipe {
		recipe := preset(b, name)
		change(&recipe)
		return recipe
	}
	run("default", big, pipeline.Default(), none)
	run("sigma=3", big, pipeline.Default().Fixed(), none)
	run("paper-ml", big, with("paper", func(r *pipeline.Recipe) { r.Decoder = "ml" }), none)
	run("disturbed", big, pipeline.Default(), pipeline.Disturbance{Rotate: 33, Noise: 0.02})
	for _, sigma := range []float64{1, 2, 4, 8, 16, 32} {
		run(fmt.Sprint("tensor-sigma=", sigma), big, with("tensor", func(r *pipeline.Recipe) { r.Sigma = sigma }), none)
		run(fmt.Sprint("sigma=", sigma), big, with("default", func(r *pipeline.Recipe) { r.Sigma = sigma }), none)
	}
	for _, kind := range decoders.Kinds() {
		run("decoder="+kind.Name, big, with("default", func(r *pipeline.Recipe) { r.Decoder = kind.Name }), none)
	}
	for _, n := range []int{3, 5, 15, 31} {
		run(fmt.Sprint("channels=", n), big, with("default", func(r *pipeline.Recipe) { r.Channels = n }), none)
	}
	for _, size := range [][2]int{{64, 64}, {512, 512}, {1031, 997}, {37, 20000}} {
		run(fmt.Sprintf("size=%dx%d", size[0], size[1]), tiled(size[0], size[1]), pipeline.Default(), none)
	}
}
