package outputs

import (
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
	return sink{take: func(row *pipeline.Row, run raster.Run) error {
		for j, plane := range dst.Planes {
			if err := row.CopyChannel(p.under(run, plane), j, run.X); err != nil {
				return err
			}
		}
		return nil
	}}
}
