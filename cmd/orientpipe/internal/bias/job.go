package bias

import (
	"context"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// result is the stored record of one photo. Its outcomes go by noise, then channel count, then decoder.
type result struct {
	Outcomes []outcome
	Message  string
}

// NewJob checks the settings, and returns the work for a batch.
func NewJob(s Settings) (batch.Job, error) {
	if err := s.settle(); err != nil {
		return batch.Job{}, err
	}
	return pages.OnImages(batch.Job{Settings: s, ReadsPart: true, Process: s.process}), nil
}

func (s *Settings) process(ctx context.Context, task *batch.Task) (any, error) {
	file, err := imageio.Open(task.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	var r result
	if len(file.Pages) > 1 {
		r.Message = fmt.Sprintf("only the first of its %d pages was measured", len(file.Pages))
		task.Notef("%s", r.Message)
	}
	page := file.Pages[0]
	own := *s
	if own.Estimator, err = s.InPixels(page); err != nil {
		return nil, err
	}
	e, err := newExperiment(&own, task.Name, page.Width, page.Height)
	if err != nil {
		return nil, err
	}
	release, err := task.Pool.Reserve(ctx, page.Memory+4*int64(page.Width)*int64(page.Height)+e.memory())
	if err != nil {
		return nil, err
	}
	defer release()
	src, err := file.Source(0, raster.Luma)
	if err != nil {
		return nil, err
	}
	photo, err := raster.Load(src)
	if err != nil {
		return nil, err
	}
	if r.Outcomes, err = e.run(ctx, task.Pipeline(), photo, task.Progress); err != nil || !task.Report() {
		return r, err
	}
	sheet, err := e.sideBySide(ctx)
	if err != nil {
		return nil, err
	}
	return r, task.WriteFile(mapsSuffix, func(w io.Writer) error { return pngstream.Write(w, sheet) })
}

func (e *experiment) run(ctx context.Context, pool *pipeline.Pool, photo *raster.Plane, progress func(float64)) ([]outcome, error) {
	e.pool, e.photo = pool, photo
	if err := e.makeReferences(ctx); err != nil {
		return nil, err
	}
	var all []outcome
	for i, noise := range e.Noise {
		outcomes, err := e.sweep(ctx, noise, func(done float64) { progress((float64(i) + done) / float64(len(e.Noise))) })
		if err != nil {
			return nil, err
		}
		all = append(all, outcomes...)
	}
	return all, nil
}

const mapsSuffix = ".decoders.png"

// sideBySide paints the middle of the first rotation with every decoding.
func (e *experiment) sideBySide(ctx context.Context) (*image.RGBA, error) {
	const side = 256
	noise := e.Noise[e.shownNoise()]
	page, err := e.pool.Prepare(ctx, e.photo, nil, e.disturbance(noise, 0))
	if err != nil {
		return nil, err
	}
	exposure, err := visualize.Meter(raster.Provenance{Picture: page.Picture(), Weight: e.Weight})
	if err != nil {
		return nil, err
	}
	area := image.Rect(-side/2, -side/2, side/2, side/2).Add(image.Pt(int(e.centreX), int(e.centreY))).Intersect(e.square)
	tiles := make([]thumbnail.Tile, len(e.decodings))
	maps := make([]*image.RGBA, len(tiles))
	for i, d := range e.decodings {
		maps[i] = image.NewRGBA(area)
		tiles[i] = thumbnail.Tile{Image: maps[i], Name: d.Decoder, Detail: fmt.Sprint(d.Channels, " channels")}
		if d.Decoder == Control {
			tiles[i].Detail = "the control"
		}
	}
	// Full saturation and generous brightness make banding easier to see.
	fullColour := slices.Repeat([]float32{1}, side)
	exposure.Evidence /= 4
	err = schedule.Each(ctx, e.scheduler(), schedule.Parts{Count: 1}, func(ctx context.Context, _ int) error {
		return e.decodeAll(ctx, page, area, visitor{wants: everyRow, take: func(which int, run raster.Run, _ *decoders.Decoder) {
			run.Coherence = fullColour[:run.Len()]
			_ = visualize.Painter{Exposure: exposure}.Hue(maps[which], run) // a decoded run has all its rows
		}})
	})
	return thumbnail.ContactSheet(fmt.Sprintf("%s at noise %v", e.name, noise), tiles, side), err
}
