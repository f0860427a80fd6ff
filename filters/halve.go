package filters

import (
	"fmt"
	"image"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

var binomials = map[int][]float32{
	5: {1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16},
	7: {1. / 64, 6. / 64, 15. / 64, 20. / 64, 15. / 64, 6. / 64, 1. / 64},
}

// Halve returns the stage that blurs each plane of src with the binomial filter of 5 or 7 taps, whose sigma is 1 or 1.22,
// and keeps the even rows and columns. A result is missing where the filter touches a missing pixel.
func Halve(src raster.Stage, taps int) raster.Stage {
	weights := binomials[taps]
	if weights == nil {
		return raster.Refuse(fmt.Errorf("a halving filter has 5 or 7 taps, not %d", taps))
	}
	if src == nil {
		return raster.Refuse(nil)
	}
	return &halver{src: src, weights: weights, ring: make([]raster.Rows, taps), held: make([]raster.Rows, taps)}
}

type halver struct {
	src     raster.Stage
	weights []float32
	// held are the latest rows of src, and ring the memory for them.
	held, ring     []raster.Rows
	pulled, wanted int
	width, planes  int
	rows           [][]float32
	evens          []int32
	column, result raster.Rows
}

// Layout is in the pixels of the result.
func (h *halver) Layout() raster.Layout {
	l, radius := h.src.Layout(), len(h.weights)/2
	l.Page.Width, l.Page.Height = (l.Page.Width+1)/2, (l.Page.Height+1)/2
	l.Reach = l.Reach.Add(image.Pt(radius+1, radius+1)).Div(2)
	return l
}

func (h *halver) Start(area image.Rectangle) error {
	full := image.Rectangle{area.Min.Mul(2), area.Max.Mul(2).Sub(image.Pt(1, 1))}.Inset(-len(h.weights) / 2)
	h.width, h.planes, h.pulled, h.wanted = area.Dx(), h.src.Layout().Planes, 0, len(h.weights)
	for i := range h.ring {
		h.ring[i].Resize(h.planes, full.Dx())
	}
	h.column.Resize(1, 2*kernel.Pad(h.width)+kernel.Block)
	h.result.Resize(h.planes, h.width)
	for i := len(h.evens); i < kernel.Pad(h.width); i++ {
		h.evens = append(h.evens, int32(2*i))
	}
	return h.src.Start(full)
}

func (h *halver) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		dst = h.result
	}
	taps := len(h.weights)
	for ; h.pulled < h.wanted; h.pulled++ {
		h.held[h.pulled%taps] = h.src.Next(h.ring[h.pulled%taps])
	}
	h.wanted += 2
	for plane := range h.planes {
		h.rows = h.rows[:0]
		for t := range taps {
			h.rows = append(h.rows, h.held[(h.pulled+t)%taps].Row(plane))
		}
		mixOne.Run(&mixArgs{dst: [group][]float32{h.column.Data}, src: h.rows, weights: h.weights, taps: taps}, 2*h.width+taps-2)
		a := halveArgs{dst: dst.Row(plane), src: h.column.Data, weights: h.weights, evens: h.evens}
		if taps == 5 {
			halveAcross5.Run(&a, h.width)
		} else {
			halveAcross7.Run(&a, h.width)
		}
	}
	return dst
}

type halveArgs struct {
	dst, src, weights []float32
	evens             []int32
}

func describeHalve(taps int) func(*kernel.Builder, *halveArgs) {
	return func(k *kernel.Builder, a *halveArgs) {
		src, weights, first := k.Table(&a.src), k.Table(&a.weights), k.Ints(&a.evens).Load()
		sum := k.Const(0)
		for from := 0; from < taps; from += 4 {
			pixels := src.Gather(first, from)
			for i := range min(4, taps-from) {
				sum = pixels[i].MulAdd(weights.At(from+i), sum)
			}
		}
		k.Store(&a.dst, sum)
	}
}

var (
	halveAcross5 = kernel.Define("halveAcross5", describeHalve(5))
	halveAcross7 = kernel.Define("halveAcross7", describeHalve(7))
)
