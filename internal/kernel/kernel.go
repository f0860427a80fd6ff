// Package kernel lets a per-pixel computation be written once, as a Go function that records
// vector operations, and run as AVX-512, AVX2, NEON or portable Go.
//
// A package declares a kernel with Define, `go generate ./internal/kernel` writes its four forms
// beside it, and Run calls the best that the machine has. Only exactly rounded operations
// are offered, so the three vector forms give equal bits.
package kernel

//go:generate go run -tags kernelgen ../../scripts/kernelgen ../..

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// Block is the number of pixels that kernels work in. Rows need capacity up to the next multiple.
const Block = 16

// Pad rounds n up to whole blocks.
func Pad(n int) int { return (n + Block - 1) &^ (Block - 1) }

// Padded returns row if it has the capacity that a kernel needs, and otherwise a copy that has.
func Padded(row []float32) []float32 {
	if cap(row) >= Pad(len(row)) {
		return row
	}
	return append(make([]float32, 0, Pad(len(row))), row...)
}

// RowStride returns the stride for rows of that width. It is an odd number of cache lines,
// so that the same column of different rows does not crowd into one cache set.
func RowStride(width int) int { return Pad(width) | Block }

// Rows is a stack of Count rows, Stride samples apart.
type Rows struct {
	Data          []float32
	Count, Stride int
}

// Kernel is a computation on the arguments A, a struct of slices, Rows and numbers.
type Kernel[A any] struct {
	name     string
	describe func(*Builder, *A)
	unrolled []*Kernel[A]
	// check panics if a row is short, and reports whether the counts are those that the forms need.
	check func(*A, int) bool
	forms [len(setNames)]func(*A, int)
}

var (
	recorders []func() *ir.Program
	byName    = map[identity]any{}
)

type identity struct {
	args reflect.Type
	name string
}

// Define declares a kernel, in a package-level variable of the package that declares A.
// describe runs only in the generator. It names arguments by their addresses within a.
func Define[A any](name string, describe func(k *Builder, a *A)) *Kernel[A] {
	return define(name, describe, func(*A) {})
}

// Unrolled adds a version of the kernel for each fix, without the loops whose counts that sets above 0.
// Run takes one when the arguments have those counts. It gives the same bits from about half
// the instructions, but is much longer, so keep it for the counts that most runs use.
func (k *Kernel[A]) Unrolled(fixes ...func(a *A)) *Kernel[A] {
	for i, fix := range fixes {
		k.unrolled = append(k.unrolled, define(k.name+"Unrolled"+strings.Repeat("Too", i), k.describe, fix))
	}
	return k
}

func define[A any](name string, describe func(*Builder, *A), fix func(*A)) *Kernel[A] {
	kernel := &Kernel[A]{name: name, describe: describe}
	byName[identity{reflect.TypeFor[A](), name}] = kernel
	recorders = append(recorders, func() *ir.Program {
		a := new(A)
		fix(a)
		k := &Builder{program: &ir.Program{Name: name, Args: reflect.TypeFor[A]()}, args: uintptr(unsafe.Pointer(a))}
		describe(k, a)
		return k.program
	})
	return kernel
}

// Programs records every kernel that the linked packages define. It is for the generator.
func Programs() []*ir.Program {
	var programs []*ir.Program
	for _, record := range recorders {
		programs = append(programs, record())
	}
	return programs
}

// Bind gives a kernel one of its forms. It is for generated code.
func Bind[A any](name string, set Set, check func(*A, int) bool, form func(*A, int)) {
	kernel := byName[identity{reflect.TypeFor[A](), name}].(*Kernel[A])
	kernel.check, kernel.forms[set] = check, form
}

// Run computes pixels 0 to Pad(n)-1. It panics if a row lacks the capacity.
func (k *Kernel[A]) Run(a *A, n int) {
	if k.check == nil {
		panic("kernel " + k.name + " has not been generated: run go generate ./internal/kernel")
	}
	if n <= 0 {
		return
	}
	hidden := (*A)(hide(unsafe.Pointer(a)))
	for _, unrolled := range k.unrolled {
		if unrolled.check(hidden, Pad(n)) {
			unrolled.forms[active](hidden, Pad(n))
			return
		}
	}
	k.check(hidden, Pad(n))
	k.forms[active](hidden, Pad(n))
}

// hide conceals arguments, which no form keeps, from escape analysis, so that they can stay on the caller's stack.
// The directives forbid the race detector's calls, during which the stack could move and leave the address behind.
//
//go:nosplit
//go:nocheckptr
func hide(arguments unsafe.Pointer) unsafe.Pointer {
	address := uintptr(arguments)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// Pick is the portable form's Select. It is for generated code.
func Pick(condition bool, then, otherwise float32) float32 {
	if condition {
		return then
	}
	return otherwise
}
