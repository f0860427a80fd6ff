package outputs

import (
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Output{
		Name: "scale", Summary: "the sigma in pixels at which each pixel was measured", rank: 16, Planes: onePlane,
		start: func(p *pass, dst Rendered) sink {
			return sink{take: func(row *pipeline.Row, run raster.Run) error {
				return row.CopyScale(p.under(run, dst.Planes[0]), run.X)
			}}
		},
	})
}
