package spikes

import (
	"context"
	"fmt"
	"slices"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
)

// imageTask is the work on one image file.
type imageTask struct {
	*imageJob
	task  *batch.Task
	file  *imageio.Dataset
	table *batch.CSV
	tally tally
}

func (j *imageJob) process(ctx context.Context, task *batch.Task) (any, error) {
	file, err := imageio.Open(task.Path)
	if err != nil {
		if signals.IsSignal(task.Path) {
			err = fmt.Errorf("%w; a signal needs --template, as in --template gauss:s=2", err)
		}
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	chosen, err := j.pages.Choose(len(file.Pages))
	if err != nil {
		return nil, err
	}
	out, err := task.Create(eventsSuffix)
	if err != nil {
		return nil, err
	}
	it := imageTask{imageJob: j, task: task, file: file, table: batch.NewCSV(out, slices.Concat(eventColumns, []string{"x", "y", "page"})...)}
	for done, page := range chosen {
		err := it.scanPage(ctx, page, func(fraction float64) { task.Progress((float64(done) + fraction) / float64(len(chosen))) })
		if err != nil && (len(chosen) == 1 || ctx.Err() != nil) {
			return nil, err
		} else if err != nil {
			err = fmt.Errorf("page %d: %w", page+1, err)
			task.Fail(err)
			out.MarkIncomplete()
			it.tally.Failed, it.tally.messages = true, append(it.tally.messages, task.Message(err))
		}
	}
	return it.tally.finish(task), it.table.Flush()
}

func (it *imageTask) scanPage(ctx context.Context, page int, progress func(fraction float64)) error {
	pool, about := it.task.Pool, it.file.Pages[page]
	info := raster.Info{Width: about.Width, Height: about.Height}
	release, err := pool.Reserve(ctx, about.Memory+scanFootprint(it.task.Pipeline(), info, it.disturbance, it.path)+overlayFootprint(info))
	if err != nil {
		return err
	}
	defer release()
	src, err := it.file.Source(page, it.component)
	if err != nil {
		return err
	}
	scan, err := prepareScan(ctx, it.task.Pipeline(), src, it.disturbance.For(it.task.Name, page+1), it.path, it.options)
	if err != nil {
		return err
	}
	picture, err := newOverlay(scan.Page, it.path)
	if err != nil {
		return err
	}
	plot := fitPlot{kinds: featureNames[:], height: func(e cbp.Event) float64 { return e.Amplitude }}
	err = scan.Run(ctx, func(line scanline) error {
		// Edges are always part of the model, or lines would be used to mimic them.
		line.Events = slices.DeleteFunc(line.Events, func(e cbp.Event) bool { return !it.wanted[e.Template] })
		for _, e := range line.Events {
			x, y := it.path.Point(line.Index, e.Position)
			startEvent(it.table, line.Index, e, featureNames[e.Template]).Fixed(x, 5).Fixed(y, 5).Int(page + 1).End()
		}
		it.tally.add(line)
		picture.add(line, scan.Lines == 1)
		plot.add(line, "")
		progress(float64(line.Index+1) / float64(scan.Lines))
		return nil
	})
	if err != nil {
		return err
	}
	it.tally.blurs = append(it.tally.blurs, scan.Options.Blur)
	prefix := pages.Suffix(len(it.file.Pages) > 1, page+1)
	if scan.Lines == 1 && it.task.Report() {
		if err := plot.save(it.task, prefix+fitSuffix, &it.tally.result); err != nil {
			return err
		}
	}
	return picture.save(it.task, prefix, &it.tally.result)
}
