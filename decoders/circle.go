package decoders

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// circle is one scratch value for each channel, after a copy of the last and before
// copies of the first two, so that every channel has its neighbours at hand.
type circle struct {
	entries  []float32
	n, pairs int
}

func newCircle(n int) circle {
	return circle{entries: raster.NewRow((n + 3) * kernel.Slot), n: n, pairs: (n + 1) / 2}
}

// start returns a cursor at channel 0.
func (c *circle) start(k *kernel.Builder) kernel.Cursor {
	at := k.Scratch(&c.entries)
	at.Step(1)
	return at
}

// end returns a cursor just after the last channel.
func (c *circle) end(k *kernel.Builder) kernel.Cursor {
	at := c.start(k)
	at.Skip(&c.n)
	return at
}

// close refreshes the copies of the last channel and the first.
func (c *circle) close(k *kernel.Builder) {
	first, end := c.start(k), c.end(k)
	first.StoreAt(-1, end.At(-1))
	end.Store(first.Load())
}

// each calls body with a cursor at every channel in turn.
func (c *circle) each(k *kernel.Builder, body func(at kernel.Cursor)) {
	at := c.start(k)
	k.Repeat(&c.n, func() {
		body(at)
		at.Step(1)
	})
}

// load fills the circle with rows scaled to unit mass, so that squares cannot overflow, and returns the mass.
func (c *circle) load(k *kernel.Builder, rows *kernel.Rows) kernel.Value {
	mass := k.Var(k.Const(0))
	row := k.Rows(rows)
	k.Repeat(&c.n, func() { mass.Set(mass.Add(row.Next())) })
	scale := k.Const(1).DivOrZero(mass.Value)
	row = k.Rows(rows)
	c.each(k, func(at kernel.Cursor) { at.Store(row.Next().Mul(scale)) })
	c.close(k)
	return mass.Value
}

// windows visits the window around every channel.
func (c *circle) windows(k *kernel.Builder, visit func(window)) {
	centre := k.Var(k.Const(0))
	c.each(k, func(at kernel.Cursor) {
		visit(window{at.At(-1), at.At(0), at.At(1), centre.Value})
		centre.Set(centre.AddConst(1))
	})
}

// peaks visits half of the windows, among them every local maximum: of two neighbours, the larger.
func (c *circle) peaks(k *kernel.Builder, visit func(window)) {
	at, even := c.start(k), k.Var(k.Const(0))
	c.end(k).StoreAt(1, at.At(1))
	k.Repeat(&c.pairs, func() {
		a, b := at.At(0), at.At(1)
		odd := a.Less(b)
		visit(window{odd.Select(a, at.At(-1)), b.Max(a), odd.Select(at.At(2), b), odd.Select(even.AddConst(1), even.Value)})
		even.Set(even.AddConst(2))
		at.Step(2)
	})
}
