package kerneltest

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
	"unsafe"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/kernel/ir"
)

const sentinel = 0xa5

var (
	bits, float = math.Float32bits, math.Float32frombits
	nan, inf    = float32(math.NaN()), float32(math.Inf(1))
)

// trial is one run of a kernel on n pixels, which round up to padded.
type trial struct {
	*testing.T
	random    *rand.Rand
	n, padded int
	guards    [][]byte
}

// onEverySet runs a test on each instruction set, at lengths up to two rounds of the widest interleaving.
func onEverySet(t *testing.T, test func(t *trial)) {
	for _, set := range kernel.Available() {
		t.Run(set.String(), func(t *testing.T) {
			for n := 0; n <= 290 && !t.Failed(); n += 1 + n/20*3 {
				run := &trial{T: t, random: rand.New(rand.NewPCG(uint64(n), 1)), n: n, padded: kernel.Pad(n)}
				kernel.With(set, func() { test(run) })
				for _, guard := range run.guards {
					if slices.ContainsFunc(guard, func(b byte) bool { return b != sentinel }) {
						t.Errorf("at length %d, the kernel writes outside its rows", n)
					}
				}
			}
		})
	}
}

// guarded returns count elements that start on a cache line, between sentinels.
func guarded[T any](t *trial, count int, element func() T) []T {
	const margin = 1024
	size := count * int(unsafe.Sizeof(*new(T)))
	memory := slices.Repeat([]byte{sentinel}, size+2*margin+64)
	start := margin + int(-uintptr(unsafe.Pointer(&memory[0]))%64)
	t.guards = append(t.guards, memory[:start], memory[start+size:])
	row := unsafe.Slice((*T)(unsafe.Pointer(&memory[start])), count)
	for i := 0; element != nil && i < count; i++ {
		row[i] = element()
	}
	return row
}

func (t *trial) row(element func() float32) []float32 { return guarded(t, t.padded, element) }

// rows returns a stack with sentinels between its rows.
func (t *trial) rows(count int) kernel.Rows {
	r := kernel.Rows{Count: count, Stride: t.padded + kernel.Block}
	r.Data = guarded[float32](t, count*r.Stride, nil)
	for i := range count {
		t.guards = append(t.guards, unsafe.Slice((*byte)(unsafe.Pointer(&r.Data[i*r.Stride+t.padded])), 4*kernel.Block))
	}
	return r
}

func (t *trial) between(low, high float32) func() float32 {
	return func() float32 { return low + (high-low)*t.random.Float32() }
}

// awkward draws ties, zeros, subnormal numbers, infinities and NaN as well as ordinary numbers.
func (t *trial) awkward() float32 {
	special := []float32{0, float(1 << 31), 0.5, -0.5, 1.5, 2.5, -3.5, 1, 1e-42, math.MaxFloat32, inf, -inf, nan}
	if i := t.random.IntN(2 * len(special)); i < len(special) {
		return special[i]
	}
	return float32(t.random.NormFloat64() * math.Exp2(20*t.random.Float64()-10))
}

func (t *trial) want(what string, pixel int, got, want float32) {
	t.Helper()
	if bits(got) != bits(want) && (!math.IsNaN(float64(got)) || !math.IsNaN(float64(want))) {
		t.Fatalf("%s: pixel %d of %d is %v (%#x), want %v (%#x)", what, pixel, t.n, got, bits(got), want, bits(want))
	}
}

// fused is x*y + z with one rounding. The portable form is documented to round twice.
func fused(x, y, z float32) float32 {
	twice := float64(x)*float64(y) + float64(z)
	if kernel.Active() == kernel.Portable || twice-twice != 0 || twice == 0 {
		return float32(twice)
	}
	exact := big.NewFloat(float64(x) * float64(y)).SetPrec(1000)
	once, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
	return once
}

func pick(condition bool, then, otherwise float32) float32 {
	if condition {
		return then
	}
	return otherwise
}

func plain(x, y, z float32) map[string]float32 {
	through := func(f func(float64) float64, v float32) float32 { return float32(f(float64(v))) }
	absY := through(math.Abs, y)
	return map[string]float32{
		"Add": x + y, "Sub": x - y, "Mul": x * y, "Div": x / y, "DivOrZero": x / pick(absY > kernel.Tiny, absY, kernel.Tiny),
		"AddConst": x + 0.3, "MulConst": x * -1.7, "MulAdd": fused(x, y, z), "SubMul": fused(-y, z, x),
		"Hypot": through(math.Sqrt, fused(x, x, y*y)), "Sqrt": through(math.Sqrt, x),
		"Min": pick(x < z, x, z), "Max": pick(x > z, x, z), "Clamp": pick(x > 3, 3, pick(x > -2, x, -2)),
		"Round": through(math.RoundToEven, x), "Floor": through(math.Floor, x),
		"Abs": through(math.Abs, x), "Neg": -x, "MulSign": pick(bits(y)>>31 == 1, -x, x),
		"Less": pick(x < y, z, x), "LessEqual": pick(x <= y, z, x), "Equal": pick(x == y, z, x),
		"Above": pick(x > 0.5, z, 0), "Below": pick(x < 0.5, z, nan), "Finite": pick(x-x == 0, z, 0),
		"And": float(bits(x) & bits(y)), "Or": float(bits(x) | bits(y)), "Xor": float(bits(x) ^ bits(y)),
		"IntAdd": float(bits(x) + bits(y)), "IntMul": float(bits(x) * bits(y)),
		"ShiftLeft": float(bits(x) << 5), "ShiftRight": float(bits(x) >> 7),
		"ToInt": float(uint32(int32(z))), "ToFloat": float32(int32(bits(x))),
	}
}

func TestElementwiseOperations(t *testing.T) {
	onEverySet(t, func(t *trial) {
		// z is the operand that must be in range, and not NaN.
		a := rowsArgs{t.row(t.awkward), t.row(t.awkward), t.row(t.between(-300, 300)), t.rows(len(operations))}
		elementwise.Run(&a, t.n)
		for i := range t.padded {
			results := plain(a.x[i], a.y[i], a.z[i])
			for row, operation := range operations {
				t.want(operation.name, i, a.dst.Data[row*a.dst.Stride+i], results[operation.name])
			}
		}
	})
}

// The bounds are those that the functions' comments promise. An eighth-order fit of exp is good to float32's rounding.
func TestApproximations(t *testing.T) {
	onEverySet(t, func(t *trial) {
		a := rowsArgs{t.row(t.between(-1, 1)), t.row(t.between(-1, 1)), t.row(t.between(1e-3, 40)), t.rows(6)}
		approximations.Run(&a, t.n)
		for i := range t.padded {
			x, y, z := float64(a.x[i]), float64(a.y[i]), float64(a.z[i])
			for row, c := range []struct {
				name         string
				want, within float64
			}{
				{"Turns", math.Atan2(y, x) / (2 * math.Pi), 1e-7}, {"cos", math.Cos(2 * math.Pi * x), 1e-6}, {"sin", math.Sin(2 * math.Pi * x), 1e-6},
				{"Log2", math.Log2(z), 3e-6}, {"Approx", math.Exp(x), 1e-6}, {"Exp", 64 * x * math.Log2E, 1e-5},
			} {
				if got := float64(a.dst.Data[row*a.dst.Stride+i]); !(math.Abs(got-c.want) <= c.within) {
					t.Fatalf("%s of %v, %v, %v is off by %g", c.name, x, y, z, got-c.want)
				}
			}
		}
	})
}

func TestValuesSurviveSpilling(t *testing.T) {
	onEverySet(t, func(t *trial) {
		a := rowsArgs{x: t.row(t.between(-5, 45)), dst: t.rows(liveAtOnce)}
		spilling.Run(&a, t.n)
		for i, x := range a.x {
			for row := range liveAtOnce {
				sum := x + float32(row)
				t.want("spilling", i, a.dst.Data[row*a.dst.Stride+i], pick(x > float32(row), sum, fused(x+float32(liveAtOnce-1-row), sum, x)))
			}
		}
	})
}

func TestStreamsAndNeighbours(t *testing.T) {
	onEverySet(t, func(t *trial) {
		src := guarded(t, t.padded+1, t.between(-1, 1))
		negated, differences := t.row(nil), t.row(nil)
		streaming.Run(&copyArgs{negated, src}, t.n)
		neighbours.Run(&copyArgs{differences, src}, t.n)
		for i := range t.padded {
			t.want("Stream", i, negated[i], -src[i])
			t.want("At", i, differences[i], src[i]-src[i+1])
		}
	})
}

func TestIntegerRows(t *testing.T) {
	onEverySet(t, func(t *trial) {
		le := binary.LittleEndian
		bytes := func(size int) []byte {
			return guarded(t, size*t.padded, func() byte { return byte(t.random.Uint32()) })
		}
		ints := func() []int32 { return guarded(t, t.padded, func() int32 { return int32(t.random.Uint32()) }) }
		a := integerArgs{bytes(1), bytes(2), bytes(4), bytes(4), ints(), ints(), 0xfedc_ba98}
		integers.Run(&a, t.n)
		for i := range t.padded {
			if sum := uint32(a.ones[i]) + le.Uint32(a.fours[4*i:]) + a.offset; uint32(a.dstInts[i]) != sum {
				t.Fatalf("pixel %d has the sum %#x, want %#x", i, a.dstInts[i], sum)
			}
			if got, want := le.Uint32(a.dstFours[4*i:]), uint32(le.Uint16(a.twos[2*i:]))^uint32(a.ints[i]); got != want {
				t.Fatalf("pixel %d has the bits %#x, want %#x", i, got, want)
			}
		}
	})
}

func TestGather(t *testing.T) {
	onEverySet(t, func(t *trial) {
		a := gatherArgs{t.rows(4), guarded(t, t.padded, func() int32 { return t.random.Int32N(91) }), guarded(t, 99, t.awkward), 2}
		gathering.Run(&a, t.n)
		for i, index := range a.indices {
			for entry := range 4 {
				t.want("Gather", i, a.dst.Data[entry*a.dst.Stride+i], a.table[a.skip+int(index)+3+entry])
			}
		}
	})
}

func TestPairs(t *testing.T) {
	onEverySet(t, func(t *trial) {
		a := pairArgs{guarded[float32](t, 2*t.padded, nil), guarded(t, 2*t.padded+2, t.awkward)}
		swapping.Run(&a, t.n)
		for i, v := range a.dst {
			t.want("Pairs", i, v, a.src[i+1])
		}
	})
}

func TestOverlappingLoads(t *testing.T) {
	onEverySet(t, func(t *trial) {
		a := rowsArgs{x: guarded(t, t.padded+9, t.awkward), y: guarded(t, 2*(t.padded+3), t.awkward), dst: t.rows(17)}
		windowed.Run(&a, t.n)
		for i := range t.padded {
			for row, want := range slices.Concat(a.x[i+1:i+10], a.y[2*i:2*i+8]) {
				t.want("window", i, a.dst.Data[row*a.dst.Stride+i], want)
			}
		}
	})
}

// A count of 3 takes the unrolled version.
func TestListsTablesAndScratch(t *testing.T) {
	onEverySet(t, func(t *trial) {
		for _, count := range []int{1, 2, 3, 7} {
			a := reverseArgs{dst: t.rows(count), weights: guarded(t, count, t.between(-2, 2)), scratch: guarded[float32](t, count*kernel.Slot, nil), count: count}
			for range count {
				a.rows = append(a.rows, t.row(t.awkward))
			}
			reversing.Run(&a, t.n)
			for row, src := range a.rows {
				for i, v := range src {
					t.want("reversing", i, a.dst.Data[(count-1-row)*a.dst.Stride+i], v*a.weights[row])
				}
			}
		}
	})
}

func TestLoopsAndBranches(t *testing.T) {
	onEverySet(t, func(t *trial) {
		for _, limit := range []int{0, 1, 4, 50} {
			// Large values are rare, so that some blocks skip the branch and some leave the loop at once.
			draw := func() float32 { return t.random.Float32() * pick(t.random.IntN(40) == 0, 5000, 1) }
			a := halvingArgs{t.row(draw), t.row(nil), t.row(nil), limit, 1}
			halving.Run(&a, t.n)
			for i, x := range a.x {
				t.want("If", i, a.roots[i], pick(x > 100, float32(math.Sqrt(float64(x))), x))
				steps := 0
				for ; steps < limit && x > a.floor; steps++ {
					x /= 2
				}
				t.want("While", i, a.steps[i], float32(steps))
			}
		}
	})
}

func TestAShortRowPanicsBeforeAnyWrite(t *testing.T) {
	onEverySet(t, func(t *trial) {
		dst := guarded[float32](t, t.padded+kernel.Block-1, nil)
		defer func() {
			if recover() == nil {
				t.Errorf("a row of %d takes %d pixels", len(dst), t.padded+1)
			}
		}()
		neighbours.Run(&copyArgs{dst, make([]float32, 1000)}, t.padded+1)
	})
}

func TestTheseKernelsUseEveryOperation(t *testing.T) {
	used := map[ir.Op]bool{}
	for _, p := range kernel.Programs() {
		for _, instr := range p.Instrs {
			used[instr.Op] = true
		}
	}
	source, err := os.ReadFile("../ir/ir.go")
	declared := regexp.MustCompile(`Op = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if err != nil || len(declared) < len(used) {
		t.Fatalf("found %d operations in package ir, and %d are used (error: %v)", len(declared), len(used), err)
	}
	for _, op := range declared {
		if !used[ir.Op(op[1])] {
			t.Errorf("no kernel here uses %s", op[1])
		}
	}
}

// A goroutine's stack moves when it grows, and the arguments on it with it. The depths make that happen at every call within Run.
func TestArgumentsFollowTheStackWhenItMoves(t *testing.T) {
	var addAt func(depth int) float32
	addAt = func(depth int) float32 {
		if depth > 0 {
			return addAt(depth - 1)
		}
		return addOnTheStack()
	}
	for depth := range 2000 {
		sum := make(chan float32)
		go func() { sum <- addAt(depth) }()
		if got := <-sum; got != 3 {
			t.Fatalf("at depth %d, 1 + 2 is %v", depth, got)
		}
	}
}

//go:noinline
func addOnTheStack() float32 {
	x, y := [kernel.Block]float32{1}, [kernel.Block]float32{2}
	var dst [64 * kernel.Block]float32
	elementwise.Run(&rowsArgs{x[:], y[:], y[:], kernel.Rows{Data: dst[:], Count: len(operations), Stride: kernel.Block}}, 1)
	return dst[0]
}
