package filters_test

import (
	"fmt"
	"image"
	"log"
	"math"

	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// Two stages make the classical structure tensor.
func ExampleAverage() {
	stripes := raster.NewReader(samples.Grating(64, 64, 30, 10).Image)
	tensor := filters.Average(filters.Scharr5.Squared(stripes, nil), 3)

	if err := tensor.Start(image.Rect(32, 32, 33, 33)); err != nil {
		log.Fatal(err)
	}
	planes := tensor.Next(raster.Rows{})
	re, im := float64(planes.Row(0)[0]), float64(planes.Row(1)[0])
	fmt.Printf("%.1f degrees\n", math.Atan2(im, re)*90/math.Pi)
	// Output: 30.0 degrees
}
