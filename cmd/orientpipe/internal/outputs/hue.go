package outputs

import (
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Output{
		Name: "hue", Summary: "hue is orientation, saturation is coherence, and brightness shows the structure", rank: 1,
		start: func(p *pass, dst Rendered) sink {
			return sink{take: func(_ *pipeline.Row, run raster.Run) error { return p.Painter.Hue(dst.Picture, run) }}
		},
	})
}
