package gen

import (
	"fmt"
	"math/bits"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// R0 holds the arguments, R1 the pixel count, R2 the pixel and R3 the constants.
// R4, R5 and V31 are free for any instruction.
var neon = &machine{
	name: "NEON", lanes: 4, vectors: 31, accumulates: true,
	scalars: []string{"R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"},
	emitter: func(a *assembler) emitter { return arm64{a} },
}

const neonSpare = 31

// The Go assembler has no names for most floating-point vector instructions.
var neonWords = map[ir.Op]uint32{
	ir.Add: 0x4e20d400, ir.Sub: 0x4ea0d400, ir.Mul: 0x6e20dc00, ir.Div: 0x6e20fc00, ir.Sqrt: 0x6ea1f800,
	ir.Min: 0x4ea0c400, ir.Max: 0x4e20c400, ir.MulAdd: 0x4e20cc00, ir.NegMulAdd: 0x4ea0cc00,
	ir.Round: 0x4e218800, ir.Floor: 0x4e219800, ir.ToInt: 0x4ea1b800, ir.ToFloat: 0x4e21d800,
	ir.Equal: 0x4e20e400, ir.Less: 0x6ea0e400, ir.LessEqual: 0x6e20e400, // the last two are > and >=
	ir.And: 0x4e201c00, ir.Or: 0x4ea01c00, ir.Xor: 0x6e201c00, ir.IntAdd: 0x4ea08400, ir.IntMul: 0x4ea09c00,
	zipLow: 0x4e803800, zipTop: 0x4e807800, catLow: 0x4ec03800, catTop: 0x4ec07800, evens: 0x4e801800, odds: 0x4e805800,
}

type arm64 struct{ *assembler }

func (x arm64) enter(symbol string, slots int) {
	x.line("TEXT ·%s(SB), 0, $%d-16", symbol, min(slots, 1)*16+slots*16)
	x.op("MOVD a+0(FP), R0")
	x.op("MOVD n+8(FP), R1")
	x.op("MOVD $0, R2")
	x.op("MOVD $constants<>(SB), R3")
}

func (x arm64) sweep(step int, body func()) {
	again, done := x.newLabel(), x.newLabel()
	x.line("%s:", again)
	x.op("ADD $%d, R2, R4", step)
	x.op("CMP R1, R4")
	x.op("BGT %s", done)
	body()
	x.op("ADD $%d, R2", step)
	x.op("B %s", again)
	x.line("%s:", done)
}

func (x arm64) leave() { x.op("RET") }

// slotOffset skips the saved link register.
func slotOffset(slot int) int { return 16 + 16*slot }

func (arm64) fold(ir.Instr, []int, ir.Instr) bool { return false }

func (x arm64) startCount(counter int, count ir.Field, done string) {
	x.op("MOVD %d(R0), %s", count.Offset, x.scalars[counter])
	x.op("CMP $0, %s", x.scalars[counter])
	x.op("BLE %s", done)
}

func (x arm64) count(counter int, again string) {
	x.op("SUBS $1, %s", x.scalars[counter])
	x.op("BNE %s", again)
}

func (x arm64) jump(mask int, ifAny bool, label string) {
	x.op("VMOV V%d.D[0], R4", mask)
	x.op("VMOV V%d.D[1], R5", mask)
	x.op("ORR R5, R4")
	x.op("%s R4, %s", map[bool]string{true: "CBNZ", false: "CBZ"}[ifAny], label)
}

func (x arm64) word(op ir.Op, out int, in ...int) {
	word := neonWords[op] | uint32(out) | uint32(in[0])<<5
	if len(in) > 1 {
		word |= uint32(in[1]) << 16
	}
	x.op("WORD $%#08x // V%d = %s %v", word, out, op, in)
}

func (x arm64) move(from, to int) {
	if from != to {
		x.op("VMOV V%d.B16, V%d.B16", from, to)
	}
}

// overwrite emits an instruction that changes a copy of first, and must still see its operands b and c.
func (x arm64) overwrite(out, first, b, c int, emit func(dst int)) {
	dst := out
	if out != first && (out == b || out == c) {
		dst = neonSpare
	}
	x.move(first, dst)
	emit(dst)
	x.move(dst, out)
}

func (x arm64) broadcast(base string, offset, out int) {
	x.op("ADD $%d, %s, R4", offset, base)
	x.op("VLD1R (R4), [V%d.S4]", out)
}

func (x arm64) instr(instr ir.Instr, out int, in []int) {
	switch op := instr.Op; op {
	case ir.Const:
		x.broadcast("R3", x.constant(instr.Imm), out)
	case ir.Param:
		x.broadcast("R0", instr.Field.Offset, out)
	case ir.Move:
		x.move(in[0], out)
	case ir.ShiftL:
		x.op("VSHL $%d, V%d.S4, V%d.S4", instr.Imm, in[0], out)
	case ir.ShiftR:
		x.op("VUSHR $%d, V%d.S4, V%d.S4", instr.Imm, in[0], out)
	case ir.Less, ir.LessEqual:
		x.word(op, out, in[1], in[0])
	case ir.Select:
		x.overwrite(out, in[2], in[0], in[1], func(dst int) { x.op("VBIT V%d.B16, V%d.B16, V%d.B16", in[0], in[1], dst) })
	case ir.MulAdd, ir.NegMulAdd:
		x.overwrite(out, in[2], in[0], in[1], func(dst int) { x.word(op, dst, in[0], in[1]) })
	default:
		if _, ok := neonWords[op]; ok {
			x.word(op, out, in...)
		} else {
			x.memory(instr, out, in)
		}
	}
}

func (x arm64) memory(instr ir.Instr, out int, in []int) {
	address := func() string { return fmt.Sprintf("%d(%s)", instr.Imm*x.layout(instr).Size(), x.scalars[in[0]]) }
	switch instr.Op {
	case ir.Point:
		x.point(fmt.Sprintf("%d(R0)", instr.Field.Offset), x.scalars[out], x.program.Regs[instr.Out[0]].Layout)
	case ir.NextRow:
		x.point(address(), x.scalars[out], ir.Floats)
	case ir.Advance:
		bytes := instr.Imm * x.layout(instr).Size()
		if len(instr.Factors) == 0 {
			x.op("ADD $%d, %s", bytes, x.scalars[in[0]])
			return
		}
		x.op("MOVD $%d, R4", bytes)
		for _, factor := range instr.Factors {
			x.op("MOVD %d(R0), R5", factor.Offset)
			x.op("MUL R5, R4")
		}
		x.op("ADD R4, %s", x.scalars[in[0]])
	case ir.Load:
		size := x.layout(instr).Size()
		x.op("%s %s, F%d", map[int]string{1: "FMOVS", 2: "FMOVD", 4: "FMOVQ"}[size], address(), out)
		if size == 1 {
			x.op("VUXTL V%d.B8, V%[1]d.H8", out)
		}
		if size <= 2 {
			x.op("VUXTL V%d.H4, V%[1]d.S4", out)
		}
	case ir.Store, ir.Stream:
		x.op("FMOVQ F%d, %s", in[1], address())
	case loadHalf:
		x.op("FMOVQ %d(%s), F%d", groupOffset(instr, 0), x.scalars[in[0]], out)
	case storeHalf:
		x.op("FMOVQ F%d, %d(%s)", in[1], groupOffset(instr, 0), x.scalars[in[0]])
	case ir.Prefetch:
		x.op("PRFM %s, PLDL1KEEP", address())
	case ir.Broadcast:
		x.broadcast(x.scalars[in[0]], 4*instr.Imm, out)
	case park:
		x.op("FMOVQ F%d, %d(RSP)", in[0], slotOffset(out))
	case reload:
		x.op("FMOVQ %d(RSP), F%d", slotOffset(in[0]), out)
	case quads:
		x.op("MOVW %d(RSP), R4", slotOffset(in[1])+4*(instr.Imm%4))
		x.op("ADD R4<<2, %s, R4", x.scalars[in[0]])
		x.op("FMOVQ %d(R4), F%d", instr.Imm/4*4, out)
	default:
		panic("no NEON form of " + instr.Op)
	}
}

func (x arm64) point(slice, cursor string, layout ir.Layout) {
	x.op("MOVD %s, %s", slice, cursor)
	if layout.PerPixel() {
		x.op("ADD R2<<%d, %s", bits.TrailingZeros(uint(layout.Size())), cursor)
	}
}
