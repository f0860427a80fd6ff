package channels

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Encode returns the stage that makes n channels from the planes Re z, Im z and e, where z is a squared gradient
// (gy + i gx)² or an average of them, and e is the same average of |z|. The orientation is arg(z)/2,
// and the channels sum to |z|^(weight/2) * |z|/e. weight is 0.5, 1 or 2.
func Encode(squared raster.Stage, n int, weight float64) raster.Stage {
	if err := Check(n, weight); err != nil || squared == nil {
		return raster.Refuse(err)
	}
	return &encoder{src: squared, n: n, weight: weight}
}

// EncodeRow is Encode for the three planes of one row of width pixels.
func EncodeRow(squared raster.Rows, width, n int, weight float64) (raster.Rows, error) {
	squared, err := squared.Padded(width)
	if err := cmp.Or(err, checkPlanes(squared.Count), Check(n, weight)); err != nil {
		return raster.Rows{}, err
	}
	return encodeInto(raster.NewRows(n, width), squared, weight, width), nil
}

func checkPlanes(planes int) error {
	if planes != 3 {
		return fmt.Errorf("a squared gradient has 3 planes, not %d", planes)
	}
	return nil
}

type encoder struct {
	src      raster.Stage
	n, width int
	weight   float64
	result   raster.Rows
}

func (e *encoder) Layout() raster.Layout {
	l := e.src.Layout()
	l.Planes = e.n
	return l
}

func (e *encoder) Start(area image.Rectangle) error {
	e.width = area.Dx()
	return cmp.Or(e.src.Start(area), checkPlanes(e.src.Layout().Planes))
}

func (e *encoder) Next(dst raster.Rows) raster.Rows {
	if dst.Data == nil {
		e.result.Resize(e.n, e.width)
		dst = e.result
	}
	return encodeInto(dst, e.src.Next(raster.Rows{}), e.weight, e.width)
}

func encodeInto(dst, squared raster.Rows, weight float64, width int) raster.Rows {
	a := encodeArgs{dst: kernel.Rows(dst), squared: kernel.Rows(squared), n: float32(dst.Count)}
	for power := weight; power < 2; power *= 2 {
		a.roots++
	}
	if dst.Count == 3 {
		encodeThree.Run(&a, width)
	} else {
		encode.Run(&a, width)
	}
	return dst
}

type encodeArgs struct {
	dst, squared kernel.Rows
	roots        int
	n            float32
}

// measure returns z/e, its length, and |z|^(weight/2).
func (a *encodeArgs) measure(k *kernel.Builder) (x, y, length, strength kernel.Value) {
	squared := k.Rows(&a.squared)
	re, im, energy := squared.Next(), squared.Next(), squared.Next()
	scale := k.Const(1).DivOrZero(energy) // first, or the fourth powers would overflow
	x, y = re.Mul(scale), im.Mul(scale)
	length = x.Hypot(y)
	root := k.Var(length.Mul(energy))
	k.Repeat(&a.roots, func() { root.Set(root.Sqrt()) })
	return x, y, length, root.Value
}

var encode = kernel.Define("encode", func(k *kernel.Builder, a *encodeArgs) {
	x, y, length, strength := a.measure(k)
	weight := strength.Mul(length)
	position := kernel.Turns(x, y, length).Mul(k.Param(&a.n))
	nearest := position.Round()
	offset := position.Sub(nearest)
	middle := offset.ApproxEven(Basis, 0.5, 4).Mul(weight)
	tilt := offset.ApproxOdd(func(d float64) float64 { return (Basis(d-1) - Basis(d+1)) / 2 }, 0.5, 4).Mul(weight)
	side := weight.Sub(middle).MulConst(0.5)
	lower, upper := side.Sub(tilt).AtLeast(0), side.Add(tilt).AtLeast(0)

	// Each pixel counts down to its lowest channel. Its three values then pass through a delay line,
	// which starts out holding whatever wraps around from the last channels.
	n := k.Param(&a.n)
	first := nearest.AddConst(-1)
	wait := k.Var(first.Add(first.Below(0).OrZero(n)))
	toEnd := n.Sub(wait.Value)
	wrapsTwo, wrapsOne := toEnd.Equal(k.Const(1)), toEnd.Equal(k.Const(2))
	soon, later := k.Var(wrapsTwo.Select(middle, wrapsOne.OrZero(upper))), k.Var(wrapsTwo.OrZero(upper))
	dst := k.Rows(&a.dst)
	k.Repeat(&a.dst.Count, func() {
		now := wait.Equal(k.Const(0))
		dst.Put(now.OrZero(lower).Or(soon.Value)) // only one of the two is not 0
		soon.Set(now.OrZero(middle).Or(later.Value))
		later.Set(now.OrZero(upper))
		wait.Set(wait.AddConst(-1))
	})
}).Unrolled(
	func(a *encodeArgs) { a.dst.Count, a.roots = DefaultCount, 2 },
	func(a *encodeArgs) { a.dst.Count, a.roots = PaperCount, 1 },
)

// Three channels are linear in z, so they need no arctangent.
var encodeThree = kernel.Define("encodeThree", func(k *kernel.Builder, a *encodeArgs) {
	x, y, length, strength := a.measure(k)
	third := strength.MulConst(1.0 / 3)
	side, tilt := length.SubMul(x, k.Const(0.5)), y.MulConst(math.Sqrt(3)/2)
	dst := k.Rows(&a.dst)
	for _, c := range []kernel.Value{length.Add(x), side.Add(tilt), side.Sub(tilt)} {
		dst.Put(c.AtLeast(0).Mul(third))
	}
})
