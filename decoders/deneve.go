package decoders

import "github.com/orientpipe/orientpipe/internal/kernel"

func init() {
	register(Kind{Name: "deneve", Summary: "K steps (default 10) of Denève's network; biased by design", steps: 10, make: newDeneve})
}

// deneveArgs describes equation 9: smooth with (beta, 1, beta), square, and normalise.
// Each step ends at unit mass, or the vector would underflow, so the equation's S and mu cancel.
type deneveArgs struct {
	iterationArgs
	early, last int // the steps, of which only the last checks for change
	total, beta float32
}

func newDeneve(n, steps int) scheme {
	a := &deneveArgs{early: steps - 1, last: min(steps, 1), total: float32(steps), beta: 0.25}
	if n == 3 {
		a.beta = 0.1 // from 0.27, three channels collapse to uniform
	}
	return newRecurrent(n, &a.iterationArgs, func(width int) { iterateDeneve.Run(a, width) })
}

var iterateDeneve = kernel.Define("iterateDeneve", func(k *kernel.Builder, a *deneveArgs) {
	const (
		floor   = 1e-12 // keeps squares clear of subnormal numbers, which are slow
		settled = 1e-3  // the most that the last step may move the largest channel
	)
	mass := a.circle.load(k, &a.channels)
	scale := k.Var(k.Const(1))
	step := func() {
		total, left := k.Var(k.Const(0)), k.Var(a.circle.start(k).At(-1))
		a.circle.each(k, func(at kernel.Cursor) {
			middle := at.Load()
			u := left.Add(at.At(1)).MulAdd(k.Param(&a.beta), middle).MulAdd(scale.Value, k.Const(floor))
			left.Set(middle)
			at.Store(u.Mul(u))
			total.Set(u.MulAdd(u, total.Value))
		})
		a.circle.close(k)
		scale.Set(k.Const(1).Div(total.Value))
	}
	peak := func() kernel.Value {
		highest := k.Var(k.Const(0))
		a.circle.each(k, func(at kernel.Cursor) { highest.Set(at.Load().Max(highest.Value)) })
		return highest.Mul(scale.Value)
	}
	k.Repeat(&a.early, step)
	before := peak()
	k.Repeat(&a.last, step)
	change := peak().Sub(before).Abs()
	a.store(k, mass.Above(kernel.Tiny).OrZero(scale.Value), k.Param(&a.total), change.Above(settled))
})
