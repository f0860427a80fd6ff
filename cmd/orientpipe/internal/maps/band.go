package maps

import (
	"context"
	"image"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
)

// bandResult is what a worker hands to the writer. Number planes go straight to their files instead.
type bandResult struct {
	pictures map[*outputs.Output]*pngstream.Band
	measures []measure.Accumulator
}

func (w *pageWork) computeBand(ctx context.Context, area image.Rectangle) (band bandResult, err error) {
	request := outputs.Request{Area: area, Outputs: w.swept, Measures: w.measures}
	if w.preview != nil {
		request.Visit = w.preview.Visitor(area.Dx())
	}
	if w.totals[measure.Defects] != nil {
		request.Visit = w.countingOriented(request.Visit)
	}
	err = w.renderer.Render(ctx, request, func(r outputs.Result) error {
		band = bandResult{map[*outputs.Output]*pngstream.Band{}, r.Measures}
		return schedule.WithScratch(w.task.Pool, func(encoder *pngstream.Encoder) error {
			for i, output := range w.swept {
				if picture := r.Outputs[i].Picture; picture != nil {
					band.pictures[output] = w.encode(encoder, output, picture)
				}
				for j, plane := range r.Outputs[i].Planes {
					for _, stack := range w.stacks[output] {
						if err := stack.WriteRows(w.nth, j, area.Min.Y, plane.Pix); err != nil {
							return err
						}
					}
				}
			}
			return nil
		})
	})
	return band, err
}

func (w *pageWork) encode(encoder *pngstream.Encoder, output *outputs.Output, picture *image.RGBA) *pngstream.Band {
	if output.Previewed && w.preview != nil {
		w.preview.AddPicture(output.Name, picture)
	}
	return encoder.Encode(picture.Pix, picture.Stride, picture.Rect.Dx(), picture.Rect.Dy())
}

// countingOriented wraps a visitor, which may be nil.
func (w *pageWork) countingOriented(visit func(raster.Run) error) func(raster.Run) error {
	return func(run raster.Run) error {
		var count int64
		for _, angle := range run.Orientation {
			if angle >= -90 {
				count++
			}
		}
		if w.oriented.Add(count); visit == nil {
			return nil
		}
		return visit(run)
	}
}

// mark writes a picture that shows the whole page's records, in a pass of its own.
func (w *pageWork) mark(ctx context.Context, bands []image.Rectangle, output *outputs.Output, records []any) error {
	return schedule.Ordered(ctx, w.task.Pool, w.renderer.Parts(bands, []*outputs.Output{output}), func(_ context.Context, i int) (band *pngstream.Band, err error) {
		err = w.renderer.Mark(bands[i], output, records, func(picture *image.RGBA) error {
			return schedule.WithScratch(w.task.Pool, func(encoder *pngstream.Encoder) error {
				band = w.encode(encoder, output, picture)
				return nil
			})
		})
		return band, err
	}, func(_ int, band *pngstream.Band) error { return w.pictures[output].Append(band) })
}

// writeBand is the last stage. It gets the bands in order.
func (w *pageWork) writeBand(area image.Rectangle, band bandResult) error {
	for output, rows := range band.pictures {
		if err := w.pictures[output].Append(rows); err != nil {
			return err
		}
	}
	for i, kind := range w.measures {
		if kind.Local {
			writeRecords(w.tables[kind], kind, band.measures[i])
		} else {
			w.totals[kind].Merge(band.measures[i])
		}
	}
	w.task.Progress(float64(w.rowsDone.Add(int64(area.Dy()))) / float64(w.rows))
	return nil
}
