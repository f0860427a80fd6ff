package visualize

import (
	"cmp"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
)

// Glyphs draws vectors over dst as anti-aliased lines in the colour of their orientation, with a dark edge that
// shows on any background. A line's length goes with the square root of its coherence. It stays within its cell,
// unless the field's edge cuts that short. Weak ones fade, so that noise in the background does not catch the eye.
func (p Painter) Glyphs(dst *image.RGBA, vectors []measure.Vector, setup measure.Setup) {
	info, _ := raster.Describe(setup.Picture)
	cell, opaqueFrom := float64(setup.CellSize()), float64(p.Exposure.Evidence)/4*cmp.Or(info.Unit, 1)
	radius := max(0.6, cell/20)
	longest := max(0.5, cell/2-radius-edge)
	for _, v := range vectors {
		opacity := 1.0
		if opaqueFrom > 0 {
			opacity = min(1, v.Evidence/opaqueFrom)
		}
		if opacity < 1.0/255 || dst == nil {
			continue
		}
		newSegment(v.X, v.Y, v.Orientation, longest*math.Sqrt(v.Coherence), info).draw(dst, radius, opacity, p.lineColour(v.Orientation))
	}
}

func (p Painter) lineColour(degrees float64) [3]float64 {
	const tint = 0.25 // of white, without which blue is lost on black
	red, green, blue := p.Colormap.At(degrees)
	return [3]float64{red + (1-red)*tint, green + (1-green)*tint, blue + (1-blue)*tint}
}
