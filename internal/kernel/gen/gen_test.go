package gen

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/kernel/ir"
	_ "github.com/orientpipe/orientpipe/internal/kernel/kerneltest"
)

// Package kerneltest runs the committed files, so its results hold for this generator only if they are its output.
func TestTheTestedKernelsAreFresh(t *testing.T) {
	files, err := Files(kernel.Programs())
	if err != nil || len(files) != 5 {
		t.Fatalf("%d files, error %v", len(files), err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join("../../..", name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run make generate (error: %v)", name, err)
		}
	}
}

// This checks the machines that cannot be run here too, and interleavings that were not chosen.
func TestNoValueIsOverwrittenBeforeItsLastUse(t *testing.T) {
	for _, m := range []*machine{avx512, avx2, neon} {
		spills := false
		for _, p := range kernel.Programs() {
			straighten(p)
			simplify(p)
			for _, copies := range []int{1, 2, 4} {
				v := (&assembler{machine: m}).variant(lowerShuffles(p, m.lanes), copies)
				spills = spills || slices.ContainsFunc(v.program.Instrs, func(instr ir.Instr) bool { return instr.Op == reload })
				if instr, ok := firstClobbered(v, m); ok {
					t.Errorf("%s, %s, %d copies: %+v reads a value that was overwritten, or has no register", m.name, p.Name, copies, instr)
				}
			}
		}
		if !spills {
			t.Errorf("%s: no kernel spills", m.name)
		}
	}
}

// firstClobbered follows which value each register holds, going round every loop twice.
func firstClobbered(v variant, m *machine) (ir.Instr, bool) {
	var trace []ir.Instr
	var loops []int
	for _, instr := range v.program.Instrs {
		trace = append(trace, instr)
		if instr.Op == ir.Repeat {
			loops = append(loops, len(trace))
		} else if instr.Op == ir.End && len(instr.In) > 0 {
			trace, loops = append(trace, trace[loops[len(loops)-1]:]...), loops[:len(loops)-1]
		}
	}
	home := func(id int) [2]int { return [2]int{int(m.class(v.program.Regs[id])), v.homes[id]} }
	holds := map[[2]int]int{}
	for _, instr := range trace {
		if slices.ContainsFunc(instr.In, func(id int) bool { return holds[home(id)] != id }) {
			return instr, true
		}
		for _, id := range instr.Out {
			if registers, limited := map[ir.Class]int{ir.Vector: m.vectors, ir.Mask: m.masks}[m.class(v.program.Regs[id])]; limited && v.homes[id] >= registers {
				return instr, true
			}
			holds[home(id)] = id
		}
	}
	return ir.Instr{}, false
}
