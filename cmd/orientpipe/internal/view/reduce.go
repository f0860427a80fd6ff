package view

import (
	"context"
	"image"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
)

// reduced is a picture in which each square of pixels has become their mean or, in a mask, the first of them.
type reduced struct {
	raster.Source
	side   int
	isMask bool
}

func reduce(src raster.Source, halvings int, isMask bool) raster.Source {
	if src == nil || halvings == 0 {
		return src
	}
	return reduced{src, 1 << halvings, isMask}
}

func (r reduced) Info() raster.Info {
	info := r.Source.Info()
	info.Width, info.Height, info.Narrow = max(1, info.Width/r.side), max(1, info.Height/r.side), false
	return info
}

var spareWindows = sync.Pool{New: func() any { return new(raster.Window) }}

func (r reduced) Read(area image.Rectangle, dst []float32, stride int) error {
	const mostRead = 1 << 19
	window := spareWindows.Get().(*raster.Window)
	defer spareWindows.Put(window)
	width, full := area.Dx()*r.side, r.Source.Info().Bounds()
	rows := max(1, mostRead/max(1, width*r.side))
	for top := area.Min.Y; top < area.Max.Y; top += rows {
		part := image.Rect(area.Min.X, top, area.Max.X, min(top+rows, area.Max.Y))
		if err := window.Load(r.Source, image.Rectangle{part.Min.Mul(r.side), part.Max.Mul(r.side)}.Intersect(full)); err != nil {
			return err
		}
		// A side is short only in a picture that is thinner than one square.
		across, down := min(r.side, window.Rect.Dx()), min(r.side, window.Rect.Dy())
		if r.isMask {
			across, down = 1, 1
		}
		for y := range part.Dy() {
			sums := window.Row(y * r.side)[:window.Rect.Dx()]
			for i := 1; i < down; i++ {
				blas32.Axpy(1, vector(window.Row(y*r.side + i)[:len(sums)]), vector(sums))
			}
			out, share := dst[(top+y-area.Min.Y)*stride:][:area.Dx()], 1/float32(across*down)
			for x := range out {
				var sum float32
				for _, v := range sums[x*r.side:][:across] {
					sum += v
				}
				out[x] = sum * share
			}
		}
	}
	return nil
}

func vector(data []float32) blas32.Vector { return blas32.Vector{N: len(data), Inc: 1, Data: data} }

// keep reads a picture into memory, on the pool's workers.
func keep(ctx context.Context, pool *schedule.Pool, src raster.Source) (raster.Source, error) {
	const rows = 64
	info := src.Info()
	plane := raster.NewPlane(info.Width, info.Height)
	err := schedule.Each(ctx, pool, schedule.Parts{Count: (info.Height + rows - 1) / rows}, func(_ context.Context, i int) error {
		return src.Read(image.Rect(0, i*rows, info.Width, min(info.Height, (i+1)*rows)), plane.Pix[i*rows*info.Width:], info.Width)
	})
	return raster.WithInfo(plane, info), err
}

// reducedReference is a reference on a reduced picture.
type reducedReference struct {
	measure.Reference
	side float64
}

func (r reducedReference) At(x, y float64) (degrees, distance float64) {
	degrees, distance = r.Reference.At((x+0.5)*r.side-0.5, (y+0.5)*r.side-0.5)
	return degrees, distance / r.side
}
