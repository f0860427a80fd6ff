package outputs

import (
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Output{
		Name: "channels", Summary: "the averaged channels, a plane each", rank: 15,
		Planes: func(r pipeline.Recipe) int { return r.Channels }, start: startChannels,
	})
}

func startChannels(p *pass, dst Rendered) sink {
	var whole []float32
	return sink{take: func(row *pipeline.Row, run raster.Run) error {
		buffer.Resize(&whole, row.Width)
		for j, plane := range dst.Planes {
			if err := row.CopyChannel(whole, j); err != nil {
				return err
			}
			copy(p.under(run, plane), whole[run.X-row.X:])
		}
		return nil
	}}
}
