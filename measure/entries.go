package measure

import (
	"math"
	"slices"
	"sync"
)

// What a vote weighs is not known until the whole page has been seen. So votes are summed by angle and by level.
const (
	// A level is the top bits of a squared gradient as a float32: four levels an octave, at any magnitude.
	levelShift = 21
	levels     = 1 << (31 - levelShift)
	// A key is level·levelStride + bin. A power of two would crowd a bin's levels into one cache set.
	levelStride = Bins + 1
)

func levelOf(energy float32) uint32 { return math.Float32bits(energy) >> levelShift % levels }

// entry is what a region keeps of the votes at one level and in one bin.
type entry struct {
	key   uint32
	votes float32
	// moment is Σ vote·(angle - the bin's lower edge). It locates the centre of mass within
	// the bin, so that binning does not move the mean.
	moment float32
}

func (e entry) order() uint32 { return e.key }

func (e entry) plus(other entry) entry {
	return entry{e.key, e.votes + other.votes, e.moment + other.moment}
}

// summable is a sum under a key.
type summable[T any] interface {
	order() uint32
	plus(T) T
}

// mergeSums adds b to a, whose memory it reuses. Both are in order of key.
func mergeSums[T summable[T]](a, b []T) []T {
	if len(a) == 0 {
		return append(a, b...)
	}
	// Add where a has the key, and count the rest.
	fresh, i := 0, 0
	for _, e := range b {
		key := e.order()
		for i < len(a) && a[i].order() < key {
			i++
		}
		if i == len(a) || a[i].order() != key {
			fresh++
			continue
		}
		a[i] = a[i].plus(e)
		i++
	}
	// Slot the rest in from the back.
	i = len(a) - 1
	a = slices.Grow(a, fresh)[:len(a)+fresh]
	for j := len(b) - 1; fresh > 0; j-- {
		key := b[j].order()
		for ; i >= 0 && a[i].order() > key; i-- {
			a[i+fresh] = a[i]
		}
		if i < 0 || a[i].order() != key {
			a[i+fresh] = b[j]
			fresh--
		}
	}
	return a
}

type binSums struct{ votes, moment float64 }

// table is the dense scratch space that votes are scattered into.
type table struct {
	rows    [levels]*[Bins]binSums
	used    []uint32
	inUse   [levels]bool
	drained []entry
}

// tables holds empty tables.
var tables = sync.Pool{New: func() any { return new(table) }}

// row returns the bins of a level.
func (t *table) row(level uint32) *[Bins]binSums {
	if !t.inUse[level] {
		t.inUse[level], t.used = true, append(t.used, level)
		if t.rows[level] == nil {
			t.rows[level] = new([Bins]binSums)
		}
	}
	return t.rows[level]
}

// drain empties the table. The entries are in order of key, and last until the next drain.
func (t *table) drain() []entry {
	t.drained = t.drained[:0]
	slices.Sort(t.used)
	for _, level := range t.used {
		for bin, sums := range t.rows[level] {
			if sums.votes > 0 {
				t.drained = append(t.drained, entry{level*levelStride + uint32(bin), float32(sums.votes), float32(sums.moment)})
			}
		}
		*t.rows[level], t.inUse[level] = [Bins]binSums{}, false
	}
	t.used = t.used[:0]
	return t.drained
}
