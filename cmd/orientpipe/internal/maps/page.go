package maps

import (
	"cmp"
	"context"
	"image"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// pageWork is one page on its way through the workers. They only read it, and the writer alone changes it.
type pageWork struct {
	*input
	// nth is the page's place in the number stacks.
	nth      int
	renderer *outputs.Renderer
	preview  *report.Preview // nil without a report

	files    []*batch.File
	pictures map[*outputs.Output]*pngstream.Writer
	tables   map[*measure.Kind]*batch.CSV
	// totals are the measures that are merged over the bands.
	totals map[*measure.Kind]measure.Accumulator
}

// With a page of so many pixels, garbage may add only this percentage to the heap, and not as much again.
// The heap is then a few large buffers, and quick to collect.
const hugePage, hugePageGarbage = 1 << 25, 10

// processPage calls opened when it has its sources.
func (in *input) processPage(ctx context.Context, nth int, opened func()) (r pageResult, err error) {
	page := in.chosen[nth]
	if r = page.result(in.file); page.err != nil {
		return r, page.err
	}
	if page.Width*page.Height >= hugePage {
		debug.SetGCPercent(hugePageGarbage)
	}
	pool := in.task.Pool
	memory := in.memory(page) + in.task.Pipeline().Footprint(raster.Info{Width: page.Width, Height: page.Height}, in.Disturbance)
	if in.mask != nil {
		memory += in.mask.Pages[in.mask.pages[nth]].Memory
	}
	if in.isPictured(nth) {
		memory += report.PreviewBytes(image.Pt(page.Width, page.Height))
	}
	release, err := pool.Reserve(ctx, memory)
	if err != nil {
		return r, err
	}
	defer release()

	w := &pageWork{input: in, nth: nth}
	defer func() {
		for _, file := range w.files {
			if err != nil {
				file.Discard()
			}
		}
	}()
	defer fault.Recover(&err) // this is not the goroutine that the batch guards
	if err := w.load(ctx, &r, opened); err != nil {
		return r, err
	}
	suffix := pages.Suffix(len(in.file.Pages) > 1, r.Number)
	if err := w.createFiles(suffix); err != nil {
		return r, err
	}
	bands := w.renderer.Setup.Bands()
	err = schedule.Ordered(ctx, pool, w.renderer.Parts(bands, w.outputs), func(ctx context.Context, i int) (bandResult, error) {
		return w.computeBand(ctx, bands[i])
	}, func(i int, band bandResult) error { return w.writeBand(bands[i], band) })
	if err != nil {
		return r, err
	}
	r.Regions, r.LeftOut = measure.Records[measure.Summary](w.totals[measure.Statistics]), w.renderer.Setup.LeftOut
	for i := range r.Regions {
		r.Regions[i].Message = joinNotes(r.Regions[i].Message, r.Notes)
	}
	if w.preview != nil {
		if r.Pictures, err = w.preview.Save(in.task, suffix); err != nil {
			return r, err
		}
	}
	if in.task.Report() {
		if r.Pictures.Rose, err = report.SaveRose(in.task, suffix, r.Regions, in.colormap); err != nil {
			return r, err
		}
	}
	return r, w.closeFiles()
}

// isPictured reports whether a view is among the input's share of thumbnails, which are evenly spread.
func (in *input) isPictured(nth int) bool {
	share := in.task.Share(report.MaxPictured)
	return in.task.Report() && nth*share%len(in.chosen) < share
}

func joinNotes(first string, notes []string) string {
	return strings.TrimPrefix(strings.Join(append([]string{first}, notes...), "; "), "; ")
}

func (w *pageWork) load(ctx context.Context, r *pageResult, opened func()) error {
	v := w.chosen[w.nth]
	src, err := w.source(ctx, v)
	if err != nil {
		return err
	}
	var mask raster.Source
	if w.mask != nil {
		var notes []string
		if mask, notes, err = w.mask.labels(w.nth, v); err != nil {
			return err
		}
		r.Notes = append(r.Notes, notes...)
	}
	opened()
	page, err := w.task.Pipeline().Prepare(ctx, src, mask, w.For(w.task.Name, r.Number))
	if err != nil {
		return err
	}
	if w.renderer, err = outputs.NewRenderer(w.task.Pipeline(), page, v.recipe, v.options); err != nil {
		return err
	}
	painter := &w.renderer.Painter
	if painter.Colormap = w.colormap; w.isPictured(w.nth) || slices.ContainsFunc(w.outputs, (*outputs.Output).IsPicture) {
		painter.Exposure, err = visualize.Meter(w.renderer.Setup.Provenance)
	}
	if w.isPictured(w.nth) {
		w.preview = report.NewPreview(src.Info(), *painter, len(w.chosen)*w.task.Inputs() <= report.MaxCopied)
		if err == nil && w.renderer.Setup.LeftOut != "" {
			err = w.preview.ShowLeftOut(src, page.LeavesOut)
		}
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
	setup := w.renderer.Setup
	w.pictures, w.tables, w.totals = map[*outputs.Output]*pngstream.Writer{}, map[*measure.Kind]*batch.CSV{}, map[*measure.Kind]measure.Accumulator{}
	for _, output := range w.outputs {
		if !output.IsPicture() {
			continue
		}
		file, err := w.create(pictureSuffix(suffix, output))
		if err != nil {
			return err
		}
		if w.pictures[output], err = pngstream.NewWriter(file, setup.Bounds.Dx(), setup.Bounds.Dy()); err != nil {
			return err
		}
	}
	for _, kind := range w.measures {
		if !kind.Local {
			w.totals[kind] = kind.Start(setup, setup.Bounds)
		}
		if kind == measure.Statistics { // its table is the batch's
			continue
		}
		file, err := w.create(suffix + tableSuffix(kind))
		if err != nil {
			return err
		}
		w.tables[kind] = newTable(file, kind.Columns)
	}
	return nil
}

func (w *pageWork) closeFiles() error {
	var errs []error
	for _, picture := range w.pictures {
		errs = append(errs, picture.Close())
	}
	for kind, table := range w.tables {
		if !kind.Local {
			writeRecords(table, kind, w.totals[kind])
		}
		errs = append(errs, table.Flush())
	}
	for _, file := range w.files {
		errs = append(errs, file.Close())
	}
	return cmp.Or(errs...)
}
