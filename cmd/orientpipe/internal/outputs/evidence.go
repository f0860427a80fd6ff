package outputs

import (
	"math"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Output{Name: "evidence", Summary: "the gradient's strength, in the file's intensity units per pixel", rank: 14, Planes: onePlane, start: startEvidence})
}

func startEvidence(p *pass, dst Rendered) sink {
	unit := p.Setup.Picture.Info().Unit
	root := float32(math.Sqrt(unit)) // the unit itself may be beyond float32
	return sink{take: func(_ *pipeline.Row, run raster.Run) error {
		values := p.under(run, dst.Planes[0])
		copy(values, run.Evidence)
		for i := 0; unit != 1 && i < len(values); i++ {
			values[i] = values[i] * root * root
		}
		return nil
	}}
}
