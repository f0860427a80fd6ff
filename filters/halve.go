package filters

import (
	"image"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/mix"
	"github.com/orientpipe/orientpipe/raster"
)

// Halve returns the stage that blurs each plane of src, and keeps the even rows and columns.
// A result is missing where the blur touches a missing pixel.
func (b Bell) Halve(src raster.Stage) raster.Stage {
	if err := b.check(); err != nil || src == nil {
		return raster.Refuse(err)
	}
	h := newHalver(src, bell(b.Across), bell(b.Down))
	h.binomial = binomialHalvings[b]
	return h
}

// HalvePresent is Halve for a picture, of which it averages the pixels that are neither missing nor masked.
// A result is missing where those have under 45% of the weight. mask may be nil.
func (b Bell) HalvePresent(picture, mask raster.Stage) raster.Stage {
	return raster.Combine(1, func(dst raster.Rows, src []raster.Rows, width int) {
		averagePresent.Run(&pointwiseArgs{dst: kernel.Rows(dst), src: kernel.Rows(src[0])}, width)
	}, b.Halve(present(picture, mask)))
}

// RoughnessGain is what [Roughness] makes of the standard deviation of white noise.
const RoughnessGain = 70.0 / 256

// Roughness returns the stage that gives a picture's fourth difference along both axes, at its even rows and columns.
// That lets little but white noise through.
func Roughness(picture raster.Stage) raster.Stage {
	if picture == nil {
		return raster.Refuse(nil)
	}
	var weights []float32
	for _, weight := range fourthDifference {
		weights = append(weights, float32(weight/16)) // so that no sum can overflow
	}
	return newHalver(picture, weights, weights)
}

func newHalver(src raster.Stage, across, down []float32) *halver {
	return &halver{
		src: src, planes: src.Layout().Planes, radius: image.Pt(len(across)/2, len(down)/2),
		ring: make([]raster.Rows, len(down)), held: make([]raster.Rows, len(down)), retained: raster.Retain(src, len(down)),
		down: down, rows: make([][]float32, len(down)),
		across: acrossArgs{weights: across, pairs: len(across) / 2},
	}
}

type halver struct {
	src    raster.Stage
	radius image.Point
	// held are the latest rows of src in order, and ring the memory for them unless src retains them.
	retained       bool
	held, ring     []raster.Rows
	pulled, wanted int
	width, planes  int
	down           []float32
	rows           [][]float32
	across         acrossArgs
	// binomial, if not nil, does what down and across describe, and faster.
	binomial       *binomialHalving
	column, result raster.Rows
}

// Layout is in the pixels of the result.
func (h *halver) Layout() raster.Layout {
	l := h.src.Layout()
	l.Page.Width, l.Page.Height = (l.Page.Width+1)/2, (l.Page.Height+1)/2
	l.Reach = l.Reach.Add(h.radius).Add(image.Pt(1, 1)).Div(2)
	return l
}

func (h *halver) Start(area image.Rectangle) error {
	full := raster.Grow(image.Rectangle{area.Min.Mul(2), area.Max.Mul(2).Sub(image.Pt(1, 1))}, h.radius)
	h.width, h.pulled, h.wanted = area.Dx(), 0, len(h.ring)
	for i := 0; i < len(h.ring) && !h.retained; i++ {
		h.ring[i].Resize(h.planes, full.Dx())
	}
	h.column.Resize(1, full.Dx()+2*kernel.Block)
	h.result.Resize(h.planes, h.width)
	h.across.src = h.column.Data
	return h.src.Start(full)
}

func (h *halver) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		dst = h.result
	}
	taps := len(h.ring)
	for ; h.pulled < h.wanted; h.pulled++ {
		copy(h.held, h.held[1:])
		h.held[taps-1] = h.src.Next(h.ring[h.pulled%taps])
	}
	h.wanted += 2
	down, across := binomialArgs{dst: h.column.Data}, binomialArgs{src: h.column.Data}
	for plane, columns := 0, 2*(h.width+h.radius.X)-1; plane < h.planes; plane++ {
		rows := h.rows
		if h.binomial != nil {
			rows = down.rows[:]
		}
		for t := range h.held {
			rows[t] = h.held[t].Data[plane*h.held[t].Stride:]
		}
		if across.dst = dst.Data[plane*dst.Stride:]; h.binomial != nil {
			h.binomial.down.Run(&down, columns)
			h.binomial.across.Run(&across, h.width)
		} else {
			h.across.dst = across.dst
			mix.Rows(h.column.Data, rows, h.down, columns)
			halveAcross.Run(&h.across, h.width)
		}
	}
	return dst
}

type binomialHalving struct{ down, across *kernel.Kernel[binomialArgs] }

var binomialHalvings = map[Bell]*binomialHalving{
	{0.5, 0.5}: defineHalving("3", 0.5), {1, 1}: defineHalving("5", 1), {1.5, 1.5}: defineHalving("7", 1.5),
}

func defineHalving(taps string, variance float64) *binomialHalving {
	return &binomialHalving{
		kernel.Define("halveDown"+taps, func(k *kernel.Builder, a *binomialArgs) {
			k.Store(&a.dst, binomial(k, variance, func(t int) kernel.Value { return k.Load(&a.rows[t]) }))
		}),
		kernel.Define("halveAcross"+taps, func(k *kernel.Builder, a *binomialArgs) {
			var pixels []kernel.Value
			for src := k.Pairs(&a.src); len(pixels) < len(bell(variance)); {
				even, odd := src.PairAt(len(pixels) / 2)
				pixels = append(pixels, even, odd)
			}
			k.Store(&a.dst, binomial(k, variance, func(t int) kernel.Value { return pixels[t] }))
		}),
	}
}

var halveAcross = kernel.Define("halveAcross", func(k *kernel.Builder, a *acrossArgs) {
	src, weights := k.Pairs(&a.src), k.Table(&a.weights)
	sum := k.Var(k.Const(0))
	k.Repeat(&a.pairs, func() {
		even, odd := src.PairAt(0)
		sum.Set(odd.MulAdd(weights.At(1), even.MulAdd(weights.At(0), sum.Value)))
		src.Step(1)
		weights.Step(2)
	})
	last, _ := src.PairAt(0)
	k.Store(&a.dst, last.MulAdd(weights.Load(), sum.Value))
})
