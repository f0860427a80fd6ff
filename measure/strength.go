package measure

import (
	"math"
	"math/cmplx"
	"slices"
	"sort"
)

// strengthVotes are a region's Strength votes by scale: of its interior, and of its rim.
type strengthVotes [scales][2]ballot

// ballot is the votes of one class of nodes at one scale, before they are weighed.
type ballot struct {
	entries []entry
	loose   []looseVote
	levels  []levelSums
	probes  probes
}

// levelSums sums the patches at one level.
type levelSums struct {
	level uint32
	// nodes counts all, flat those with no gradient, and structured those with contrast.
	nodes, flat, structured float64
	// These are summed over the nodes. A node's strength is the energy around it, less noise.
	strength, contrast, energy, noise float64
	tensor                            complex128
}

func (s *levelSums) add(level uint32, c *patch, strength, contrast float64) {
	nodes := float64(c.nodes)
	s.level = level
	s.nodes += nodes
	if c.planes[energyPlane] == 0 {
		s.flat += nodes
	}
	if contrast > 0 {
		s.structured += nodes
	}
	s.strength += nodes * strength
	s.contrast += nodes * contrast
	s.energy += float64(c.planes[energyPlane])
	s.noise += float64(c.planes[noisePlane])
	s.tensor += complex128(complex(c.planes[realPlane], c.planes[imaginaryPlane]))
}

func (s levelSums) plus(o levelSums) levelSums {
	return levelSums{
		s.level, s.nodes + o.nodes, s.flat + o.flat, s.structured + o.structured,
		s.strength + o.strength, s.contrast + o.contrast, s.energy + o.energy, s.noise + o.noise, s.tensor + o.tensor,
	}
}

// addLevel keeps the levels in order.
func (b *ballot) addLevel(s levelSums) {
	i := sort.Search(len(b.levels), func(i int) bool { return b.levels[i].level >= s.level })
	if i == len(b.levels) || b.levels[i].level != s.level {
		b.levels = slices.Insert(b.levels, i, levelSums{})
	}
	b.levels[i] = s.plus(b.levels[i])
}

func (b *ballot) merge(from *ballot) {
	for _, s := range from.levels {
		b.addLevel(s)
	}
	b.entries = mergeEntries(b.entries, from.entries)
	b.loose = append(b.loose, from.loose...)
	b.bound()
	b.probes.merge(from.probes)
}

// fewVotes take about as much memory loose as summed.
const fewVotes = 2048

// bound sums the loose votes if they are many.
func (b *ballot) bound() {
	if len(b.loose) <= 2*fewVotes {
		return
	}
	t := tables.Get().(*table)
	defer tables.Put(t)
	for _, v := range b.loose {
		t.row(v.level()).add(v.place, v.vote)
	}
	b.entries, b.loose = mergeEntries(b.entries, t.drain()), nil
}

func (v *strengthVotes) merge(from *strengthVotes) {
	for scale := range v {
		for part := range v[scale] {
			v[scale][part].merge(&from[scale][part])
		}
	}
}

// count returns the nodes, and those that are flat.
func (b *ballot) count() (nodes, flat float64) {
	for i := range b.levels {
		nodes, flat = nodes+b.levels[i].nodes, flat+b.levels[i].flat
	}
	return nodes, flat
}

// quantile returns the strength below which that share of the levels' weights lies, or 0 if they have none.
func (b *ballot) quantile(share float64, weight func(levelSums) float64) (strength float64, at levelSums) {
	var total float64
	for _, s := range b.levels {
		total += weight(s)
	}
	rest := share * total
	for _, s := range b.levels {
		w := weight(s)
		if w > 0 && rest <= w { // a level is a quarter of an octave
			return s.strength / s.nodes * math.Exp2((rest/w-0.5)/4), s
		}
		rest -= w
	}
	return 0, at
}

// typical returns the median strength, with each node counting by its contrast up to the 95th percentile.
// So neither empty background nor one bright object sets it.
func (b *ballot) typical() float64 {
	const bright = 0.95
	if _, top := b.quantile(bright, func(s levelSums) float64 { return s.structured }); top.structured > 0 {
		median, _ := b.quantile(0.5, func(s levelSums) float64 { return min(s.contrast, s.structured*top.contrast/top.structured) })
		return median
	}
	median, _ := b.quantile(0.5, func(s levelSums) float64 { return math.Sqrt(s.nodes * s.strength) })
	return median
}

// weighed is a ballot with what follows from its typical strength.
type weighed struct {
	*ballot
	typical, anisotropy, noiseShare float64
}

// outlier fades the objects that are far stronger than the typical, such as debris.
func outlier(relative float64) float64 { return min(1, 6/relative) }

// voteWeight makes a dim fibre count as much as a bright one, down to where the background begins.
func voteWeight(relative float64) float64 {
	return min(1, math.Sqrt(0.35/relative)) * outlier(relative) * min(1, relative/0.15)
}

func energyWeight(relative float64) float64 {
	return min(1, 2/relative) * outlier(relative) * min(1, relative/0.3)
}

func (b *ballot) weigh() weighed {
	w := weighed{ballot: b, typical: b.typical(), anisotropy: math.NaN()}
	if w.typical == 0 {
		return w
	}
	var tensor complex128
	var energy, noise float64
	for _, s := range b.levels {
		weight := energyWeight(s.strength / s.nodes / w.typical)
		tensor, energy, noise = tensor+scaled(s.tensor, weight), energy+weight*s.energy, noise+weight*s.noise
	}
	// Where noise explains nearly all, the difference is itself noise.
	w.anisotropy, w.noiseShare = min(1, cmplx.Abs(tensor)/max(energy-noise, energy/10)), noise/energy
	return w
}

// thin reports whether so little of a region is interior that its mask must trace the fibres themselves.
func (v *strengthVotes) thin(scale int) bool {
	interior, _ := v[scale][0].count()
	outer, _ := v[scale][rim].count()
	return 3*interior <= outer
}

// poll chooses the nodes and the scale that count, and weighs them.
func (v *strengthVotes) poll(setup Setup) (p poll, anisotropy float64) {
	counted, thin := &v[fine][0], v.thin(fine)
	if thin {
		counted = &ballot{entries: slices.Clone(counted.entries), loose: slices.Clone(counted.loose), levels: slices.Clone(counted.levels), probes: counted.probes.clone()}
		outer := v[fine][rim]
		outer.probes = outer.probes.clone()
		counted.merge(&outer)
	}
	scale, w := fine, counted.weigh()
	nodes, flat := counted.count()
	// Rounding and JPEG blocks leave steps of about a grey level, which fade at the coarse scale.
	faint, flatShare := w.typical < setup.stepEnergy()/4, flat/nodes
	if !thin && !v.thin(coarse) {
		other := v[coarse][0].weigh()
		faint = w.typical < setup.stepEnergy() && other.typical < setup.stepEnergy()/4
		if prefersCoarse(other.typical/w.typical, w.noiseShare, flatShare) {
			scale, w = coarse, other
		}
	}
	p = poll{entries: w.entries, loose: w.loose, probes: w.probes, probeStep: squareSide, correlationLength: scaleRecipes[scale].correlationLength}
	for _, s := range w.levels {
		if w.typical > 0 {
			p.weights[s.level] = float32(voteWeight(s.strength / s.nodes / w.typical))
		}
	}
	p.faint, p.flatShare = faint, flatShare
	return p, w.anisotropy
}

// prefersCoarse takes the coarse scale's typical strength over the fine one's. That is 4 for a smooth slope,
// about 1 for fibres 3 pixels wide, and near 0 for what only the fine scale can see.
func prefersCoarse(ratio, noiseShare, flatShare float64) bool {
	broad := ratio > 2.1
	noisy := noiseShare > 0.3 && ratio > 0.25
	// Drawn lines one pixel wide, as in a skeleton, are staircases whose steps lie along the axes.
	stepped := flatShare > 0.02 && noiseShare > 0.1 && ratio > 0.25 && ratio < 0.6
	return broad || noisy || stepped
}
