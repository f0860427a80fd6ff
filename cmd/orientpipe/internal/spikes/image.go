package spikes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	task   *batch.Task
	file   *imageio.Dataset
	tables *eventTables
	tally  tally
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
	tables, err := newEventTables(task, "x", "y", "page", "width", "width_se")
	if err != nil {
		return nil, err
	}
	it := imageTask{imageJob: j, task: task, file: file, tables: tables}
	for done, page := range chosen {
		err := it.scanPage(ctx, page, func(fraction float64) { task.Progress((float64(done) + fraction) / float64(len(chosen))) })
		if err != nil && (len(chosen) == 1 || ctx.Err() != nil) {
			return nil, err
		} else if err != nil {
			err = fmt.Errorf("page %d: %w", page+1, err)
			task.Fail(err)
			for _, f := range tables.files {
				f.MarkIncomplete()
			}
			it.tally.Failed, it.tally.messages = true, append(it.tally.messages, task.Message(err))
		}
	}
	return it.tally.finish(task), tables.flush()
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
	plot := fitPlot{kinds: featureNames[:]}
	err = scan.Run(ctx, func(line scanline) error {
		events := it.judge(line)
		for _, e := range events {
			err := it.tables.write(line.Index, e, featureNames[e.Template], func(row *batch.CSV) {
				x, y := it.path.Point(line.Index, e.Position)
				if row.Fixed(x, 5).Fixed(y, 5).Int(page + 1); e.Width > 0 {
					row.Fixed(e.Width, 4).Float(e.WidthError, 3)
				} else {
					row.Empty(2)
				}
			})
			if err != nil {
				return err
			}
		}
		it.tally.Lines++
		it.tally.add(line, true)
		it.tally.count(events)
		picture.add(line, events, scan.Lines == 1)
		if scan.Lines == 1 {
			plot.addSamples(line, 0, "")
			plot.addEvents(line.Index, events)
		}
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

// judge returns a line's events of the kinds that are wanted, in order, with their fates.
func (j *imageJob) judge(line scanline) []judged {
	events := make([]judged, 0, len(line.Events)+len(line.Weak))
	for why, list := range [2][]cbp.Event{line.Events, line.Weak} {
		for _, e := range list {
			// Edges are always part of the model, or lines would be used to mimic them.
			if j.wanted[e.Template] {
				events = append(events, judged{e, e.Amplitude, [2]reason{"", background}[why]})
			}
		}
	}
	slices.SortStableFunc(events, func(a, b judged) int { return cmp.Compare(a.Position, b.Position) })
	if j.selection != (selection{}) {
		j.selection.apply(events)
		pairEdges(events, line)
	}
	return events
}

// pairEdges sets the widths again, since the selection may have changed which edge comes next.
func pairEdges(events []judged, line scanline) {
	var kept []cbp.Event
	for _, e := range events {
		if e.reason == "" {
			kept = append(kept, e.Event)
		}
	}
	cbp.RenewWidths(kept)
	for i := range events {
		e := &events[i]
		if e.Width = 0; e.reason != "" {
			continue
		}
		from := min(max(0, int(e.Position)), len(line.Fit))
		if !floats.HasNaN(line.Fit[from:min(len(line.Fit), from+int(kept[0].Width))]) {
			e.Width, e.WidthError = kept[0].Width, kept[0].WidthError
		}
		kept = kept[1:]
	}
}
