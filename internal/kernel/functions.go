package kernel

import "math"

// Tiny is the smallest normal float32. As a divisor's floor, it turns 0/0 into 0.
const Tiny = 0x1p-126

// DivOrZero returns v / w for w >= 0, and 0 where both are 0.
func (v Value) DivOrZero(w Value) Value { return v.Div(w.AtLeast(Tiny)) }

// Finite is set where v is neither NaN nor infinite.
func (v Value) Finite() Mask { return v.Abs().LessEqual(v.k.Const(math.MaxFloat32)) }

// OrNaN returns v where m is set, and NaN elsewhere.
func (m Mask) OrNaN(v Value) Value { return m.Select(v, m.k.Bits(0x7fc00000)) }

// Hypot returns the length of (v, w), without guarding against overflow.
func (v Value) Hypot(w Value) Value { return v.MulAdd(v, w.Mul(w)).Sqrt() }

// Approx returns f(v) for v in [low, high], by the polynomial with that many terms
// that meets f at the Chebyshev nodes.
func (v Value) Approx(f func(float64) float64, low, high float64, terms int) Value {
	coefficients := interpolate(f, low, high, terms)
	// The even and odd powers are two chains of half the length.
	square := v.Mul(v)
	var chains [2]Value
	for i := terms - 1; i >= 0; i-- {
		if c := v.k.Const(coefficients[i]); i >= terms-2 {
			chains[i%2] = c
		} else {
			chains[i%2] = chains[i%2].MulAdd(square, c)
		}
	}
	return chains[1].MulAdd(v, chains[0])
}

// ApproxEven is Approx for an even function on [-limit, limit].
func (v Value) ApproxEven(f func(float64) float64, limit float64, terms int) Value {
	return v.Mul(v).Approx(func(square float64) float64 { return f(math.Sqrt(square)) }, 0, limit*limit, terms)
}

// ApproxOdd is Approx for an odd function on [-limit, limit].
func (v Value) ApproxOdd(f func(float64) float64, limit float64, terms int) Value {
	return v.ApproxEven(func(x float64) float64 { return f(x) / x }, limit, terms).Mul(v)
}

// interpolate sums the Lagrange polynomials of the nodes, and returns coefficients by rising power.
func interpolate(f func(float64) float64, low, high float64, terms int) []float64 {
	node := func(i int) float64 {
		return low + (high-low)*(1+math.Cos(math.Pi*(float64(i)+0.5)/float64(terms)))/2
	}
	total := make([]float64, terms)
	for i := range terms {
		basis := make([]float64, terms)
		basis[0] = f(node(i))
		for j := range terms {
			if j == i {
				continue
			}
			lower := 0.0
			for p, c := range basis {
				basis[p], lower = (lower-node(j)*c)/(node(i)-node(j)), c
			}
		}
		for p, c := range basis {
			total[p] += c
		}
	}
	return total
}

// Turns returns the angle of (x, y), whose length is given, in turns in [-1/2, 1/2]. It is good to 1e-7.
func Turns(x, y, length Value) Value {
	// The half-angle tangent of the mirror image in the right half-plane lies in [-1, 1].
	tangent := y.DivOrZero(length.Add(x.Abs()))
	right := tangent.ApproxOdd(func(t float64) float64 { return math.Atan(t) / math.Pi }, 1, 8)
	return x.Below(0).Select(x.k.Const(0.5).MulSign(y).Sub(right), right)
}

// CosSin returns the cosine and sine of v turns, to 1e-6.
func (v Value) CosSin() (cos, sin Value) {
	t := v.Sub(v.Round())
	return t.ApproxEven(func(t float64) float64 { return math.Cos(2 * math.Pi * t) }, 0.5, 7),
		t.ApproxOdd(func(t float64) float64 { return math.Sin(2 * math.Pi * t) }, 0.5, 6)
}

// Exp returns e to the power of v, for v from -87 to 88, to a relative 1e-6.
func (v Value) Exp() Value {
	whole := v.MulConst(math.Log2E).Round()
	rest := v.SubMul(whole, v.k.Const(math.Ln2))
	return rest.Approx(math.Exp, -math.Ln2/2, math.Ln2/2, 7).IntAdd(whole.ToInt().ShiftLeft(23))
}

// Log2 returns the binary logarithm of a positive, normal v, to 3e-6.
func (v Value) Log2() Value {
	exponent := v.ShiftRight(23).ToFloat().AddConst(-127)
	fraction := v.And(v.k.Bits(1<<23 - 1)).Or(v.k.Const(1)).AddConst(-1)
	return fraction.Approx(func(f float64) float64 { return math.Log2(1+f) / f }, 0, 1, 7).MulAdd(fraction, exponent)
}
