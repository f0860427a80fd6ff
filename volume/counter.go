package volume

import (
	"unsafe"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

type termArgs struct {
	cellRow
	// pairs has a row for each two terms, so that one addition of 64 bits serves both.
	pairs             []float32
	levels, bins, gap []int32
	// votes are the gaps of the cells that do not lie in a wall. fibrous is the planarity up to which they count in full.
	votes   []float32
	fibrous float32
}

func quantise(v value) value { return v.Clamp(0, 2<<termBits).Round().ToInt() }

// weights returns a vote's own axis, and its gap and trace in the units of the terms.
func (a *termArgs) weights(k *kernel.Builder) (own vector, gap, trace, level value) {
	vote := k.Rows(&a.vote)
	own = vector{vote.Next(), vote.Next(), vote.Next()}
	gap, trace = vote.Next(), vote.Next()
	level = trace.AtLeast(leastEnergy).ShiftRight(23)
	// The bits of 2^(termBits + 127 - level).
	unit := k.Const(2*127 + termBits).Sub(level.ToFloat()).ToInt().ShiftLeft(23)
	return own, gap.Mul(unit), trace.Mul(unit), level
}

func (a *termArgs) putPairs(k *kernel.Builder, first int, values ...value) {
	pairs := k.Pairs(&a.pairs)
	pairs.Step(first / 2 * pitch)
	for i := 0; i < len(values); i += 2 {
		pairs.StorePair(quantise(values[i]), quantise(values[i+1]))
		pairs.Step(pitch)
	}
}

var putVoteTerms = kernel.Define("putVoteTerms", func(k *kernel.Builder, a *termArgs) {
	own, _, _, level := a.weights(k)
	gap := k.Load(&a.votes)
	own = a.inSpace(k, own, false)
	k.Ints(&a.levels).Store(level)
	k.Ints(&a.bins).Store(binOf(k, own))
	k.Ints(&a.gap).Store(quantise(gap))
	weighted := own.times(gap)
	var products []value
	for _, entry := range tensorEntries {
		if entry[0] == entry[1] {
			products = append(products, weighted[entry[0]].Mul(own[entry[1]]))
		} else {
			products = append(products, weighted[entry[0]].MulAdd(own[entry[1]], gap.MulConst(0.5)))
		}
	}
	a.putPairs(k, voteTerms, products...)
})

// A bright surface would outvote the fibres with its own roughness, so votes fade out between these planarities.
const fibrePlanarity, wallPlanarity = 0.85, 0.95

var putGradientTerms = kernel.Define("putGradientTerms", func(k *kernel.Builder, a *termArgs) {
	_, gap, trace, _ := a.weights(k)
	s := analyse(k, loadTensor(k, &a.tensor))
	var products []value
	for i, entry := range tensorEntries {
		products = append(products, s.deviator[i].AddConst(map[bool]float64{true: 1.0 / 3, false: 0.5}[entry[0] == entry[1]]).Mul(trace))
	}
	a.putPairs(k, gradientTerms, products...)
	flat := planarity(s.shares())
	gap = gap.Mul(k.Param(&a.fibrous).Sub(flat).MulAdd(k.Const(1/(wallPlanarity-fibrePlanarity)), k.Const(1)).Clamp(0, 1))
	k.Store(&a.votes, gap)
	a.putPairs(k, supportTerm, gap.Mul(k.Load(&a.support).Clamp(0, 1)), trace.Mul(flat))
})

// counter is the tally of one tile.
type counter struct {
	Tally
	args    termArgs
	regions map[float32]*[1 << 8]*running
}

const mostPacked = 1<<(31-termBits) - 1 // cells, before a term could reach its neighbour's bits

// running is the sums of a class in its latest layer, two terms to a word.
type running struct {
	packed    [terms / 2]uint64
	layer     Layer
	room      int
	histogram *[Bins]int64
}

func (t *Tally) counter(memory *arena, l *lattices) *counter {
	if t == nil {
		return nil
	}
	c := &counter{Along: t.Along, Pitch: l.pitch, Step: l.step(), Noise: t.Noise}
	c.args = termArgs{pairs: memory.row(terms * pitch), levels: make([]int32, pitch), bins: make([]int32, pitch), gap: make([]int32, pitch)}
	if c.args.votes, c.args.fibrous = memory.row(pitch), fibrePlanarity; l.tensor {
		c.args.fibrous = 1
	}
	return c
}

func (c *counter) add(row *cellRow, first Point, width int) {
	a := &c.args
	a.cellRow = *row
	putGradientTerms.Run(a, width)
	putVoteTerms.Run(a, width)
	pairs := (*[terms / 2][pitch]uint64)(unsafe.Pointer(&a.pairs[0]))
	levels, bins, gaps := (*[pitch]int32)(a.levels), (*[pitch]int32)(a.bins), (*[pitch]int32)(a.gap)
	var classes *[1 << 8]*running
	latest, at, along := float32(0), first[c.Along], 0
	if c.Along == X {
		along = 1
	}
	for x, label := range row.labels[:min(width, pitch)] {
		if label != latest && label > 0 {
			latest, classes = label, entryOf(&c.regions, label)
		} else if label == 0 {
			continue
		}
		r := classes[uint8(levels[x])]
		if r == nil || r.room == 0 || r.layer.At != at+x*along {
			r = c.restart(&classes[uint8(levels[x])], Layer{Class{label, int(levels[x])}, at + x*along})
		}
		r.room--
		r.histogram[bins[x]] += int64(gaps[x])
		r.packed[0] += pairs[0][x]
		r.packed[1] += pairs[1][x]
		r.packed[2] += pairs[2][x]
		r.packed[3] += pairs[3][x]
		r.packed[4] += pairs[4][x]
		r.packed[5] += pairs[5][x]
		r.packed[6] += pairs[6][x]
	}
}

// restart unpacks the sums of a class so far, and points it at a layer.
func (c *counter) restart(place **running, layer Layer) *running {
	if *place == nil {
		*place = &running{histogram: entryOf(&c.Histograms, layer.Class)}
	} else {
		c.unpack(*place)
	}
	(*place).layer, (*place).room = layer, mostPacked
	return *place
}

func (c *counter) unpack(r *running) {
	sums := entryOf(&c.Layers, r.layer)
	for i, pair := range r.packed {
		sums[2*i], sums[2*i+1] = sums[2*i]+int64(uint32(pair)), sums[2*i+1]+int64(pair>>32)
	}
	sums[cellsTerm] += int64(mostPacked - r.room)
	r.packed = [terms / 2]uint64{}
}

func (c *counter) check() error {
	if c == nil {
		return nil
	}
	return checkRegions(len(c.regions))
}

func (t *Tally) collect(c *counter) error {
	if t == nil {
		return nil
	}
	for _, classes := range c.regions {
		for _, r := range classes {
			if r != nil {
				c.unpack(r)
			}
		}
	}
	return t.Merge(&c.Tally)
}
