package outputs

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	const summary = "the angle to --relative-to, as an overlay and in degrees"
	register(Output{
		Name: "relative", Summary: summary, rank: 4, NeedsReference: true, Previewed: true,
		start: func(p *pass, dst Rendered) sink {
			return p.relative(func(run raster.Run) error { return p.Painter.Overlay(dst.Picture, run) })
		},
	})
	register(Output{
		Name: "relative", Summary: summary, rank: 17, NeedsReference: true, Planes: onePlane,
		start: func(p *pass, dst Rendered) sink {
			return p.relative(func(run raster.Run) error {
				copy(p.under(run, dst.Planes[0]), run.Orientation)
				return nil
			})
		},
	})
}

// relative returns a sink that hands on each run with its orientations less the reference's.
func (p *pass) relative(take func(raster.Run) error) sink {
	if p.reference == nil && p.Setup.Reference != nil {
		p.reference = new(measure.ReferenceGrid)
		p.reference.Load(p.Setup.Reference, p.area)
	}
	angles := make([]float32, kernel.Pad(p.area.Dx()))
	buffer.Fill(angles, float32(math.NaN()))
	return sink{take: func(_ *pipeline.Row, run raster.Run) error {
		if p.reference != nil {
			p.reference.Subtract(angles, run.Orientation, run.X, run.Y)
		}
		run.Orientation = angles[:run.Len()]
		return take(run)
	}}
}
