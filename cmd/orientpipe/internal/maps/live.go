package maps

import (
	"bytes"
	"context"
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/regions"
	"github.com/orientpipe/orientpipe/visualize"
)

// Live takes pages through map's own steps on demand, and writes nothing. It is safe for concurrent use.
type Live struct {
	*job
	pool *schedule.Pool
}

// NewLive checks the settings, and finds their masks.
func NewLive(s Settings, pool *schedule.Pool) (Live, error) {
	j, err := newJob(s)
	return Live{j, pool}, err
}

// Job returns the batch that it stands for.
func (l Live) Job() batch.Job { return l.batch() }

// With returns it with other settings, but the same masks.
func (l Live) With(s Settings) (_ Live, err error) {
	j := *l.job
	if j.plan, err = s.parse(); err == nil && s.RelativeTo != l.RelativeTo {
		j.references, err = newReferences(s.RelativeTo)
	}
	return Live{&j, l.pool}, err
}

// Wheel returns the colour map.
func (l Live) Wheel() visualize.Colormap { return l.colormap }

// DrawnFile returns the path of an input's --mask, if that is of drawn regions.
func (l Live) DrawnFile(in batch.Input) string {
	if path, _ := l.masks.Find(in); regions.IsFile(path) {
		return path
	}
	return ""
}

// Views returns what is measured of a file.
func (l Live) Views(in batch.Input, file *imageio.Dataset) ([]LiveView, error) {
	chosen, err := l.views(file)
	shared := &input{job: l.job, task: &batch.Task{Input: in, Pool: l.pool}, file: file, chosen: chosen}
	views := make([]LiveView, len(chosen))
	for nth, v := range chosen {
		views[nth] = LiveView{v.Page, v.area, v.indices[0] + 1, v.recipe, v.notes, v.err, shared, nth}
	}
	return views, err
}

// LiveView is a page or a projection, cropped and calibrated.
type LiveView struct {
	// Page has the size of the Area that is cropped.
	imageio.Page
	Area   image.Rectangle
	Number int
	Recipe pipeline.Recipe
	Notes  []string
	// Err says why the settings do not suit it.
	Err error

	in  *input
	nth int
}

// Source opens the picture.
func (v LiveView) Source(ctx context.Context) (raster.Source, error) {
	return v.in.source(ctx, v.in.chosen[v.nth])
}

// Pyramid opens the smallest of the file's own copies that is halved at most so many times, or else returns nil.
func (v LiveView) Pyramid(mostHalvings int) (src raster.Source, halvings int) {
	own := v.in.chosen[v.nth]
	for halvings = mostHalvings; halvings > 0 && own.area == own.whole && len(own.indices) == 1; halvings-- {
		for level, size := range v.in.file.Series[v.Series].Levels {
			if off := size.Sub(own.whole.Size().Div(1 << halvings)); max(off.X, -off.X, off.Y, -off.Y) <= 1 {
				if src, err := v.in.file.Level(own.indices[0], level, v.in.component); err == nil {
					return raster.WithPixelAspect(src, v.PixelAspect), halvings
				}
			}
		}
	}
	return nil, 0
}

// Disturbance returns the one that map gives it.
func (v LiveView) Disturbance() pipeline.Disturbance { return v.in.For(v.in.task.Name, v.Number) }

// Drawn are regions that take the place of --mask, and outlines that take that of --relative-to, where there are any.
type Drawn struct{ Regions, Outlines []regions.Region }

// Placed is a view with its mask and its reference. Close it after use.
type Placed struct {
	Mask    raster.Source
	Options measure.Options

	work   *pageWork
	result pageResult
}

// Place opens the mask, and if asked the reference. A --mask of drawn regions counts only as given here.
func (v LiveView) Place(drawn Drawn, relative bool) (_ *Placed, err error) {
	in := &input{job: v.in.job, task: v.in.task, file: v.in.file, chosen: v.in.chosen}
	if !relative || drawn.Outlines != nil {
		in.job = &job{plan: in.plan, masks: in.masks}
	}
	own := in.chosen[v.nth]
	p := &Placed{work: &pageWork{input: in, nth: v.nth}, result: own.result(in.file)}
	if drawn.Regions != nil {
		in.mask = &drawing{"drawn here", drawn.Regions, in.file}
	} else {
		in.mask, err = findMask(in.masks, in.task.Input, in.file, in.chosen, false)
	}
	if relative && drawn.Outlines != nil {
		in.outlines = &drawing{"drawn here", drawn.Outlines, in.file}
	} else if err == nil {
		in.outlines, err = findMask(in.references.outlines, in.task.Input, in.file, in.chosen, true)
	}
	if err == nil {
		p.Mask, err = p.work.placeMasks(&own, &p.result)
	}
	if p.Options = own.options; err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close closes the masks' files.
func (p *Placed) Close() { p.work.closeMasks() }

// Measure returns the statistics of the regions, and their rows of summary.csv.
func (p *Placed) Measure(ctx context.Context, page *pipeline.Prepared) (summaries []measure.Summary, table []byte, err error) {
	defer fault.Recover(&err)
	w, v := p.work, p.work.chosen[p.work.nth]
	if page, err = page.With(p.Mask, w.For(w.task.Name, p.result.Number)); err != nil {
		return nil, nil, err
	}
	if w.renderer, err = outputs.NewRenderer(w.task.Pipeline(), page, v.recipe, p.Options); err != nil {
		return nil, nil, err
	}
	setup := w.renderer.Setup
	total, bands := measure.Statistics.Start(setup, setup.Bounds), setup.Bands()
	if w.drawn != nil && w.Rotate == 0 && v.PixelAspect >= 1 { // the other bands would add nothing
		bands = slices.DeleteFunc(bands, func(band image.Rectangle) bool { return !reachesRows(w.drawn, band.Add(v.area.Min)) })
	}
	err = schedule.Ordered(ctx, w.task.Pool, w.renderer.Parts(bands, nil), func(ctx context.Context, i int) (band measure.Accumulator, err error) {
		err = w.renderer.Render(ctx, outputs.Request{Area: bands[i], Measures: []*measure.Kind{measure.Statistics}}, func(r outputs.Result) error {
			band = r.Measures[0]
			return nil
		})
		return band, err
	}, func(_ int, band measure.Accumulator) error {
		total.Merge(band)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	w.totals = map[*measure.Kind]measure.Accumulator{measure.Statistics: total}
	w.conclude(&p.result)
	var text bytes.Buffer
	rows := newTable(&text, summaryColumns)
	for _, region := range p.result.Regions {
		writeRow(rows, summaryColumns, &summaryRow{name: w.task.Name, status: "ok", pageResult: p.result, region: region})
	}
	err = rows.Flush()
	return p.result.Regions, text.Bytes(), err
}

// reachesRows reports whether any region may have votes in a band's rows.
func reachesRows(drawn map[float32]*regions.Region, band image.Rectangle) bool {
	const margin = 64 // a band answers for squares that hang below it
	for _, r := range drawn {
		var above, below bool
		for _, p := range slices.Concat(r.Rings...) {
			above, below = above || p.Y < float64(band.Max.Y+margin), below || p.Y > float64(band.Min.Y-margin)
		}
		if above && below {
			return true
		}
	}
	return false
}
