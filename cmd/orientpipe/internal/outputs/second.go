package outputs

import "github.com/orientpipe/orientpipe/raster"

func init() {
	register(Output{
		Name: "second", Summary: "the angle of a crossing structure", rank: 12, Planes: onePlane, NeedsSecond: true,
		start: copying(func(run raster.Run) []float32 { return run.Second }),
	})
}
