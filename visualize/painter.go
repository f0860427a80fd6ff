package visualize

import (
	"errors"
	"image"
	"slices"
	"sync"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// hueSteps is enough entries for the nearest to be within half an 8-bit level.
const hueSteps = 1536

// absorptions hold, for each hue of a colour map, how much of red, green and blue it takes away from white.
var absorptions = [...]func() []float32{OrientationJ: tabulate(OrientationJ), Perceptual: tabulate(Perceptual)}

func tabulate(c Colormap) func() []float32 {
	return sync.OnceValue(func() []float32 {
		absorbed := make([]float32, 0, 4*(hueSteps+1))
		for step := range hueSteps + 1 {
			r, g, b := c.At(180*float64(step)/hueSteps - 90)
			absorbed = append(absorbed, float32(1-r), float32(1-g), float32(1-b), 0)
		}
		return absorbed
	})
}

// Painter colours runs of an orientation field: hue shows orientation, and saturation coherence.
// It paints the part of a run that lies in dst, whose Rect says which part of the page it is.
type Painter struct {
	Colormap Colormap
	// Exposure comes from [Meter].
	Exposure Exposure
}

// Hue paints a run with its evidence as brightness, which the exposure's Figure sharpens if the run has its samples.
// Pixels with no estimate are black.
func (p Painter) Hue(dst *image.RGBA, run raster.Run) error {
	if p.Exposure.Figure != nil && run.Samples != nil {
		return p.paint(paintSharpHue, dst, run, run.Orientation, run.Coherence, run.Evidence, run.Samples)
	}
	return p.paint(paintHue, dst, run, run.Orientation, run.Coherence, run.Evidence)
}

// Overlay paints a run with the picture's own samples as brightness.
// Colour fades where the evidence is weak, so that a flat background stays grey.
func (p Painter) Overlay(dst *image.RGBA, run raster.Run) error {
	overlay := paintOverlay
	if p.Exposure.Figure != nil {
		overlay = paintSharpOverlay
	}
	return p.paint(overlay, dst, run, run.Orientation, run.Coherence, run.Evidence, run.Samples)
}

// Backdrop paints the samples alone, at half brightness so that glyphs stand out on them.
func (p Painter) Backdrop(dst *image.RGBA, run raster.Run) error {
	return p.paint(paintBackdrop, dst, run, run.Samples)
}

// Inlined into another package, paint would put its arguments on the heap.
//
//go:noinline
func (p Painter) paint(k *kernel.Kernel[paintArgs], dst *image.RGBA, run raster.Run, needed ...[]float32) error {
	if dst == nil || slices.ContainsFunc(needed, func(row []float32) bool { return len(row) != run.Len() }) {
		return errors.New("there is no picture to paint on, or the run lacks a row that this picture shows")
	}
	if run = run.Within(dst.Rect); run.Len() == 0 {
		return nil
	}
	pixels := dst.Pix[dst.PixOffset(run.X, run.Y):][:4*run.Len()]
	a := paintArgs{dst: pixels, Run: run, absorbed: absorptions[p.Colormap.known()](), full: p.Exposure.Evidence, Contrast: p.Exposure.Contrast}
	if p.Exposure.Figure != nil {
		a.figure = *p.Exposure.Figure
	}
	whole := run.Len() / kernel.Block * kernel.Block
	k.Run(&a, whole)
	if whole < run.Len() { // a whole block would overwrite the pixels beside the run
		var in [4][kernel.Block]float32
		var out [4 * kernel.Block]byte
		for i, row := range [...][]float32{run.Orientation, run.Coherence, run.Evidence, run.Samples} {
			copy(in[i][:], row[min(whole, len(row)):])
		}
		a.dst, a.Orientation, a.Coherence, a.Evidence, a.Samples = out[:], in[0][:], in[1][:], in[2][:], in[3][:]
		k.Run(&a, kernel.Block)
		copy(pixels[4*whole:], out[:])
	}
	return nil
}

type paintArgs struct {
	raster.Run
	Contrast
	figure   Figure
	dst      []byte
	absorbed []float32
	full     float32
}

// strength is in [0, 1]. The root keeps weak structure visible beside strong edges.
func (a *paintArgs) strength(k *kernel.Builder) kernel.Value {
	return k.Load(&a.Evidence).Div(k.Param(&a.full)).Clamp(0, 1).Sqrt()
}

func colourful(brightness kernel.Value) kernel.Value {
	const greyBelow, fullFrom = 0.12, 0.4
	return brightness.AddConst(-greyBelow).MulConst(1/(fullFrom-greyBelow)).Clamp(0, 1)
}

func (a *paintArgs) grey(k *kernel.Builder) kernel.Value {
	sample, black := k.Load(&a.Samples), k.Param(&a.Black)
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
	// Coarse levels give the background near a structure its orientation, so both of these take the colour from what is dim.
	paintSharpHue = kernel.Define("paintSharpHue", func(k *kernel.Builder, a *paintArgs) {
		brightness := a.figure.brightness(k, k.Load(&a.Samples), a.strength(k))
		a.colour(k, k.Load(&a.Coherence).Mul(colourful(brightness)), brightness)
	})
	paintSharpOverlay = kernel.Define("paintSharpOverlay", func(k *kernel.Builder, a *paintArgs) {
		brightness := a.figure.brightness(k, k.Load(&a.Samples), a.strength(k))
		a.colour(k, k.Load(&a.Coherence).Mul(colourful(brightness)), a.grey(k))
	})
	paintBackdrop = kernel.Define("paintBackdrop", func(k *kernel.Builder, a *paintArgs) {
		level := a.grey(k).MulAdd(k.Const(127.5), k.Const(0.5))
		a.store(k, level, level, level)
	})
)
