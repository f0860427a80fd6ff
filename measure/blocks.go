package measure

import (
	"image"
	"math"
	"slices"
	"sync"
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
	weights        *weights
	votes          []float64
	total, squares float64 // Σ vote, Σ vote²
	coherence      float64 // Σ vote·coherence
	bounds         image.Rectangle
	reach, texture float64
}

func newProbeField(p *poll) probeField {
	f := probeField{probes: p.probes, votes: make([]float64, len(p.probes.list)), weights: &p.weights}
	step := float64(p.probeStep << f.thinning)
	f.reach, f.texture = p.correlationLength/step, textureBlock/step
	low, high := image.Pt(math.MaxInt32, math.MaxInt32), image.Point{}
	for i, q := range f.list {
		vote := float64(q.votes) * float64(p.weights[q.level])
		f.votes[i] = vote
		f.total += vote
		f.squares += vote * vote
		f.coherence += vote * float64(q.coherence)
		x, y := int(q.column>>f.thinning), int(q.row>>f.thinning)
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

// block holds the votes of a block, and its B for each harmonic less its part of the sum.
type block struct {
	votes float64
	sums  [len(harmonicShares)]complex128
}

// blockSums are a region's votes by block.
type blockSums struct {
	blocks    [fold * fold]block
	used      []int
	harmonics [len(harmonicShares)]harmonic
	// count is the effective number of blocks, and total their votes.
	count, independence, total float64
}

// spareBlocks are empty. A cell uses few of its blocks, and would spend more time on clearing all.
var spareBlocks = sync.Pool{New: func() any { return new(blockSums) }}

func (b *blockSums) release() {
	for _, i := range b.used {
		b.blocks[i] = block{}
	}
	b.used, b.count, b.independence = b.used[:0], 0, 0
	clear(b.harmonics[:])
	spareBlocks.Put(b)
}

func (f *probeField) sumBlocks(d *distribution) *blockSums {
	b := spareBlocks.Get().(*blockSums)
	if b.total = f.total; f.total == 0 {
		return b
	}
	side, count := f.chooseBlocks()
	b.count, b.independence = count, f.independence(side)
	blockOf := f.blockOf(side)
	for i := range f.list {
		q := &f.list[i]
		if f.votes[i] == 0 {
			continue
		}
		place := blockOf(q)
		block, z := &b.blocks[place], d.centre[q.bin]
		if block.votes == 0 {
			b.used = append(b.used, int(place))
		}
		block.votes += f.votes[i]
		term := scaled(z, f.votes[i])
		if q.resultant != 0 {
			block.sums[0] += scaled(complex128(q.resultant), float64(f.weights[q.level])) - term
		}
		for k := range block.sums {
			block.sums[k] += term
			term *= z
		}
	}
	slices.Sort(b.used)
	for _, i := range b.used {
		for k, sum := range &b.blocks[i].sums {
			b.harmonics[k].sum += sum
			b.harmonics[k].power += dot(sum, sum)
		}
	}
	for _, i := range b.used {
		share := b.blocks[i].votes / f.total
		for k := range &b.harmonics {
			b.blocks[i].sums[k] -= scaled(b.harmonics[k].sum, share)
		}
	}
	b.eachPair(func(one, other *block) {
		for k := range &b.harmonics {
			b.harmonics[k].covariance += 2 * dot(one.sums[k], other.sums[k])
		}
	})
	return b
}

// eachPair visits each pair of neighbours once.
func (b *blockSums) eachPair(visit func(one, other *block)) {
	for _, i := range b.used {
		for dy := range neighbourReach + 1 {
			for offset := max(1, dy*fold-neighbourReach); offset <= dy*fold+neighbourReach; offset++ {
				if other := &b.blocks[uint(i+offset)%(fold*fold)]; other.votes > 0 {
					visit(&b.blocks[i], other)
				}
			}
		}
	}
}

// covarianceLeft is the share that taking out the mean leaves of the neighbours' covariance.
func (b *blockSums) covarianceLeft() float64 { return max(0.5, 1-neighbourhood/b.count) }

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

// localOrder is the root mean square of the blocks' own orders.
func (b *blockSums) localOrder() float64 { return math.Sqrt(b.harmonics[0].power*b.count) / b.total }
