package kernel

import "github.com/orientpipe/orientpipe/internal/kernel/ir"

// Value is 32 bits for each pixel: a float32, or an integer where a method says so.
type Value struct {
	k  *Builder
	id int
}

// Mask is a condition for each pixel.
type Mask struct {
	k  *Builder
	id int
}

func (v Value) op(op ir.Op, others ...Value) Value {
	in := []int{v.id}
	for _, o := range others {
		in = append(in, o.id)
	}
	return Value{v.k, v.k.define(ir.Reg{}, ir.Instr{Op: op, In: in})}
}

func (v Value) compare(op ir.Op, w Value) Mask {
	return Mask{v.k, v.k.define(ir.Reg{Class: ir.Mask}, ir.Instr{Op: op, In: []int{v.id, w.id}})}
}

func (v Value) shift(op ir.Op, bits int) Value {
	return Value{v.k, v.k.define(ir.Reg{}, ir.Instr{Op: op, In: []int{v.id}, Imm: bits})}
}

// Add returns v + w.
func (v Value) Add(w Value) Value { return v.op(ir.Add, w) }

// Sub returns v - w.
func (v Value) Sub(w Value) Value { return v.op(ir.Sub, w) }

// Mul returns v * w.
func (v Value) Mul(w Value) Value { return v.op(ir.Mul, w) }

// Div returns v / w.
func (v Value) Div(w Value) Value { return v.op(ir.Div, w) }

// AddConst returns v + c.
func (v Value) AddConst(c float64) Value { return v.Add(v.k.Const(c)) }

// MulConst returns v * c.
func (v Value) MulConst(c float64) Value { return v.Mul(v.k.Const(c)) }

// MulAdd returns v*w + sum.
func (v Value) MulAdd(w, sum Value) Value { return v.op(ir.MulAdd, w, sum) }

// SubMul returns v - a*b.
func (v Value) SubMul(a, b Value) Value { return a.op(ir.NegMulAdd, b, v) }

// Sqrt returns the square root.
func (v Value) Sqrt() Value { return v.op(ir.Sqrt) }

// Min returns the smaller value, or w if v is NaN. w must not be NaN.
func (v Value) Min(w Value) Value { return v.op(ir.Min, w) }

// Max returns the larger value, or w if v is NaN. w must not be NaN.
func (v Value) Max(w Value) Value { return v.op(ir.Max, w) }

// AtLeast returns Max with a constant.
func (v Value) AtLeast(c float64) Value { return v.Max(v.k.Const(c)) }

// AtMost returns Min with a constant.
func (v Value) AtMost(c float64) Value { return v.Min(v.k.Const(c)) }

// Clamp confines v to [low, high]. NaN becomes low.
func (v Value) Clamp(low, high float64) Value { return v.AtLeast(low).AtMost(high) }

// Round returns the nearest whole number, ties to even.
func (v Value) Round() Value { return v.op(ir.Round) }

// Floor rounds down.
func (v Value) Floor() Value { return v.op(ir.Floor) }

const signBit = 1 << 31

// Abs returns the magnitude.
func (v Value) Abs() Value { return v.And(v.k.Bits(signBit - 1)) }

// Neg returns -v.
func (v Value) Neg() Value { return v.Xor(v.k.Bits(signBit)) }

// MulSign returns v, negated where w is negative.
func (v Value) MulSign(w Value) Value { return v.Xor(w.And(v.k.Bits(signBit))) }

// Less is v < w. Like all comparisons, it is false for NaN.
func (v Value) Less(w Value) Mask { return v.compare(ir.Less, w) }

// LessEqual is v <= w.
func (v Value) LessEqual(w Value) Mask { return v.compare(ir.LessEqual, w) }

// Equal is v == w.
func (v Value) Equal(w Value) Mask { return v.compare(ir.Equal, w) }

// Above is v > c.
func (v Value) Above(c float64) Mask { return v.k.Const(c).Less(v) }

// Below is v < c.
func (v Value) Below(c float64) Mask { return v.Less(v.k.Const(c)) }

// Select returns then where m is set, and otherwise elsewhere.
func (m Mask) Select(then, otherwise Value) Value {
	return Value(m).op(ir.Select, then, otherwise)
}

// OrZero returns v where m is set, and 0 elsewhere.
func (m Mask) OrZero(v Value) Value { return m.Select(v, m.k.Const(0)) }

// And returns the bits that both have.
func (v Value) And(w Value) Value { return v.op(ir.And, w) }

// Or returns the bits that either has.
func (v Value) Or(w Value) Value { return v.op(ir.Or, w) }

// Xor returns the bits that differ.
func (v Value) Xor(w Value) Value { return v.op(ir.Xor, w) }

// IntAdd adds integers, wrapping.
func (v Value) IntAdd(w Value) Value { return v.op(ir.IntAdd, w) }

// IntMul multiplies integers, wrapping.
func (v Value) IntMul(w Value) Value { return v.op(ir.IntMul, w) }

// ShiftLeft shifts an integer.
func (v Value) ShiftLeft(bits int) Value { return v.shift(ir.ShiftL, bits) }

// ShiftRight shifts an unsigned integer.
func (v Value) ShiftRight(bits int) Value { return v.shift(ir.ShiftR, bits) }

// ToInt truncates to an int32. v must be in range, and not NaN.
func (v Value) ToInt() Value { return v.op(ir.ToInt) }

// ToFloat converts an int32.
func (v Value) ToFloat() Value { return v.op(ir.ToFloat) }
