package measure

import (
	"math"
	"math/cmplx"
)

// constraint keeps a component on its own hill. Real peaks have heavier tails than a von Mises,
// and a free component would leave a small mode to model the tails of a large one.
type constraint struct {
	// top is the hilltop and slack the furthest turn from it, both as doubled angles.
	top, slack complex128
	// shortest is the resultant's length at the widest spread that suits the hill.
	shortest float64
}

// spreadPerWidth bounds a component's standard deviation by its hill's width above the saddle. A Gaussian's
// is 0.42 of its width at half height, and 0.6 still fits a hill of which only the top 30% stands clear.
const spreadPerWidth = 0.6

func newConstraints(d *distribution, modes []mode) []constraint {
	constraints := make([]constraint, len(modes))
	for i, m := range modes {
		room := min(m.left, m.right)
		for _, other := range modes {
			if apart := (other.bin - m.bin + Bins) % Bins; apart > 0 {
				room = min(room, apart/2, (Bins-apart)/2)
			}
		}
		widest := (modeSmoothing + spreadPerWidth*float64(m.left+m.right)) * (math.Pi / 90)
		constraints[i] = constraint{d.centre[m.bin], doubled(max(modeSmoothing, float64(room)/2)), math.Exp(-widest * widest / 2)}
	}
	return constraints
}

// apply returns the most likely resultant that the constraint allows.
func (t constraint) apply(resultant complex128) complex128 {
	turn, length := resultant*cmplx.Conj(t.top), cmplx.Abs(resultant)
	if length > 0 && real(turn) >= real(t.slack)*length {
		return scaled(resultant, max(1, t.shortest/length))
	}
	edge := t.top * complex(real(t.slack), math.Copysign(imag(t.slack), imag(turn)))
	return scaled(edge, max(dot(edge, resultant), t.shortest))
}
