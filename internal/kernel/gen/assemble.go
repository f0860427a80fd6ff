package gen

import (
	"fmt"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// machine describes an instruction set.
type machine struct {
	name           string
	lanes          int
	vectors, masks int // masks is 0 where they live in vector registers
	scalars        []string
	// accumulates says that a fused multiply-add can overwrite only its sum.
	accumulates bool
	// shareLoads, if set, makes some loads by shuffling others.
	shareLoads func(*ir.Program)
	emitter    func(a *assembler) emitter
}

// emitter spells one machine's instructions.
type emitter interface {
	enter(symbol string, slots int)
	// sweep wraps body in a loop that runs while step more pixels remain.
	sweep(step int, body func())
	leave()
	// instr emits anything but control flow. out and in are register numbers, or stack slots for class Stack.
	instr(instr ir.Instr, out int, in []int)
	// fold reports whether next can itself do what a load does. If so, next is the following call of instr.
	fold(load ir.Instr, in []int, next ir.Instr) bool
	startCount(counter int, count ir.Field, done string)
	count(counter int, again string)
	// jump goes to label if any lane of mask is set, or without ifAny, if none is.
	jump(mask int, ifAny bool, label string)
}

// assembler writes one file for the machines of one architecture.
type assembler struct {
	text
	*machine
	program   *ir.Program
	constants []int
	labels    int
}

func assemblyFiles(pkg string, programs []*ir.Program, machines ...*machine) (declarations, assembly string) {
	var stubs text
	stubs.line("%s\npackage %s\n\nimport %q", banner, pkg, module+"/internal/kernel")
	a := &assembler{}
	a.line("%s\n#include \"textflag.h\"", banner)
	for _, a.machine = range machines {
		for _, p := range programs {
			stubs.line("\n//go:noescape\nfunc %s%s(a *%s, n int)", p.Name, a.name, p.Args.Name())
			lowered := lowerShuffles(p, a.lanes)
			if a.masks == 0 {
				maskZeros(lowered)
			}
			a.function(p.Name+a.name, lowered)
		}
		bindings(&stubs, programs, a.name)
	}
	a.line("")
	for i, bits := range a.constants {
		a.line("DATA constants<>+%d(SB)/4, $%#08x", 4*i, bits)
	}
	a.line("GLOBL constants<>(SB), RODATA|NOPTR, $%d", 4*max(1, len(a.constants)))
	return stubs.String(), a.String()
}

func (a *assembler) op(format string, args ...any) { a.line("\t"+format, args...) }

func (a *assembler) newLabel() string {
	a.labels++
	return fmt.Sprint("l", a.labels)
}

// constant returns the byte offset of bits in the file's pool.
func (a *assembler) constant(bits int) int {
	if !slices.Contains(a.constants, bits) {
		a.constants = append(a.constants, bits)
	}
	return 4 * slices.Index(a.constants, bits)
}

// variant is a program unrolled some times, with its registers.
type variant struct {
	copies, slots int
	program       *ir.Program
	homes         []int
}

func (a *assembler) variant(p *ir.Program, copies int) variant {
	v := variant{copies: copies, program: unroll(p, copies, a.lanes)}
	if a.shareLoads != nil {
		a.shareLoads(v.program)
	}
	sinkLoads(v.program)
	spill(v.program, a.machine)
	v.homes, v.slots = allocate(v.program, a.machine)
	return v
}

// cost is the number of instructions for one vector of pixels.
func (v variant) cost() (total float64) {
	around := loops(v.program)
	for i := range v.program.Instrs {
		total += timesRun(around, i)
	}
	return total / float64(v.copies)
}

// variants returns the widest unrolling that is short and hardly spills, and one that mops up after it.
func (a *assembler) variants(p *ir.Program) []variant {
	single := a.variant(p, 1)
	widest, least := single, single.cost()
	for _, try := range []struct{ copies, longest int }{{2, 600}, {4, 200}, {8, 20}} {
		if len(p.Instrs) > try.longest {
			break
		}
		v := a.variant(p, try.copies)
		if least = min(least, v.cost()); v.cost() <= 1.1*least {
			widest = v
		}
	}
	if widest.copies == 1 {
		return []variant{single}
	}
	return []variant{widest, single}
}

func (a *assembler) function(symbol string, p *ir.Program) {
	e := a.emitter(a)
	variants := a.variants(p)
	a.labels = 0
	a.line("\n// %d copies are interleaved.", variants[0].copies)
	e.enter(symbol, max(variants[0].slots, variants[len(variants)-1].slots))
	for _, v := range variants {
		a.program = v.program
		e.sweep(v.copies*a.lanes, func() { a.body(e, v) })
	}
	e.leave()
}

func (a *assembler) body(e emitter, v variant) {
	type block struct{ again, done string }
	var open []block
	uses := countUses(v.program)
	for i, instr := range v.program.Instrs {
		in := make([]int, len(instr.In))
		for i, id := range instr.In {
			in[i] = v.homes[id]
		}
		switch instr.Op {
		case ir.If:
			open = append(open, block{done: a.newLabel()})
			fallthrough
		case ir.While:
			a.jumpUnlessAny(e, in, open[len(open)-1].done)
		case ir.Repeat:
			b := block{a.newLabel(), a.newLabel()}
			open = append(open, b)
			e.startCount(v.homes[instr.Out[0]], instr.Field, b.done)
			a.line("%s:", b.again)
		case ir.End:
			b := open[len(open)-1]
			open = open[:len(open)-1]
			if b.again != "" {
				e.count(in[0], b.again)
			}
			a.line("%s:", b.done)
		case ir.Store, ir.Stream, ir.Advance, ir.Prefetch, storeHalf:
			e.instr(instr, -1, in)
		default:
			readOnce := uses[instr.Out[0]] == 1 && !v.program.Regs[instr.Out[0]].Variable
			if !readOnce || !e.fold(instr, in, v.program.Instrs[i+1]) {
				e.instr(instr, v.homes[instr.Out[0]], in)
			}
		}
	}
}

func (a *assembler) jumpUnlessAny(e emitter, masks []int, label string) {
	onward := a.newLabel()
	for _, mask := range masks[1:] {
		e.jump(mask, true, onward)
	}
	e.jump(masks[0], false, label)
	a.line("%s:", onward)
}

// layout returns the layout under the cursor that instr reads through.
func (a *assembler) layout(instr ir.Instr) ir.Layout { return a.program.Regs[instr.In[0]].Layout }
