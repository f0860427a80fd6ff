package inference

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// An axis is observed as order·exp(2i·angle), so that a sample with little alignment has little say in the direction.

// axialSums are all that a group's direction and its variance depend on.
type axialSums struct {
	first, second complex128
	energy, n     float64
}

func (s *axialSums) add(z complex128) {
	s.first, s.second, s.energy, s.n = s.first+z, s.second+z*z, s.energy+real(z)*real(z)+imag(z)*imag(z), s.n+1
}

func (s axialSums) without(part axialSums) axialSums {
	return axialSums{s.first - part.first, s.second - part.second, s.energy - part.energy, s.n - part.n}
}

func sumAxes(axes []complex128) (s axialSums) {
	for _, z := range axes {
		s.add(z)
	}
	return s
}

const degreesPerRadian = 90 / math.Pi // of a doubled angle

// spread is in degrees, from the scatter across the mean direction.
func (s axialSums) spread() spread {
	squared := real(s.first)*real(s.first) + imag(s.first)*imag(s.first)
	if s.n < 2 || squared == 0 {
		return spread{math.NaN(), s.n}
	}
	across := max(0, s.energy-real(s.second*cmplx.Conj(s.first*s.first))/squared) / 2
	return spread{degreesPerRadian * degreesPerRadian * across / squared * s.n / (s.n - 1), s.n}
}

// axial leaves out an interval that goes all the way round.
func axial(z complex128, variance, freedom float64) Estimate {
	e := around(cmplx.Phase(z)*degreesPerRadian, variance, freedom)
	if z == 0 {
		e.Value = math.NaN()
	}
	if !(e.High-e.Low < 180) {
		e.Low, e.High = math.NaN(), math.NaN()
	}
	return e
}

// Direction returns the mean of some axes in degrees, from -90 to 90. Its interval may reach beyond.
// There is none unless they agree more than chance would have them.
func Direction(axes []complex128) Estimate {
	sums := sumAxes(axes)
	s := sums.spread()
	if !agree(axes, sums) {
		s.variance = math.NaN()
	}
	return axial(sums.first, s.variance, s.freedom())
}

// agree is Rayleigh's test at 5%, in Zar's approximation, for as many axes of equal length as these are worth.
func agree(axes []complex128, sums axialSums) bool {
	var length float64
	for _, z := range axes {
		length += cmplx.Abs(z)
	}
	n := length * length / sums.energy
	resultant := n * cmplx.Abs(sums.first) / length
	return math.Exp(math.Sqrt(1+4*n+4*(n*n-resultant*resultant))-(1+2*n)) < 0.05
}

// turn returns the angle from a's direction to b's over its standard error, squared.
func turn(a, b axialSums) float64 {
	angle := cmplx.Phase(b.first*cmplx.Conj(a.first)) * degreesPerRadian
	const rounding = 1e-12
	return angle * angle / (a.spread().variance + b.spread().variance + rounding)
}

// Turn compares two groups' directions by a permutation test. The difference is b's less a's, in degrees.
// The statistic allows for each group's own scatter, so that a difference in alignment alone is not taken for a turn.
func Turn(a, b []complex128) Test {
	sumsA, sumsB := sumAxes(a), sumAxes(b)
	variance, freedom := joined(sumsA.spread(), sumsB.spread())
	t := Test{axial(sumsB.first*cmplx.Conj(sumsA.first), variance, freedom), math.NaN()}
	if !agree(a, sumsA) || !agree(b, sumsB) {
		t.Low, t.High = math.NaN(), math.NaN()
	}
	if variance > 0 {
		t.P = shareAsExtreme(slices.Concat(a, b), min(len(a), len(b)), turn(sumsA, sumsB))
	}
	return t
}

// shareAsExtreme returns the share of the ways to pick some of the axes that give at least the observed turn.
func shareAsExtreme(axes []complex128, picked int, observed float64) float64 {
	// Few ways are all tried. Otherwise they are drawn, until so many are as extreme that more would not matter (Besag and Clifford).
	const mostTried, enough = 10_000, 200
	all, extreme, tried := sumAxes(axes), 0, 0
	try := func(part axialSums) {
		if tried++; !(turn(part, all.without(part)) < observed*(1-1e-9)) {
			extreme++
		}
	}
	if combin.LogGeneralizedBinomial(float64(len(axes)), float64(picked)) < math.Log(mostTried) {
		indices := make([]int, picked)
		for ways := combin.NewCombinationGenerator(len(axes), picked); ways.Next(); {
			var part axialSums
			for _, i := range ways.Combination(indices) {
				part.add(axes[i])
			}
			try(part)
		}
		return float64(extreme) / float64(tried)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for extreme, tried = 1, 1; tried < mostTried && extreme < enough; { // the observed way is one of them
		for i := range picked {
			j := i + random.IntN(len(axes)-i)
			axes[i], axes[j] = axes[j], axes[i]
		}
		try(sumAxes(axes[:picked]))
	}
	return float64(extreme) / float64(tried)
}
