package gen

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

// goForms spell operations in Go. Every value is a float32: u and f reinterpret its bits.
// The conversion of a product stops the compiler from fusing what the vector forms do not.
var goForms = map[ir.Op]string{
	ir.Add: "%s + %s", ir.Sub: "%s - %s", ir.Mul: "float32(%s * %s)", ir.Div: "%s / %s", ir.Move: "%s",
	ir.Sqrt: "float32(math.Sqrt(float64(%s)))",
	ir.Min:  "pick(%s < %s, %[1]s, %[2]s)", ir.Max: "pick(%s > %s, %[1]s, %[2]s)", ir.Select: "pick(%s, %s, %s)",
	ir.MulAdd:    "float32(float64(%s)*float64(%s) + float64(%s))",
	ir.NegMulAdd: "float32(float64(%[3]s) - float64(%[1]s)*float64(%[2]s))",
	ir.Round:     "float32(math.RoundToEven(float64(%s)))", ir.Floor: "float32(math.Floor(float64(%s)))",
	ir.Less: "%s < %s", ir.LessEqual: "%s <= %s", ir.Equal: "%s == %s",
	ir.And: "f(u(%s) & u(%s))", ir.Or: "f(u(%s) | u(%s))", ir.Xor: "f(u(%s) ^ u(%s))",
	ir.IntAdd: "f(u(%s) + u(%s))", ir.IntMul: "f(u(%s) * u(%s))",
	ir.ToInt: "f(uint32(int32(%s)))", ir.ToFloat: "float32(int32(u(%s)))",
}

// goLoads and goStores take a slice and a position.
var (
	goLoads = map[ir.Layout]string{
		ir.Floats: "%s[%s]", ir.Table: "%s[%s]", ir.Scratch: "%s[%s]", ir.Ints: "f(uint32(%s[%s]))", ir.Bytes1: "f(uint32(%s[%s]))",
		ir.Bytes2: "f(uint32(binary.LittleEndian.Uint16(%s[2*(%s):])))", ir.Bytes4: "f(binary.LittleEndian.Uint32(%s[4*(%s):]))",
	}
	goStores = map[ir.Layout]string{
		ir.Floats: "%s[%s] = %s", ir.Scratch: "%s[%s] = %s", ir.Ints: "%s[%s] = int32(u(%s))",
		ir.Bytes4: "binary.LittleEndian.PutUint32(%s[4*(%s):], u(%s))",
	}
	goNames = strings.NewReplacer("pick(", "kernel.Pick(", "f(", "math.Float32frombits(", "u(", "math.Float32bits(")
)

func portableFile(pkg string, programs []*ir.Program) string {
	var body text
	for _, p := range programs {
		boundsCheck(&body, p)
		portable(&body, p)
	}
	bindings(&body, programs, "Portable")
	var file text
	file.line("%s\npackage %s\n\nimport (", banner, pkg)
	for _, imported := range [][2]string{{"binary.", "encoding/binary"}, {"math.", "math"}} {
		if strings.Contains(body.String(), imported[0]) {
			file.line("%q", imported[1])
		}
	}
	file.line("\n%q\n)\n%s", module+"/internal/kernel", body.String())
	return file.String()
}

// boundsCheck writes the function that panics unless the rows can hold n pixels.
func boundsCheck(out *text, p *ir.Program) {
	origins := map[int]string{}
	reach := map[string]int{}
	sizes := map[string]int{}
	var checks []string
	for _, instr := range p.Instrs {
		switch instr.Op {
		case ir.Point:
			switch layout := p.Regs[instr.Out[0]].Layout; {
			case layout == ir.List:
				checks = append(checks, fmt.Sprintf("for _, row := range %s {\n_ = row[:n]\n}", instr.Field.Path))
			case layout == ir.Bytes2 || layout == ir.Bytes4:
				origins[instr.Out[0]], sizes[instr.Field.Path] = instr.Field.Path, layout.Size()
			case layout == ir.Pairs:
				origins[instr.Out[0]], sizes[instr.Field.Path] = instr.Field.Path, 2
			case layout.PerPixel():
				origins[instr.Out[0]], sizes[instr.Field.Path] = instr.Field.Path, 1
			}
		case ir.Load, ir.Store, ir.Stream, ir.LoadPair, ir.StorePair:
			if path, ok := origins[instr.In[0]]; ok {
				reach[path] = max(reach[path], instr.Imm)
			}
		}
	}
	for _, path := range p.Stacks {
		checks = append(checks, fmt.Sprintf("_ = %s.Data[:(%[1]s.Count-1)*%[1]s.Stride+n]", path))
	}
	for _, path := range slices.Sorted(maps.Keys(reach)) {
		checks = append(checks, fmt.Sprintf("_ = %s[:%d*(n+%d)]", path, sizes[path], reach[path]))
	}
	distinct := func(parts []string, separator string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(parts))), separator)
	}
	out.line("\nfunc %sCheck(a *%s, n int) bool {\n%s\nreturn %s\n}", p.Name, p.Args.Name(), distinct(checks, "\n"), cmp.Or(distinct(p.Conditions, " && "), "true"))
}

func portable(out *text, p *ir.Program) {
	out.line("\nfunc %sPortable(a *%s, n int) {\nfor i := range n {", p.Name, p.Args.Name())
	uses := countUses(p)
	declared := map[int]bool{}
	for _, instr := range p.Instrs {
		assign := func(nth int, expression string) {
			id := instr.Out[nth]
			if uses[id] == 0 {
				return
			}
			operator := ":="
			if declared[id] {
				operator = "="
			}
			declared[id] = true
			out.line("v%d %s %s", id, operator, goNames.Replace(expression))
		}
		if statement, ok := goStatement(p, instr); ok {
			out.line("%s", goNames.Replace(statement))
			continue
		}
		for nth := range instr.Out {
			assign(nth, goExpression(p, instr, nth))
		}
	}
	out.line("}\n}")
}

// goStatement spells what makes no vector. Cursor c is the slice sc and the position pc.
func goStatement(p *ir.Program, instr ir.Instr) (string, bool) {
	switch instr.Op {
	case ir.Point:
		start := "0"
		if p.Regs[instr.Out[0]].Layout.PerPixel() {
			start = "i"
		}
		return fmt.Sprintf("s%d, p%[1]d := %s[:cap(%[2]s)], %s", instr.Out[0], instr.Field.Path, start), true
	case ir.NextRow:
		return fmt.Sprintf("s%d, p%[1]d := s%d[p%[2]d][:cap(s%[2]d[p%[2]d])], i", instr.Out[0], instr.In[0]), true
	case ir.Advance:
		step := fmt.Sprint(instr.Imm)
		for _, factor := range instr.Factors {
			step += " * " + factor.Path
		}
		return fmt.Sprintf("p%d += %s", instr.In[0], step), true
	case ir.Store, ir.Stream:
		slice, position := goPlace(instr, 0)
		return fmt.Sprintf(goStores[p.Regs[instr.In[0]].Layout], slice, position, fmt.Sprint("v", instr.In[1])), true
	case ir.StorePair:
		slice, position := goPlace(instr, 0)
		return fmt.Sprintf("%s[2*(%s)], %[1]s[2*(%[2]s)+1] = v%d, v%d", slice, position, instr.In[1], instr.In[2]), true
	case ir.Prefetch:
		return fmt.Sprintf("_, _ = s%d, p%[1]d", instr.In[0]), true
	case ir.Repeat:
		return fmt.Sprintf("for range %s {", instr.Field.Path), true
	case ir.If:
		return fmt.Sprintf("if v%d {", instr.In[0]), true
	case ir.While:
		return fmt.Sprintf("if !v%d {\nbreak\n}", instr.In[0]), true
	case ir.End:
		return "}", true
	default:
		return "", false
	}
}

func goPlace(instr ir.Instr, further int) (slice, position string) {
	return fmt.Sprint("s", instr.In[0]), strings.TrimSuffix(fmt.Sprintf("p%d%+d", instr.In[0], instr.Imm+further), "+0")
}

func goExpression(p *ir.Program, instr ir.Instr, nth int) string {
	var operands []any
	for _, id := range instr.In {
		operands = append(operands, fmt.Sprint("v", id))
	}
	switch instr.Op {
	case ir.Const:
		return fmt.Sprintf("f(%#08x)", instr.Imm)
	case ir.Param:
		if instr.Field.Kind == reflect.Uint32 {
			return "f(" + instr.Field.Path + ")"
		}
		return instr.Field.Path
	case ir.ShiftL:
		return fmt.Sprintf("f(u(%s) << %d)", operands[0], instr.Imm)
	case ir.ShiftR:
		return fmt.Sprintf("f(u(%s) >> %d)", operands[0], instr.Imm)
	case ir.Load, ir.Broadcast:
		slice, position := goPlace(instr, 0)
		return fmt.Sprintf(goLoads[p.Regs[instr.In[0]].Layout], slice, position)
	case ir.LoadPair:
		slice, position := goPlace(instr, 0)
		return fmt.Sprintf("%s[2*(%s)+%d]", slice, position, nth)
	case ir.Gather:
		slice, position := goPlace(instr, nth)
		return fmt.Sprintf("%s[%s+int(int32(u(%s)))]", slice, position, operands[1])
	default:
		return fmt.Sprintf(goForms[instr.Op], operands...)
	}
}
