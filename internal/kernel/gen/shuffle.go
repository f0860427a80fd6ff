package gen

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// Operations that gathers and pairs become on a vector machine. They all work within groups of four lanes.
const (
	park   ir.Op = "park"   // put In[0] on the stack
	quads  ir.Op = "quads"  // the four entries for the lane Imm%4, at offset Imm/4
	zipLow ir.Op = "ziplow" // a0 b0 a1 b1
	zipTop ir.Op = "ziptop" // a2 b2 a3 b3
	catLow ir.Op = "catlow" // a0 a1 b0 b1
	catTop ir.Op = "cattop" // a2 a3 b2 b3
	evens  ir.Op = "evens"  // a0 a2 b0 b2
	odds   ir.Op = "odds"   // a1 a3 b1 b3
	// Two pairs for each group: its first two at the offset of a whole load or store, and its last two at 2 more.
	loadHalf, storeHalf ir.Op = "loadhalf", "storehalf"
	// groups takes half of its groups from In[0] and half from In[1], as the machine's Imm picks them.
	groups ir.Op = "groups"
)

// groupOffset returns the bytes from a cursor on pairs to a group's part of a load or store.
func groupOffset(instr ir.Instr, group int) int { return (instr.Imm + 4*group) * ir.Pairs.Size() }

type lowering struct {
	*ir.Program
	parked map[int]int
}

// lowerShuffles turns gathers and pairs into 128-bit transfers, and shuffles that every machine has.
// A machine with four groups loads pairs as whole vectors instead, and one with two or four stores them so.
func lowerShuffles(p *ir.Program, lanes int) *ir.Program {
	l := lowering{&ir.Program{Regs: slices.Clone(p.Regs)}, map[int]int{}}
	for _, instr := range p.Instrs {
		switch whole := lanes == 16; {
		case instr.Op == ir.LoadPair && whole:
			l.loadWholePairs(instr, lanes)
		case instr.Op == ir.StorePair && lanes > 4:
			l.storeWholePairs(instr, lanes)
		case instr.Op == ir.Gather:
			l.gather(instr)
		case instr.Op == ir.LoadPair:
			low, top := l.emit(loadHalf, l.fresh(), instr.Imm, instr.In...), l.emit(loadHalf, l.fresh(), instr.Imm+2, instr.In...)
			l.emit(evens, instr.Out[0], 0, low, top)
			l.emit(odds, instr.Out[1], 0, low, top)
		case instr.Op == ir.StorePair:
			for half, zip := range []ir.Op{zipLow, zipTop} {
				zipped := l.emit(zip, l.fresh(), 0, instr.In[1:]...)
				l.Instrs = append(l.Instrs, ir.Instr{Op: storeHalf, In: []int{instr.In[0], zipped}, Imm: instr.Imm + 2*half})
			}
		default:
			l.Instrs = append(l.Instrs, instr)
		}
	}
	simplify(l.Program)
	return l.Program
}

func (l lowering) emit(op ir.Op, out, imm int, in ...int) int {
	l.Instrs = append(l.Instrs, ir.Instr{Op: op, Out: []int{out}, In: in, Imm: imm})
	return out
}

func (l lowering) fresh() int { return l.NewReg(ir.Reg{}) }

func (l lowering) loadWholePairs(instr ir.Instr, lanes int) {
	const evenGroups, oddGroups = 0b10_00_10_00, 0b11_01_11_01
	first, second := l.emit(ir.Load, l.fresh(), instr.Imm, instr.In...), l.emit(ir.Load, l.fresh(), instr.Imm+lanes/2, instr.In...)
	low, top := l.emit(groups, l.fresh(), evenGroups, first, second), l.emit(groups, l.fresh(), oddGroups, first, second)
	l.emit(evens, instr.Out[0], 0, low, top)
	l.emit(odds, instr.Out[1], 0, low, top)
}

func (l lowering) storeWholePairs(instr ir.Instr, lanes int) {
	const swapMiddle = 0b11_01_10_00
	low, top := l.emit(zipLow, l.fresh(), 0, instr.In[1:]...), l.emit(zipTop, l.fresh(), 0, instr.In[1:]...)
	for half, taken := range map[int][]int{8: {0x20, 0x31}, 16: {0b01_00_01_00, 0b11_10_11_10}}[lanes] {
		both := l.emit(groups, l.fresh(), taken, low, top)
		if lanes == 16 {
			both = l.emit(groups, l.fresh(), swapMiddle, both, both)
		}
		l.Instrs = append(l.Instrs, ir.Instr{Op: ir.Store, In: []int{instr.In[0], both}, Imm: instr.Imm + half*lanes/2})
	}
}

// gather is four loads a group and a 4 x 4 transposition.
func (l lowering) gather(instr ir.Instr) {
	table, index := instr.In[0], instr.In[1]
	if _, ok := l.parked[index]; !ok {
		l.parked[index] = l.emit(park, l.NewReg(ir.Reg{Class: ir.Stack}), 0, index)
	}
	var low, top [2]int
	for pair := range 2 {
		a := l.emit(quads, l.fresh(), 4*instr.Imm+2*pair, table, l.parked[index])
		b := l.emit(quads, l.fresh(), 4*instr.Imm+2*pair+1, table, l.parked[index])
		low[pair], top[pair] = l.emit(zipLow, l.fresh(), 0, a, b), l.emit(zipTop, l.fresh(), 0, a, b)
	}
	l.emit(catLow, instr.Out[0], 0, low[:]...)
	l.emit(catTop, instr.Out[1], 0, low[:]...)
	l.emit(catLow, instr.Out[2], 0, top[:]...)
	l.emit(catTop, instr.Out[3], 0, top[:]...)
}
