package pipeline

import (
	"context"
	"image"
	"math"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/nodata"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
)

// survey returns the range of the valid pixels, and leaves the picture in keep unless that is nil.
// If some are no-data markers, it makes those missing in the page.
func (p *Pool) survey(ctx context.Context, page *Prepared, src raster.Source, keep *raster.Plane) (float64, error) {
	low, high, err := p.extremes(ctx, src, keep)
	if err == nil && max(-low, high) >= nodata.Least {
		var markers nodata.Survey
		var adding sync.Mutex
		err = p.eachPart(ctx, page.picture, nil, func(samples []float32) {
			adding.Lock()
			defer adding.Unlock()
			for _, v := range samples {
				markers.Add(float64(v))
			}
		})
		if limit := markers.Limit(); err == nil && !math.IsInf(limit, 0) {
			page.picture = withoutMarkers{page.picture, float32(limit)}
			low, high, err = p.extremes(ctx, page.picture, nil)
		}
	}
	return max(0, high-low), err
}

func (p *Pool) extremes(ctx context.Context, src raster.Source, keep *raster.Plane) (low, high float64, err error) {
	low, high = math.Inf(1), math.Inf(-1)
	var widening sync.Mutex
	err = p.eachPart(ctx, src, keep, func(samples []float32) {
		least, most := raster.Range(samples)
		widening.Lock()
		defer widening.Unlock()
		low, high = min(low, float64(least)), max(high, float64(most))
	})
	return low, high, err
}

type surveyScratch struct{ samples []float32 }

// eachPart visits the samples of src on the workers: where they lie if it is in memory, and otherwise in keep or the scratch.
func (p *Pool) eachPart(ctx context.Context, src raster.Source, keep *raster.Plane, visit func(samples []float32)) error {
	const samplesPerPart = 1 << 19
	info := src.Info()
	rows := max(1, samplesPerPart/max(1, info.Width))
	parts := schedule.Parts{Count: (info.Height + rows - 1) / rows, Bytes: 4 * int64(min(rows, info.Height)) * int64(info.Width)}
	return schedule.Each(ctx, p.scheduler(), parts, func(_ context.Context, part int) error {
		r := image.Rect(0, part*rows, info.Width, min(info.Height, (part+1)*rows))
		from, to := r.Min.Y*info.Width, r.Max.Y*info.Width
		if plane, ok := src.(*raster.Plane); ok {
			visit(plane.Pix[from:to])
			return nil
		}
		return schedule.WithScratch(p.scheduler(), func(scratch *surveyScratch) error {
			var samples []float32
			if keep != nil {
				samples = keep.Pix[from:to]
			} else {
				samples = buffer.Resize(&scratch.samples, to-from)
			}
			err := src.Read(r, samples, info.Width)
			visit(samples)
			return err
		})
	})
}

// withoutMarkers makes samples NaN from a magnitude up.
type withoutMarkers struct {
	raster.Source
	limit float32
}

func (w withoutMarkers) Read(r image.Rectangle, dst []float32, stride int) error {
	err := w.Source.Read(r, dst, stride)
	for y := 0; err == nil && y < r.Dy(); y++ {
		row := dst[y*stride:][:r.Dx()]
		for x, v := range row {
			if v >= w.limit || v <= -w.limit {
				row[x] = float32(math.NaN())
			}
		}
	}
	return err
}
