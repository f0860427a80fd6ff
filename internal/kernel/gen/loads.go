package gen

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// place is where a load reads.
type place struct{ cursor, offset int }

// slide is the lanes from 1 on of In[0], followed by the first of In[1].
const slide ir.Op = "slide"

// slideLoads makes a load from the two that lie one element before it and one vector after that.
// A 64-byte load at an odd place spans two cache lines, and takes twice as long.
func slideLoads(p *ir.Program) {
	const lanes = 16
	loaded := map[place]int{}
	for i, instr := range p.Instrs {
		switch {
		case outdatesLoads(instr):
			clear(loaded)
		case instr.Op == ir.Load:
			low, hasLow := loaded[place{instr.In[0], instr.Imm - 1}]
			high, hasHigh := loaded[place{instr.In[0], instr.Imm - 1 + lanes}]
			if hasLow && hasHigh {
				p.Instrs[i] = ir.Instr{Op: slide, Out: instr.Out, In: []int{low, high}}
			} else if p.Regs[instr.In[0]].Layout == ir.Floats && !p.Regs[instr.Out[0]].Variable {
				loaded[place{instr.In[0], instr.Imm}] = instr.Out[0]
			}
		}
	}
}

// outdatesLoads reports whether what was loaded before an instruction may not stand for the same load after it.
func outdatesLoads(instr ir.Instr) bool {
	return slices.Contains([]ir.Op{ir.Advance, ir.Store, ir.Stream, storeHalf, ir.Repeat, ir.If, ir.End}, instr.Op)
}

// shiftIn is, in each group of four lanes, those of In[0] from Imm on, followed by the first of In[1].
const shiftIn ir.Op = "shiftin"

// shiftLoads makes a load from the two that lie a group apart on either side of it, and makes none twice.
// An unaligned 32-byte load takes twice as long as a shuffle.
func shiftLoads(p *ir.Program) {
	isOfFloats := func(instr ir.Instr) bool {
		return (instr.Op == loadHalf || instr.Op == ir.Load && p.Regs[instr.In[0]].Layout == ir.Floats) && !p.Regs[instr.Out[0]].Variable
	}
	var instrs []ir.Instr
	names, loaded, wanted := map[int]int{}, map[place]int{}, map[place]bool{}
	var load func(like ir.Instr, offset int) int
	load = func(like ir.Instr, offset int) int {
		at := place{like.In[0], offset}
		if id, ok := loaded[at]; ok {
			return id
		}
		instr := ir.Instr{Op: like.Op, In: like.In, Imm: offset}
		floats := p.Regs[at.cursor].Layout.Size() / 4
		group := 4 / floats
		if low := offset / group * group; low < offset && wanted[place{at.cursor, low + group}] {
			instr = ir.Instr{Op: shiftIn, In: []int{load(like, low), load(like, low+group)}, Imm: (offset - low) * floats}
		}
		instr.Out = []int{p.NewReg(ir.Reg{})}
		instrs, loaded[at] = append(instrs, instr), instr.Out[0]
		return instr.Out[0]
	}
	for i, instr := range p.Instrs {
		if i == 0 || outdatesLoads(p.Instrs[i-1]) {
			clear(loaded)
			clear(wanted)
			for _, later := range p.Instrs[i:] {
				if outdatesLoads(later) {
					break
				} else if isOfFloats(later) {
					wanted[place{later.In[0], later.Imm}] = true
				}
			}
		}
		if isOfFloats(instr) {
			names[instr.Out[0]] = load(instr, instr.Imm)
		} else {
			instr.In = renamed(instr.In, names)
			instrs = append(instrs, instr)
		}
	}
	p.Instrs = instrs
}

// sinkLoads moves each load down to its first use, as far as nothing in between can change what it reads.
// Interleaved copies then need not hold all their operands at once.
func sinkLoads(p *ir.Program) {
	var instrs, waiting []ir.Instr
	// release emits the waiting instructions that needed picks, and those that must come before them.
	release := func(needed func(ir.Instr) bool) {
		chosen, stepped, read := make([]bool, len(waiting)), map[int]bool{}, map[int]bool{}
		for i, w := range slices.Backward(waiting) {
			cursor := w.In[0]
			if chosen[i] = needed(w) || stepped[cursor] || w.Op == ir.Advance && read[cursor]; chosen[i] {
				read[cursor], stepped[cursor] = true, stepped[cursor] || w.Op == ir.Advance
			}
		}
		var rest []ir.Instr
		for i, w := range waiting {
			if chosen[i] {
				instrs = append(instrs, w)
			} else {
				rest = append(rest, w)
			}
		}
		waiting = rest
	}
	for _, instr := range p.Instrs {
		switch instr.Op {
		case ir.Load, ir.Broadcast, ir.Advance, loadHalf:
			if len(instr.Out) == 0 || !p.Regs[instr.Out[0]].Variable {
				waiting = append(waiting, instr)
				continue
			}
			fallthrough
		case ir.Store, ir.Stream, storeHalf, ir.Repeat, ir.If, ir.While, ir.End, ir.Point, ir.NextRow:
			release(func(ir.Instr) bool { return true })
		default:
			release(func(w ir.Instr) bool {
				return w.Op == ir.Advance && slices.Contains(instr.In, w.In[0]) || w.Op != ir.Advance && slices.Contains(instr.In, w.Out[0])
			})
		}
		instrs = append(instrs, instr)
	}
	p.Instrs = slices.Concat(instrs, waiting)
}
