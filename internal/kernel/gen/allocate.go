package gen

import (
	"cmp"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// life is the span in which a value must be kept. Instruction i reads at time 2i and writes at 2i+1.
type life struct {
	id, from, to int
	// weight counts uses, those in loops many times over.
	weight float64
}

// allocation gives each value one home for its whole life: a register of its class, or a stack slot.
type allocation struct {
	register, slot map[int]int
	slots          int
	// spilled is the weight of the values that found no register.
	spilled float64
}

func lives(p *ir.Program, m *machine) []*life {
	byID := map[int]*life{}
	var all []*life
	var open []int
	weight := 1.0
	for i, instr := range p.Instrs {
		for operand, id := range instr.In {
			byID[id].to = 2 * i
			if m.accumulates && operand < 2 && (instr.Op == ir.MulAdd || instr.Op == ir.NegMulAdd) {
				byID[id].to++ // the sum is copied to the result's register before the factors are read
			}
			byID[id].weight += weight
		}
		for _, id := range instr.Out {
			if byID[id] == nil {
				byID[id] = &life{id: id, from: 2*i + 1}
				all = append(all, byID[id])
			}
			byID[id].to = 2*i + 1
			byID[id].weight += weight
		}
		switch {
		case instr.Op == ir.Repeat:
			open = append(open, 2*i+1)
			weight *= 8
		case instr.Op == ir.End && len(instr.In) > 0:
			start := open[len(open)-1]
			open = open[:len(open)-1]
			weight /= 8
			for _, l := range all {
				if l.from <= start && l.to > start {
					l.to = 2 * i
				}
			}
		}
	}
	return all
}

// allocate colours the lives in order of time, which needs no more registers than are ever live at once.
// Before that, wherever too many are live, it sends the one least used for its length to the stack.
func allocate(p *ir.Program, m *machine, vectors int) allocation {
	a := allocation{register: map[int]int{}, slot: map[int]int{}}
	class := func(l *life) ir.Class {
		if c := p.Regs[l.id].Class; c != ir.Mask || m.masks > 0 {
			return c
		}
		return ir.Vector
	}
	capacity := map[ir.Class]int{ir.Vector: vectors, ir.Mask: m.masks, ir.Scalar: len(m.scalars)}
	all := lives(p, m)
	rivals := func(l *life) (live []*life) {
		for _, o := range all {
			if _, spilled := a.slot[o.id]; !spilled && class(o) == class(l) && o.from <= l.from && l.from <= o.to {
				live = append(live, o)
			}
		}
		return live
	}
	for _, l := range all {
		if live := rivals(l); len(live) > capacity[class(l)] {
			if class(l) == ir.Scalar {
				panic("too many cursors and loops are in use at once")
			}
			victim := slices.MinFunc(live, func(x, y *life) int {
				return cmp.Compare(x.weight/float64(x.to-x.from+1), y.weight/float64(y.to-y.from+1))
			})
			a.slot[victim.id] = a.slots
			a.slots++
			if class(l) != ir.Stack {
				a.spilled += victim.weight
			}
		}
	}
	for _, l := range all {
		if _, spilled := a.slot[l.id]; spilled {
			continue
		}
		taken := make([]bool, capacity[class(l)])
		for _, o := range rivals(l) {
			if r, ok := a.register[o.id]; ok {
				taken[r] = true
			}
		}
		a.register[l.id] = slices.Index(taken, false)
		// Taking over an operand's register saves a copy in instructions that overwrite one.
		for _, in := range p.Instrs[l.from/2].In {
			if r, ok := a.register[in]; ok && p.Regs[in].Class == p.Regs[l.id].Class && !taken[r] {
				a.register[l.id] = r
			}
		}
	}
	return a
}
