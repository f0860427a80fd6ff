package visualize

import (
	"image"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// hueSteps is enough entries for the nearest to be within half an 8-bit level.
const hueSteps = 1536

// Painter colours runs of an orientation field. Hue shows orientation, and saturation coherence.
// It is safe for concurrent use.
//
// Its methods write four bytes a pixel: red, green, blue and 255. They work in blocks of
// 16 pixels, so dst and the rows need that much spare capacity, as raster.NewRow gives.
type Painter struct {
	// absorbed holds, for each hue, how much of red, green and blue it takes away from white.
	absorbed []float32
}

// NewPainter returns a painter with that colour map.
func NewPainter(c Colormap) *Painter {
	p := &Painter{absorbed: make([]float32, 0, 4*(hueSteps+1))}
	for step := range hueSteps + 1 {
		r, g, b := c.At(180*float64(step)/hueSteps - 90)
		p.absorbed = append(p.absorbed, float32(1-r), float32(1-g), float32(1-b), 0)
	}
	return p
}

// NewCanvas returns a picture whose rows have the spare capacity that a Painter needs.
func NewCanvas(area image.Rectangle) *image.RGBA {
	stride := 4 * kernel.Pad(area.Dx())
	return &image.RGBA{Pix: make([]byte, stride*area.Dy()), Stride: stride, Rect: area}
}

// Hue paints a run with its evidence as brightness. Pixels with no estimate are black.
func (p *Painter) Hue(dst []byte, run raster.Run, e Exposure) {
	p.paint(paintHue, dst, run, nil, e)
}

// Overlay paints a run with the picture's own samples as brightness.
// Colour fades where the evidence is weak, so that a flat background stays grey.
func (p *Painter) Overlay(dst []byte, run raster.Run, samples []float32, e Exposure) {
	p.paint(paintOverlay, dst, run, samples, e)
}

// Backdrop paints the samples alone, at half brightness so that glyphs stand out on them.
func (p *Painter) Backdrop(dst []byte, samples []float32, e Exposure) {
	p.paint(paintBackdrop, dst, raster.Run{}, samples, e)
}

// Inlined into another package, paint would put its arguments on the heap.
//
//go:noinline
func (p *Painter) paint(k *kernel.Kernel[paintArgs], dst []byte, run raster.Run, samples []float32, e Exposure) {
	a := paintArgs{dst: dst, Run: run, samples: samples, absorbed: p.absorbed, full: e.Evidence, Contrast: e.Contrast}
	k.Run(&a, max(len(samples), len(run.Orientation)))
}

type paintArgs struct {
	raster.Run
	Contrast
	dst               []byte
	samples, absorbed []float32
	full              float32
}

// strength is in [0, 1]. The root keeps weak structure visible beside strong edges.
func (a *paintArgs) strength(k *kernel.Builder) kernel.Value {
	return k.Load(&a.Evidence).Div(k.Param(&a.full)).Clamp(0, 1).Sqrt()
}

func (a *paintArgs) grey(k *kernel.Builder) kernel.Value {
	sample, black := k.Load(&a.samples), k.Param(&a.Black)
	return sample.Finite().OrZero(sample.Sub(black).DivOrZero(k.Param(&a.White).Sub(black))).Clamp(0, 1)
}

func (a *paintArgs) colour(k *kernel.Builder, saturation, brightness kernel.Value) {
	step := k.Load(&a.Orientation).MulAdd(k.Const(hueSteps/180.0), k.Const(hueSteps/2+0.5)).Clamp(0, hueSteps)
	absorbed := k.Table(&a.absorbed).Gather(step.ToInt().ShiftLeft(2), 0)
	white := brightness.MulConst(255)
	depth := white.Mul(saturation.Clamp(0, 1))
	white = white.AddConst(0.5)
	a.store(k, white.SubMul(depth, absorbed[0]), white.SubMul(depth, absorbed[1]), white.SubMul(depth, absorbed[2]))
}

func (a *paintArgs) store(k *kernel.Builder, r, g, b kernel.Value) {
	pixel := r.ToInt().Or(g.ToInt().ShiftLeft(8)).Or(b.ToInt().ShiftLeft(16))
	k.Bytes(&a.dst, 4).Store(pixel.Or(k.Bits(0xff << 24)))
}

var (
	paintHue = kernel.Define("paintHue", func(k *kernel.Builder, a *paintArgs) {
		a.colour(k, k.Load(&a.Coherence), a.strength(k))
	})
	paintOverlay = kernel.Define("paintOverlay", func(k *kernel.Builder, a *paintArgs) {
		a.colour(k, k.Load(&a.Coherence).Mul(a.strength(k).MulConst(2).AtMost(1)), a.grey(k))
	})
	paintBackdrop = kernel.Define("paintBackdrop", func(k *kernel.Builder, a *paintArgs) {
		level := a.grey(k).MulAdd(k.Const(127.5), k.Const(0.5))
		a.store(k, level, level, level)
	})
)
