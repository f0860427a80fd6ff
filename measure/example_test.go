package measure_test

import (
	"context"
	"fmt"
	"log"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// Each value of a mask is a region, with a summary of its own.
func ExampleSummarize() {
	picture, mask := samples.Grating(128, 64, 20, 9).Image, raster.NewPlane(128, 64)
	right := samples.Grating(128, 64, -50, 9).Image
	for y := range 64 {
		copy(picture.Row(y)[64:], right.Row(y)[64:])
		for x := range 50 {
			mask.Row(y)[x], mask.Row(y)[127-x] = 1, 2
		}
	}

	ctx, field := context.Background(), new(pipeline.Field)
	var pool pipeline.Pool
	page, err := pool.Prepare(ctx, picture, mask, pipeline.Disturbance{})
	if err != nil {
		log.Fatal(err)
	}
	if err := pool.Estimate(ctx, field, page, pipeline.Default()); err != nil {
		log.Fatal(err)
	}
	regions, err := measure.Summarize(field, measure.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range regions {
		fmt.Printf("region %v runs at %.0f degrees\n", r.Label, r.Mean)
	}
	// Output:
	// region 1 runs at 20 degrees
	// region 2 runs at -50 degrees
}
