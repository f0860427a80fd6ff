package mats_test

import (
	"fmt"
	"math/cmplx"

	"github.com/orientpipe/orientpipe/samples/mats"
)

func ExampleNuisances() {
	mat, nuisance := mats.New(30, 0.7, 1), mats.Nuisances()[0]
	info := nuisance.Draw(mat).Image.Info()
	fmt.Printf("%s: %d x %d pixels, order %.1f\n", nuisance.Name, info.Width, info.Height, cmplx.Abs(mat.Truth()))
	// Output: plain: 512 x 512 pixels, order 0.7
}
