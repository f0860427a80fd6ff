package volume

import (
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

type value = kernel.Value

type vector [3]value

func (v vector) dot(w vector) value { return v[X].MulAdd(w[X], v[Y].MulAdd(w[Y], v[Z].Mul(w[Z]))) }

func (v vector) times(factor value) vector {
	return vector{v[X].Mul(factor), v[Y].Mul(factor), v[Z].Mul(factor)}
}

// unit leaves a zero vector zero.
func (v vector) unit(k *kernel.Builder) vector {
	return v.times(k.Const(1).Div(v.dot(v).AtLeast(kernel.Tiny).Sqrt()))
}

func choose(m kernel.Mask, then, otherwise vector) (v vector) {
	for axis := range v {
		v[axis] = m.Select(then[axis], otherwise[axis])
	}
	return v
}

// spectrum is a tensor over its trace, less a third of the identity. least and most are its outer eigenvalues.
type spectrum struct {
	trace       value
	deviator    [tensorPlanes]value
	least, most value
}

func loadTensor(k *kernel.Builder, rows *kernel.Rows) (tensor [tensorPlanes]value) {
	planes := k.Rows(rows)
	for i := range tensor {
		tensor[i] = planes.Next()
	}
	return tensor
}

// analyse solves the characteristic cubic by trisecting an angle.
func analyse(k *kernel.Builder, tensor [tensorPlanes]value) spectrum {
	s := spectrum{deviator: tensor}
	t := &s.deviator
	s.trace = t[0].Add(t[1]).Add(t[2])
	inverse := k.Const(1).Div(s.trace.AtLeast(kernel.Tiny))
	for i, entry := range tensorEntries {
		if entry[0] == entry[1] {
			t[i] = t[i].MulAdd(inverse, k.Const(-1.0/3))
		} else {
			t[i] = t[i].Mul(inverse)
		}
	}
	diagonal, off := vector(t[:3]), vector(t[3:])
	spread := diagonal.dot(diagonal).MulAdd(k.Const(1.0/6), off.dot(off).MulConst(1.0/3))
	radius := spread.Sqrt().MulConst(2)
	determinant := vector{t[0], t[3], t[4]}.dot(cofactors(*t)[X])
	cosine := determinant.Div(radius.Mul(spread).AtLeast(kernel.Tiny)).Clamp(-1, 1)
	// cos(acos(c)/3) is smooth in the root of 1 + c.
	trisect := func(c value) value {
		return c.AddConst(1).Sqrt().Approx(func(root float64) float64 { return math.Cos(math.Acos(root*root-1) / 3) }, 0, math.Sqrt2, 8)
	}
	s.most, s.least = radius.Mul(trisect(cosine)), radius.Mul(trisect(cosine.Neg())).Neg()
	return s
}

func cofactors(t [tensorPlanes]value) [3]vector {
	minor := func(a, b, c, d int) value { return t[a].Mul(t[b]).SubMul(t[c], t[d]) }
	xy, xz, yz := minor(4, 5, 3, 2), minor(3, 5, 1, 4), minor(3, 4, 0, 5)
	return [3]vector{{minor(1, 2, 5, 5), xy, xz}, {xy, minor(0, 2, 4, 4), yz}, {xz, yz, minor(0, 1, 3, 3)}}
}

// shares returns the eigenvalues over the trace, the largest first.
func (s spectrum) shares() vector {
	third := func(v value) value { return v.AddConst(1.0 / 3).AtLeast(0) }
	return vector{third(s.most), third(s.most.Add(s.least).Neg()), third(s.least)}
}

// eigenvector is the longest column of the adjugate, for the least or the most eigenvalue.
func (s spectrum) eigenvector(k *kernel.Builder, eigenvalue value) vector {
	t := s.deviator
	for axis := range 3 {
		t[axis] = t[axis].Sub(eigenvalue)
	}
	c := cofactors(t)
	longer := choose(c[Y][Y].Less(c[X][X]), c[X], c[Y])
	return choose(c[X][X].Max(c[Y][Y]).Less(c[Z][Z]), c[Z], longer).unit(k)
}
