package volume_test

import (
	"context"
	"fmt"
	"log"

	"github.com/orientpipe/orientpipe/samples/solids"
	"github.com/orientpipe/orientpipe/volume"
)

func ExampleEstimate() {
	fibres := solids.Parallel(1, 40, 2, [3]float64{0.8, 0, 0.6}).AddNoise(1, 0.1)

	field, summary, err := volume.Estimate(context.Background(), volume.FromSamples(fibres.Samples, fibres.Size), volume.Recipe{})
	if err != nil {
		log.Fatal(err)
	}
	_, elevation := volume.AnglesOf(summary.Axis)
	fmt.Printf("%s of order %.1f that rise at %.0f°\n", summary.Structure, summary.Order, elevation)
	fmt.Printf("z of the axis in the middle: %.1f\n", field.At(volume.Axis, volume.Point{20, 20, 20})[volume.Z])
	// Output:
	// fibres of order 1.0 that rise at 37°
	// z of the axis in the middle: 0.6
}
