package outputs

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// Renderer renders one page with one recipe. It is safe for concurrent use.
type Renderer struct {
	// Setup is what the page's measures are started with.
	Setup measure.Setup
	// Painter needs its Exposure, from visualize.Meter, before any picture is rendered.
	Painter visualize.Painter

	pool   *pipeline.Pool
	page   *pipeline.Prepared
	recipe pipeline.Recipe
}

// NewRenderer returns a renderer whose Painter is still zero.
func NewRenderer(pool *pipeline.Pool, page *pipeline.Prepared, recipe pipeline.Recipe, options measure.Options) (*Renderer, error) {
	provenance, err := page.Provenance(recipe)
	if err != nil {
		return nil, err
	}
	setup := measure.Setup{Options: options, Provenance: provenance, Bounds: provenance.Picture.Info().Bounds()}
	return &Renderer{Setup: setup, pool: pool, page: page, recipe: recipe}, nil
}

// Request is what to make of a rectangle of the page, all in one sweep.
type Request struct {
	Area     image.Rectangle
	Outputs  []*Output
	Measures []*measure.Kind
	// Visit, if set, sees the runs of the area, which may lack their second orientations.
	Visit func(raster.Run) error
}

// Result answers a Request, in the same order.
type Result struct {
	Outputs  []Rendered
	Measures []measure.Accumulator
}

// pass is one sweep, with everything that it feeds.
type pass struct {
	*Renderer
	area     image.Rectangle
	measures []passMeasure
	// second says that something needs the second orientations.
	second bool
	// reference covers the area, once an output has needed it.
	reference *measure.ReferenceGrid
}

type passMeasure struct {
	kind *measure.Kind
	area image.Rectangle
	measure.Accumulator
}

// measure returns the accumulator of a measure over an area, which outputs and the request share.
func (p *pass) measure(kind *measure.Kind, area image.Rectangle) measure.Accumulator {
	for _, m := range p.measures {
		if m.kind == kind && m.area == area {
			return m.Accumulator
		}
	}
	p.second = p.second || kind.UsesSecond(p.Setup)
	p.measures = append(p.measures, passMeasure{kind, area, kind.Start(p.Setup, area)})
	return p.measures[len(p.measures)-1].Accumulator
}

// under returns a run's place in a plane of the area.
func (p *pass) under(run raster.Run, plane raster.Plane) []float32 {
	return plane.Row(run.Y - p.area.Min.Y)[run.X-p.area.Min.X:][:run.Len()]
}

// canvases is the memory of the outputs of one request, which lasts from one to the next.
type canvases struct {
	outputs       []canvas
	picture, mask raster.Window
}

type canvas struct {
	pixels  []byte
	numbers []float32
}

func (c *canvases) blank(nth int, o *Output, p *pass) (r Rendered) {
	c.outputs = append(c.outputs, make([]canvas, max(0, nth+1-len(c.outputs)))...)
	memory, width, height := &c.outputs[nth], p.area.Dx(), p.area.Dy()
	if o.IsPicture() {
		stride := 4 * kernel.RowStride(width)
		return Rendered{Picture: &image.RGBA{Pix: buffer.Resize(&memory.pixels, stride*height), Stride: stride, Rect: p.area}}
	}
	numbers := buffer.Resize(&memory.numbers, o.Planes(p.recipe)*width*height)
	for i := range o.Planes(p.recipe) {
		r.Planes = append(r.Planes, raster.Plane{Width: width, Height: height, Pix: numbers[i*width*height:][:width*height]})
	}
	return r
}

// Parts describes the rendering of the outputs over those bands.
func (r *Renderer) Parts(bands []image.Rectangle, outputs []*Output) schedule.Parts {
	const pictureBytes = 4 + 3 // the pixels, and the same compressed
	// The statistics read the mask again, and the picture too if they must change it.
	perPixel := 4
	if r.Setup.Mask != nil {
		perPixel += 4
	}
	for _, o := range outputs {
		if o.IsPicture() {
			perPixel += pictureBytes
		} else {
			perPixel += 4 * o.Planes(r.recipe)
		}
	}
	return schedule.Sweeps(bands, r.Setup.Overlap, r.recipe.Channels, perPixel)
}

// Render works on the caller's goroutine, and hands the result to use. Its outputs last only until that returns.
// A pixel is the same in any rectangle.
func (r *Renderer) Render(ctx context.Context, request Request, use func(Result) error) error {
	return schedule.WithScratch((*schedule.Pool)(r.pool), func(memory *canvases) error {
		p := &pass{Renderer: r, area: request.Area.Intersect(r.Setup.Bounds)}
		if slices.Contains(request.Measures, measure.Statistics) && !p.area.Empty() {
			if err := p.hold(memory); err != nil {
				return err
			}
		}
		var result Result
		var sinks []sink
		for _, kind := range request.Measures {
			result.Measures = append(result.Measures, p.measure(kind, p.area))
		}
		for i, o := range request.Outputs {
			p.second = p.second || o.NeedsSecond
			result.Outputs = append(result.Outputs, memory.blank(i, o, p))
			sinks = append(sinks, o.start(p, result.Outputs[i]))
		}
		if request.Visit != nil {
			sinks = append(sinks, sink{take: func(_ *pipeline.Row, run raster.Run) error { return request.Visit(run) }})
		}
		if err := p.sweep(ctx, sinks); err != nil {
			return err
		}
		return use(result)
	})
}

// hold reads the area once for the map and the statistics. Whatever needs more than its margin reads that itself.
func (p *pass) hold(memory *canvases) (err error) {
	own, margin := *p.Renderer, 40 // the reach of the statistics, which is more than that of a pyramid's finest level
	if !p.Setup.Multiscale {
		margin = max(margin, p.Setup.Reach)
	}
	if own.page, err = p.page.Holding(&memory.picture, &memory.mask, p.area.Inset(-margin)); err == nil {
		own.Setup.Picture, own.Setup.Mask, p.Renderer = own.page.Picture(), own.page.Mask(), &own
	}
	return err
}

func (p *pass) sweep(ctx context.Context, sinks []sink) error {
	needed := p.area
	for _, m := range p.measures {
		needed = needed.Union(m.Needs())
	}
	err := p.pool.Sweep(ctx, p.page, p.recipe, needed, func(row *pipeline.Row) error {
		run, err := row.Decode(nil, p.second)
		for _, m := range p.measures {
			m.Add(run)
		}
		run = run.Within(p.area)
		for i := 0; i < len(sinks) && err == nil && run.Len() > 0; i++ {
			err = sinks[i].take(row, run)
		}
		return err
	})
	for _, m := range p.measures {
		err = cmp.Or(err, m.Finish())
	}
	for _, s := range sinks {
		if s.finish != nil && err == nil {
			s.finish()
		}
	}
	return err
}
