package measure

import (
	"image"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// around returns the mean energy and noise of a patch's class in its square and the eight next to it.
func (t *tile) around(c *patch) (energy, noise float32) {
	var nodes float32
	for row := int(c.row) - 1; row <= int(c.row)+1; row++ {
		square := row*t.squares.Dx() + int(c.column)
		near := t.patches[t.starts[square-1]:t.starts[square+2]]
		for i := range near {
			n := &near[i]
			counts := [2]float32{0, 1}[oneIf(n.class == c.class)]
			nodes, energy, noise = nodes+counts*n.nodes, energy+counts*n.planes[energyPlane], noise+counts*n.planes[noisePlane]
		}
	}
	return energy / nodes, noise / nodes
}

// count adds the patches of some squares, which have the tile's others all round them, to the ballots of their classes.
// Unless rimsVote, the nodes of a rim are only counted.
func (t *tile) count(squares image.Rectangle, stepEnergy float64, rimsVote bool, ballotOf func(class int32) *ballot) {
	own, near, mixed := squares.Sub(t.squares.Min), &t.surroundings, false
	t.owned = buffer.Resize(&t.owned, own.Dx()*own.Dy())[:0]
	for row := own.Min.Y; row < own.Max.Y; row++ {
		near.judge(own.Min.X, row, own.Dx())
		starts := t.starts[row*t.squares.Dx()+own.Min.X:][:own.Dx()+1]
		for column, outline := range near.outline[:own.Dx()] {
			for i := starts[column]; i < starts[column+1] && outline == 0; i++ {
				energy, noise := near.meanEnergy[column], near.meanNoise[column]
				if !rimsVote && t.patches[i].class&rim != 0 {
					energy, noise = 0, 0
				} else if math.IsNaN(float64(energy)) {
					energy, noise = t.around(&t.patches[i])
				}
				t.owned = append(t.owned, ownPatch{i, energy, noise})
				mixed = mixed || t.patches[i].class != t.patches[t.owned[0].index].class
			}
		}
	}
	if mixed {
		t.sortByClass()
	}
	for rest := t.owned; len(rest) > 0; {
		class, end := t.patches[rest[0].index].class, 1
		for end < len(rest) && (!mixed || t.patches[rest[end].index].class == class) {
			end++
		}
		b := ballotOf(class)
		if rimsVote || class&rim == 0 {
			t.castPatches(b, rest[:end], stepEnergy)
		} else {
			for _, own := range rest[:end] {
				t.addToLevel(own, stepEnergy)
			}
		}
		t.moveLevels(b)
		rest = rest[end:]
	}
}

// castPatches takes patches of one class.
func (t *tile) castPatches(b *ballot, patches []ownPatch, stepEnergy float64) {
	nodes := 0
	for i := 0; i < len(patches) && nodes <= fewVotes; i++ {
		nodes += int(t.patches[patches[i].index].nodes)
	}
	var votes *table
	if nodes <= fewVotes {
		b.loose = slices.Grow(b.loose, nodes+1)
	} else {
		votes = tables.Get().(*table)
		defer tables.Put(votes)
	}
	b.probes.reserve(len(patches) >> (2 * b.probes.thinning))
	for _, own := range patches {
		c, level := &t.patches[own.index], t.addToLevel(own, stepEnergy)
		if votes == nil {
			b.loose = t.appendVotes(b.loose, c, level)
		} else {
			t.scatterVotes(votes.row(level), c)
		}
		t.addProbe(&b.probes, c, level)
	}
	if votes != nil {
		b.entries = mergeEntries(b.entries, votes.drain())
	}
	b.bound()
	b.probes.bound()
}

func (t *tile) moveLevels(b *ballot) {
	slices.Sort(t.usedLevels)
	b.levels = slices.Grow(b.levels, max(0, len(t.usedLevels)-len(b.levels)))
	for _, level := range t.usedLevels {
		b.addLevel(t.levels[level])
		t.levels[level] = levelSums{}
	}
	t.usedLevels = t.usedLevels[:0]
}

// sortByClass is a counting sort, which keeps the order within a class.
func (t *tile) sortByClass() {
	var greatest int32
	for _, own := range t.owned {
		greatest = max(greatest, t.patches[own.index].class)
	}
	starts := make([]int32, greatest+2)
	for _, own := range t.owned {
		starts[t.patches[own.index].class+1]++
	}
	for class := range greatest {
		starts[class+1] += starts[class]
	}
	t.unsorted = append(t.unsorted[:0], t.owned...)
	for _, own := range t.unsorted {
		next := &starts[t.patches[own.index].class]
		t.owned[*next] = own
		*next++
	}
}

func (t *tile) addToLevel(own ownPatch, stepEnergy float64) (level uint32) {
	c, energy, noise := &t.patches[own.index], own.energy, own.noise
	strength := energy - noise
	if strength < energy/10 {
		strength = energy / 10
	}
	if level = levelOf(strength); t.levels[level].nodes == 0 {
		t.usedLevels = append(t.usedLevels, level)
	}
	// Structure is what stands well clear of the noise, and of the steps that rounding leaves in a smooth slope.
	contrast := 0.0
	if excess := float64(energy-3*noise) - stepEnergy/4; excess > 0 {
		contrast = math.Sqrt(excess)
	}
	t.levels[level].add(level, c, float64(strength), contrast)
	return level
}

func (t *tile) addProbe(probes *probes, c *patch, level uint32) {
	column, row := c.column+int32(t.squares.Min.X), c.row+int32(t.squares.Min.Y)
	if total := c.planes[votePlane]; total > 0 && probes.keepsPlace(column, row) {
		q := probes.extend() // in place, since copying a struct that was just written stalls
		q.column, q.row, q.bin, q.level = column, row, uint8(math.Float32bits(c.planes[bestPlane])), uint16(level)
		q.votes, q.coherence, q.resultant = total, 1, complex(c.planes[votedRealPlane], c.planes[votedImaginaryPlane])
	}
}

// firstNode returns the index of the first node of a patch's square.
func (t *tile) firstNode(c *patch) int { return int(c.row)*t.side*t.stride + int(c.column)*t.side }

func (t *tile) scatterVotes(bins *binRow, c *patch) {
	for y, from := 0, t.firstNode(c); y < t.side; y, from = y+1, from+t.stride {
		if c.nodes == 16 { // unrolled, since this is most of the work
			angle, vote := (*[4]int32)(t.angle[from:]), (*[4]float32)(t.vote[from:])
			bins.add(place(angle[0]), vote[0])
			bins.add(place(angle[1]), vote[1])
			bins.add(place(angle[2]), vote[2])
			bins.add(place(angle[3]), vote[3])
			continue
		}
		for i := from; i < from+t.side; i++ {
			if t.class[i] == c.class {
				bins.add(place(t.angle[i]), t.vote[i])
			}
		}
	}
}

// appendVotes needs room for one more than it appends.
func (t *tile) appendVotes(votes []looseVote, c *patch, level uint32) []looseVote {
	count, own, base := len(votes), c.class, place(level<<(stepBits+binBits))
	votes = votes[:cap(votes)]
	for y, from := 0, t.firstNode(c); y < t.side; y, from = y+1, from+t.stride {
		classes := t.class[from:][:t.side]
		angle, vote := t.angle[from:][:len(classes)], t.vote[from:][:len(classes)]
		for x, class := range classes {
			votes[count] = looseVote{base | place(angle[x]), vote[x]}
			count += oneIf(class == own)
		}
	}
	return votes[:count]
}

// oneIf spares a branch that cannot be predicted.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
