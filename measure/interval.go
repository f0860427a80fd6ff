package measure

import (
	"math"
	"math/cmplx"
)

// orderInterval returns a 95% interval for the order of the sample that a region is a view of.
// It comes from how the blocks scatter along the mean, with what neighbouring blocks share, as in testIsotropy.
// Chance alone gives some order in some direction, so it starts at 0 unless that test finds that the region leans one way.
func orderInterval(mean complex128, b *blockSums, leans bool) (low, high float64) {
	// Neighbouring blocks count together, so the deviation has fewer degrees of freedom than there are blocks.
	const leastBlocks, blocksPerFreedom = 3, 5
	independent := b.count * b.independence
	if independent < leastBlocks {
		return 0, 1
	}
	order, direction := min(1, cmplx.Abs(mean)), cmplx.Rect(1, cmplx.Phase(mean))
	var own, shared float64
	for _, i := range b.used {
		along := dot(b.blocks[i].sums[0], direction)
		own += along * along
	}
	b.eachPair(func(one, other *block) { shared += 2 * dot(one.sums[0], direction) * dot(other.sums[0], direction) })
	own *= independent / (independent - 1)
	deviation := math.Sqrt(max(own/b.independence, (own+shared)/b.covarianceLeft())) / b.total
	// Student's quantile, near enough, since the deviation is itself estimated.
	reach := (1.96 + 2.4*blocksPerFreedom/independent) * deviation
	if leans {
		low = max(0, order-reach)
	}
	return low, min(1, order+reach)
}
