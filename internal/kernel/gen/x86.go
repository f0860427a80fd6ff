package gen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// AX holds the arguments, CX the pixel and BX the aligned stack. DX is free for any instruction.
var x86Scalars = []string{"SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}

var (
	avx512 = &machine{name: "AVX512", lanes: 16, vectors: 32, masks: 7, shareLoads: slideLoads, scalars: x86Scalars, emitter: newX86}
	avx2   = &machine{name: "AVX2", lanes: 8, vectors: 16, shareLoads: shiftLoads, scalars: x86Scalars, emitter: newX86}
)

var (
	x86Binary = map[ir.Op]string{
		ir.Add: "VADDPS", ir.Sub: "VSUBPS", ir.Mul: "VMULPS", ir.Div: "VDIVPS", ir.Min: "VMINPS", ir.Max: "VMAXPS",
		ir.And: "VANDPS", ir.Or: "VORPS", ir.Xor: "VXORPS", ir.IntAdd: "VPADDD", ir.IntMul: "VPMULLD",
		zipLow: "VUNPCKLPS", zipTop: "VUNPCKHPS", catLow: "VUNPCKLPD", catTop: "VUNPCKHPD",
	}
	x86Unary    = map[ir.Op]string{ir.Sqrt: "VSQRTPS", ir.ToInt: "VCVTTPS2DQ", ir.ToFloat: "VCVTDQ2PS"}
	x86Shift    = map[ir.Op]string{ir.ShiftL: "VPSLLD", ir.ShiftR: "VPSRLD"}
	x86Fused    = map[ir.Op]string{ir.MulAdd: "VFMADD", ir.NegMulAdd: "VFNMADD"}
	x86Compare  = map[ir.Op]int{ir.Equal: 0, ir.Less: 1, ir.LessEqual: 2}
	x86Shuffle  = map[ir.Op]int{evens: 0x88, odds: 0xdd}
	x86Rounding = map[ir.Op]int{ir.Round: 8, ir.Floor: 9}
)

type x86 struct {
	*assembler
	// folded has the addresses of values that are read where they lie.
	folded map[int]string
}

func newX86(a *assembler) emitter { return x86{a, map[int]string{}} }

// pick returns the AVX-512 or the AVX2 spelling.
func (x x86) pick(wide, narrow string) string {
	if x.masks > 0 {
		return wide
	}
	return narrow
}

func (x x86) vector(r int) string { return fmt.Sprint(x.pick("Z", "Y"), r) }
func (x x86) mask(r int) string   { return x.pick(fmt.Sprint("K", r+1), x.vector(r)) }

func (x x86) enter(symbol string, slots int) {
	x.line("TEXT ·%s(SB), 0, $%d-16", symbol, min(slots, 1)*64+slots*4*x.lanes)
	x.op("MOVQ a+0(FP), AX")
	if slots > 0 {
		x.op("LEAQ 63(SP), BX")
		x.op("ANDQ $-64, BX")
	}
	x.op("XORQ CX, CX")
}

func (x x86) sweep(step int, body func()) {
	again, done := x.newLabel(), x.newLabel()
	x.line("%s:", again)
	x.op("LEAQ %d(CX), DX", step)
	x.op("CMPQ DX, n+8(FP)")
	x.op("JGT %s", done)
	body()
	x.op("ADDQ $%d, CX", step)
	x.op("JMP %s", again)
	x.line("%s:", done)
}

func (x x86) leave() {
	x.op("VZEROUPPER")
	x.op("RET")
}

// mover returns the instruction that moves a value to or from the stack, and the name of its register.
func (x x86) mover(id, register int) (move, name string) {
	if x.program.Regs[id].Class == ir.Mask {
		return x.pick("KMOVW", "VMOVUPS"), x.mask(register)
	}
	return "VMOVUPS", x.vector(register)
}

func (x x86) startCount(counter int, count ir.Field, done string) {
	x.op("MOVQ %d(AX), %s", count.Offset, x.scalars[counter])
	x.op("TESTQ %s, %[1]s", x.scalars[counter])
	x.op("JLE %s", done)
}

func (x x86) count(counter int, again string) {
	x.op("DECQ %s", x.scalars[counter])
	x.op("JNE %s", again)
}

func (x x86) jump(mask int, ifAny bool, label string) {
	x.op("%s %s, %[2]s", x.pick("KORTESTW", "VTESTPS"), x.mask(mask))
	x.op("%s %s", map[bool]string{true: "JNE", false: "JEQ"}[ifAny], label)
}

var x86Commutes = []ir.Op{ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor, ir.IntAdd, ir.IntMul, ir.Equal, ir.MulAdd, ir.NegMulAdd}

// fold follows the rule that the second operand can lie in memory.
func (x x86) fold(load ir.Instr, in []int, next ir.Instr) bool {
	_, binary := x86Binary[next.Op]
	_, compares := x86Compare[next.Op]
	_, fused := x86Fused[next.Op]
	operand := slices.Index(next.In, load.Out[0])
	switch fits := (binary || compares || fused) && (operand == 1 || operand == 0 && slices.Contains(x86Commutes, next.Op)); {
	case fits && load.Op == ir.Load && x.layout(load).Size() >= 4:
		x.folded[load.Out[0]] = x.address(load, in)
	case fits && load.Op == reload:
		x.folded[load.Out[0]] = x.slot(in[0])
	default:
		return false
	}
	return true
}

func (x x86) slot(i int) string { return fmt.Sprintf("%d(BX)", i*4*x.lanes) }

func (x x86) address(instr ir.Instr, in []int) string {
	return fmt.Sprintf("%d(%s)", instr.Imm*x.layout(instr).Size(), x.scalars[in[0]])
}

func (x x86) instr(instr ir.Instr, out int, in []int) {
	var operands []string
	for i, id := range instr.In {
		operands = append(operands, cmp.Or(x.folded[id], x.vector(in[i])))
	}
	if len(operands) > 1 && x.folded[instr.In[0]] != "" {
		operands[0], operands[1] = operands[1], operands[0]
	}
	clear(x.folded)
	v := func(i int) string { return operands[i] }
	dst := x.vector(out)
	switch op := instr.Op; op {
	case ir.Const:
		if instr.Imm == 0 {
			x.op("VXORPS %s, %[1]s, %[1]s", dst)
		} else {
			x.op("VBROADCASTSS constants<>+%d(SB), %s", x.constant(instr.Imm), dst)
		}
	case ir.Param:
		x.op("VBROADCASTSS %d(AX), %s", instr.Field.Offset, dst)
	case ir.Move:
		if out != in[0] {
			x.op("VMOVAPS %s, %s", v(0), dst)
		}
	case ir.Sqrt, ir.ToInt, ir.ToFloat:
		x.op("%s %s, %s", x86Unary[op], v(0), dst)
	case ir.ShiftL, ir.ShiftR:
		x.op("%s $%d, %s, %s", x86Shift[op], instr.Imm, v(0), dst)
	case ir.Round, ir.Floor:
		x.op("%s $%d, %s, %s", x.pick("VRNDSCALEPS", "VROUNDPS"), x86Rounding[op], v(0), dst)
	case ir.Less, ir.LessEqual, ir.Equal:
		x.op("VCMPPS $%d, %s, %s, %s", x86Compare[op], v(1), v(0), x.mask(out))
	case evens, odds:
		x.op("VSHUFPS $%#x, %s, %s, %s", x86Shuffle[op], v(1), v(0), dst)
	case groups:
		x.op("%s $%#x, %s, %s, %s", x.pick("VSHUFF32X4", "VPERM2F128"), instr.Imm, v(1), v(0), dst)
	case shiftIn:
		x.op("VPALIGNR $%d, %s, %s, %s", 4*instr.Imm, v(0), v(1), dst)
	case slide:
		x.op("VALIGND $1, %s, %s, %s", v(0), v(1), dst)
	case ir.Select:
		x.op(x.pick("VBLENDMPS %[2]s, %[3]s, %[1]s, %[4]s", "VBLENDVPS %s, %s, %s, %s"), x.mask(in[0]), v(1), v(2), dst)
	case ir.MulAdd, ir.NegMulAdd:
		x.fused(x86Fused[op], dst, v(0), v(1), v(2))
	default:
		if name, ok := x86Binary[op]; ok {
			x.op("%s %s, %s, %s", name, v(1), v(0), dst)
		} else {
			x.memory(instr, out, in)
		}
	}
}

// fused takes a b that may lie in memory.
func (x x86) fused(name, dst, a, b, sum string) {
	switch dst {
	case sum:
	case a:
		x.op("%s132PS %s, %s, %s", name, b, sum, dst)
		return
	case b:
		x.op("%s132PS %s, %s, %s", name, a, sum, dst)
		return
	default:
		x.op("VMOVAPS %s, %s", sum, dst)
	}
	x.op("%s231PS %s, %s, %s", name, b, a, dst)
}

func (x x86) memory(instr ir.Instr, out int, in []int) {
	address := func() string { return x.address(instr, in) }
	switch instr.Op {
	case ir.Point:
		x.point(fmt.Sprintf("%d(AX)", instr.Field.Offset), x.scalars[out], x.program.Regs[instr.Out[0]].Layout)
	case ir.NextRow:
		x.point(address(), x.scalars[out], ir.Floats)
	case ir.Advance:
		bytes := instr.Imm * x.layout(instr).Size()
		if len(instr.Factors) == 0 {
			x.op("ADDQ $%d, %s", bytes, x.scalars[in[0]])
			return
		}
		x.op("IMUL3Q $%d, %d(AX), DX", bytes, instr.Factors[0].Offset)
		for _, factor := range instr.Factors[1:] {
			x.op("IMULQ %d(AX), DX", factor.Offset)
		}
		x.op("ADDQ DX, %s", x.scalars[in[0]])
	case ir.Load:
		load := map[int]string{1: "VPMOVZXBD", 2: "VPMOVZXWD", 4: "VMOVUPS", 8: "VMOVUPS"}[x.layout(instr).Size()]
		x.op("%s %s, %s", load, address(), x.vector(out))
	case ir.Store:
		x.op("VMOVUPS %s, %s", x.vector(in[1]), address())
	case ir.Stream:
		x.op("VMOVNTPS %s, %s", x.vector(in[1]), address())
	case ir.Prefetch:
		x.op("PREFETCHT0 %s", address())
	case ir.Broadcast:
		x.op("VBROADCASTSS %s, %s", address(), x.vector(out))
	case park:
		move, name := x.mover(instr.In[0], in[0])
		x.op("%s %s, %s", move, name, x.slot(out))
	case reload:
		move, name := x.mover(instr.Out[0], out)
		x.op("%s %s, %s", move, x.slot(in[0]), name)
	case quads:
		for group := range x.lanes / 4 {
			x.op("MOVLQSX %d(BX), DX", 4*(in[1]*x.lanes+4*group+instr.Imm%4))
			x.loadGroup(fmt.Sprintf("%d(%s)(DX*4)", instr.Imm/4*4, x.scalars[in[0]]), group, out)
		}
	case loadHalf:
		for group := range x.lanes / 4 {
			x.loadGroup(fmt.Sprintf("%d(%s)", groupOffset(instr, group), x.scalars[in[0]]), group, out)
		}
	default:
		panic("no x86 form of " + instr.Op)
	}
}

// loadGroup fills four lanes. The groups must come in order.
func (x x86) loadGroup(address string, group, out int) {
	if group == 0 {
		x.op("%s %s, %s", x.pick("VBROADCASTF32X4", "VBROADCASTF128"), address, x.vector(out))
	} else {
		x.op("%s $%d, %s, %s, %[4]s", x.pick("VINSERTF32X4", "VINSERTF128"), group, address, x.vector(out))
	}
}

func (x x86) point(slice, cursor string, layout ir.Layout) {
	x.op("MOVQ %s, %s", slice, cursor)
	if layout.PerPixel() {
		x.op("LEAQ (%s)(CX*%d), %[1]s", cursor, layout.Size())
	}
}
