package gen

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// Operations that Gather becomes on a vector machine.
const (
	park   ir.Op = "park"   // put the indices In[0] on the stack
	quads  ir.Op = "quads"  // in each group of four lanes, the four entries for the lane Imm%4, at offset Imm/4
	zipLow ir.Op = "ziplow" // within groups of four lanes: a0 b0 a1 b1
	zipTop ir.Op = "ziptop" // a2 b2 a3 b3
	catLow ir.Op = "catlow" // a0 a1 b0 b1
	catTop ir.Op = "cattop" // a2 a3 b2 b3
)

func countUses(p *ir.Program) []int {
	uses := make([]int, len(p.Regs))
	for _, instr := range p.Instrs {
		for _, in := range instr.In {
			if instr.Op != ir.Advance {
				uses[in]++
			}
		}
	}
	return uses
}

// simplify drops unused values, and lets an operation write straight to the variable that takes its result.
func simplify(p *ir.Program) {
	for before := -1; before != len(p.Instrs); {
		before = len(p.Instrs)
		uses := countUses(p)
		p.Instrs = slices.DeleteFunc(p.Instrs, func(instr ir.Instr) bool {
			if instr.Op == ir.Advance {
				return uses[instr.In[0]] == 0
			}
			return len(instr.Out) > 0 && !slices.ContainsFunc(instr.Out, func(out int) bool { return uses[out] > 0 })
		})
	}
	uses := countUses(p)
	var kept []ir.Instr
	for _, instr := range p.Instrs {
		if instr.Op == ir.Move && uses[instr.In[0]] == 1 && !p.Regs[instr.In[0]].Variable {
			if last := &kept[len(kept)-1]; slices.Equal(last.Out, instr.In) {
				last.Out = instr.Out
				continue
			}
		}
		kept = append(kept, instr)
	}
	p.Instrs = kept
}

// lowerGathers turns each Gather into four 128-bit loads a group and a 4 x 4 transposition.
func lowerGathers(p *ir.Program) *ir.Program {
	lowered := &ir.Program{Regs: slices.Clone(p.Regs)}
	emit := func(op ir.Op, out, imm int, in ...int) int {
		lowered.Instrs = append(lowered.Instrs, ir.Instr{Op: op, Out: []int{out}, In: in, Imm: imm})
		return out
	}
	fresh := func() int { return lowered.NewReg(ir.Reg{}) }
	parked := map[int]int{}
	for _, instr := range p.Instrs {
		if instr.Op != ir.Gather {
			lowered.Instrs = append(lowered.Instrs, instr)
			continue
		}
		table, index := instr.In[0], instr.In[1]
		if _, ok := parked[index]; !ok {
			parked[index] = emit(park, lowered.NewReg(ir.Reg{Class: ir.Stack}), 0, index)
		}
		var low, top [2]int
		for pair := range 2 {
			a := emit(quads, fresh(), 4*instr.Imm+2*pair, table, parked[index])
			b := emit(quads, fresh(), 4*instr.Imm+2*pair+1, table, parked[index])
			low[pair], top[pair] = emit(zipLow, fresh(), 0, a, b), emit(zipTop, fresh(), 0, a, b)
		}
		emit(catLow, instr.Out[0], 0, low[:]...)
		emit(catTop, instr.Out[1], 0, low[:]...)
		emit(catLow, instr.Out[2], 0, top[:]...)
		emit(catTop, instr.Out[3], 0, top[:]...)
	}
	simplify(lowered)
	return lowered
}

// slide is the lanes from 1 on of In[0], followed by the first of In[1].
const slide ir.Op = "slide"

// slideLoads makes a load from the two that lie one element before it and one vector after that.
// A 64-byte load at an odd place spans two cache lines, and takes twice as long.
func slideLoads(p *ir.Program, lanes int) {
	type place struct{ cursor, offset int }
	loaded := map[place]int{}
	for i, instr := range p.Instrs {
		switch instr.Op {
		case ir.Advance, ir.Store, ir.Repeat, ir.If, ir.End:
			clear(loaded)
		case ir.Load:
			low, hasLow := loaded[place{instr.In[0], instr.Imm - 1}]
			high, hasHigh := loaded[place{instr.In[0], instr.Imm - 1 + lanes}]
			if hasLow && hasHigh {
				p.Instrs[i] = ir.Instr{Op: slide, Out: instr.Out, In: []int{low, high}}
			} else if p.Regs[instr.In[0]].Layout == ir.Floats && !p.Regs[instr.Out[0]].Variable {
				loaded[place{instr.In[0], instr.Imm}] = instr.Out[0]
			}
		default:
		}
	}
}

// unroll interleaves copies of p for neighbouring vectors, so that long operations overlap.
func unroll(p *ir.Program, copies, lanes int) *ir.Program {
	unrolled := &ir.Program{}
	for _, reg := range p.Regs {
		unrolled.Regs = append(unrolled.Regs, slices.Repeat([]ir.Reg{reg}, copies)...)
	}
	rename := func(ids []int, nth int) (renamed []int) {
		for _, id := range ids {
			if p.Regs[id].Uniform {
				renamed = append(renamed, id*copies)
			} else {
				renamed = append(renamed, id*copies+nth)
			}
		}
		return renamed
	}
	for _, instr := range p.Instrs {
		perPixel := slices.Contains([]ir.Op{ir.Load, ir.Store, ir.Stream, ir.Prefetch}, instr.Op)
		shared := !perPixel && (len(instr.Out) == 0 || p.Regs[instr.Out[0]].Uniform)
		for nth := range copies {
			c := instr
			c.In, c.Out = rename(instr.In, nth), rename(instr.Out, nth)
			if perPixel {
				c.Imm += nth * lanes
			}
			if c.Op == ir.If || c.Op == ir.While {
				for other := 1; other < copies; other++ {
					c.In = append(c.In, rename(instr.In, other)...)
				}
			}
			unrolled.Instrs = append(unrolled.Instrs, c)
			if shared {
				break
			}
		}
	}
	return unrolled
}
