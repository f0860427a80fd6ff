package bias

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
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
	size := own.sampleSize(page.Width, page.Height)
	e, err := newExperiment(&own, task.Name, size.X, size.Y)
	if err != nil {
		return nil, err
	}
	if size.X != page.Width {
		r.Message = strings.TrimPrefix(fmt.Sprintf("%s; measured on %d patches of it", r.Message, patchesEach*patchesEach), "; ")
	}
	release, err := task.Pool.Reserve(ctx, page.Memory+4*int64(size.X)*int64(size.Y)+e.memory())
	if err != nil {
		return nil, err
	}
	defer release()
	src, err := file.Source(0, raster.Luma)
	if err != nil {
		return nil, err
	}
	photo, err := loadSample(src, size)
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
	if err := e.checkStructure(ctx); err != nil {
		return nil, err
	}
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
