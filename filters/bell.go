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
		return &binomialBlur{src: src, planes: planes, ring: make([]raster.Rows, 3), across: binomialAcross3, down: binomialDown3}
	case Bell{1, 1}:
		return &binomialBlur{src: src, planes: planes, ring: make([]raster.Rows, 5), across: binomialAcross5, down: binomialDown5}
	}
	return AverageXY(src, math.Sqrt(b.Across), math.Sqrt(b.Down))
}

type binomialBlur struct {
	src raster.Stage
	// ring has the latest rows, blurred across.
	ring                  []raster.Rows
	across, down          *kernel.Kernel[binomialArgs]
	args                  binomialArgs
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
	a, taps := &b.args, len(b.ring)
	for end := max(taps, b.pulled+1); b.pulled < end; b.pulled++ {
		a.src[0], a.dst = kernel.Rows(b.src.Next(raster.Rows{})), kernel.Rows(b.ring[b.pulled%taps])
		b.across.Run(a, b.width)
	}
	for t := range taps {
		a.src[t] = kernel.Rows(b.ring[(b.pulled+t)%taps])
	}
	a.dst = kernel.Rows(dst)
	b.down.Run(a, b.width)
	return dst
}

type binomialArgs struct {
	src [5]kernel.Rows
	dst kernel.Rows
}

func describeBinomial(variance float64, down bool) func(*kernel.Builder, *binomialArgs) {
	return func(k *kernel.Builder, a *binomialArgs) {
		weights := bell(variance)
		taps, dst, rows := len(weights), k.Rows(&a.dst), []kernel.Cursor{k.Rows(&a.src[0])}
		at := rows[0].At
		if down {
			for t := 1; t < taps; t++ {
				rows = append(rows, k.Rows(&a.src[t]))
			}
			at = func(t int) kernel.Value { return rows[t].Load() }
		}
		var factors []kernel.Value
		for _, weight := range weights[:taps/2+1] {
			factors = append(factors, k.Const(float64(weight)))
		}
		k.Repeat(&a.dst.Count, func() {
			sum := at(taps / 2).Mul(factors[taps/2])
			for t := range taps / 2 {
				sum = at(t).Add(at(taps-1-t)).MulAdd(factors[t], sum)
			}
			dst.Put(sum)
			for _, row := range rows {
				row.Step(1)
			}
		})
	}
}

var (
	binomialAcross3, binomialDown3 = kernel.Define("binomialAcross3", describeBinomial(0.5, false)), kernel.Define("binomialDown3", describeBinomial(0.5, true))
	binomialAcross5, binomialDown5 = kernel.Define("binomialAcross5", describeBinomial(1, false)), kernel.Define("binomialDown5", describeBinomial(1, true))
)
