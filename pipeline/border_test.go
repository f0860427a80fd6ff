package pipeline_test

import (
	"math"
	"testing"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/samples/mats"
)

func TestAnEvenGratingHasEvenEvidence(t *testing.T) {
	grating := samples.Grating(sceneSide, sceneSide, 30, 9).Image
	cross := drawn(func(x, y int) float32 { return float32(max(0, 1-min(x/6%40, y/6%40))) })
	for _, name := range []string{"default", "paper", "tensor"} {
		recipe := preset(t, name)
		recipe.Sigma = 20
		want := estimate(t, grating, recipe).Evidence.At(160, 160)
		for _, mask := range []raster.Source{nil, cross} {
			for i, got := range (setup{mask: mask}).estimate(t, grating, recipe).Evidence.Pix {
				if (mask == nil || cross.Pix[i] > 0) && !(math.Abs(float64(got/want)-1) < 0.1) {
					t.Fatalf("%s, masked %v: pixel %d has %v, and the middle %v", name, mask != nil, i, got, want)
				}
			}
		}
	}
}

// The same mat is seen with square pixels, and with rows that are three times as finely sampled.
func TestLongPixelsAreMeasuredAtOneScale(t *testing.T) {
	const aspect, side = 3, 256
	whole := mats.New(0, 0, 4).Glowing(aspect*side, aspect*side, 300, 200, 4)
	square, long := raster.NewPlane(side, side), raster.NewPlane(aspect*side, side)
	for i := range long.Pix {
		long.Pix[i] = whole.At(i%long.Width, i/long.Width*aspect)
		square.Pix[i/aspect] = whole.At(i%long.Width/aspect*aspect, i/long.Width*aspect)
	}
	pool := pipeline.NewPool(1, 0)
	var fields [2]raster.Field
	for i, picture := range []raster.Source{square, raster.WithPixelAspect(long, aspect)} {
		page, err := pool.Prepare(t.Context(), picture, nil, pipeline.Disturbance{})
		if err != nil || pool.Estimate(t.Context(), &fields[i], page, pipeline.Default().Fixed()) != nil {
			t.Fatal("no estimate", err)
		}
	}
	var off float64
	for i, want := range fields[0].Orientation.Pix {
		if apart := apart(fields[1].Orientation.Pix[aspect*i], float64(want)); !math.IsNaN(apart) {
			off += apart / (side * side)
		}
	}
	summaries, err := measure.Summarize(&fields[1], measure.Options{Vote: measure.Uniform})
	if t.Logf("the maps are %.2f degrees apart", off); err != nil || off > 3 || summaries[0].Order > 0.08 {
		t.Errorf("the maps are %.2f degrees apart, and the summary is %+v, %v", off, summaries[0].Order, err)
	}
}
