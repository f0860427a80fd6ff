package decoders

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// window is three neighbouring channels, and the number of the middle one.
type window struct{ left, middle, right, centre kernel.Value }

func (w window) sum() kernel.Value { return w.left.Add(w.right).Add(w.middle) }

// opponent returns √6 times the paper's p0, p1 and r1.
func (w window) opponent() (x, y, length kernel.Value) {
	x = w.middle.Add(w.middle).Sub(w.left.Add(w.right))
	y = w.right.Sub(w.left).MulConst(math.Sqrt(3))
	return x, y, x.Hypot(y)
}

// scoring ranks windows. Scores below 0 never win.
type scoring func(*kernel.Builder, window) kernel.Value

func byMiddle(_ *kernel.Builder, w window) kernel.Value { return w.middle }

// search is circle.windows or circle.peaks.
type search func(*circle, *kernel.Builder, func(window))

// best returns the first window of highest score.
func (c *circle) best(k *kernel.Builder, among search, score scoring) window {
	variable := func() kernel.Var { return k.Var(k.Const(0)) }
	left, middle, right, centre := variable(), variable(), variable(), variable()
	highest := k.Var(k.Const(-1))
	among(c, k, func(w window) {
		points := score(k, w)
		better := highest.Less(points)
		highest.Set(points.Max(highest.Value))
		left.SetWhere(better, w.left)
		middle.SetWhere(better, w.middle)
		right.SetWhere(better, w.right)
		centre.SetWhere(better, w.centre)
	})
	return window{left.Value, middle.Value, right.Value, centre.Value}
}

// windowed is a decoder that chooses one window, and takes
// centre + 3 alpha/(2π) as the value and √2 r1/r2 as the coherence.
type windowed struct {
	output
	choose   *kernel.Kernel[windowed]
	channels kernel.Rows
	circle   circle
	// chosen holds the window. Decoding it is one long chain, which runs best apart from the search.
	chosen kernel.Rows
}

// defineWindowed returns a kernel that chooses the window of highest score.
func defineWindowed(name string, among search, score scoring) *kernel.Kernel[windowed] {
	return kernel.Define(name, func(k *kernel.Builder, d *windowed) {
		k.Store(&d.mass, d.circle.load(k, &d.channels))
		w, chosen := d.circle.best(k, among, score), k.Rows(&d.chosen)
		for _, v := range []kernel.Value{w.left, w.middle, w.right, w.centre} {
			chosen.Put(v)
		}
	})
}

var decodeWindow = kernel.Define("decodeWindow", func(k *kernel.Builder, d *windowed) {
	chosen := k.Rows(&d.chosen)
	w := window{left: chosen.Next(), middle: chosen.Next(), right: chosen.Next()}
	x, y, length := w.opponent()
	mass := k.Load(&d.mass)
	d.storeCoherence(k, length.DivOrZero(w.sum()), mass)
	d.storeOrientation(k, kernel.Turns(x, y, length).MulAdd(k.Const(3), chosen.Next()))
})

func newWindowed(choose *kernel.Kernel[windowed]) func(n, _ int) scheme {
	return func(n, _ int) scheme {
		return &windowed{output: newOutput(n), choose: choose, circle: newCircle(n), chosen: kernel.Rows(raster.NewRows(4, chunk))}
	}
}

func (d *windowed) decode(dst estimates, c kernel.Rows) {
	for width := range d.chunks(dst, &d.channels, c) {
		d.choose.Run(d, width)
		decodeWindow.Run(d, width)
	}
}
