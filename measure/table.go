package measure

import (
	"math"
	"sync"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

// The vote's cap is not known until the whole page has been seen. So votes are summed by angle and
// by level of evidence, both as they count below the cap and as they count above it.
const (
	// A level is the top bits of the evidence as a float32: four levels an octave, at any magnitude.
	levelShift = 21
	levels     = 1 << (31 - levelShift)
	// A key is level·levelStride + bin. A power of two would crowd a bin's levels into one cache set.
	levelStride = Bins + 2
	// invalidKey is the key of pixels with no orientation. It belongs to no bin.
	invalidKey = levelStride - 1
	// batch is the number of pixels that are prepared at a time. A byte can index them.
	batch = 256
)

// A pixel adds its three numbers to the table with one integer addition, as fixed-point fields of
// a uint64. A place that has filled half a field is moved aside before it can overflow.
const (
	fieldBits = 21
	fieldMask = 1<<fieldBits - 1
	halfFull  = (1 | 1<<fieldBits | 1<<(2*fieldBits)) << (fieldBits - 1)
	// one is 1 in fixed point: the most with which the second field stays in the lower 32 bits.
	one = 1<<(32-fieldBits) - 1
	// fineOne is 1 in the fixed point in which coherence alone is summed.
	fineOne = 1 << 20
)

// levelBottom returns the least evidence of a level.
func levelBottom(level uint32) float64 { return float64(math.Float32frombits(level << levelShift)) }

type prepareArgs struct {
	estimates
	// strength is 1 for the Strength vote, and 0 for Uniform.
	strength float32
	// Each pixel's place in the table, the halves of what it adds there, and its coherence.
	key, low, high, coherent []int32
}

var prepareVotes = kernel.Define("prepareVotes", func(k *kernel.Builder, a *prepareArgs) {
	angle, coherence, evidence := k.Load(&a.angle), k.Load(&a.coherence), k.Load(&a.evidence)
	valid := angle.Add(coherence).Add(evidence).Finite()
	strength := k.Param(&a.strength).Above(0)

	edge := angle.Floor().Clamp(-90, 89)
	evidence = strength.Select(evidence.Abs(), k.Const(1)).AtLeast(kernel.Tiny)
	level := evidence.ShiftRight(levelShift)
	key := level.IntMul(k.Bits(levelStride)).IntAdd(edge.AddConst(90).ToInt())
	k.Ints(&a.key).Store(valid.Select(key, k.Bits(invalidKey)))

	coherence = coherence.Clamp(0, 1)
	k.Ints(&a.coherent).Store(valid.OrZero(coherence.MulConst(fineOne).Round().ToInt()))
	capped := strength.Select(coherence, k.Const(1)).MulConst(one).Round()
	moment := capped.Mul(angle.Sub(edge).Clamp(0, 1)).Round()
	above := evidence.Div(level.ShiftLeft(levelShift)).AtMost(2)
	free := capped.Mul(above).Mul(above).Round()
	// Pixels with no orientation add 1 each, and so count themselves.
	k.Ints(&a.low).Store(valid.Select(capped.ToInt().Or(moment.ToInt().ShiftLeft(fieldBits)), k.Bits(1)))
	k.Ints(&a.high).Store(valid.OrZero(free.ToInt().ShiftLeft(2*fieldBits - 32)))
})

// table is the dense scratch space that pixels are scattered into. Only the levels in use are ever touched.
type table struct {
	key, low, high, coherent [batch]int32
	used                     [levels]bool
	packed                   *[levels * levelStride]uint64
	// aside has what was moved out of packed, for the levels that needed it.
	aside   [levels]*[levelStride][3]uint64
	padded  [3][batch]float32
	args    prepareArgs
	drained []entry
}

// tables holds empty tables.
var tables = sync.Pool{New: func() any {
	t := &table{packed: new([levels * levelStride]uint64)}
	t.args = prepareArgs{key: t.key[:], low: t.low[:], high: t.high[:], coherent: t.coherent[:]}
	return t
}}

// add counts the estimates, and returns how many were valid and the sum of their coherence.
func (t *table) add(b estimates, vote Vote) (valid, coherence int64) {
	t.args.strength = 0
	if vote == Strength {
		t.args.strength = 1
	}
	for from := 0; from < len(b.angle); from += batch {
		n := min(batch, len(b.angle)-from)
		t.args.estimates = estimates{t.pad(0, b.angle[from:from+n]), t.pad(1, b.coherence[from:from+n]), t.pad(2, b.evidence[from:from+n])}
		prepareVotes.Run(&t.args, n)
		coherence += t.scatter(n)
		valid += int64(n) - int64(t.packed[invalidKey])
		t.packed[invalidKey] = 0
	}
	return valid, coherence
}

// pad returns a row with the spare capacity that a kernel needs, in the i-th buffer if it has none.
func (t *table) pad(i int, row []float32) []float32 {
	if cap(row) >= kernel.Pad(len(row)) {
		return row
	}
	return append(t.padded[i][:0], row...)
}

func (t *table) scatter(n int) (coherence int64) {
	for i := n; i < kernel.Pad(n); i++ {
		t.key[i], t.low[i], t.high[i], t.coherent[i] = invalidKey, 0, 0, 0
	}
	packed := t.packed
	add := func(i uint8, key int32) {
		before := packed[key]
		sums := before + uint64(uint32(t.low[i])) + uint64(t.high[i])<<32
		packed[key] = sums
		if before == 0 || sums&halfFull != 0 {
			t.markOrSpill(key)
		}
	}
	// Neighbours often share a place and would wait for each other, so four distant pixels go together.
	for i, quarter := uint8(0), uint8(kernel.Pad(n)/4); i < quarter; i++ {
		j, k, l := i+quarter, i+2*quarter, i+3*quarter
		first, second, third, fourth := t.key[i], t.key[j], t.key[k], t.key[l]
		coherence += int64(t.coherent[i] + t.coherent[j] + t.coherent[k] + t.coherent[l])
		add(i, first)
		add(j, second)
		add(k, third)
		add(l, fourth)
	}
	return coherence
}

func unpack(sums uint64) [3]uint64 {
	return [3]uint64{sums & fieldMask, sums >> fieldBits & fieldMask, sums >> (2 * fieldBits)}
}

// markOrSpill marks the level of a place as used, and moves the place's sums aside if they are half full.
func (t *table) markOrSpill(key int32) {
	if t.used[key/levelStride] = true; t.packed[key]&halfFull == 0 {
		return
	}
	level := &t.aside[key/levelStride]
	if *level == nil {
		*level = new([levelStride][3]uint64)
	}
	for i, sum := range unpack(t.packed[key]) {
		(*level)[key%levelStride][i] += sum
	}
	t.packed[key] = 0
}

// drain empties the table. The entries are in order of key, and last until the next drain.
func (t *table) drain() []entry {
	t.drained, t.args.estimates = t.drained[:0], estimates{}
	for level, used := range &t.used {
		if !used {
			continue
		}
		packed, aside := t.packed[level*levelStride:][:Bins], t.aside[level]
		for bin, both := range packed {
			if both == 0 && aside == nil {
				continue
			}
			sums := unpack(both)
			if aside != nil {
				sums = [3]uint64{sums[0] + aside[bin][0], sums[1] + aside[bin][1], sums[2] + aside[bin][2]}
			}
			if sums[0] > 0 {
				key := uint32(level*levelStride + bin)
				t.drained = append(t.drained, entry{key, float32(int64(sums[0])), float32(int64(sums[1])), float32(int64(sums[2]))})
			}
		}
		clear(packed)
		t.used[level], t.aside[level] = false, nil
	}
	return t.drained
}
