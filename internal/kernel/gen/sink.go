package gen

import (
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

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
		case ir.Load, ir.Broadcast, ir.Advance, loadLow, loadTop:
			if len(instr.Out) == 0 || !p.Regs[instr.Out[0]].Variable {
				waiting = append(waiting, instr)
				continue
			}
			fallthrough
		case ir.Store, ir.Stream, storeLow, storeTop, ir.Repeat, ir.If, ir.While, ir.End, ir.Point, ir.NextRow:
			release(func(ir.Instr) bool { return true })
		default:
			release(func(w ir.Instr) bool {
				return w.Op == ir.Advance && slices.Contains(instr.In, w.In[0]) || w.Op != ir.Advance && slices.Contains(instr.In, w.Out[0])
			})
		}
		instrs = append(instrs, instr)
	}
	p.Instrs = append(instrs, waiting...)
}
