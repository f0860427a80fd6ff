package maps

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// pageWork is one page on its way through the workers. They only read it, and the writer alone changes it.
type pageWork struct {
	*input
	// nth is the page's place in the number stacks.
	nth      int
	prepared *pipeline.Page
	exposure visualize.Exposure
	cell     int
	preview  *report.Preview // nil without a report

	files    []*batch.File
	pictures map[string]*imageio.PNGWriter
	vectors  *batch.CSV
	tally    *measure.Tally
}

func pictureSuffix(page, output string) string { return page + "." + output + ".png" }

func (in *input) processPage(ctx context.Context, nth int) (r pageResult, err error) {
	index := in.chosen[nth]
	page := in.page(index)
	r = pageResult{
		Number: index + 1, Width: page.Width, Height: page.Height, PixelAspect: page.PixelAspect,
		Channel: page.Channel, Slice: page.Slice, Time: page.Time,
	}
	pool := in.task.Pool
	memory := page.Memory + pool.Footprint(raster.Info{Width: page.Width, Height: page.Height}, in.Disturbance)
	if in.mask != nil {
		memory += in.mask.Pages[in.mask.page(index)].Memory
	}
	release, err := pool.Reserve(ctx, memory)
	if err != nil {
		return r, err
	}
	defer release()

	w := &pageWork{input: in, nth: nth, tally: measure.NewTally(in.tallyOptions())}
	defer func() {
		if cause := recover(); cause != nil { // this is not the goroutine that the batch guards
			err = fmt.Errorf("internal error: %v", cause)
		}
		for _, file := range w.files {
			if err != nil {
				file.Discard()
			}
		}
	}()
	if err := w.load(ctx, index); err != nil {
		return r, err
	}
	suffix := pages.Suffix(len(in.file.Pages) > 1, r.Number)
	if err := w.createFiles(suffix); err != nil {
		return r, err
	}
	bands := pipeline.Bands(w.prepared.Info().Bounds(), in.Recipe, w.cell)
	err = pipeline.Ordered(ctx, pool, len(bands), func(worker *pipeline.Worker, i int) (bandResult, error) {
		return w.computeBand(worker, bands[i])
	}, func(i int, band bandResult) error { return w.writeBand(bands[i], band) })
	if err != nil {
		return r, err
	}
	r.Regions = w.tally.Summaries()
	if w.preview != nil {
		if r.Pictures, err = w.preview.Save(in.task, suffix, r.Regions, in.colormap); err != nil {
			return r, err
		}
	}
	return r, w.closeFiles()
}

func (w *pageWork) load(ctx context.Context, index int) error {
	src, err := w.file.Source(index, w.band)
	if err != nil {
		return err
	}
	var mask raster.Source
	if w.mask != nil {
		if mask, err = w.mask.labels(index); err != nil {
			return err
		}
	}
	src = pipeline.WithPixelAspect(src, w.page(index).PixelAspect)
	if w.prepared, err = w.task.Pool.Prepare(ctx, src, mask, w.For(w.task.Name, index+1)); err != nil {
		return err
	}
	w.cell = w.cellSize(src.Info())
	if w.task.Report() || slices.ContainsFunc(pictureOutputs, w.saves) {
		w.exposure, err = visualize.Meter(w.prepared, w.prepared.Mask(), w.Weight)
	}
	if w.task.Report() {
		w.preview = report.NewPreview(src.Info().Bounds().Size(), w.exposure.Contrast)
	}
	return err
}

func (w *pageWork) create(suffix string) (*batch.File, error) {
	file, err := w.task.Create(suffix)
	if err == nil {
		w.files = append(w.files, file)
	}
	return file, err
}

func (w *pageWork) createFiles(suffix string) error {
	info := w.prepared.Info()
	w.pictures = map[string]*imageio.PNGWriter{}
	for _, output := range pictureOutputs {
		if !w.saves(output) {
			continue
		}
		file, err := w.create(pictureSuffix(suffix, output))
		if err != nil {
			return err
		}
		if w.pictures[output], err = imageio.NewPNGWriter(file, info.Width, info.Height); err != nil {
			return err
		}
	}
	if w.saves(vectors) {
		file, err := w.create(suffix + ".vectors.csv")
		if err != nil {
			return err
		}
		w.vectors = batch.NewCSV(file, "x", "y", "rank", "orientation_deg", "coherence", "evidence")
	}
	return nil
}

// writeBand is the last stage. It gets the bands in order.
func (w *pageWork) writeBand(area image.Rectangle, band bandResult) error {
	for output, rows := range band.pictures {
		if err := w.pictures[output].Append(rows); err != nil {
			return err
		}
	}
	unit := w.prepared.Info().Unit
	for _, v := range band.vectors {
		w.vectors.Float(v.X, -1).Float(v.Y, -1).Int(v.Rank).Fixed(v.Orientation, 3).Fixed(v.Coherence, 4).Float(v.Evidence*unit, 6).End()
	}
	w.tally.Merge(band.tally)
	w.task.Progress(float64(w.rowsDone.Add(int64(area.Dy()))) / float64(w.rows))
	return nil
}

func (w *pageWork) closeFiles() error {
	var errs []error
	for _, picture := range w.pictures {
		errs = append(errs, picture.Close())
	}
	if w.vectors != nil {
		errs = append(errs, w.vectors.Flush())
	}
	for _, file := range w.files {
		errs = append(errs, file.Close())
	}
	return cmp.Or(errs...)
}
