package gen

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// life is the span in which a value must be kept. Instruction i reads at time 2i and writes at 2i+1.
type life struct {
	id, from, to int
	// uses are the instructions that read or write it.
	uses []int
}

// loop is the instructions that open and close a Repeat.
type loop struct{ start, end int }

// loops returns a program's loops, inner ones first.
func loops(p *ir.Program) (all []loop) {
	var open []int
	for i, instr := range p.Instrs {
		if instr.Op == ir.Repeat {
			open = append(open, i)
		} else if instr.Op == ir.End && len(instr.In) > 0 {
			all, open = append(all, loop{open[len(open)-1], i}), open[:len(open)-1]
		}
	}
	return all
}

// lives returns those of a program's values, in order of their starts.
func lives(p *ir.Program, m *machine) (all []*life) {
	byID := make([]*life, len(p.Regs))
	for i, instr := range p.Instrs {
		for operand, id := range instr.In {
			l := byID[id]
			l.to, l.uses = max(l.to, 2*i), append(l.uses, i)
			if m.accumulates && operand < 2 && (instr.Op == ir.MulAdd || instr.Op == ir.NegMulAdd) {
				l.to = 2*i + 1 // the sum is copied to the result's register before the factors are read
			}
		}
		for _, id := range instr.Out {
			if byID[id] == nil {
				byID[id] = &life{id: id, from: 2*i + 1}
				all = append(all, byID[id])
			}
			byID[id].to, byID[id].uses = 2*i+1, append(byID[id].uses, i)
		}
	}
	for _, around := range loops(p) {
		for _, l := range all {
			if l.from <= 2*around.start+1 && l.to > 2*around.start+1 {
				l.to = max(l.to, 2*around.end)
			}
		}
	}
	return all
}

// class returns the kind of register that holds a value on this machine.
func (m *machine) class(reg ir.Reg) ir.Class {
	if reg.Class == ir.Mask && m.masks == 0 {
		return ir.Vector
	}
	return reg.Class
}

// allocate gives each value a register of its class, or a stack slot, for its whole life. It goes in order of time,
// which needs no more of them than are ever live at once.
func allocate(p *ir.Program, m *machine) (homes []int, slots int) {
	homes = make([]int, len(p.Regs))
	// takenUntil has the end of the latest life in each home.
	takenUntil := map[ir.Class][]int{}
	for _, l := range lives(p, m) {
		class := m.class(p.Regs[l.id])
		home := slices.IndexFunc(takenUntil[class], func(end int) bool { return end < l.from })
		if home < 0 {
			home, takenUntil[class] = len(takenUntil[class]), append(takenUntil[class], 0)
		}
		// Taking over an operand's register saves a copy in instructions that overwrite one.
		for _, in := range p.Instrs[l.from/2].In {
			if m.class(p.Regs[in]) == class && takenUntil[class][homes[in]] < l.from {
				home = homes[in]
			}
		}
		homes[l.id], takenUntil[class][home] = home, l.to
	}
	if len(takenUntil[ir.Scalar]) > len(m.scalars) {
		panic("too many cursors and loops are in use at once")
	}
	return homes, len(takenUntil[ir.Stack])
}
