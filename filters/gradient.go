package filters

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Gradient is a separable derivative filter. The zero value is Scharr5.
type Gradient struct {
	kernel *kernel.Kernel[gradientArgs]
	radius int
	sigma  float64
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
	if g.kernel == nil {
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
	mask         raster.Stage
	kernel       *kernel.Kernel[gradientArgs]
	args         gradientArgs
	width        int
	ones, result raster.Rows
}

// Squared returns the squared gradient of a picture. mask may be nil.
func (g Gradient) Squared(picture, mask raster.Stage) *SquaredGradient {
	g = g.known()
	return &SquaredGradient{src: picture, radius: image.Pt(g.radius, g.radius), ahead: 2, mask: mask, kernel: g.kernel}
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
	if s.mask != nil {
		return cmp.Or(s.start(area), s.mask.Start(area))
	}
	s.ones.Resize(1, s.width)
	buffer.Fill(s.ones.Data, 1)
	s.args.keep = s.ones.Data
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
		s.args.keep = s.mask.Next(raster.Rows{}).Data
	}
	s.args.dst = kernel.Rows(dst)
	s.kernel.Run(&s.args, s.width)
	return dst
}

type gradientArgs struct {
	dst            kernel.Rows
	rows           [6][]float32 // those under the stencil, and then one to prefetch
	keep           []float32
	scaleX, scaleY float32
}

func defineGradient(name string, derivative, smoothing []float64) Gradient {
	radius := len(derivative)
	variance := 0.0
	for d, weight := range smoothing {
		variance += 2 * weight * float64(d*d)
	}
	return Gradient{radius: radius, sigma: math.Sqrt(variance), kernel: kernel.Define(name, func(k *kernel.Builder, a *gradientArgs) {
		rows := make([]kernel.Cursor, 2*radius+1)
		for i := range rows {
			rows[i] = k.Row(&a.rows[i])
		}
		k.Row(&a.rows[2*radius+1]).Prefetch(0)
		loaded := map[[2]int]kernel.Value{}
		pixel := func(dx, dy int) kernel.Value {
			if _, ok := loaded[[2]int{dx, dy}]; !ok {
				loaded[[2]int{dx, dy}] = rows[radius+dy].At(radius + dx)
			}
			return loaded[[2]int{dx, dy}]
		}
		// Differences come first, so a flat area gives exactly 0 and an offset costs no precision.
		gx := k.Var(pixel(0, 0).MulConst(0)) // NaN if the centre is missing
		gy := k.Var(k.Const(0))
		add := func(sum kernel.Var, difference kernel.Value, along, aside int) {
			sum.Set(difference.MulAdd(k.Const(derivative[along-1]*smoothing[aside]), sum.Value))
		}
		for d := 1; d <= radius; d++ {
			add(gx, pixel(d, 0).Sub(pixel(-d, 0)), d, 0)
			add(gy, pixel(0, d).Sub(pixel(0, -d)), d, 0)
		}
		for dy := 1; dy <= radius; dy++ {
			for dx := 1; dx <= radius; dx++ {
				falling, rising := pixel(dx, dy).Sub(pixel(-dx, -dy)), pixel(dx, -dy).Sub(pixel(-dx, dy))
				add(gx, falling.Add(rising), dx, dy)
				add(gy, falling.Sub(rising), dy, dx)
			}
		}
		x, y := gx.Mul(k.Param(&a.scaleX)), gy.Mul(k.Param(&a.scaleY))
		xx, yy := x.Mul(x), y.Mul(y)
		energy := xx.Add(yy)
		counts := k.Load(&a.keep).Abs().Above(0).OrNaN(energy).Finite()
		dst := k.Rows(&a.dst)
		dst.Put(counts.OrZero(yy.Sub(xx)))
		dst.Put(counts.OrZero(x.Add(x).Mul(y)))
		dst.Put(counts.OrZero(energy))
	})}
}
