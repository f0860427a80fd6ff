package view

import (
	"fmt"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// scene is a level of a view, ready to be rendered with some settings.
type scene struct {
	*outputs.Renderer
	page   *pipeline.Prepared
	recipe pipeline.Recipe
	rotate float64
}

// scene returns that of a request. A reduced level is a preview, in which lengths and noise shrink with the picture.
func (s *Server) scene(r *request, v shown, level int, relative bool) (c scene, err error) {
	d, side := v.Disturbance(), float64(int(1)<<level)
	// A slider cancels its requests all the time, and the next ones would need this too.
	if c.page, err = v.survey(s.ctx, level, d.AsIs); err != nil {
		return c, err
	}
	var drawn maps.Drawn
	if relative {
		if drawn, err = s.drawn(v); err != nil {
			return c, err
		}
	}
	placed, err := v.placed.get(fmt.Sprint(relative, d.Rotate, r.live.RelativeTo, r.live.Cell, drawn.Outlines), func() (*maps.Placed, error) {
		return v.Place(maps.Drawn{Outlines: drawn.Outlines}, relative)
	})
	if err != nil {
		return c, err
	}
	mask, options := reduce(placed.Mask, level, true), placed.Options
	if c.recipe, c.rotate = v.Recipe, d.Rotate; level > 0 {
		const leastSigma = 1.5
		if d.Noise, c.recipe.Presmooth, options.Cell = d.Noise/side, c.recipe.Presmooth/side, 0; c.recipe.Sigma != pipeline.Auto {
			c.recipe.Sigma = max(c.recipe.Sigma/side, min(c.recipe.Sigma, leastSigma))
		}
		if options.Reference != nil {
			options.Reference = reducedReference{options.Reference, side}
		}
		if mask != nil { // the file's own pyramid may round its sizes up
			mask = stretched{mask, c.page.Picture().Info()}
		}
	}
	if c.page, err = c.page.With(mask, d); err != nil {
		return c, err
	}
	c.Renderer, err = outputs.NewRenderer((*pipeline.Pool)(s.pool), c.page, c.recipe, options)
	return c, err
}

// expose sets the painter, as map would and then by the page's contrast controls.
func (c scene) expose(r *request, v shown, level int) error {
	key := fmt.Sprint(level, v.Disturbance(), c.recipe.Weight, c.Setup.Multiscale)
	exposure, err := v.exposures.get(key, func() (visualize.Exposure, error) { return visualize.Meter(c.Setup.Provenance) })
	span := exposure.White - exposure.Black
	exposure.Black += span * float32(r.number("black", 0))
	exposure.White += span * float32(r.number("white", 1)-1)
	exposure.Evidence /= float32(math.Exp2(r.number("brightness", 0)))
	c.Painter = visualize.Painter{Colormap: r.live.Wheel(), Exposure: exposure}
	return err
}

// stretched gives a mask the size of its picture. What it lacks is in no region.
type stretched struct {
	raster.Source
	picture raster.Info
}

func (s stretched) Info() raster.Info { return s.picture }

func (s stretched) Read(area image.Rectangle, dst []float32, stride int) error {
	for y := range area.Dy() {
		clear(dst[y*stride:][:area.Dx()])
	}
	if area = area.Intersect(s.Source.Info().Bounds()); area.Empty() {
		return nil
	}
	return s.Source.Read(area, dst, stride)
}
