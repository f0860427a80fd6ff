package measure

import (
	"math"
	"slices"
	"sync"
)

// maxProbes bounds a region's probes, and with them the time that its summary takes.
const maxProbes = 1 << 16

// probe is a pixel on a sparse lattice. The field is smooth, so the probes tell nearly all that the
// table cannot: where votes came from, and how evidence goes with coherence.
type probe struct {
	column, row                int32 // on the lattice
	angle, coherence, evidence float32
}

// probes are a region's pixels on every 2^thinning-th column and row of the lattice.
type probes struct {
	list     []probe
	thinning int
}

// probeStep is the lattice's spacing in pixels.
func (s Setup) probeStep() int { return max(3, int(math.Round(2*s.correlationLength()))) }

// collect takes the valid lattice points from estimates that start at pixel (x, y).
func (p *probes) collect(b estimates, x, y, step int) {
	if y%step != step/2 {
		return
	}
	p.reserve(len(b.angle)/step + 1)
	column, row := (x-step/2+step-1)/step, int32(y/step)
	for i := column*step + step/2 - x; i < len(b.angle); i, column = i+step, column+1 {
		angle, coherence, evidence := b.angle[i], b.coherence[i], b.evidence[i]
		if angle >= -90 && angle <= 90 && coherence >= 0 && evidence <= math.MaxFloat32 && p.keeps(&probe{column: int32(column), row: row}) {
			p.list = append(p.list, probe{int32(column), row, angle, coherence, evidence})
		}
	}
}

// spareProbes holds the long lists of bands that have been merged.
var spareProbes sync.Pool

const worthKeeping = 1024

// reserve makes room for n more. It doubles, where append would copy a long list many more times.
func (p *probes) reserve(n int) {
	if cap(p.list)-len(p.list) < n && cap(p.list) >= worthKeeping {
		if spare, _ := spareProbes.Get().(*[]probe); spare != nil && cap(*spare) >= len(p.list)+n {
			p.list = append((*spare)[:0], p.list...)
		}
	}
	if cap(p.list)-len(p.list) < n {
		p.list = slices.Grow(p.list, max(n, len(p.list)))
	}
}

func (p *probes) keeps(q *probe) bool { return (q.column|q.row)&(1<<(p.thinning&31)-1) == 0 }

func (p *probes) merge(from probes) {
	for p.thinning < from.thinning {
		p.thin()
	}
	p.reserve(len(from.list) >> (2 * (p.thinning - from.thinning)))
	if p.thinning == from.thinning {
		p.list = append(p.list, from.list...)
	} else {
		for i := range from.list {
			if q := &from.list[i]; p.keeps(q) {
				p.list = append(p.list, *q)
			}
		}
	}
	p.bound()
	if cap(from.list) > worthKeeping {
		spare := from.list
		spareProbes.Put(&spare)
	}
}

// bound thins the probes until there are at most maxProbes.
func (p *probes) bound() {
	for len(p.list) > maxProbes {
		p.thin()
	}
}

func (p *probes) thin() {
	p.thinning++
	p.list = slices.DeleteFunc(p.list, func(q probe) bool { return !p.keeps(&q) })
}

const (
	// The cap is this percentile of the evidence of the pixels that are more coherent than capCoherence.
	capPercentile, capCoherence = 0.9, 0.6
	// Noise alone makes about 1% of pixels that coherent. If hardly more are, they may all be background,
	// and would cap a small object down to it. Those above rareCoherence then have a say.
	rareShare, rareCoherence = 0.02, 0.8
)

// evidenceCap returns the most evidence that a Strength vote counts. With no coherent pixel there is no cap.
func (p *probes) evidenceCap() float64 {
	limit, share := p.capAmong(capCoherence)
	if share == 0 {
		return math.Inf(1)
	}
	if share < rareShare {
		stricter, _ := p.capAmong(rareCoherence)
		limit = max(limit, stricter)
	}
	return limit
}

// capAmong returns the cap from the probes above a coherence, or 0 if there are none, and their share.
func (p *probes) capAmong(coherence float32) (limit, share float64) {
	evidence := make([]float32, 0, len(p.list))
	for _, q := range p.list {
		if q.coherence > coherence {
			evidence = append(evidence, q.evidence)
		}
	}
	if len(evidence) == 0 {
		return 0, 0
	}
	n := float64(len(evidence))
	return float64(nthSmallest(evidence, int(capPercentile*n))), n / float64(len(p.list))
}

// nthSmallest selects among non-negative values, a byte of their bits at a time. It overwrites them.
// Sorting would take longer than all the rest of a summary.
func nthSmallest(values []float32, n int) float32 {
	for shift := 24; shift >= 0; shift -= 8 {
		var counts [256]int
		for _, v := range values {
			counts[byte(math.Float32bits(v)>>shift)]++
		}
		var digit byte
		for ; n >= counts[digit]; digit++ {
			n -= counts[digit]
		}
		kept := values[:0]
		for _, v := range values {
			if byte(math.Float32bits(v)>>shift) == digit {
				kept = append(kept, v)
			}
		}
		values = kept
	}
	return values[0]
}
