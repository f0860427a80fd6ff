package measure

import (
	"image"
	"math"
)

const (
	// Power needs many blocks, and allowing for coarse texture needs large ones. So blocks shrink until
	// there are wantedBlocks, but below textureBlock pixels only until there are fewBlocks.
	wantedBlocks, fewBlocks, textureBlock = 128, 48, 32
	// Blocks this many apart are summed as one. That keeps them independent, and their number bounded.
	fold = 32
	// Blocks up to neighbourReach apart may share a structure, such as a long fibre.
	neighbourReach = 2
	neighbourhood  = (2*neighbourReach + 1) * (2*neighbourReach + 1)
)

// probeField is a region's probes with their votes. Lengths are in steps between probes.
type probeField struct {
	probes
	votes          []float64
	total, squares float64 // Σ vote, Σ vote²
	coherence      float64 // Σ vote·coherence
	bounds         image.Rectangle
	reach, texture float64
}

func newProbeField(p probes, limit float64, setup Setup) probeField {
	f := probeField{probes: p, votes: make([]float64, len(p.list))}
	step := float64(setup.probeStep() << p.thinning)
	f.reach, f.texture = setup.correlationLength()/step, textureBlock/step
	low, high := image.Pt(math.MaxInt32, math.MaxInt32), image.Point{}
	for i, q := range p.list {
		vote := 1.0
		if setup.Vote == Strength {
			e := float64(q.evidence)
			if e > limit {
				e = limit
			}
			vote = e * e * float64(q.coherence)
		}
		f.votes[i] = vote
		f.total += vote
		f.squares += vote * vote
		f.coherence += vote * float64(q.coherence)
		x, y := int(q.column>>p.thinning), int(q.row>>p.thinning)
		low, high = image.Pt(min(low.X, x), min(low.Y, y)), image.Pt(max(high.X, x+1), max(high.Y, y+1))
	}
	f.bounds = image.Rectangle{low, high}
	return f
}

// blockOf returns the function that gives a probe's block, for blocks of the given side.
func (f *probeField) blockOf(side int) func(*probe) uint {
	perProbe, origin, thinning := 1/float64(side), f.bounds.Min, f.thinning
	return func(q *probe) uint {
		x := int((float64(int(q.column>>thinning)-origin.X) + 0.5) * perProbe)
		y := int((float64(int(q.row>>thinning)-origin.Y) + 0.5) * perProbe)
		return uint(x+y*fold) % (fold * fold)
	}
}

// chooseBlocks returns the largest side that spreads the votes over enough blocks, or else 1,
// and the effective number of blocks (ΣW)²/ΣW² for their votes W.
func (f *probeField) chooseBlocks() (side int, blocks float64) {
	// shrink returns the side that should give enough blocks, if a side of from gives that many.
	shrink := func(from, blocks float64) int {
		return int(max(1, from*math.Sqrt(blocks/wantedBlocks), min(f.texture, from*math.Sqrt(blocks/fewBlocks))))
	}
	side = shrink(math.Sqrt(float64(f.bounds.Dx())*float64(f.bounds.Dy())), 1)
	for {
		var weights [fold * fold]float64
		blockOf := f.blockOf(side)
		for i := range f.list {
			weights[blockOf(&f.list[i])] += f.votes[i]
		}
		var squares float64
		for _, w := range &weights {
			squares += w * w
		}
		blocks = f.total * f.total / squares
		next := shrink(float64(side), blocks)
		if next >= side {
			return side, blocks
		}
		side = max(1, min(next, side*7/8))
	}
}

// harmonic describes the sums B of vote·exp(2ik·angle) over each block.
type harmonic struct {
	sum   complex128 // ΣB
	power float64    // Σ|B|²
	// covariance is Σ R·R' over the ordered pairs of neighbours, where R is B less its part of the sum.
	covariance float64
}

func (f *probeField) harmonics(side int, d *distribution) (harmonics [len(harmonicShares)]harmonic) {
	var blocks [fold * fold]struct {
		votes float64
		sums  [len(harmonics)]complex128
	}
	blockOf := f.blockOf(side)
	for i := range f.list {
		q := &f.list[i]
		block, z := &blocks[blockOf(q)], d.centre[min(Bins-1, int(q.angle+90))]
		block.votes += f.votes[i]
		term := scaled(z, f.votes[i])
		for k := range block.sums {
			block.sums[k] += term
			term *= z
		}
	}
	var used []int
	for i := range blocks {
		if blocks[i].votes > 0 {
			used = append(used, i)
			for k, b := range &blocks[i].sums {
				harmonics[k].sum += b
				harmonics[k].power += dot(b, b)
			}
		}
	}
	for _, i := range used {
		for k, h := range harmonics {
			blocks[i].sums[k] -= scaled(h.sum, blocks[i].votes/f.total)
		}
	}
	for _, i := range used {
		for dy := range neighbourReach + 1 {
			for dx := -neighbourReach; dx <= neighbourReach; dx++ {
				if offset := dx + dy*fold; offset > 0 {
					for k, other := range &blocks[(i+offset)%len(blocks)].sums {
						harmonics[k].covariance += 2 * dot(blocks[i].sums[k], other)
					}
				}
			}
		}
	}
	return harmonics
}

// independence is the part of a sum's variance that lies within blocks, for smoothed white noise.
func (f *probeField) independence(side int) float64 {
	// correlated is the mean, over n probes in a line, of a probe's summed correlation with all of them.
	correlated := func(n int) float64 {
		sum := 1.0
		for d := 1; d < n && float64(d) < 8*f.reach; d++ {
			sum += 2 * (1 - float64(d)/float64(n)) * math.Exp(-float64(d*d)/(4*f.reach*f.reach))
		}
		return sum
	}
	w, h := f.bounds.Dx(), f.bounds.Dy()
	return correlated(min(side, w)) * correlated(min(side, h)) / (correlated(w) * correlated(h))
}
