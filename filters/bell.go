package filters

import (
	"cmp"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Bell is a blur with these variances along the rows and down the columns, in square pixels. It has as few taps as those allow:
// 0.5, 1 and 1.5 give the binomial filters of 3, 5 and 7 taps. Above 2 it is a Gaussian, cut at 4 sigma.
type Bell struct{ Across, Down float64 }

func (b Bell) check() error {
	return cmp.Or(fault.CheckRange("sigma", math.Sqrt(b.Across), 0, maxSigma), fault.CheckRange("sigma", math.Sqrt(b.Down), 0, maxSigma))
}

// Radius returns how many columns and rows on each side of a pixel count in it.
func (b Bell) Radius() image.Point {
	if b.check() != nil {
		return image.Point{}
	}
	return image.Pt(len(bell(b.Across))/2, len(bell(b.Down))/2)
}

// bell returns the weights along one axis.
func bell(variance float64) []float32 {
	if variance > 2 {
		return gaussian(math.Sqrt(variance), gaussianRadius(math.Sqrt(variance)))
	}
	weights, passes := []float32{1}, math.Ceil(2*variance)
	for range int(passes) {
		side, wider := float32(variance/passes/2), make([]float32, len(weights)+2)
		for i, w := range weights {
			for j, tap := range [...]float32{side, 1 - 2*side, side} {
				wider[i+j] += float32(w * tap) // the conversion forbids fusing, for equal bits everywhere
			}
		}
		weights = wider
	}
	return weights
}

// Blur returns the stage that blurs each plane of src, whose samples must be finite.
// All but the binomials of 3 and 5 taps are left to [AverageXY].
func (b Bell) Blur(src raster.Stage) raster.Stage {
	if err := b.check(); err != nil || src == nil {
		return raster.Refuse(err)
	}
	switch planes := src.Layout().Planes; b {
	case Bell{0.5, 0.5}:
		return &binomialBlur{src: src, planes: planes, ring: make([]raster.Rows, 2), kernel: binomial3}
	case Bell{1, 1}:
		return &binomialBlur{src: src, planes: planes, ring: make([]raster.Rows, 4), kernel: binomial5}
	}
	return AverageXY(src, math.Sqrt(b.Across), math.Sqrt(b.Down))
}

type binomialBlur struct {
	src raster.Stage
	// ring has the rows before the latest, blurred across.
	ring                  []raster.Rows
	kernel                *kernel.Kernel[binomialArgs]
	planes, width, pulled int
	result                raster.Rows
}

func (b *binomialBlur) Layout() raster.Layout {
	l := b.src.Layout()
	l.Reach = l.Reach.Add(image.Pt(len(b.ring)/2, len(b.ring)/2))
	return l
}

func (b *binomialBlur) Start(area image.Rectangle) error {
	b.width, b.pulled = area.Dx(), 0
	for i := range b.ring {
		b.ring[i].Resize(b.planes, b.width)
	}
	return b.src.Start(area.Inset(-len(b.ring) / 2))
}

func (b *binomialBlur) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		b.result.Resize(b.planes, b.width)
		dst = b.result
	}
	var a binomialArgs
	for end := max(len(b.ring), b.pulled) + 1; b.pulled < end; b.pulled++ { // the first results are overwritten
		src := b.src.Next(raster.Rows{})
		for t := range b.ring {
			a.rows[t] = b.ring[(b.pulled+t)%len(b.ring)].Data
		}
		for plane := range b.planes {
			a.src, a.dst = src.Data[plane*src.Stride:], dst.Data[plane*dst.Stride:]
			b.kernel.Run(&a, b.width)
			for t := range b.ring {
				a.rows[t] = a.rows[t][b.ring[t].Stride:]
			}
		}
	}
	return dst
}

type binomialArgs struct {
	rows     [7][]float32
	src, dst []float32
}

func binomial(k *kernel.Builder, variance float64, at func(tap int) kernel.Value) kernel.Value {
	weights := bell(variance)
	middle := len(weights) / 2
	sum := at(middle).MulConst(float64(weights[middle]))
	for t, weight := range weights[:middle] {
		sum = at(t).Add(at(2*middle-t)).MulAdd(k.Const(float64(weight)), sum)
	}
	return sum
}

// describeBinomial blurs a row across, and then down with the rows before it, of which it replaces the oldest.
func describeBinomial(variance float64) func(*kernel.Builder, *binomialArgs) {
	return func(k *kernel.Builder, a *binomialArgs) {
		latest := binomial(k, variance, k.Row(&a.src).At)
		k.Store(&a.dst, binomial(k, variance, func(t int) kernel.Value {
			if t == len(bell(variance))-1 {
				return latest
			}
			return k.Load(&a.rows[t])
		}))
		k.Store(&a.rows[0], latest)
	}
}

var binomial3, binomial5 = kernel.Define("binomial3", describeBinomial(0.5)), kernel.Define("binomial5", describeBinomial(1))
