package pipeline

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

type foldArgs struct {
	// samples are brought to the scale of the first slice.
	scale, shift             float32
	samples, result, counted []float32
}

func (a *foldArgs) load(k *kernel.Builder) kernel.Value {
	return k.Load(&a.samples).MulAdd(k.Param(&a.scale), k.Param(&a.shift))
}

var foldMaximum = kernel.Define("foldMaximum", func(k *kernel.Builder, a *foldArgs) {
	v, most := a.load(k), k.Load(&a.result)
	k.Store(&a.result, v.Finite().Select(most.Max(v), most))
})

var foldMean = kernel.Define("foldMean", func(k *kernel.Builder, a *foldArgs) {
	v, mean, before := a.load(k), k.Load(&a.result), k.Load(&a.counted)
	count := before.AddConst(1)
	next := before.Above(0).Select(mean.Add(v.Sub(mean).Div(count)), v)
	k.Store(&a.result, v.Finite().Select(next, mean))
	k.Store(&a.counted, v.Finite().Select(count, before))
})

// Project returns the projection of count slices of one size, in memory. It opens them in turn, and holds one at a time.
func (p *Pool) Project(ctx context.Context, how raster.Projection, count int, open func(slice int) (raster.Source, error)) (raster.Source, error) {
	if _, err := raster.ParseProjection(string(how)); err != nil || count < 1 || open == nil {
		return nil, cmp.Or(err, errors.New("a projection needs at least one slice"))
	}
	var first raster.Info
	var result, counted *raster.Plane
	for slice := range count {
		src, err := open(slice)
		if err != nil {
			return nil, err
		}
		info, err := raster.Describe(src)
		if err := cmp.Or(err, p.scheduler().Check()); err != nil {
			return nil, err
		}
		if slice == 0 {
			first, result = info, raster.NewPlane(info.Width, info.Height)
			if buffer.Fill(result.Pix, float32(math.NaN())); how == raster.Mean {
				counted = raster.NewPlane(info.Width, info.Height)
			}
		}
		if info.Bounds() != first.Bounds() {
			return nil, errors.New("the slices differ in size")
		}
		scale, shift := float32(info.Unit/first.Unit), float32((info.Offset-first.Offset)/first.Unit)
		first.Narrow = first.Narrow && info.Narrow && scale == 1 && shift == 0 && (how == raster.Maximum || count == 1)
		err = eachPart(ctx, p, src, nil, func(top int, samples []float32) func() {
			a, fold := foldArgs{scale, shift, samples, result.Pix[top*info.Width:], result.Pix[top*info.Width:]}, foldMaximum
			if how == raster.Mean {
				a.counted, fold = counted.Pix[top*info.Width:], foldMean
			}
			a.run(fold)
			return func() {}
		})
		if err != nil {
			return nil, err
		}
	}
	return raster.WithInfo(result, first), nil
}

// run writes nothing beyond the samples' own pixels, since those that follow are another worker's.
func (a foldArgs) run(fold *kernel.Kernel[foldArgs]) {
	whole := len(a.samples) &^ (kernel.Block - 1)
	fold.Run(&a, whole)
	var samples, result, counted [kernel.Block]float32
	rest := copy(samples[:], a.samples[whole:])
	copy(result[:rest], a.result[whole:])
	copy(counted[:rest], a.counted[whole:])
	fold.Run(&foldArgs{a.scale, a.shift, samples[:], result[:], counted[:]}, kernel.Block)
	copy(a.counted[whole:], counted[:rest])
	copy(a.result[whole:], result[:rest])
}
