package maps

import (
	"image"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/hugepage"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// bandResult is what a worker hands to the writer. Number planes go straight to their files instead.
type bandResult struct {
	pictures map[string]*imageio.PNGBand
	vectors  []measure.Vector
	tally    *measure.Tally
}

// bandScratch is a worker's buffers, which last from band to band.
type bandScratch struct {
	pixels     [3][]byte    // by pictureOutputs
	numbers    [5][]float32 // by numberOutputs
	previewRow []byte
	encoder    imageio.PNGEncoder
	grid       measure.Grid
}

// sink takes each decoded stretch of a band, and then finishes its output.
type sink struct {
	take   func(row *pipeline.Row, run raster.Run)
	finish func() error
}

func (w *pageWork) computeBand(worker *pipeline.Worker, area image.Rectangle) (bandResult, error) {
	scratch := pipeline.Scratch[bandScratch](worker)
	result := bandResult{pictures: map[string]*imageio.PNGBand{}, tally: measure.NewTally(w.tallyOptions())}
	var sinks []sink
	for i, output := range pictureOutputs {
		if w.saves(output) {
			sinks = append(sinks, w.pictureSink(output, area, &scratch.pixels[i], scratch, &result))
		}
	}
	for i, output := range numberOutputs {
		if w.saves(output) {
			sinks = append(sinks, w.numberSink(output, area, &scratch.numbers[i]))
		}
	}
	if w.preview != nil {
		sinks = append(sinks, w.previewSink(hugepage.Resize(&scratch.previewRow, 4*raster.RowStride(area.Dx()))))
	}
	err := worker.Sweep(w.prepared, w.Recipe, area, func(row *pipeline.Row) {
		// The second orientation votes, so the statistics need it whether or not it is saved.
		run := row.Decode(true)
		result.tally.Add(run, row.Labels)
		for _, s := range sinks {
			s.take(row, run)
		}
	})
	for i := 0; i < len(sinks) && err == nil; i++ {
		err = sinks[i].finish()
	}
	result.tally.Flush()
	return result, err
}

func (w *pageWork) pictureSink(output string, area image.Rectangle, buffer *[]byte, scratch *bandScratch, result *bandResult) sink {
	stride := 4 * raster.RowStride(area.Dx())
	canvas := &image.RGBA{Pix: hugepage.Resize(buffer, stride*area.Dy()), Stride: stride, Rect: area}
	if output == vectors {
		scratch.grid.Reset(area, w.cell)
	}
	return sink{
		take: func(row *pipeline.Row, run raster.Run) {
			pixels := canvas.Pix[canvas.PixOffset(row.X, row.Y):]
			switch output {
			case hue:
				w.painter.Hue(pixels, run, w.exposure)
			case overlay:
				w.painter.Overlay(pixels, run, row.Samples, w.exposure)
			case vectors:
				w.painter.Backdrop(pixels, row.Samples, w.exposure)
				scratch.grid.Add(run)
			}
		},
		finish: func() error {
			if output == vectors {
				result.vectors = scratch.grid.Vectors()
				visualize.Glyphs{
					Cell: w.cell, Colormap: w.colormap, PixelAspect: w.prepared.Info().PixelAspect,
					FullEvidence: float64(w.exposure.Evidence) / 4,
				}.Draw(canvas, result.vectors)
			}
			result.pictures[output] = scratch.encoder.Encode(canvas.Pix, stride, area.Dx(), area.Dy())
			return nil
		},
	}
}

func (w *pageWork) previewSink(pixels []byte) sink {
	return sink{
		take: func(row *pipeline.Row, run raster.Run) {
			w.preview.Add(run, row.Samples)
			if w.preview.WantsColours(row.Y) {
				w.painter.Hue(pixels, run, w.exposure)
				w.preview.AddColours(row.X, row.Y, pixels[:4*len(row.Samples)])
			}
		},
		finish: func() error { return nil },
	}
}

func (w *pageWork) numberSink(output string, area image.Rectangle, buffer *[]float32) sink {
	planes, size := w.planes(output), area.Dx()*area.Dy()
	values := hugepage.Resize(buffer, planes*size)
	return sink{
		take: func(row *pipeline.Row, run raster.Run) {
			at := (row.Y-area.Min.Y)*area.Dx() + row.X
			dst := values[at:]
			switch output {
			case orientation:
				copy(dst, run.Orientation)
			case second:
				copy(dst, run.Second)
			case coherence:
				copy(dst, run.Coherence)
			case evidence:
				row.CopyEvidence(dst)
			case channels:
				for j := range planes {
					row.CopyChannel(values[j*size+at:], j)
				}
			}
		},
		finish: func() error {
			for plane := range planes {
				if err := w.stacks[output].WriteRows(w.nth, plane, area.Min.Y, values[plane*size:][:size]); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
