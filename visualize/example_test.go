package visualize_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"math"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/visualize"
)

func ExampleHue() {
	level := image.NewGray(image.Rect(0, 0, 100, 60)) // stripes at 0 degrees, which are cyan
	for i := range level.Pix {
		level.Pix[i] = uint8(128 + 100*math.Sin(float64(i/100)))
	}
	field, err := pipeline.Estimate(context.Background(), level, pipeline.Default())
	if err != nil {
		log.Fatal(err)
	}
	picture, err := visualize.Hue(field, visualize.OrientationJ)
	if err != nil {
		log.Fatal(err)
	}
	c := picture.RGBAAt(50, 30)
	fmt.Println(picture.Rect.Size(), c.R < 5 && c.G > 200 && c.B == c.G)
	// Output: (100,60) true
}
