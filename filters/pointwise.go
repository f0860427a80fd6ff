package filters

import (
	"cmp"
	"image"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Support returns the stage that is 1 where the gradient of a picture can be taken, and 0 where [Gradient.Squared] has
// to give 0 because of a missing pixel or the mask, which may be nil.
func (g Gradient) Support(picture, mask raster.Stage) raster.Stage {
	if picture == nil {
		return raster.Refuse(nil)
	}
	zeros := make([]float32, 2*g.known().radius+1) // only a missing pixel survives them
	return &pointwise{src: newSmoother(picture, zeros, zeros), mask: mask, kernel: markSupport}
}

// Root returns the stage that takes the square root of a plane, that many times over.
func Root(src raster.Stage, times int) raster.Stage {
	if src == nil {
		return raster.Refuse(nil)
	}
	return &pointwise{src: src, kernel: takeRoots, args: pointwiseArgs{roots: times}}
}

// pointwise makes one plane from the same pixels of another, and of a mask.
type pointwise struct {
	src, mask raster.Stage
	kernel    *kernel.Kernel[pointwiseArgs]
	args      pointwiseArgs
	width     int
	result    raster.Rows
}

type pointwiseArgs struct {
	dst, src, mask []float32
	masks, roots   int
}

func (p *pointwise) Layout() raster.Layout {
	l := p.src.Layout()
	l.Planes = 1
	return l
}

func (p *pointwise) Start(area image.Rectangle) error {
	p.width = area.Dx()
	p.result.Resize(1, p.width)
	if p.mask != nil {
		return cmp.Or(p.src.Start(area), p.mask.Start(area))
	}
	return p.src.Start(area)
}

func (p *pointwise) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		dst = p.result
	}
	a := &p.args
	a.dst, a.src = dst.Data, p.src.Next(raster.Rows{}).Data
	if a.mask = a.src; p.mask != nil {
		a.mask, a.masks = p.mask.Next(raster.Rows{}).Data, 1
	}
	p.kernel.Run(a, p.width)
	return dst
}

var (
	markSupport = kernel.Define("markSupport", func(k *kernel.Builder, a *pointwiseArgs) {
		support := k.Var(k.Load(&a.src).Finite().OrZero(k.Const(1)))
		k.Repeat(&a.masks, func() { support.Set(k.Load(&a.mask).Abs().Above(0).OrZero(support.Value)) })
		k.Store(&a.dst, support.Value)
	})
	takeRoots = kernel.Define("takeRoots", func(k *kernel.Builder, a *pointwiseArgs) {
		root := k.Var(k.Load(&a.src))
		k.Repeat(&a.roots, func() { root.Set(root.Sqrt()) })
		k.Store(&a.dst, root.Value)
	})
)
