package gen

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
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

func dropUnused(p *ir.Program) {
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
}

// simplify drops unused values, and lets an operation write straight to the variable that takes its result.
func simplify(p *ir.Program) {
	dropUnused(p)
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
		perPixel := slices.Contains([]ir.Op{ir.Load, ir.Store, ir.Stream, ir.Prefetch, loadHalf, storeHalf}, instr.Op)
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

// maskZeros turns a choice between a value and zero into a bitwise and, for a machine whose masks are vectors.
func maskZeros(p *ir.Program) {
	zeros := map[int]bool{}
	for i, instr := range p.Instrs {
		if instr.Op == ir.Const && instr.Imm == 0 && !p.Regs[instr.Out[0]].Variable {
			zeros[instr.Out[0]] = true
		} else if instr.Op == ir.Select && zeros[instr.In[2]] {
			p.Instrs[i] = ir.Instr{Op: ir.And, Out: instr.Out, In: instr.In[:2]}
		}
	}
	simplify(p)
}
