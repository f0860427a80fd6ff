package decoders

import (
	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

func init() {
	register(Kind{Name: "ml", Summary: "the maximum-likelihood window: least squares to one orientation", make: newWindowed(chooseML)})
}

// Theorem 2.4 maximises r1 + √2 r2. Only a local maximum can win, and there the offset is within ±1/2.
var chooseML = defineWindowed("chooseML", (*circle).peaks, func(k *kernel.Builder, w window) kernel.Value {
	_, _, length := w.opponent()
	return w.middle.Less(w.left.Max(w.right)).Select(k.Const(-1), w.sum().MulAdd(k.Const(2), length))
}).Unrolled(func(d *windowed) { d.circle = newCircle(channels.PaperCount) })
