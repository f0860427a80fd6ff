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
)

func levelOf(energy float32) uint32 { return math.Float32bits(energy) >> levelShift % levels }

// place is a vote's level, its bin, and the steps from that bin's lower edge, from the highest bits down.
type place uint32

const stepBits, binBits = 14, 8

func (p place) level() uint32 { return uint32(p >> (stepBits + binBits)) }
func (p place) bin() uint8    { return uint8(p >> stepBits) }

// offset is in degrees from the bin's lower edge.
func (p place) offset() float32 { return float32(int32(p%(1<<stepBits))) * (1.0 / (1 << stepBits)) }

// looseVote is one that has not been summed with others. A small region has too few for that to pay.
type looseVote struct {
	place
	vote float32
}

// entry is what a region keeps of the votes at one level and in one bin.
type entry struct {
	key   uint32 // level·Bins + bin
	votes float32
	// moment is Σ vote·(angle - the bin's lower edge). It locates the centre of mass within
	// the bin, so that binning does not move the mean.
	moment float32
}

// mergeEntries adds b to a, whose memory it reuses. Both are in order of key.
func mergeEntries(a, b []entry) []entry {
	if len(a) == 0 {
		return append(a, b...)
	}
	// Add where a has the key, and count the rest.
	fresh, i := 0, 0
	for _, e := range b {
		for i < len(a) && a[i].key < e.key {
			i++
		}
		if i == len(a) || a[i].key != e.key {
			fresh++
			continue
		}
		a[i].votes += e.votes
		a[i].moment += e.moment
		i++
	}
	// Slot the rest in from the back.
	i = len(a) - 1
	a = slices.Grow(a, fresh)[:len(a)+fresh]
	for j := len(b) - 1; fresh > 0; j-- {
		for ; i >= 0 && a[i].key > b[j].key; i-- {
			a[i+fresh] = a[i]
		}
		if i < 0 || a[i].key != b[j].key {
			a[i+fresh] = b[j]
			fresh--
		}
	}
	return a
}

type binSums struct{ votes, moment float32 }

func (s *binSums) add(vote, moment float32) { s.votes, s.moment = s.votes+vote, s.moment+moment }

// binRow has room for any byte as a bin, which spares the checks.
type binRow [256]binSums

func (r *binRow) add(at place, vote float32) { r[at.bin()].add(vote, vote*at.offset()) }

// table is the dense scratch space that votes are scattered into.
type table struct {
	rows    [levels]*binRow
	used    []uint32
	inUse   [levels]bool
	drained []entry
}

// tables holds empty tables.
var tables = sync.Pool{New: func() any { return new(table) }}

// row returns the bins of a level.
func (t *table) row(level uint32) *binRow {
	if !t.inUse[level] {
		t.inUse[level], t.used = true, append(t.used, level)
		if t.rows[level] == nil {
			t.rows[level] = new(binRow)
		}
	}
	return t.rows[level]
}

// drain empties the table. The entries are in order of key, and last until the next drain.
func (t *table) drain() []entry {
	t.drained = t.drained[:0]
	slices.Sort(t.used)
	for _, level := range t.used {
		// Bins are filled at random, so this keeps an entry without a branch.
		drained, count := slices.Grow(t.drained, Bins)[:len(t.drained)+Bins], len(t.drained)
		for bin, sums := range t.rows[level][:Bins] {
			drained[count] = entry{level*Bins + uint32(bin), sums.votes, sums.moment}
			count += oneIf(sums.votes != 0)
		}
		clear(t.rows[level][:Bins])
		t.drained, t.inUse[level] = drained[:count], false
	}
	t.used = t.used[:0]
	return t.drained
}
