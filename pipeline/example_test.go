package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"math"
	"os"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/visualize"
)

func ExampleEstimate() {
	stripes := image.NewGray(image.Rect(0, 0, 64, 64)) // like "/"
	for y := range 64 {
		for x := range 64 {
			stripes.SetGray(x, y, color.Gray{Y: uint8(128 + 100*math.Sin(float64(x+y)/3))})
		}
	}

	field, err := pipeline.Estimate(context.Background(), stripes, pipeline.Default())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f degrees, coherence %.1f\n", field.Orientation.At(32, 32), field.Coherence.At(32, 32))
	// Output: 45 degrees, coherence 1.0
}

// Three calls give the numbers and the picture of `orientpipe map`.
func Example() {
	ctx := context.Background()
	file, err := os.Open("../samples/grating.png")
	if err != nil {
		log.Fatal(err)
	}
	img, err := png.Decode(file)
	if err := errors.Join(err, file.Close()); err != nil {
		log.Fatal(err)
	}

	field, err := pipeline.Estimate(ctx, img, pipeline.Default())
	if err != nil {
		log.Fatal(err)
	}
	summaries, err := measure.Summarize(field, measure.Options{})
	if err != nil {
		log.Fatal(err)
	}
	picture, err := visualize.Hue(field, visualize.OrientationJ)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.0f degrees, order %.1f, in a map of %v\n", summaries[0].Mean, summaries[0].Order, picture.Rect.Size())
	// Output: mean 30 degrees, order 1.0, in a map of (160,120)
}

// A pool is shared by any number of pictures. Here it finds both families of fibres in a noisy mesh.
func ExamplePool_Estimate() {
	ctx := context.Background()
	pool := pipeline.NewPool(0, 0)
	defer pool.Close()

	mesh := samples.Crossing(128, 20, -50, 16).Image
	page, err := pool.Prepare(ctx, mesh, nil, pipeline.Disturbance{Noise: 0.002, Seed: 1})
	if err != nil {
		log.Panic(err)
	}
	recipe, err := pipeline.Preset("crossings")
	if err != nil {
		log.Panic(err)
	}
	field := &pipeline.Field{Orientation: raster.NewPlane(128, 128), Second: raster.NewPlane(128, 128)}
	if err := pool.Estimate(ctx, field, page, recipe); err != nil {
		log.Panic(err)
	}
	a, b := field.Orientation.At(64, 64), field.Second.At(64, 64)
	fmt.Printf("%.0f and %.0f degrees\n", max(a, b), min(a, b))
	// Output: 20 and -50 degrees
}
