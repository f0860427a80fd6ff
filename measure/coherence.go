package measure

import "github.com/orientpipe/orientpipe/internal/kernel"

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

// add takes some pixels. scratch lasts from one call to the next.
func (c *coherenceSum) add(b estimates, scratch *packArgs) {
	n := len(b.angle)
	if len(scratch.packed) < kernel.Pad(n) {
		scratch.packed = make([]int32, kernel.Pad(n))
	}
	scratch.angle, scratch.coherence = kernel.Padded(b.angle), kernel.Padded(b.coherence)
	packCoherence.Run(scratch, n)
	packed := scratch.packed[:(n+7)/8*8]
	clear(packed[n:])
	var valid, sum int64
	for ; len(packed) >= 8; packed = packed[8:] {
		both := int64(packed[0] + packed[1] + packed[2] + packed[3] + packed[4] + packed[5] + packed[6] + packed[7])
		valid, sum = valid+both>>validShift, sum+both&(1<<validShift-1)
	}
	c.valid, c.sum = c.valid+valid, c.sum+sum
}

func (c *coherenceSum) mean() float64 { return float64(c.sum) / fixedOne / float64(c.valid) }
