package gen

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// reload takes back from the stack what park has put there.
const reload ir.Op = "reload"

// timesRun is how often an instruction is taken to run, when costs are compared.
func timesRun(around []loop, i int) float64 {
	const rounds = 8
	times := 1.0
	for _, o := range around {
		if o.start < i && i < o.end {
			times *= rounds
		}
	}
	return times
}

// spill makes a program fit the registers. Wherever too many values are live, the one that is
// idle for longest, for what it costs, waits on the stack until its next use. Constants are made again instead.
func spill(p *ir.Program, m *machine) {
	for {
		all := lives(p, m)
		at, class, crowded := firstCrowding(p, m, all)
		if !crowded {
			return
		}
		var victim eviction
		for _, l := range all {
			if l.from < at && at <= l.to && m.class(p.Regs[l.id]) == class {
				if e := planEviction(p, l, at/2); e.worth > victim.worth {
					victim = e
				}
			}
		}
		if victim.life == nil {
			panic("one instruction needs more registers than there are")
		}
		victim.apply(p)
	}
}

// firstCrowding returns the first time at which a class has more live values than registers.
func firstCrowding(p *ir.Program, m *machine, all []*life) (at int, class ir.Class, crowded bool) {
	changes := make([][ir.Stack + 1]int, 2*len(p.Instrs)+1)
	for _, l := range all {
		changes[l.from][m.class(p.Regs[l.id])]++
		changes[l.to+1][m.class(p.Regs[l.id])]--
	}
	free := [...]int{ir.Vector: m.vectors, ir.Mask: m.masks}
	for at, change := range changes {
		for class := range free {
			if free[class] -= change[class]; free[class] < 0 {
				return at, ir.Class(class), true
			}
		}
	}
	return 0, 0, false
}

// eviction takes a value out of its register from an instruction on.
type eviction struct {
	*life
	first int
	worth float64
}

// isRepeatable reports whether an instruction gives the same wherever it stands.
func isRepeatable(p *ir.Program, instr ir.Instr) bool {
	switch instr.Op {
	case ir.Const, ir.Param:
		return !p.Regs[instr.Out[0]].Variable
	case reload:
		return !p.Regs[instr.In[0]].Variable
	default:
		return false
	}
}

func planEviction(p *ir.Program, l *life, at int) eviction {
	around, made := loops(p), l.uses[0]
	weight := func(i int) float64 { return timesRun(around, i) }
	e, cost := eviction{life: l, first: at + 1}, 0.0
	if p.Regs[l.id].Variable {
		for _, use := range l.uses {
			cost += weight(use)
		}
		return eviction{l, made, float64(l.to-l.from) / 2 / cost}
	}
	next, _ := slices.BinarySearch(l.uses, at+1)
	idleFrom, idleTo := l.uses[next-1], l.to/2
	if next < len(l.uses) {
		idleTo = l.uses[next]
	}
	for _, o := range around {
		if made < o.start && o.start < at && at <= o.end { // the next round needs it as this one did
			e.first = o.start
		}
	}
	if idleFrom == at && e.first > at {
		return eviction{}
	}
	if !isRepeatable(p, p.Instrs[made]) {
		cost = weight(made)
	}
	dearest := 0.0
	for _, use := range l.uses {
		if use >= e.first {
			dearest = max(dearest, weight(use))
		}
	}
	e.worth = float64(max(1, idleTo-idleFrom)) / (cost + dearest)
	return e
}

// apply gives the later uses a new value, fetched before the first of them in each block.
func (e eviction) apply(p *ir.Program) {
	reg, fetch := p.Regs[e.id], p.Instrs[e.uses[0]]
	slot := -1
	if !isRepeatable(p, fetch) {
		slot = p.NewReg(ir.Reg{Class: ir.Stack, Variable: reg.Variable})
		fetch = ir.Instr{Op: reload, In: []int{slot}}
	}
	var instrs []ir.Instr
	name := -1
	for i, instr := range p.Instrs {
		if i >= e.first && slices.Contains(instr.In, e.id) {
			if name < 0 {
				name = p.NewReg(ir.Reg{Class: reg.Class})
				fetch.Out = []int{name}
				instrs = append(instrs, fetch)
			}
			instr.In = renamed(instr.In, map[int]int{e.id: name})
		}
		if instr.Op == ir.Repeat || instr.Op == ir.End {
			name = -1
		}
		assigns := slices.Contains(instr.Out, e.id)
		if assigns && reg.Variable {
			name = p.NewReg(ir.Reg{Class: reg.Class})
			instr.Out = []int{name}
		}
		if instrs = append(instrs, instr); assigns && slot >= 0 {
			instrs = append(instrs, ir.Instr{Op: park, Out: []int{slot}, In: instr.Out})
		}
	}
	p.Instrs = instrs
	dropUnused(p)
}
