package outputs

import (
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Output{
		Name: "overlay", Summary: "the same colours over the picture's own brightness", rank: 2,
		start: func(p *pass, dst Rendered) sink {
			return sink{take: func(_ *pipeline.Row, run raster.Run) error { return p.Painter.Overlay(dst.Picture, run) }}
		},
	})
}
