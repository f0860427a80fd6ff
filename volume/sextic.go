package volume

import (
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

// The channels of an axis are its monomials of degree 6. A histogram on the sphere is a polynomial in those,
// which is kept as the entries of a symmetric tensor: its coefficients over their multinomial factors.
const degree, channels = 6, 28

// exponents are those of x, y and z in a monomial.
type exponents [3]int

func ofDegree(n int) (all []exponents) {
	for i := range n + 1 {
		for j := range n + 1 - i {
			all = append(all, exponents{i, j, n - i - j})
		}
	}
	return all
}

func (e exponents) plus(other exponents, times int) exponents {
	return exponents{e[X] + times*other[X], e[Y] + times*other[Y], e[Z] + times*other[Z]}
}

func (e exponents) multinomial() float64 {
	factorial := func(n int) float64 { return math.Gamma(float64(n + 1)) }
	return factorial(e[X]+e[Y]+e[Z]) / (factorial(e[X]) * factorial(e[Y]) * factorial(e[Z]))
}

// parity says which exponents are odd. Sharpening and mirroring never mix monomials of different parity.
func (e exponents) parity() exponents { return exponents{e[X] % 2, e[Y] % 2, e[Z] % 2} }

var parities = [...]exponents{{0, 0, 0}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}}

// monomials are in the order of their planes.
var monomials = slices.SortedStableFunc(slices.Values(ofDegree(degree)), func(a, b exponents) int {
	return slices.Index(parities[:], a.parity()) - slices.Index(parities[:], b.parity())
})

func channelOf(e exponents) int { return slices.Index(monomials, e) }

// spike is K(t) by powers of t², a spike that is cut at the spherical harmonics of degree 6.
var spike = [...]float64{-5.0 / 64, 135.0 / 64, -495.0 / 64, 429.0 / 64}

// sharpening returns the matrix that leads from the channels of an axis a to the histogram K(u·a).
func sharpening() (s [channels][channels]float64) {
	for k, coefficient := range spike { // (u·a)^2k (u·u)^(3-k) (a·a)^(3-k)
		for _, e := range ofDegree(2 * k) {
			for _, p := range ofDegree(degree/2 - k) {
				for _, q := range ofDegree(degree/2 - k) {
					row := e.plus(p, 2)
					s[channelOf(row)][channelOf(e.plus(q, 2))] += coefficient * e.multinomial() * p.multinomial() * q.multinomial() / row.multinomial()
				}
			}
		}
	}
	return s
}

// total is a sum that may have no terms yet.
type total struct {
	value
	started bool
}

func (t *total) add(a, b value) {
	if t.started {
		t.value = a.MulAdd(b, t.value)
	} else {
		t.value, t.started = a.Mul(b), true
	}
}

// contract applies a histogram's tensor to u as often as it can, once for each of the exponents that are left free.
// With none free it gives the height, and with one of each axis a sixth of the gradient.
func contract(k *kernel.Builder, entry func(exponents) value, u vector, free ...exponents) []value {
	order := degree - free[0][X] - free[0][Y] - free[0][Z]
	sums := make([]value, len(free))
	powers := []value{k.Const(1)} // of y and z, by the exponent of y
	for i := order; i >= 0; i-- {
		terms := make([]total, len(free))
		for j, power := range powers {
			e := exponents{i, j, order - i - j}
			if e.multinomial() != 1 {
				power = power.MulConst(e.multinomial())
			}
			for n := range free {
				terms[n].add(power, entry(e.plus(free[n], 1)))
			}
		}
		for n := range free {
			if i == order {
				sums[n] = entry(exponents{i, 0, 0}.plus(free[n], 1))
			} else {
				sums[n] = sums[n].MulAdd(u[X], terms[n].value)
			}
		}
		if powers = append(powers, powers[len(powers)-1].Mul(u[Y])); i == order {
			powers = []value{u[Z], u[Y]}
			continue
		}
		for j := range len(powers) - 1 {
			powers[j] = powers[j].Mul(u[Z])
		}
	}
	return sums
}
