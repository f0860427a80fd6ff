package decoders_test

import (
	"fmt"
	"log"
	"math"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/raster"
)

// One pixel sees mostly 20 degrees, and some -60. The population vector lands where nothing runs.
func ExampleDecoder_Decode() {
	const n = 9
	vector := raster.Rows{Data: make([]float32, n), Count: n, Stride: 1}
	for j := range vector.Data {
		tuning := func(degrees float64) float64 { return channels.Basis(math.Remainder(degrees*n/180-float64(j), n)) }
		vector.Data[j] = float32(tuning(20) + 0.6*tuning(-60))
	}
	for _, name := range []string{"ml", "vector"} {
		decoder, err := decoders.New(name, n)
		if err != nil {
			log.Fatal(err)
		}
		run, err := decoder.Decode(vector, 1, false)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.0f degrees\n", name, run.Orientation[0])
	}
	// Output:
	// ml: 20 degrees
	// vector: 7 degrees
}
