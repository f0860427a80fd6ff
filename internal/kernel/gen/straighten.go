package gen

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// straighten removes the bookkeeping that straight-line code does not need,
// which is most of it once loops have been unrolled.
func straighten(p *ir.Program) {
	changesAcrossBlocks := findChangesAcrossBlocks(p)
	removeVariables(p, changesAcrossBlocks)
	forwardScratch(p, foldSteps(p, changesAcrossBlocks))
}

// findChangesAcrossBlocks marks the variables and cursors whose state cannot be followed line by line.
func findChangesAcrossBlocks(p *ir.Program) map[int]bool {
	across, homes, block := map[int]bool{}, map[int]int{}, 1
	for _, instr := range p.Instrs {
		changed := instr.Out
		switch instr.Op {
		case ir.Repeat, ir.If, ir.End:
			block++
		case ir.Advance:
			changed = instr.In
			across[instr.In[0]] = across[instr.In[0]] || len(instr.Factors) > 0
		default:
		}
		for _, id := range changed {
			across[id] = across[id] || homes[id] != 0 && homes[id] != block
			homes[id] = block
		}
	}
	return across
}

func renamed(ids []int, names map[int]int) []int {
	ids = slices.Clone(ids)
	for i, id := range ids {
		if name, ok := names[id]; ok {
			ids[i] = name
		}
	}
	return ids
}

// rewrite passes each instruction, with its operands renamed, to keep, which may change it or add names.
func rewrite(p *ir.Program, keep func(instr *ir.Instr, names map[int]int) bool) {
	names := map[int]int{}
	var kept []ir.Instr
	for _, instr := range p.Instrs {
		instr.In = renamed(instr.In, names)
		if keep(&instr, names) {
			kept = append(kept, instr)
		}
	}
	p.Instrs = kept
}

// removeVariables lets a variable be just a name for its latest value.
func removeVariables(p *ir.Program, changesAcrossBlocks map[int]bool) {
	rewrite(p, func(instr *ir.Instr, names map[int]int) bool {
		if instr.Op != ir.Move || changesAcrossBlocks[instr.Out[0]] {
			return true
		}
		if !p.Regs[instr.In[0]].Variable {
			names[instr.Out[0]] = instr.In[0]
			return false
		}
		names[instr.Out[0]] = p.NewReg(ir.Reg{})
		instr.Out = []int{names[instr.Out[0]]}
		return true
	})
}

// foldSteps turns a cursor's steps into offsets, and returns the arguments that such cursors point into.
func foldSteps(p *ir.Program, changesAcrossBlocks map[int]bool) (fields map[int]string) {
	fields = map[int]string{}
	offsets := map[int]int{}
	rewrite(p, func(instr *ir.Instr, _ map[int]int) bool {
		switch instr.Op {
		case ir.Point:
			// NextRow takes no offset, so a list must really be stepped.
			if !changesAcrossBlocks[instr.Out[0]] && p.Regs[instr.Out[0]].Layout != ir.List {
				fields[instr.Out[0]] = instr.Field.Path
			}
		case ir.Advance:
			if fields[instr.In[0]] != "" {
				offsets[instr.In[0]] += instr.Imm
				return false
			}
		case ir.Load, ir.Store, ir.Stream, ir.Prefetch, ir.Broadcast, ir.Gather, ir.LoadPair, ir.StorePair:
			instr.Imm += offsets[instr.In[0]]
		default:
		}
		return true
	})
	return fields
}

// forwardScratch takes values from registers rather than scratch, and drops stores that nothing loads.
func forwardScratch(p *ir.Program, fields map[int]string) {
	type place struct {
		field  string
		offset int
	}
	placeOf := func(instr ir.Instr) (at place, scratch bool) {
		if instr.Op != ir.Load && instr.Op != ir.Store {
			return at, false
		}
		return place{fields[instr.In[0]], instr.Imm}, p.Regs[instr.In[0]].Layout == ir.Scratch
	}
	held, loaded, moving := map[place]int{}, map[place]bool{}, false
	rewrite(p, func(instr *ir.Instr, names map[int]int) bool {
		at, scratch := placeOf(*instr)
		switch value, known := held[at]; {
		case instr.Op == ir.Repeat || instr.Op == ir.End:
			clear(held)
		case !scratch:
		case at.field == "": // it could be anywhere
			moving = true
			clear(held)
		case instr.Op == ir.Store && p.Regs[instr.In[1]].Variable:
			delete(held, at)
		case instr.Op == ir.Store:
			held[at] = instr.In[1]
		case known:
			names[instr.Out[0]] = value
			return false
		default:
			held[at], loaded[at] = instr.Out[0], true
		}
		return true
	})
	p.Instrs = slices.DeleteFunc(p.Instrs, func(instr ir.Instr) bool {
		at, scratch := placeOf(instr)
		return scratch && instr.Op == ir.Store && !moving && !loaded[at]
	})
}
