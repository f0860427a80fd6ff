package filters

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Gradient is a separable derivative filter. The zero value is Scharr5.
type Gradient struct {
	down, across *kernel.Kernel[gradientArgs]
	radius       int
	sigma        float64
}

// Scharr's pairs. The derivative's weights start one pixel from the centre, the smoothing's at it.
var (
	// Scharr3 errs by up to 0.29 degrees on gratings of period 4 to 32.
	Scharr3 = defineGradient("scharr3", []float64{0.5}, []float64{10.0 / 16, 3.0 / 16})
	// Scharr5 errs by up to 0.01 degrees on them.
	Scharr5 = defineGradient("scharr5", []float64{0.3327, 0.0836}, []float64{0.4704, 0.2415, 0.0233})
)

// ParseGradient returns the gradient called scharr3 or scharr5.
func ParseGradient(name string) (Gradient, error) {
	g, ok := map[string]Gradient{"scharr3": Scharr3, "scharr5": Scharr5}[name]
	if !ok {
		return g, fmt.Errorf("unknown gradient %q: choose scharr3 or scharr5", name)
	}
	return g, nil
}

// Sigma returns the standard deviation of the filter's own smoothing, in pixels.
func (g Gradient) Sigma() float64 { return g.known().sigma }

func (g Gradient) known() Gradient {
	if g.down == nil {
		return Scharr5
	}
	return g
}

// SquaredGradient is the stage that makes the planes Re z, Im z and |z|, where z = (gy + i gx)².
// Half the argument of z is the orientation, which is physical where pixels are not square.
// z is 0 where the stencil touches a missing pixel, where the picture is flat, and where the mask is 0 or NaN.
type SquaredGradient struct {
	// Gain multiplies the gradient from the next Start on, so that float32 can hold its square. Zero means 1.
	Gain float64

	stencil
	mask            raster.Stage
	filter          Gradient
	args            gradientArgs
	width           int
	columns, result raster.Rows
}

// Squared returns the squared gradient of a picture. mask may be nil.
func (g Gradient) Squared(picture, mask raster.Stage) *SquaredGradient {
	g = g.known()
	return &SquaredGradient{src: picture, radius: image.Pt(g.radius, g.radius), ahead: 2, mask: mask, filter: g}
}

// Layout implements raster.Stage.
func (s *SquaredGradient) Layout() raster.Layout {
	if s.src == nil {
		s.src = raster.Refuse(nil)
	}
	return s.layout(3)
}

// Start implements raster.Stage.
func (s *SquaredGradient) Start(area image.Rectangle) error {
	gain := cmp.Or(s.Gain, 1)
	s.args.scaleX, s.args.scaleY = float32(gain), float32(gain/s.Layout().Page.PixelAspect)
	s.width = area.Dx()
	s.result.Resize(3, s.width)
	s.columns.Resize(2, s.width+2*s.radius.X+kernel.Block)
	s.args.slope, s.args.bend = s.columns.Row(0), s.columns.Row(1)
	s.args.keep = s.args.slope // it is not read without a mask
	if s.mask != nil {
		return cmp.Or(s.start(area), s.mask.Start(area))
	}
	return s.start(area)
}

// Next implements raster.Stage.
func (s *SquaredGradient) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		dst = s.result
	}
	rows := s.next()
	copy(s.args.rows[:], rows)
	s.args.rows[2*s.radius.Y+1] = rows[len(rows)-1]
	if s.mask != nil {
		s.args.keep, s.args.masks = s.mask.Next(raster.Rows{}).Data, 1
	}
	s.args.dst = kernel.Rows(dst)
	s.filter.down.Run(&s.args, s.width+2*s.radius.X)
	s.filter.across.Run(&s.args, s.width)
	return dst
}

type gradientArgs struct {
	dst  kernel.Rows
	rows [6][]float32 // those under the stencil, and then one to prefetch
	// Down the columns, slope is the derivative, and bend is what smoothing adds to the middle row.
	slope, bend    []float32
	keep           []float32
	masks          int
	scaleX, scaleY float32
}

// weighted returns the sum of term(d) times the d-th weight, for d from 1 on.
func weighted(k *kernel.Builder, weights []float64, term func(d int) kernel.Value) kernel.Value {
	sum := term(1).MulConst(weights[0])
	for i, weight := range weights[1:] {
		sum = term(i+2).MulAdd(k.Const(weight), sum)
	}
	return sum
}

// defineGradient takes differences first, so that a flat area gives exactly 0 and an offset costs no precision.
func defineGradient(name string, derivative, smoothing []float64) Gradient {
	radius := len(derivative)
	variance := 0.0
	for d, weight := range smoothing {
		variance += 2 * weight * float64(d*d)
	}
	down := kernel.Define(name+"Down", func(k *kernel.Builder, a *gradientArgs) {
		k.Row(&a.rows[2*radius+1]).Prefetch(0)
		middle := k.Load(&a.rows[radius])
		rise := once(func(d int) kernel.Value { return k.Load(&a.rows[radius+d]).Sub(middle) })
		k.Store(&a.slope, weighted(k, derivative, func(d int) kernel.Value { return rise(d).Sub(rise(-d)) }))
		k.Store(&a.bend, weighted(k, smoothing[1:], func(d int) kernel.Value { return rise(d).Add(rise(-d)) }))
	})
	across := kernel.Define(name+"Across", func(k *kernel.Builder, a *gradientArgs) {
		middle, bend, slope := k.Row(&a.rows[radius]), k.Row(&a.bend), k.Row(&a.slope)
		rise := func(row kernel.Cursor, d int) kernel.Value { return row.At(radius + d).Sub(row.At(radius - d)) }
		x := weighted(k, derivative, func(d int) kernel.Value { return rise(middle, d).Add(rise(bend, d)) }).Mul(k.Param(&a.scaleX))
		y := weighted(k, smoothing[1:], func(d int) kernel.Value { return slope.At(radius + d).Add(slope.At(radius - d)) })
		y = slope.At(radius).MulAdd(k.Const(smoothing[0]), y).Mul(k.Param(&a.scaleY))
		xx, yy := x.Mul(x), y.Mul(y)
		energy := k.Var(xx.Add(yy))
		k.Repeat(&a.masks, func() { energy.Set(k.Load(&a.keep).Abs().Above(0).OrNaN(energy.Value)) })
		counts, dst := energy.Below(math.Inf(1)), k.Rows(&a.dst)
		dst.Put(counts.OrZero(yy.Sub(xx)))
		dst.Put(counts.OrZero(x.Add(x).Mul(y)))
		dst.Put(counts.OrZero(energy.Value))
	})
	return Gradient{down: down, across: across, radius: radius, sigma: math.Sqrt(variance)}
}
