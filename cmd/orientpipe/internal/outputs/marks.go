package outputs

import (
	"image"

	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Output{
		Name: "regions", Summary: "each region's outline, and a line along its mean as long as its order", rank: 5, Marks: measure.Statistics, Previewed: true,
		draw: func(r *Renderer, dst *image.RGBA, records []any) error {
			return r.Painter.Regions(dst, measure.Typed[measure.Summary](records), r.Setup)
		},
	})
	register(Output{
		Name: measure.Defects.Name, Summary: measure.Defects.Summary, rank: 6, Marks: measure.Defects, Previewed: true,
		draw: func(r *Renderer, dst *image.RGBA, records []any) error {
			r.Painter.Defects(dst, measure.Typed[measure.Defect](records), r.Setup)
			return nil
		},
	})
}

// Mark draws the whole page's records of an output's Marks over an area of the picture. It estimates nothing, and is otherwise like Render.
func (r *Renderer) Mark(area image.Rectangle, o *Output, records []any, use func(*image.RGBA) error) error {
	type scratch struct {
		canvases
		samples raster.Window
	}
	return schedule.WithScratch((*schedule.Pool)(r.pool), func(memory *scratch) error {
		dst := memory.blank(0, o, &pass{Renderer: r, area: area}).Picture
		err := memory.samples.Load(r.Setup.Picture, area)
		for y := area.Min.Y; y < area.Max.Y && err == nil; y++ {
			err = r.Painter.Backdrop(dst, raster.Run{X: area.Min.X, Y: y, Samples: memory.samples.From(area.Min.X, y)[:area.Dx()]})
		}
		if err == nil {
			err = o.draw(r, dst, records)
		}
		if err != nil {
			return err
		}
		return use(dst)
	})
}
