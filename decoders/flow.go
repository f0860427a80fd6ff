package decoders

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

func init() {
	register(Kind{
		Name: "flow", Summary: "the paper's recurrent scheme, guarded against background and second modes",
		make: func(n, _ int) scheme { return newFlow(n, iterateFlow) },
	})
	register(Kind{
		Name: "flow-plain", Summary: "the paper's recurrent scheme as written",
		make: func(n, _ int) scheme { return newFlow(n, iteratePlainFlow) },
	})
}

const (
	maxFlowSteps = 50
	// A vector is sharp enough when the window at its peak is this coherent.
	sharpEnough = 0.99
	// flat is the share of the mass above the background that float32 cannot tell from none.
	flat = 1e-6
)

// flowArgs describes inverse diffusion (section 2.5): mass flows between neighbouring channels,
// by amounts read from a table, until the vector looks like a single orientation.
type flowArgs struct {
	iterationArgs
	flows, tableRows circle
	cells            []float32
	limit            int
	n                float32
}

func newFlow(n int, iterate *kernel.Kernel[flowArgs]) scheme {
	a := &flowArgs{flows: newCircle(n), tableRows: newCircle(n), limit: maxFlowSteps, n: float32(n)}
	if n == 3 {
		iterate = projectOnCone
	} else {
		a.cells = flowCells(n)
	}
	return newRecurrent(n, &a.iterationArgs, func(width int) { iterate.Run(a, width) })
}

// Equation 12: three channels reach their fixed point in one step, away from their mean.
var projectOnCone = kernel.Define("projectOnCone", func(k *kernel.Builder, a *flowArgs) {
	a.circle.load(k, &a.channels)
	at := a.circle.start(k)
	w := window{left: at.At(0), middle: at.At(1), right: at.At(2)}
	_, _, coherence := w.opponent()
	mean, stretch := w.sum().MulConst(1.0/3), k.Const(1).Div(coherence.AtLeast(flat))
	for j := range 3 {
		at.StoreAt(j, at.At(j).Sub(mean).MulAdd(stretch, mean).AtLeast(0))
	}
	a.store(k, k.Const(1), k.Const(1), coherence.Below(0))
})

var (
	iterateFlow      = kernel.Define("iterateFlow", describeFlow(true))
	iteratePlainFlow = kernel.Define("iteratePlainFlow", describeFlow(false))
)

func describeFlow(guarded bool) func(*kernel.Builder, *flowArgs) {
	return func(k *kernel.Builder, a *flowArgs) {
		a.circle.load(k, &a.channels)
		steps := k.Var(k.Const(0))
		k.Repeat(&a.limit, func() {
			background, mass, moving := a.assess(k, guarded)
			k.While(moving)
			steps.Set(steps.Add(moving.OrZero(k.Const(1))))
			a.lookUpFlows(k, background, mass, moving.OrZero(mass))
			a.applyFlows(k, background)
		})
		a.store(k, k.Const(1), steps.Value, steps.Above(maxFlowSteps-1))
	}
}

// assess returns the level that is not blur, the mass of the mode to sharpen, and whether to go on.
// The plain scheme takes everything for blur.
func (a *flowArgs) assess(k *kernel.Builder, guarded bool) (background, mass kernel.Value, moving kernel.Mask) {
	peak := a.circle.best(k, (*circle).peaks, byMiddle)
	lowest := k.Var(k.Const(0))
	if guarded {
		lowest.Set(peak.middle)
		a.circle.each(k, func(at kernel.Cursor) { lowest.Set(at.Load().Min(lowest.Value)) })
	}
	background = lowest.Value
	above := k.Const(1).SubMul(background, k.Param(&a.n)) // the flow keeps the mass at 1
	inWindow := peak.sum().SubMul(background, k.Const(3))
	_, _, length := peak.opponent()
	coherence := length.DivOrZero(inWindow)
	mass = above
	if guarded {
		eighthRoot := coherence.Sqrt().Sqrt().Sqrt().AtLeast(0.25)
		fifthRoot := eighthRoot.Approx(func(r float64) float64 { return math.Pow(r, 1.6) }, 0.25, 1, 7)
		mass = inWindow.Div(fifthRoot).Min(above)
	}
	return background, mass, coherence.Below(sharpEnough).OrZero(above.Above(flat).OrZero(coherence)).Above(0)
}

// lookUpFlows puts in flows what each channel would send to the next, times gain.
// Finding the places in the table first keeps the two long chains of operations apart.
func (a *flowArgs) lookUpFlows(k *kernel.Builder, background, mass, gain kernel.Value) {
	scale := k.Const(2 * flowGrid).Div(mass.AtLeast(flat))
	here := k.Var(a.circle.start(k).Load().Sub(background))
	hereRoot := k.Var(here.Sqrt())
	rows, columns := a.tableRows.start(k), a.flows.start(k)
	a.circle.each(k, func(at kernel.Cursor) {
		next := at.At(1).Sub(background)
		nextRoot := next.Sqrt()
		rows.Put(here.Add(next).SubMul(hereRoot.Value, nextRoot).Mul(scale).AtMost(flowGrid))
		columns.Put(nextRoot.Sub(hereRoot.Value).Div(hereRoot.Add(nextRoot))) // 0/0 goes to the table's border
		here.Set(next)
		hereRoot.Set(nextRoot)
	})
	rows = a.tableRows.start(k)
	a.flows.each(k, func(at kernel.Cursor) {
		mu, u := rows.Next(), at.Load().Abs().MulConst(flowGrid).AtMost(flowGrid)
		row, column := mu.Floor(), u.Floor()
		cell := k.Table(&a.cells).Gather(row.MulAdd(k.Const(flowGrid+1), column).ToInt().ShiftLeft(2), 0)
		down, across := mu.Sub(row), u.Sub(column)
		flow := cell[3].MulAdd(across, cell[2]).MulAdd(down, cell[1].MulAdd(across, cell[0]))
		at.Store(flow.Mul(gain).MulSign(at.Load()))
	})
	a.flows.close(k)
}

// applyFlows moves the mass, letting no channel send more than it has above the background.
func (a *flowArgs) applyFlows(k *kernel.Builder, background kernel.Value) {
	flows := a.flows.start(k)
	// A channel is stored one round late, when what comes from its right is known.
	previous, unfinished, fromLeft := k.Var(flows.At(-1)), k.Var(k.Const(0)), k.Var(k.Const(0))
	a.circle.each(k, func(at kernel.Cursor) {
		flow, c := flows.Next(), at.Load()
		right, left := flow.AtLeast(0), previous.Neg().AtLeast(0)
		previous.Set(flow)
		sent := right.Add(left)
		allowed := c.Sub(background).Min(sent)
		scale := allowed.DivOrZero(sent)
		at.StoreAt(-1, left.MulAdd(scale, unfinished.Value))
		unfinished.Set(c.Sub(allowed).Add(fromLeft.Value))
		fromLeft.Set(right.Mul(scale))
	})
	first := a.circle.start(k)
	a.circle.end(k).StoreAt(-1, unfinished.Add(first.At(-1)))
	first.Store(first.Load().Add(fromLeft.Value))
	a.circle.close(k)
}
