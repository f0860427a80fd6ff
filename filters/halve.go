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
	if binomials[taps] == nil {
		return raster.Refuse(fmt.Errorf("a halving filter has 5 or 7 taps, not %d", taps))
	}
	if src == nil {
		return raster.Refuse(nil)
	}
	h := &halver{src: src, down: halveDown5, across: halveAcross5, ring: make([]raster.Rows, taps), held: make([]raster.Rows, taps)}
	if taps == 7 {
		h.down, h.across = halveDown7, halveAcross7
	}
	return h
}

type halver struct {
	src raster.Stage
	// held are the latest rows of src, and ring the memory for them.
	held, ring      []raster.Rows
	pulled, wanted  int
	width, planes   int
	down, across    *kernel.Kernel[halveArgs]
	args            halveArgs
	scratch, result raster.Rows
}

// Layout is in the pixels of the result.
func (h *halver) Layout() raster.Layout {
	l, radius := h.src.Layout(), len(h.ring)/2
	l.Page.Width, l.Page.Height = (l.Page.Width+1)/2, (l.Page.Height+1)/2
	l.Reach = l.Reach.Add(image.Pt(radius+1, radius+1)).Div(2)
	return l
}

func (h *halver) Start(area image.Rectangle) error {
	full := image.Rectangle{area.Min.Mul(2), area.Max.Mul(2).Sub(image.Pt(1, 1))}.Inset(-len(h.ring) / 2)
	h.width, h.planes, h.pulled, h.wanted = area.Dx(), h.src.Layout().Planes, 0, len(h.ring)
	for i := range h.ring {
		h.ring[i].Resize(h.planes, full.Dx())
	}
	h.scratch.Resize(3, 2*kernel.Pad(h.width+tail)+kernel.Block)
	h.result.Resize(h.planes, h.width)
	a := &h.args
	a.column, a.heads, a.tails = h.scratch.Row(0), h.scratch.Row(1), h.scratch.Row(2)
	for i := len(a.evens); i < kernel.Pad(h.width+tail); i++ {
		a.evens = append(a.evens, int32(2*i))
	}
	return h.src.Start(full)
}

func (h *halver) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		dst = h.result
	}
	taps := len(h.ring)
	for ; h.pulled < h.wanted; h.pulled++ {
		h.held[h.pulled%taps] = h.src.Next(h.ring[h.pulled%taps])
	}
	h.wanted += 2
	for plane := range h.planes {
		a := &h.args
		for t := range taps {
			a.rows[t] = h.held[(h.pulled+t)%taps].Row(plane)
		}
		a.dst = dst.Row(plane)
		h.down.Run(a, 2*h.width+taps-2)
		h.across.Run(a, h.width+tail)
		joinHalves.Run(a, h.width)
	}
	return dst
}

// Along a row, a result's taps are the four pixels from its own first one on, and those of the result tail further on.
// So each four are gathered once, and weighed as the head of one filter and as the tail of another.
const tail = 2

type halveArgs struct {
	rows                      [7][]float32
	column, heads, tails, dst []float32
	evens                     []int32
}

func describeHalveDown(taps int) func(*kernel.Builder, *halveArgs) {
	return func(k *kernel.Builder, a *halveArgs) {
		sum := k.Load(&a.rows[taps/2]).MulConst(float64(binomials[taps][taps/2]))
		for t, weight := range binomials[taps][:taps/2] {
			sum = k.Load(&a.rows[t]).Add(k.Load(&a.rows[taps-1-t])).MulAdd(k.Const(float64(weight)), sum)
		}
		k.Store(&a.column, sum)
	}
}

func describeHalveAcross(taps int) func(*kernel.Builder, *halveArgs) {
	return func(k *kernel.Builder, a *halveArgs) {
		pixels := k.Table(&a.column).Gather(k.Ints(&a.evens).Load(), 0)
		weighed := func(weights []float32) kernel.Value {
			sum := pixels[0].MulConst(float64(weights[0]))
			for i, weight := range weights[1:] {
				sum = pixels[i+1].MulAdd(k.Const(float64(weight)), sum)
			}
			return sum
		}
		k.Store(&a.heads, weighed(binomials[taps][:4]))
		k.Store(&a.tails, weighed(binomials[taps][4:]))
	}
}

var (
	halveDown5, halveAcross5 = kernel.Define("halveDown5", describeHalveDown(5)), kernel.Define("halveAcross5", describeHalveAcross(5))
	halveDown7, halveAcross7 = kernel.Define("halveDown7", describeHalveDown(7)), kernel.Define("halveAcross7", describeHalveAcross(7))

	joinHalves = kernel.Define("joinHalves", func(k *kernel.Builder, a *halveArgs) { k.Store(&a.dst, k.Load(&a.heads).Add(k.Row(&a.tails).At(tail))) })
)
