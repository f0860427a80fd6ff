// Command inmemory times the library from a float32 picture in memory to three planes in memory,
// on one worker. It prints the least seconds of several runs.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	preset := flag.String("preset", "default", "the recipe")
	decoder := flag.String("decoder", "", "another decoder than the preset's")
	sigma := flag.Float64("sigma", 0, "another sigma than the preset's")
	channels := flag.Int("channels", 0, "another channel count than the preset's")
	repeat := flag.Int("repeat", 5, "the number of runs after the first")
	var disturbance pipeline.Disturbance
	flag.Float64Var(&disturbance.Rotate, "rotate", 0, "degrees to rotate by")
	flag.Float64Var(&disturbance.Noise, "noise", 0, "noise to add")
	flag.Parse()
	recipe := must(pipeline.Preset(*preset))
	recipe.Sigma, recipe.Decoder, recipe.Channels = cmp.Or(*sigma, recipe.Sigma), cmp.Or(*decoder, recipe.Decoder), cmp.Or(*channels, recipe.Channels)

	picture := must(raster.Load(must(must(imageio.Open(flag.Arg(0))).Source(0, raster.Luma))))
	plane := func() *raster.Plane { return raster.NewPlane(picture.Width, picture.Height) }
	ctx, pool, field := context.Background(), pipeline.NewPool(1, 0), &pipeline.Field{Orientation: plane(), Coherence: plane(), Evidence: plane()}
	least := math.Inf(1)
	for range 1 + *repeat {
		start := time.Now()
		if err := pool.Estimate(ctx, field, must(pool.Prepare(ctx, picture, nil, disturbance)), recipe); err != nil {
			log.Fatal(err)
		}
		least = min(least, time.Since(start).Seconds())
	}
	fmt.Println(least)
}
