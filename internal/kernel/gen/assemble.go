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
	// slides says that shifting lanes in from a neighbour is cheaper than loading them.
	slides  bool
	emitter func(a *assembler) emitter
}

// emitter spells one machine's instructions.
type emitter interface {
	enter(symbol string, slots int)
	// sweep wraps body in a loop that runs while step more pixels remain.
	sweep(step int, body func())
	leave()
	// instr emits anything but control flow. out and in are register numbers, or stack slots for class Stack.
	instr(instr ir.Instr, out int, in []int)
	transfer(class ir.Class, register, slot int, save bool)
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

// spares is the number of vector registers kept for reloading, once anything is spilled.
const spares = 3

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
	copies  int
	program *ir.Program
	allocation
}

func (a *assembler) variant(p *ir.Program, copies int) variant {
	v := variant{copies: copies, program: unroll(p, copies, a.lanes)}
	if a.slides {
		slideLoads(v.program, a.lanes)
	}
	if v.allocation = allocate(v.program, a.machine, a.vectors); v.spilled > 0 {
		v.allocation = allocate(v.program, a.machine, a.vectors-spares)
	}
	return v
}

// variants returns the widest unrolling that is short and hardly spills, and one that mops up after it.
func (a *assembler) variants(p *ir.Program) []variant {
	single := a.variant(p, 1)
	total := 0.0
	for _, l := range lives(p, a.machine) {
		total += l.weight
	}
	for _, try := range []struct{ copies, longest int }{{8, 20}, {4, 200}, {2, 600}} {
		if len(p.Instrs) > try.longest {
			continue
		}
		if v := a.variant(p, try.copies); v.spilled <= 0.1*total*float64(try.copies) {
			return []variant{v, single}
		}
	}
	return []variant{single}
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
	for _, instr := range v.program.Instrs {
		if instr.Op == ir.If {
			open = append(open, block{done: a.newLabel()})
		}
		if instr.Op == ir.If || instr.Op == ir.While {
			a.jumpUnlessAny(e, v, instr.In, open[len(open)-1].done)
			continue
		}
		in := make([]int, len(instr.In))
		for i, id := range instr.In {
			in[i] = a.fetch(e, v, id, i)
		}
		switch instr.Op {
		case ir.Repeat:
			b := block{a.newLabel(), a.newLabel()}
			open = append(open, b)
			e.startCount(v.register[instr.Out[0]], instr.Field, b.done)
			a.line("%s:", b.again)
		case ir.End:
			b := open[len(open)-1]
			open = open[:len(open)-1]
			if b.again != "" {
				e.count(in[0], b.again)
			}
			a.line("%s:", b.done)
		case ir.Store, ir.Stream, ir.Advance, ir.Prefetch, storeLow, storeTop:
			e.instr(instr, -1, in)
		default:
			id := instr.Out[0]
			out := a.home(v, id, spares-1)
			e.instr(instr, out, in)
			if slot, spilled := v.slot[id]; spilled && v.program.Regs[id].Class != ir.Stack {
				e.transfer(v.program.Regs[id].Class, out, slot, true)
			}
		}
	}
}

func (a *assembler) jumpUnlessAny(e emitter, v variant, masks []int, label string) {
	onward := a.newLabel()
	for _, id := range masks[1:] {
		e.jump(a.fetch(e, v, id, 0), true, onward)
	}
	e.jump(a.fetch(e, v, masks[0], 0), false, label)
	a.line("%s:", onward)
}

// fetch returns the home of an operand, and reloads it if it was spilled.
func (a *assembler) fetch(e emitter, v variant, id, spare int) int {
	home := a.home(v, id, spare)
	if slot, spilled := v.slot[id]; spilled && v.program.Regs[id].Class != ir.Stack {
		e.transfer(v.program.Regs[id].Class, home, slot, false)
	}
	return home
}

// home returns where an instruction finds a value: its register or stack slot, or else the given spare.
func (a *assembler) home(v variant, id, spare int) int {
	slot, spilled := v.slot[id]
	switch class := v.program.Regs[id].Class; {
	case !spilled:
		return v.register[id]
	case class == ir.Stack:
		return slot
	case class == ir.Mask && a.masks > 0:
		return a.masks
	default:
		return a.vectors - spares + spare
	}
}

// layout returns the layout under the cursor that instr reads through.
func (a *assembler) layout(instr ir.Instr) ir.Layout { return a.program.Regs[instr.In[0]].Layout }
