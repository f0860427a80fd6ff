package maps

import (
	"context"
	"image"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/regions"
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
	// swept are the outputs that are made with the measures, and not from their totals.
	swept []*outputs.Output
	drawn map[float32]*regions.Region
	// oriented counts the pixels that have an orientation, if defects are counted.
	oriented atomic.Int64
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
	for _, m := range in.openMasks() {
		memory += m.memory(nth)
	}
	if in.isPictured(nth) {
		memory += report.PreviewBytes(image.Pt(page.Width, page.Height))
	}
	release, err := pool.Reserve(ctx, memory)
	if err != nil {
		return r, err
	}
	defer release()

	w := &pageWork{input: in, nth: nth, swept: slices.DeleteFunc(slices.Clone(in.outputs), func(o *outputs.Output) bool { return o.Marks != nil })}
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
	err = schedule.Ordered(ctx, pool, w.renderer.Parts(bands, w.swept), func(ctx context.Context, i int) (bandResult, error) {
		return w.computeBand(ctx, bands[i])
	}, func(i int, band bandResult) error { return w.writeBand(bands[i], band) })
	if err != nil {
		return r, err
	}
	records := w.conclude(&r)
	for _, output := range w.outputs {
		if output.Marks != nil && err == nil {
			err = w.mark(ctx, bands, output, records[output.Marks])
		}
	}
	if err != nil {
		return r, err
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
	if err = w.closeFiles(); err == nil {
		delete(records, measure.Statistics)
		r.records = records
	}
	return r, err
}

// conclude fills in the result from the totals, and returns their records.
func (w *pageWork) conclude(r *pageResult) map[*measure.Kind][]any {
	records := map[*measure.Kind][]any{}
	for kind, total := range w.totals {
		records[kind] = total.Records()
	}
	r.Regions, r.LeftOut = named(measure.Typed[measure.Summary](records[measure.Statistics]), w.drawn), w.renderer.Setup.LeftOut
	if r.Lags = measure.Typed[measure.Lag](records[measure.Correlation]); w.totals[measure.Correlation] != nil && math.IsNaN(measure.CorrelationLength(r.Lags)) {
		r.Notes = append(r.Notes, "no correlation length: alignment does not decay within half the picture")
	}
	if w.totals[measure.Defects] != nil {
		r.Count = &defectCount{int64(len(records[measure.Defects])), w.oriented.Load()}
	}
	for i := range r.Regions {
		r.Regions[i].Message = joinNotes(r.Regions[i].Message, r.Notes)
	}
	return records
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
	mask, err := w.placeMasks(&v, r)
	if err != nil {
		return err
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
		for _, output := range w.outputs {
			if output.Previewed {
				w.preview.Expect(output.Name)
			}
		}
	}
	return err
}

// placeMasks returns the mask, cropped as the picture is, and gives the view's options their layers and reference.
func (w *pageWork) placeMasks(v *view, r *pageResult) (labels raster.Source, err error) {
	var note string
	if v.options.Reference, note, err = w.reference(w.nth); note != "" {
		r.Notes = append(r.Notes, note)
	}
	if err != nil || w.mask == nil {
		return nil, err
	}
	m, err := w.mask.on(w.nth, *v)
	if err != nil {
		return nil, err
	}
	w.drawn, r.Notes = m.drawn, append(r.Notes, m.notes...)
	for _, layer := range m.layers {
		if layer, err = v.cropped(layer); err != nil {
			return nil, err
		}
		if w.Rotate != 0 { // the pipeline turns the mask itself
			layer = filters.RotateLabels(raster.WithPixelAspect(layer, v.PixelAspect), w.Rotate)
		}
		v.options.Layers = append(v.options.Layers, layer)
	}
	if m.labels.Info().Bounds() != v.whole {
		return m.labels, nil
	}
	return v.cropped(m.labels)
}
