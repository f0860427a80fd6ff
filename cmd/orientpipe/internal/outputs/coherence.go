package outputs

import "github.com/orientpipe/orientpipe/raster"

func init() {
	register(Output{
		Name: "coherence", Summary: "1 for a single orientation, and 0 where all are alike", rank: 13, Planes: onePlane,
		start: copying(func(run raster.Run) []float32 { return run.Coherence }),
	})
}
