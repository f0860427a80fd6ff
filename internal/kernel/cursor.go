package kernel

import "github.com/orientpipe/orientpipe/internal/kernel/ir"

// Slot is the number of float32s that one scratch entry takes.
const Slot = 128

// Cursor is a place in an argument's memory. Run checks that rows reach as far as the pixels
// and fixed offsets need. What a cursor reaches by moving, and tables, only the portable form checks.
type Cursor struct {
	k  *Builder
	id int
	// One step is unit elements, times the int argument stride if there is one.
	unit   int
	stride []ir.Field
}

func (k *Builder) cursor(slice any, layout ir.Layout) Cursor {
	reg := ir.Reg{Class: ir.Scalar, Uniform: true, Layout: layout}
	return Cursor{k: k, id: k.define(reg, ir.Instr{Op: ir.Point, Field: k.field(slice)}), unit: 1}
}

// Row returns a cursor at this pixel of a row. It steps along the row.
func (k *Builder) Row(row *[]float32) Cursor { return k.cursor(row, ir.Floats) }

// Load returns this pixel of a row.
func (k *Builder) Load(row *[]float32) Value { return k.Row(row).Load() }

// Store sets this pixel of a row.
func (k *Builder) Store(row *[]float32, v Value) { k.Row(row).Store(v) }

// Stream is Store past the cache, for a row that starts on a cache line and is not soon read.
// Another goroutine sees it once they have synchronised.
func (k *Builder) Stream(row *[]float32, v Value) {
	k.emit(ir.Instr{Op: ir.Stream, In: []int{k.Row(row).id, v.id}})
}

// Ints returns a cursor at this pixel of a row of integers.
func (k *Builder) Ints(row *[]int32) Cursor { return k.cursor(row, ir.Ints) }

// Bytes returns a cursor at this pixel of a row of little-endian unsigned integers of 1, 2 or 4 bytes.
// Only those of 4 bytes can be stored.
func (k *Builder) Bytes(row *[]byte, size int) Cursor {
	return k.cursor(row, map[int]ir.Layout{1: ir.Bytes1, 2: ir.Bytes2, 4: ir.Bytes4}[size])
}

// Rows returns a cursor at this pixel of the first row. It steps from row to row.
func (k *Builder) Rows(rows *Rows) Cursor {
	k.program.Stacks = append(k.program.Stacks, k.field(rows).Path)
	c := k.cursor(&rows.Data, ir.Floats)
	c.stride = []ir.Field{k.field(&rows.Stride)}
	return c
}

// LastRow is Rows, starting at the last row.
func (k *Builder) LastRow(rows *Rows) Cursor {
	c := k.Rows(rows)
	c.Skip(&rows.Count)
	c.Step(-1)
	return c
}

// Table returns a cursor at the first of some numbers that all pixels share.
func (k *Builder) Table(table *[]float32) Cursor { return k.cursor(table, ir.Table) }

// Scratch returns a cursor at the first of this pixel's private entries. Each takes Slot float32s.
func (k *Builder) Scratch(scratch *[]float32) Cursor {
	c := k.cursor(scratch, ir.Scratch)
	c.unit = Slot
	return c
}

// List returns a cursor at the first of a list of rows, for NextRow.
func (k *Builder) List(rows *[][]float32) Cursor { return k.cursor(rows, ir.List) }

// NextRow returns a cursor at this pixel of the list's current row, and steps the list.
func (c Cursor) NextRow() Cursor {
	id := c.k.define(ir.Reg{Class: ir.Scalar, Uniform: true}, ir.Instr{Op: ir.NextRow, In: []int{c.id}})
	c.Step(1)
	return Cursor{k: c.k, id: id, unit: 1}
}

// Step moves the cursor by some steps.
func (c Cursor) Step(steps int) { c.advance(steps) }

// Skip moves the cursor by *steps steps.
func (c Cursor) Skip(steps *int) { c.SkipTimes(steps, 1) }

// SkipTimes is Skip so many times.
func (c Cursor) SkipTimes(steps *int, times int) {
	if c.k.fixed(steps) {
		c.advance(*steps * times)
	} else {
		c.advance(times, c.k.field(steps))
	}
}

func (c Cursor) advance(steps int, factors ...ir.Field) {
	c.k.emit(ir.Instr{Op: ir.Advance, In: []int{c.id}, Imm: steps * c.unit, Factors: append(factors, c.stride...)})
}

// Load returns the value under the cursor.
func (c Cursor) Load() Value { return c.At(0) }

// Next returns the value under the cursor, and steps.
func (c Cursor) Next() Value {
	defer c.Step(1)
	return c.Load()
}

// At returns the pixel, table entry or scratch entry that lies offset further on.
func (c Cursor) At(offset int) Value {
	instr := ir.Instr{Op: ir.Load, In: []int{c.id}, Imm: offset * c.unit}
	shared := c.k.program.Regs[c.id].Layout == ir.Table
	if shared {
		instr.Op = ir.Broadcast
	}
	return Value{c.k, c.k.define(ir.Reg{Uniform: shared}, instr)}
}

// Prefetch starts to bring what At(offset) would return into the cache. It need not exist.
func (c Cursor) Prefetch(offset int) {
	c.k.emit(ir.Instr{Op: ir.Prefetch, In: []int{c.id}, Imm: offset * c.unit})
}

// Store sets the value under the cursor.
func (c Cursor) Store(v Value) { c.StoreAt(0, v) }

// StoreAt sets the value that At(offset) would return.
func (c Cursor) StoreAt(offset int, v Value) {
	c.k.emit(ir.Instr{Op: ir.Store, In: []int{c.id, v.id}, Imm: offset * c.unit})
}

// Put sets the value under the cursor, and steps.
func (c Cursor) Put(v Value) {
	c.Store(v)
	c.Step(1)
}

// Gather returns the four entries of a table from index+offset on. index is an integer.
// Four neighbours cost less than one hardware gather, and NEON can do the same.
func (c Cursor) Gather(index Value, offset int) (entries [4]Value) {
	instr := ir.Instr{Op: ir.Gather, In: []int{c.id, index.id}, Imm: offset}
	for i := range entries {
		entries[i] = Value{c.k, c.k.program.NewReg(ir.Reg{})}
		instr.Out = append(instr.Out, entries[i].id)
	}
	c.k.emit(instr)
	return entries
}

// Pairs returns a cursor at this pixel of a row that is twice as fine, and so has two values for each.
func (k *Builder) Pairs(row *[]float32) Cursor { return k.cursor(row, ir.Pairs) }

// PairAt returns the two values of the pixel that lies offset further on.
func (c Cursor) PairAt(offset int) (even, odd Value) {
	even, odd = Value{c.k, c.k.program.NewReg(ir.Reg{})}, Value{c.k, c.k.program.NewReg(ir.Reg{})}
	c.k.emit(ir.Instr{Op: ir.LoadPair, In: []int{c.id}, Out: []int{even.id, odd.id}, Imm: offset})
	return even, odd
}

// StorePair sets the two values under the cursor.
func (c Cursor) StorePair(even, odd Value) {
	c.k.emit(ir.Instr{Op: ir.StorePair, In: []int{c.id, even.id, odd.id}})
}
