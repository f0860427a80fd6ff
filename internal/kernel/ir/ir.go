// Package ir is the recorded form of a kernel, which package kernel writes and the generator reads.
package ir

import "reflect"

// Op is an operation. Those that have no comment act on each lane as their names say.
type Op string

// Operations on vectors.
const (
	Add       Op = "add"
	Sub       Op = "sub"
	Mul       Op = "mul"
	Div       Op = "div"
	Sqrt      Op = "sqrt"
	Min       Op = "min"
	Max       Op = "max"
	MulAdd    Op = "muladd"    // In[0]*In[1] + In[2], rounded once
	NegMulAdd Op = "negmuladd" // In[2] - In[0]*In[1], rounded once
	Round     Op = "round"
	Floor     Op = "floor"
	Less      Op = "less"
	LessEqual Op = "lessequal"
	Equal     Op = "equal"
	Select    Op = "select" // In[1] where the mask In[0] is set, else In[2]
	And       Op = "and"
	Or        Op = "or"
	Xor       Op = "xor"
	IntAdd    Op = "intadd"
	IntMul    Op = "intmul"
	ShiftL    Op = "shiftl" // by Imm bits
	ShiftR    Op = "shiftr"
	ToInt     Op = "toint"
	ToFloat   Op = "tofloat"
	Move      Op = "move"
	Const     Op = "const" // the bits Imm in every lane
	Param     Op = "param" // Field in every lane
)

// Operations on memory. In[0] is a cursor, and Imm an offset in elements.
const (
	Point     Op = "point"   // a cursor at the start of Field
	NextRow   Op = "nextrow" // a cursor at the row that the list In[0] is at
	Advance   Op = "advance" // by Imm times the product of the int fields in Factors
	Load      Op = "load"
	Store     Op = "store"  // In[1]
	Stream    Op = "stream" // Store past the cache
	Prefetch  Op = "prefetch"
	Broadcast Op = "broadcast"
	Gather    Op = "gather"    // Out[c] = table[In[1] + Imm + c] for c < 4
	LoadPair  Op = "loadpair"  // Out[0] and Out[1]
	StorePair Op = "storepair" // In[1] and In[2]
)

// Control flow. Blocks nest, and each is closed by End.
const (
	Repeat Op = "repeat" // Field times, counting in Out[0]
	If     Op = "if"     // any lane of the mask In[0] is set
	While  Op = "while"  // leave the innermost Repeat unless any lane of In[0] is set
	End    Op = "end"
)

// Class is the kind of register that holds a value.
type Class int

// The classes.
const (
	Vector Class = iota
	Mask
	Scalar // a cursor or a loop counter
	Stack  // a vector that is read lane by lane
)

// Layout says how the memory under a cursor is arranged.
type Layout int

// The layouts.
const (
	Floats  Layout = iota // a row: one float32 a pixel
	Ints                  // a row: one int32 a pixel
	Bytes1                // a row of bytes, one a pixel
	Bytes2                // little-endian, two a pixel
	Bytes4                // little-endian, four a pixel
	Pairs                 // two float32s a pixel
	Table                 // float32s that all pixels share
	Scratch               // float32s private to the pixels in flight
	List                  // a [][]float32 of rows
)

// Size returns the bytes of one element.
func (l Layout) Size() int {
	switch l {
	case Bytes1:
		return 1
	case Bytes2:
		return 2
	case Pairs:
		return 8
	case List:
		return 24
	default:
		return 4
	}
}

// PerPixel reports whether a cursor starts at the current pixel rather than at element 0.
func (l Layout) PerPixel() bool { return l < Table }

// Field is a member of a kernel's argument struct.
type Field struct {
	Path   string
	Offset int
	Kind   reflect.Kind
}

// Reg describes a value.
type Reg struct {
	Class Class
	// Uniform values are equal in all lanes, so unrolled copies share them.
	Uniform bool
	// Variable values are assigned more than once.
	Variable bool
	Layout   Layout
}

// Instr is one operation. In and Out index Program.Regs.
type Instr struct {
	Op      Op
	Out, In []int
	Imm     int
	Field   Field
	Factors []Field
}

// Program computes one pixel.
type Program struct {
	Name   string
	Args   reflect.Type
	Regs   []Reg
	Instrs []Instr
	// Stacks are the paths of the arguments that are stacks of rows.
	Stacks []string
	// Conditions are the Go expressions on the arguments that the program takes for granted.
	Conditions []string
}

// NewReg adds a value and returns its number.
func (p *Program) NewReg(r Reg) int {
	p.Regs = append(p.Regs, r)
	return len(p.Regs) - 1
}
