package decoders

import (
	"math"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

func init() {
	register(Kind{Name: "vector", Summary: "the population vector; with 3 channels, the structure tensor", make: newVector})
}

// vector takes the argument of the sum of c_j exp(2πij/n).
// Its coherence is that sum's length over what a single orientation gives.
type vector struct {
	output
	channels   kernel.Rows
	directions []float32
	count      int
	n          float32
}

func newVector(n, _ int) scheme {
	d := &vector{output: newOutput(n), count: n, n: float32(n)}
	single := channels.Harmonic(1, n)
	for j := range n {
		sin, cos := math.Sincos(2 * math.Pi * float64(j) / float64(n))
		d.directions = append(d.directions, float32(cos/single), float32(sin/single))
	}
	return d
}

func (d *vector) decode(dst estimates, c kernel.Rows) {
	d.estimates, d.channels = dst, c
	decodeVector.Run(d, len(dst.Orientation))
}

var decodeVector = kernel.Define("decodeVector", func(k *kernel.Builder, d *vector) {
	re, im, mass := k.Var(k.Const(0)), k.Var(k.Const(0)), k.Var(k.Const(0))
	row, directions := k.Rows(&d.channels), k.Table(&d.directions)
	k.Repeat(&d.count, func() {
		c := row.Next()
		re.Set(c.MulAdd(directions.Next(), re.Value))
		im.Set(c.MulAdd(directions.Next(), im.Value))
		mass.Set(mass.Add(c))
	})
	scale := k.Const(1).DivOrZero(mass.Value)
	x, y := re.Mul(scale), im.Mul(scale)
	length := x.Hypot(y)
	d.storeCoherence(k, length, mass.Value)
	d.storeOrientation(k, kernel.Turns(x, y, length).Mul(k.Param(&d.n)))
}).Unrolled(func(d *vector) { d.count = 3 })
