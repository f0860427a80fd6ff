package outputs

import "github.com/orientpipe/orientpipe/raster"

func init() {
	register(Output{
		Name: "orientation", Summary: "the angle in degrees", rank: 11, Planes: onePlane,
		start: copying(func(run raster.Run) []float32 { return run.Orientation }),
	})
}
