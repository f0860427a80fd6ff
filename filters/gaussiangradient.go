package filters

import (
	"cmp"
	"image"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// derivativeRadius holds a Gaussian derivative of up to sigma 1.3.
const derivativeRadius = 4

// GaussianSquared is the stage that makes Re z, Im z and |z| as [SquaredGradient] does, but from Gaussian derivatives,
// whose gain is the same in every direction. Its fourth plane is the part of |z| that white noise explains there.
// Pixels are taken as square. All four planes are NaN or infinite where the stencil touches a missing pixel.
type GaussianSquared struct {
	// Gain multiplies the gradient from the next Start on. Zero means 1.
	Gain float64

	stencil
	args      derivativeArgs
	noiseGain float64
	width     int
	columns   raster.Rows
	result    raster.Rows
}

// fourthDifference lets little but white noise through.
var fourthDifference = []float64{1, -4, 6, -4, 1}

// NewGaussianSquared returns the stage for a sigma of 0.8 to 1.3 pixels. If the picture was halved with a [Bell] of 1.5,
// say so: its noise is then no longer white.
func NewGaussianSquared(picture raster.Stage, sigma float64, halved bool) *GaussianSquared {
	if err := fault.CheckRange("sigma", sigma, 0.8, 1.3); err != nil || picture == nil {
		picture = raster.Refuse(err)
	}
	s := &GaussianSquared{src: picture, radius: image.Pt(derivativeRadius, derivativeRadius), ahead: 2}
	var smooth, slope []float64
	moment := 0.0
	for i, weight := range gaussian(sigma, derivativeRadius) {
		d := float64(i - derivativeRadius)
		smooth, slope, moment = append(smooth, float64(weight)), append(slope, d*float64(weight)), moment+d*d*float64(weight)
	}
	floats.Scale(1/moment, slope)
	for d := range derivativeRadius + 1 {
		s.args.weights = append(s.args.weights, float32(smooth[derivativeRadius+d]), float32(slope[derivativeRadius+d]))
	}
	// power is what a filter makes of the variance of the original picture's white noise.
	power := func(filter []float64) (sum float64) {
		if !halved {
			return floats.Dot(filter, filter)
		}
		halving := bell(1.5)
		whole := make([]float64, 2*len(filter)+len(halving))
		for i, a := range filter {
			for j, b := range halving {
				whole[2*i+j] += a * float64(b)
			}
		}
		return floats.Dot(whole, whole)
	}
	s.noiseGain = math.Sqrt(2*power(smooth)*power(slope)) / power(fourthDifference)
	return s
}

// Layout implements raster.Stage.
func (s *GaussianSquared) Layout() raster.Layout {
	if s.src == nil {
		s.src = raster.Refuse(nil)
	}
	return s.layout(4)
}

// Start implements raster.Stage.
func (s *GaussianSquared) Start(area image.Rectangle) error {
	gain := cmp.Or(s.Gain, 1)
	s.width, s.args.gain, s.args.noiseGain = area.Dx(), float32(gain), float32(gain*s.noiseGain)
	s.columns.Resize(3, s.width+2*derivativeRadius+kernel.Block)
	s.result.Resize(s.Layout().Planes, s.width)
	a := &s.args
	a.smooth, a.slope, a.rough = s.columns.Row(0), s.columns.Row(1), s.columns.Row(2)
	return s.start(area)
}

// Next implements raster.Stage.
func (s *GaussianSquared) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		dst = s.result
	}
	rows := s.next()
	copy(s.args.rows[:], rows)
	s.args.ahead = rows[len(rows)-1]
	deriveDown.Run(&s.args, s.width+2*derivativeRadius)
	s.args.dst = kernel.Rows(dst)
	deriveAcross.Run(&s.args, s.width)
	return dst
}

type derivativeArgs struct {
	rows [2*derivativeRadius + 1][]float32
	// ahead is a row to prefetch.
	ahead []float32
	// weights are pairs of the Gaussian and its derivative, from the centre out.
	weights []float32
	// The three filters down the columns.
	smooth, slope, rough []float32
	dst                  kernel.Rows
	gain, noiseGain      float32
}

// The three filters along one axis, given the pixel at each offset. Differences come first, so a flat area gives exactly 0.

func (a *derivativeArgs) smoothed(k *kernel.Builder, at func(int) kernel.Value) kernel.Value {
	weights := k.Table(&a.weights)
	sum := at(0).Mul(weights.At(0))
	for d := 1; d <= derivativeRadius; d++ {
		sum = at(d).Add(at(-d)).MulAdd(weights.At(2*d), sum)
	}
	return sum
}

func (a *derivativeArgs) derived(k *kernel.Builder, at func(int) kernel.Value) kernel.Value {
	weights := k.Table(&a.weights)
	sum := at(1).Sub(at(-1)).Mul(weights.At(3))
	for d := 2; d <= derivativeRadius; d++ {
		sum = at(d).Sub(at(-d)).MulAdd(weights.At(2*d+1), sum)
	}
	return sum
}

func roughened(k *kernel.Builder, at func(int) kernel.Value) kernel.Value {
	twice := at(0).Add(at(0))
	return at(2).Add(at(-2)).Sub(twice).SubMul(at(1).Add(at(-1)).Sub(twice), k.Const(4))
}

// once remembers the values that load gives.
func once(load func(offset int) kernel.Value) func(int) kernel.Value {
	loaded := map[int]kernel.Value{}
	return func(offset int) kernel.Value {
		if _, ok := loaded[offset]; !ok {
			loaded[offset] = load(offset)
		}
		return loaded[offset]
	}
}

var deriveDown = kernel.Define("deriveDown", func(k *kernel.Builder, a *derivativeArgs) {
	at := once(func(d int) kernel.Value { return k.Load(&a.rows[derivativeRadius+d]) })
	k.Row(&a.ahead).Prefetch(0)
	k.Store(&a.rough, roughened(k, at))
	k.Store(&a.smooth, a.smoothed(k, at))
	k.Store(&a.slope, a.derived(k, at))
})

var deriveAcross = kernel.Define("deriveAcross", func(k *kernel.Builder, a *derivativeArgs) {
	along := func(row *[]float32) func(int) kernel.Value {
		cursor := k.Row(row)
		return once(func(d int) kernel.Value { return cursor.At(derivativeRadius + d) })
	}
	x, y := a.derived(k, along(&a.smooth)).Mul(k.Param(&a.gain)), a.smoothed(k, along(&a.slope)).Mul(k.Param(&a.gain))
	noise := roughened(k, along(&a.rough)).Mul(k.Param(&a.noiseGain))
	xx, yy, dst := x.Mul(x), y.Mul(y), k.Rows(&a.dst)
	for _, plane := range []kernel.Value{yy.Sub(xx), x.Add(x).Mul(y), xx.Add(yy), noise.Mul(noise)} {
		dst.Put(plane)
	}
})
