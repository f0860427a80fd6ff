package outputs

import (
	"image"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Output{Name: measure.Grid.Name, Summary: "a line for each cell of a grid, and two where fibres cross", rank: 3, start: startVectors})
}

func startVectors(p *pass, dst Rendered) sink {
	grid := p.measure(measure.Grid, cellsDrawnIn(p.area, p.Setup))
	return sink{
		take:   func(_ *pipeline.Row, run raster.Run) error { return p.Painter.Backdrop(dst.Picture, run) },
		finish: func() { p.Painter.Glyphs(dst.Picture, measure.Records[measure.Vector](grid), p.Setup) },
	}
}

// cellsDrawnIn returns an area that holds the first pixel of every cell whose glyph can reach into area.
// Those are the cells that it touches, and any next to them that the page's edge cuts short.
func cellsDrawnIn(area image.Rectangle, setup measure.Setup) image.Rectangle {
	cell := setup.CellSize()
	end := func(at, edge int) int {
		if next := (at + cell - 1) / cell * cell; edge-next < cell {
			return edge
		}
		return at
	}
	return image.Rectangle{area.Min.Div(cell).Mul(cell), image.Pt(end(area.Max.X, setup.Bounds.Max.X), end(area.Max.Y, setup.Bounds.Max.Y))}
}
