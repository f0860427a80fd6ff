package pipeline

import (
	"context"
	"image"
	"math"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/nodata"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/pipeline/internal/artefacts"
	"github.com/orientpipe/orientpipe/raster"
)

// survey returns the range of the valid pixels, and leaves the picture in keep unless that is nil.
// It makes no-data markers missing in the page, and if asked, what is not the sample.
func (p *Pool) survey(ctx context.Context, page *Prepared, src raster.Source, keep *raster.Plane, leaveOut bool) (float64, error) {
	seen, err := p.look(ctx, src, keep, leaveOut)
	if err == nil && max(-seen.low, seen.high) >= nodata.Least {
		var limit float64
		if limit, err = p.markerLimit(ctx, page.picture); err == nil && !math.IsInf(limit, 0) {
			page.picture = withoutMarkers{page.picture, float32(limit)}
			seen, err = p.look(ctx, page.picture, nil, leaveOut)
		}
	}
	if err == nil && leaveOut {
		page.leftOut, err = seen.artefacts.Conclude(page.picture, seen.low, seen.high)
	}
	if err == nil && page.leftOut != nil {
		page.picture = page.leftOut.Apply(page.picture)
		seen, err = p.look(ctx, page.picture, nil, false) // the range is the sample's
	}
	page.gaps = seen.gaps
	return max(0, float64(seen.high)-float64(seen.low)), err
}

// overview is what one pass over a picture tells.
type overview struct {
	low, high float32
	gaps      bool
	artefacts *artefacts.Survey
}

func (p *Pool) look(ctx context.Context, src raster.Source, keep *raster.Plane, forArtefacts bool) (overview, error) {
	all := overview{low: float32(math.Inf(1)), high: float32(math.Inf(-1))}
	if forArtefacts {
		all.artefacts = artefacts.NewSurvey(src.Info())
	}
	err := eachPart(ctx, p, src, keep, func(top int, samples []float32) (merge func()) {
		low, high, gaps := raster.Range(samples)
		var part *artefacts.Part
		if forArtefacts {
			part = all.artefacts.Look(top, samples, high)
		}
		return func() {
			all.low, all.high, all.gaps = min(all.low, low), max(all.high, high), all.gaps || gaps
			all.artefacts.Add(part)
		}
	})
	return all, err
}

func (p *Pool) markerLimit(ctx context.Context, src raster.Source) (float64, error) {
	var markers nodata.Survey
	var adding sync.Mutex
	err := eachPart(ctx, p, src, nil, func(_ int, samples []float32) func() {
		adding.Lock()
		defer adding.Unlock()
		for _, v := range samples {
			markers.Add(float64(v))
		}
		return func() {}
	})
	return markers.Limit(), err
}

type surveyScratch struct{ samples []float32 }

// eachPart visits whole rows of src on the workers: where they lie if it is in memory, and otherwise in keep or the scratch.
// What the visits return is called in order.
func eachPart(ctx context.Context, p *Pool, src raster.Source, keep *raster.Plane, visit func(top int, samples []float32) (merge func())) error {
	const samplesPerPart, leastRows = 1 << 19, 4
	info := src.Info()
	rows := max(leastRows, samplesPerPart/max(1, info.Width))
	parts := schedule.Parts{Count: (info.Height + rows - 1) / rows, Bytes: 4 * int64(min(rows, info.Height)) * int64(info.Width)}
	return schedule.Ordered(ctx, p.scheduler(), parts, func(_ context.Context, part int) (merge func(), err error) {
		r := image.Rect(0, part*rows, info.Width, min(info.Height, (part+1)*rows))
		from, to := r.Min.Y*info.Width, r.Max.Y*info.Width
		if plane, ok := src.(*raster.Plane); ok {
			return visit(r.Min.Y, plane.Pix[from:to]), nil
		}
		err = schedule.WithScratch(p.scheduler(), func(scratch *surveyScratch) error {
			var samples []float32
			if keep != nil {
				samples = keep.Pix[from:to]
			} else {
				samples = buffer.Resize(&scratch.samples, to-from)
			}
			err := src.Read(r, samples, info.Width)
			merge = visit(r.Min.Y, samples)
			return err
		})
		return merge, err
	}, func(_ int, merge func()) error {
		merge()
		return nil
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
