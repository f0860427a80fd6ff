package maps

import (
	"context"
	"image"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
)

// bandResult is what a worker hands to the writer. Number planes go straight to their files instead.
type bandResult struct {
	pictures map[*outputs.Output]*pngstream.Band
	measures []measure.Accumulator
}

func (w *pageWork) computeBand(ctx context.Context, area image.Rectangle) (band bandResult, err error) {
	request := outputs.Request{Area: area, Outputs: w.outputs, Measures: w.measures}
	if w.preview != nil {
		request.Visit = w.preview.Visitor(area.Dx())
	}
	err = w.renderer.Render(ctx, request, func(r outputs.Result) error {
		band = bandResult{map[*outputs.Output]*pngstream.Band{}, r.Measures}
		return schedule.WithScratch(w.task.Pool, func(encoder *pngstream.Encoder) error {
			for i, output := range w.outputs {
				if picture := r.Outputs[i].Picture; picture != nil {
					band.pictures[output] = encoder.Encode(picture.Pix, picture.Stride, area.Dx(), area.Dy())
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
