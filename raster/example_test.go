package raster_test

import (
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/orientpipe/orientpipe/raster"
)

func ExampleFromImage() {
	img := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	img.Set(0, 0, color.NRGBA{R: 200, G: 100, A: 255}) // and the other pixel is transparent

	red, err := raster.Load(raster.FromImage(img, raster.Red))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(red.Row(0))
	// Output: [200 NaN]
}
