package measure

import (
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

const (
	// fixedOne is 1 in the fixed point in which coherence is summed, so that the order of the runs does not matter.
	fixedOne = 1 << 20
	// A valid pixel also sets this bit. Eight pixels' coherence cannot reach it.
	validShift = 24
)

// coherenceSum counts the pixels that have an orientation, and sums their coherence.
type coherenceSum struct{ valid, sum int64 }

type packArgs struct {
	angle, coherence []float32
	packed           []int32
}

var packCoherence = kernel.Define("packCoherence", func(k *kernel.Builder, a *packArgs) {
	coherence := k.Load(&a.coherence)
	packed := coherence.Clamp(0, 1).MulConst(fixedOne).Round().ToInt().Or(k.Bits(1 << validShift))
	k.Ints(&a.packed).Store(k.Load(&a.angle).Add(coherence).Finite().OrZero(packed))
})

// pack fills packed with a number for each pixel.
func (a *packArgs) pack(angle, coherence []float32) {
	a.angle, a.coherence = kernel.Padded(angle), kernel.Padded(coherence)
	buffer.Resize(&a.packed, kernel.Pad(len(angle)))
	packCoherence.Run(a, len(angle))
}

// add takes some packed pixels.
func (c *coherenceSum) add(packed []int32) {
	var valid, sum int64
	add := func(both int32) { valid, sum = valid+int64(both>>validShift), sum+int64(both&(1<<validShift-1)) }
	for ; len(packed) >= 8; packed = packed[8:] {
		add(packed[0] + packed[1] + packed[2] + packed[3] + packed[4] + packed[5] + packed[6] + packed[7])
	}
	for _, both := range packed {
		add(both)
	}
	c.valid, c.sum = c.valid+valid, c.sum+sum
}

func (c *coherenceSum) mean() float64 { return float64(c.sum) / fixedOne / float64(c.valid) }
