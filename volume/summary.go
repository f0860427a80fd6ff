package volume

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Tensor is symmetric, with the entries xx, yy, zz, xy, xz and yz.
type Tensor [tensorPlanes]float64

// Eigen returns its eigenvalues, the largest first, and their unit vectors with z ≥ 0. All are NaN if it is.
func (t Tensor) Eigen() (values [3]float64, axes [3][3]float64) {
	var e mat.EigenSym
	var vectors mat.Dense
	if floats.HasNaN(t[:]) || !e.Factorize(mat.NewSymDense(3, []float64{t[0], t[3], t[4], t[3], t[1], t[5], t[4], t[5], t[2]}), true) {
		unknown := [3]float64{math.NaN(), math.NaN(), math.NaN()}
		return unknown, [3][3]float64{unknown, unknown, unknown}
	}
	e.VectorsTo(&vectors)
	for i := range values {
		values[i] = e.RawValues()[2-i]
		floats.Scale(math.Copysign(1, vectors.At(Z, 2-i)), mat.Col(axes[i][:], 2-i, &vectors))
	}
	return values, axes
}

// Structure says what a region holds.
type Structure string

// The structures. Nothing is an even region, or one in which no direction stands out from noise.
const (
	Fibres  Structure = "fibres"
	Sheets  Structure = "sheets"
	Nothing Structure = "nothing"
)

// Summary is the statistics of a region. Those of its fibres are NaN if it has none.
type Summary struct {
	// Label is 1 without a mask.
	Label float32
	Cells int64
	Structure
	// Tensor is the orientation tensor: the mean outer product of the fibres' axes.
	Tensor Tensor
	// Axis is its main axis, and Order is (3λ − 1)/2 of that one's eigenvalue: 0 if isotropic, and 1 if parallel.
	Axis  [3]float64
	Order float64
	// Support is the mean share of a cell's neighbourhood that runs along the cell's own axis, and Planarity the mean of that quantity.
	Support, Planarity float64
	// Faint says that the fibres have less than twice the support of white noise, which other noise can have too.
	Faint bool
	// Anisotropy is (λ2−λ3)/(λ2+λ3) of the whole region's structure tensor, and Normal is its first eigenvector, which crosses any sheets.
	Anisotropy float64
	Normal     [3]float64
	// Histogram has the shares of the Bins, or is nil.
	Histogram []float64
	Profile   []Depth
}

// Depth is a layer of cells.
type Depth struct {
	// At is its centre, in voxels from the centre of the first.
	At float64
	// Share is its part of the region's votes.
	Share  float64
	Tensor Tensor
}

// Order returns (3λ − 1)/2 of an orientation tensor's largest eigenvalue, and its main axis.
func (t Tensor) Order() (order float64, axis [3]float64) {
	values, axes := t.Eigen()
	return max(0, min(1, (3*values[0]-1)/2)), axes[0]
}

// Summaries returns those of the regions, by rising label.
func (t *Tally) Summaries() (all []Summary) {
	layers := t.sortedLayers()
	for first, end := 0, 0; first < len(layers); first = end {
		for end < len(layers) && layers[end].Label == layers[first].Label {
			end++
		}
		all = append(all, t.summarize(layers[first:end]))
	}
	return all
}

func (t *Tally) sortedLayers() []Layer {
	return slices.SortedFunc(maps.Keys(t.Layers), func(a, b Layer) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), a.At-b.At, a.Level-b.Level)
	})
}

// sums are terms in real units.
type sums [terms]float64

func (s *sums) add(more *[terms + 1]int64, level int, weight float64) {
	for i, v := range more[:terms] {
		s[i] += float64(weight * math.Ldexp(float64(v), level))
	}
}

// tensor returns six of the terms over their trace, and that.
func (s *sums) tensor(first int) (t Tensor, trace float64) {
	trace = floats.Sum(s[first:][:3])
	for i, entry := range tensorEntries {
		if t[i] = s[first+i] / trace; entry[0] != entry[1] {
			t[i] -= 0.5
		}
	}
	return t, trace
}

// trust returns how much each level counts, by how well the neighbourhoods of its cells support their own axes.
// Judging whole levels favours no direction, whereas judging each cell would suppress a minority of fibres.
func (t *Tally) trust(layers []Layer) map[int]float64 {
	noise, fibres := t.Noise+0.08, t.Noise+0.31
	support, gap := map[int]int64{}, map[int]int64{}
	for _, layer := range layers {
		s := t.Layers[layer]
		support[layer.Level], gap[layer.Level] = support[layer.Level]+s[supportTerm], gap[layer.Level]+s[voteTerms+X]+s[voteTerms+Y]+s[voteTerms+Z]
	}
	trust := map[int]float64{}
	for level := range gap {
		trust[level] = max(0, min(1, (float64(support[level])/float64(max(1, gap[level]))-noise)/(fibres-noise)))
	}
	return trust
}

func (t *Tally) summarize(layers []Layer) Summary {
	const (
		// Sheets are near 1, a flat mat of fibres is under a half, and thick-walled tubes reach 0.7.
		leastPlanarity = 0.8
		// Fibres with this much more support than noise are fibres, however much of the energy is in a surface round them.
		clearSupport = 0.2
		// The densest isotropic networks have few levels that are trusted, and only half as much support again as noise.
		leastOverNoise, leastTrusted = 1.35, 0.05
	)
	s, trust := Summary{Label: layers[0].Label, Structure: Fibres}, t.trust(layers)
	var all, trusted sums
	for _, layer := range layers {
		s.Cells += t.Layers[layer][cellsTerm]
		all.add(t.Layers[layer], layer.Level, 1)
		trusted.add(t.Layers[layer], layer.Level, trust[layer.Level])
	}
	_, cast := all.tensor(voteTerms)
	if _, votes := trusted.tensor(voteTerms); !(votes > leastTrusted*cast) {
		if trusted = all; !(all[supportTerm] > leastOverNoise*t.Noise*cast) {
			s.Structure, trusted = Nothing, sums{}
		}
		for level := range trust {
			trust[level] = 1
		}
	}
	var votes float64
	if s.Tensor, votes = trusted.tensor(voteTerms); s.Structure == Fibres {
		s.Histogram, s.Profile = t.histogram(s.Label, trust), t.profile(layers, trust, votes)
	}
	s.Order, s.Axis = s.Tensor.Order()
	s.Support = trusted[supportTerm] / votes
	s.Faint = s.Support < min(2*t.Noise, t.Noise+clearSupport)
	if _, energy := all.tensor(gradientTerms); all[planarityTerm] >= leastPlanarity*energy && energy > 0 && !(s.Support >= t.Noise+clearSupport) {
		s.Structure = Sheets
	} else if s.Structure == Fibres {
		all = t.amongFibres(layers, trust)
	}
	gradients, energy := all.tensor(gradientTerms)
	s.Anisotropy, s.Normal = t.shapeOf(gradients)
	s.Planarity = all[planarityTerm] / energy
	return s
}

// amongFibres weighs each level by its trusted votes rather than its energy, which a bright surface would have most of.
func (t *Tally) amongFibres(layers []Layer, trust map[int]float64) (weighed sums) {
	var levels [1 << 8]sums
	for _, layer := range layers {
		levels[layer.Level].add(t.Layers[layer], layer.Level, 1)
	}
	for level := range levels {
		_, votes := levels[level].tensor(voteTerms)
		if _, energy := levels[level].tensor(gradientTerms); energy > 0 {
			for i, v := range levels[level] {
				weighed[i] += float64(trust[level] * votes / energy * v)
			}
		}
	}
	return weighed
}

func (t *Tally) profile(layers []Layer, trust map[int]float64, votes float64) (profile []Depth) {
	var here sums
	for i, layer := range layers {
		if here.add(t.Layers[layer], layer.Level, trust[layer.Level]); i+1 == len(layers) || layers[i+1].At != layer.At {
			tensor, own := here.tensor(voteTerms)
			profile, here = append(profile, Depth{(float64(layer.At)+0.5)*float64(t.Step[t.Along]) - 0.5, own / votes, tensor}), sums{}
		}
	}
	return profile
}

// shapeOf takes a structure tensor on the voxel grid into space.
func (t *Tally) shapeOf(gradients Tensor) (anisotropy float64, normal [3]float64) {
	for i, entry := range tensorEntries {
		gradients[i] /= t.Pitch[entry[0]] * t.Pitch[entry[1]]
	}
	values, axes := gradients.Eigen()
	return (values[1] - max(0, values[2])) / (values[1] + max(0, values[2])), axes[0]
}

func (t *Tally) histogram(label float32, trust map[int]float64) []float64 {
	shares := make([]float64, Bins)
	for _, level := range slices.Sorted(maps.Keys(trust)) {
		for bin, gap := range t.Histograms[Class{label, level}] {
			shares[bin] += float64(trust[level] * math.Ldexp(float64(gap), level))
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}
