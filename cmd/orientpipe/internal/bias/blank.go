package bias

import (
	"context"
	"errors"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

var errOnlyNoise = errors.New("too flat to measure: it holds nothing but noise")

// checkStructure refuses a blank frame, whose sensor noise gives every pixel an orientation.
// Noise fades from fine scales to coarse ones and has little coherence. A photo lacks at least one of those marks.
func (e *experiment) checkStructure(ctx context.Context) error {
	const fine, coarse, mostFaded, mostCoherent, sampledSide = 4, 16, 0.3, 0.3, 512
	if !(contrastAt(e.photo, coarse) < mostFaded*contrastAt(e.photo, fine)) {
		return nil
	}
	page, err := e.pool.Prepare(ctx, e.photo, nil, pipeline.Disturbance{AsIs: true})
	if err != nil {
		return err
	}
	recipe, _ := pipeline.Preset(Control)
	middle := image.Rect(-sampledSide/2, -sampledSide/2, sampledSide/2, sampledSide/2).Add(image.Pt(int(e.centreX), int(e.centreY)))
	field := &pipeline.Field{Rect: middle.Intersect(e.square)}
	if err := e.pool.Estimate(ctx, field, page, recipe); err != nil {
		return err
	}
	var excess float64
	for _, coherence := range field.Coherence.Pix {
		if !math.IsNaN(float64(coherence)) {
			excess += float64(coherence) - mostCoherent
		}
	}
	if excess < 0 {
		return errOnlyNoise
	}
	return nil
}

// contrastAt returns the mean square of a chequered difference of four blocks, to which shading and banding add nothing.
func contrastAt(p *raster.Plane, side int) float64 {
	columns := p.Width / side
	above, blocks := make([]float64, columns), make([]float64, columns)
	var sum, count float64
	for row := range p.Height / side {
		clear(blocks)
		for y := row * side; y < (row+1)*side; y++ {
			for x, v := range p.Row(y)[:columns*side] {
				blocks[x/side] += float64(v)
			}
		}
		for x := 1; x < columns && row > 0; x++ {
			if d := (blocks[x] - blocks[x-1] - above[x] + above[x-1]) / float64(side*side); d-d == 0 {
				sum, count = sum+d*d, count+1
			}
		}
		above, blocks = blocks, above
	}
	return sum / count
}
