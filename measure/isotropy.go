package measure

import (
	"math"
	"math/cmplx"
)

// Significance is the level of the test against isotropy.
const Significance = 0.01

// harmonicShares splits the level among the harmonics exp(2ik·angle), k = 1, 2, ...
// The k-th sees k evenly spaced families, which cancel in all lower ones.
var harmonicShares = [...]float64{0.5, 0.2, 0.1, 0.1, 0.05, 0.05}

const (
	// The test ignores harmonics as small as the estimator's own, or a large image would prove that
	// its pixels are square. On white noise the grid gives the higher ones up to 0.008 over the coherence.
	tolerance, gridTolerance = 0.01, 0.01
	// maxShared bounds the allowance for long structures in the first harmonic. A direction that
	// drifts across the picture looks like them, and should not hide a clear overall lean.
	maxShared = 2
	// With fewer independent blocks than this, even clear structure can miss significance.
	enoughBlocks = 12
)

type isotropyTest struct {
	p float64
	// leans says that the first harmonic alone is significant.
	leans bool
	// weak says that the region is too small for a high p to mean much.
	weak bool
	// uneven says that the histogram is less flat than white noise would leave it.
	// A few large structures do that, without showing that the sample prefers a direction.
	uneven bool
	// observations is the number of independent ones that the smoothing leaves.
	observations float64
}

// testIsotropy is a Rayleigh test on blocks. If the region is isotropic, the sum B of a harmonic over
// a block points anywhere, whatever the correlation inside the block, and |ΣB|²/Σ|B|² is at most
// exponentially distributed. Neighbouring blocks are tied together too, which adds to the denominator:
// by a known factor through the smoothing, and by a measured amount through structures that span them.
func testIsotropy(votes *distribution, field *probeField, blocks *blockSums, p *poll) isotropyTest {
	if field.total == 0 {
		return isotropyTest{p: 1, weak: true, observations: 1}
	}
	test := isotropyTest{p: 1, observations: field.total * field.total / field.squares * field.independence(1)}
	test.weak = blocks.count*blocks.independence < enoughBlocks
	for i, share := range harmonicShares {
		h, all := blocks.harmonics[i], votes.harmonics[i]
		// A biased decoder pulls angles towards its channels' centres, so exactly that pattern is ignored.
		if p.channels > 0 && (i+1)%p.channels == 0 || h.power == 0 {
			continue
		}
		if p.faint {
			h.sum, all = offGrid(h.sum), offGrid(all)
		}
		// A periodic picture can alias with the probes, so all the pixels must show the harmonic too.
		length := min(cmplx.Abs(h.sum), cmplx.Abs(all)*field.total)
		ignored := tolerance
		if i > 0 {
			ignored += gridTolerance * field.total / field.coherence
		}
		length = max(0, length-ignored*field.total)
		test.p = min(test.p, math.Exp(-length*length/blocks.chanceVariance(i))/share)
		test.leans = test.leans || i == 0 && test.p < Significance
		excess := length / field.total
		test.uneven = test.uneven || math.Exp(-excess*excess*test.observations)/share < Significance
	}
	return test
}

// chanceVariance returns the variance that a harmonic's sum has if the region is isotropic.
func (b *blockSums) chanceVariance(harmonic int) float64 {
	h := b.harmonics[harmonic]
	shared := h.covariance / b.covarianceLeft()
	if harmonic == 0 {
		shared = min(shared, maxShared*h.power)
	}
	return max(h.power/b.independence, h.power+shared)
}

// offGrid returns the part of a harmonic that rounding and JPEG blocks cannot make, since they are the same in a mirror.
func offGrid(harmonic complex128) complex128 { return complex(0, imag(harmonic)) }
