package volume

import (
	"context"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
)

// window holds the latest slices of a band of a stack. All its tiles share it, so that a slice is decoded once for the band.
type window struct {
	stack  Stack
	scale  scale
	area   Box
	memory arena
	// slices is a ring, up to the slice next. Zeros follow each row.
	slices       [][]float32
	stride, next int
}

func (w *window) start(area Box, kept int) {
	w.memory.reset(0)
	w.area, w.next, w.stride = area, area.Min[Z], kernel.RowStride(area.Len(X)+1)
	w.slices = w.memory.ring(min(kept, area.Len(Z)), area.Len(Y)*w.stride)
}

// from returns a row from a voxel on.
func (w *window) from(x, y, z int) []float32 {
	return slot(w.slices, z)[(y-w.area.Min[Y])*w.stride+x-w.area.Min[X]:]
}

// load reads the slices up to an end.
func (w *window) load(ctx context.Context, pool *schedule.Pool, end int) error {
	first := w.next
	w.next = max(first, min(end, w.area.Max[Z]))
	read := func(_ context.Context, i int) error {
		return w.stack.use(first+i, func(src raster.Source, info raster.Info) error { return w.read(src, info, first+i) })
	}
	if !w.stack.Sequential {
		return schedule.Each(ctx, pool, schedule.Parts{Count: w.next - first}, read)
	}
	for i := range w.next - first {
		if err := read(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

func (w *window) read(src raster.Source, info raster.Info, z int) error {
	if err := src.Read(w.area.rect(), slot(w.slices, z), w.stride); err != nil {
		return err
	}
	for y := w.area.Min[Y]; y < w.area.Max[Y]; y++ {
		w.scale.adopt(w.from(w.area.Min[X], y, z)[:w.area.Len(X)], info)
	}
	return nil
}
