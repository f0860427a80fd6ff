package measure

import "math"

// uniformVotes are a region's votes when each orientation of the map has one. All are at level 0.
type uniformVotes struct {
	entries []entry
	probes  probes
	// waiting are angles that are not yet among the entries, so that a band needs one table however many labels it has.
	waiting []float32
}

// probeStep is the spacing in pixels of the lattice of the map's probes.
func (s Setup) probeStep() int { return max(3, int(math.Round(2*s.correlationLength()))) }

// add takes estimates that start at pixel (x, y).
func (u *uniformVotes) add(b estimates, x, y, step int) {
	const mostWaiting = 1 << 14
	if u.waiting = append(u.waiting, b.angle...); len(u.waiting) > mostWaiting {
		u.count()
	}
	if y%step != step/2 {
		return
	}
	u.probes.reserve(len(b.angle)/step + 1)
	column := (x - step/2 + step - 1) / step
	for i := column*step + step/2 - x; i < len(b.angle); i, column = i+step, column+1 {
		if angle, coherence := b.angle[i], b.coherence[i]; angle >= -90 && angle <= 90 && coherence >= 0 {
			u.probes.add(probe{column: int32(column), row: int32(y / step), bin: uint8(min(Bins-1, int(angle+90))), votes: 1, coherence: coherence})
		}
	}
}

func (u *uniformVotes) count() {
	if len(u.waiting) == 0 {
		return
	}
	u.probes.bound()
	t := tables.Get().(*table)
	defer tables.Put(t)
	bins := t.row(0)
	for _, angle := range u.waiting {
		if from := float64(angle) + 90; from >= 0 && from <= Bins {
			bin := min(Bins-1, int(from))
			bins[bin].add(1, float32(from-float64(bin)))
		}
	}
	u.entries, u.waiting = mergeEntries(u.entries, t.drain()), u.waiting[:0]
}

func (u *uniformVotes) finish() {
	u.count()
	u.waiting = nil
}

func (u *uniformVotes) merge(from *uniformVotes) {
	u.entries = mergeEntries(u.entries, from.entries)
	u.probes.merge(from.probes)
}

func (u *uniformVotes) poll(setup Setup) poll {
	return poll{
		entries: u.entries, probes: u.probes, weights: weights{0: 1},
		probeStep: setup.probeStep(), correlationLength: setup.correlationLength(), channels: setup.Channels,
	}
}
