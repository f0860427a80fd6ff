package cbp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/orientpipe/orientpipe/internal/robust"
)

// cluster is peaks of one shape, each aligned with it.
type cluster struct {
	// shape is on the core's grid, with a mean of zero and unit norm.
	shape   []float64
	members []member
}

type member struct {
	peak
	// amplitude is the correlation with the cluster's shape, and misfit the norm of what that leaves.
	amplitude, misfit float64
}

// core returns the signal around a peak on the grid, with so many spare steps on either side.
func (l learner) core(p peak, spare int) []float64 {
	return p.sample(-float64(coreSteps+spare)*gridStep*l.scale, gridStep*l.scale, 2*(coreSteps+spare)+1)
}

// align shifts a peak to where it correlates best with a shape.
func (l learner) align(p peak, wide, shape []float64) member {
	var sizes [2*shiftSteps + 1]float64
	for k := range sizes {
		if sizes[k] = floats.Dot(shape, wide[k:][:len(shape)]); l.signed {
			sizes[k] = math.Abs(sizes[k])
		}
	}
	top := floats.MaxIdx(sizes[:])
	shift := float64(top - shiftSteps)
	if top > 0 && top < len(sizes)-1 {
		shift += vertex(sizes[top-1], sizes[top], sizes[top+1])
	}
	p.at += shift * gridStep * l.scale
	core := centred(l.core(p, 0))
	m := member{peak: p, amplitude: floats.Dot(core, shape)}
	if !l.signed {
		m.amplitude = max(m.amplitude, 0)
	}
	floats.AddScaled(core, -m.amplitude, shape)
	m.misfit = floats.Norm(core, 2)
	return m
}

func centred(values []float64) []float64 {
	floats.AddConst(-sum(values)/float64(len(values)), values)
	return values
}

func unitShape(values []float64) []float64 {
	floats.Scale(1/max(floats.Norm(centred(values), 2), math.SmallestNonzeroFloat64*1e20), values)
	return values
}

// pointwiseMedian lets no overlapping neighbour into the average. It also returns the standard error of each value.
func pointwiseMedian(rows [][]float64) (medians, errors []float64) {
	values := make([]float64, len(rows))
	for i := range rows[0] {
		for k, row := range rows {
			values[k] = row[i]
		}
		medians = append(medians, robust.Median(values))
		errors = append(errors, 1.25*spread(values)/math.Sqrt(float64(len(rows))))
	}
	return medians, errors
}

// cluster is k-medians from the given shapes, with each peak free to shift and scale. With none, it makes one cluster.
func (l learner) cluster(peaks []peak, shapes [][]float64) []cluster {
	const rounds = 4
	if shapes == nil {
		shapes = [][]float64{l.medoid(peaks)}
	}
	clusters := make([]cluster, len(shapes))
	for k := range clusters {
		clusters[k].shape = shapes[k]
	}
	for round := 1; ; round++ {
		for k := range clusters {
			clusters[k].members = nil
		}
		for _, p := range peaks {
			wide, nearest, best := l.core(p, shiftSteps), 0, member{misfit: math.Inf(1)}
			for k, c := range clusters {
				if m := l.align(p, wide, c.shape); m.misfit < best.misfit {
					nearest, best = k, m
				}
			}
			if best.amplitude != 0 {
				clusters[nearest].members = append(clusters[nearest].members, best)
			}
		}
		clusters = slices.DeleteFunc(clusters, func(c cluster) bool { return len(c.members) == 0 })
		if round == rounds {
			return clusters
		}
		for k, c := range clusters {
			var cores [][]float64
			for _, m := range c.members {
				core := centred(l.core(m.peak, 0))
				floats.Scale(1/m.amplitude, core)
				cores = append(cores, core)
			}
			shape, _ := pointwiseMedian(cores)
			clusters[k].shape = unitShape(shape)
		}
	}
}

// medoid returns, of a few of the peaks, the shape that fits the best third of them most closely.
// A pair of overlapping events is like few others.
func (l learner) medoid(peaks []peak) (shape []float64) {
	const candidates, judges = 16, 48
	best := math.Inf(1)
	for _, candidate := range thinnedTo(peaks, candidates) {
		trial := unitShape(l.core(candidate, 0))
		var misfits []float64
		for _, p := range thinnedTo(peaks, judges) {
			m := l.align(p, l.core(p, shiftSteps), trial)
			misfits = append(misfits, m.misfit/math.Hypot(m.misfit, m.amplitude))
		}
		if slices.Sort(misfits); shape == nil || misfits[min(len(misfits)/3+1, len(misfits)-1)] < best {
			shape, best = trial, misfits[min(len(misfits)/3+1, len(misfits)-1)]
		}
	}
	return shape
}

// grow returns one cluster more, started among the peaks that fit worst, or nil.
// It prefers clusters that are distinct, and reports whether they are.
func (l learner) grow(peaks []peak, clusters []cluster) (best []cluster, distinct bool) {
	var members []member
	var shapes [][]float64
	for _, c := range clusters {
		members, shapes = append(members, c.members...), append(shapes, c.shape)
	}
	slices.SortStableFunc(members, func(a, b member) int {
		return cmp.Compare(b.misfit/math.Abs(b.amplitude), a.misfit/math.Abs(a.amplitude))
	})
	least := math.Inf(1)
	for _, share := range []float64{0.5, 0.25, 0.1} {
		var worst []peak
		for _, m := range members[:1+int(share*float64(len(members)-1))] {
			worst = append(worst, m.peak)
		}
		trial := l.cluster(peaks, append(slices.Clone(shapes), l.medoid(worst)))
		if len(trial) <= len(clusters) {
			continue
		}
		var cost float64 // in logarithms, so that the wild misfits of overlaps do not decide
		for _, c := range trial {
			for _, m := range c.members {
				cost += math.Log(m.misfit + 1e-9*math.Abs(m.amplitude))
			}
		}
		if apart := l.distinct(trial, len(peaks)); apart && !distinct || apart == distinct && cost < least {
			best, least, distinct = trial, cost, apart
		}
	}
	return best, distinct
}

// distinct reports whether each cluster is large, holds together, and is parted from the others by a gap.
func (l learner) distinct(clusters []cluster, peaks int) bool {
	const (
		fewest, leastShare = 5, 0.04
		// Overlaps resemble each other far less than events of one kind do.
		mostLooseness, mostMisfit = 2, 0.15
		// Cutting one Gaussian cloud in two puts the halves 2.7 of their own spreads apart.
		leastGap, leastDifference = 4.5, 0.2
	)
	misfits, relative := make([]float64, len(clusters)), make([]float64, len(clusters))
	for k, c := range clusters {
		if len(c.members) < fewest || float64(len(c.members)) < leastShare*float64(peaks) {
			return false
		}
		var all, shares []float64
		for _, m := range c.members {
			all, shares = append(all, m.misfit), append(shares, m.misfit/math.Abs(m.amplitude))
		}
		misfits[k], relative[k] = robust.Median(all), robust.Median(shares)
	}
	for k, c := range clusters {
		if misfits[k] > mostLooseness*floats.Min(misfits) && relative[k] > max(mostMisfit, mostLooseness*floats.Min(relative)) {
			return false
		}
		if slices.ContainsFunc(clusters, func(larger cluster) bool {
			return len(larger.members) > len(c.members) && pairMisfit(c.shape, larger.shape) < leastDifference
		}) {
			return false
		}
		for _, other := range clusters[:k] {
			var sides [2][]float64 // how much better each member fits c than the other
			for side, members := range [2][]member{c.members, other.members} {
				for _, m := range members {
					wide := l.core(m.peak, shiftSteps)
					a, b := l.align(m.peak, wide, c.shape), l.align(m.peak, wide, other.shape)
					sides[side] = append(sides[side], (b.misfit*b.misfit-a.misfit*a.misfit)/(m.amplitude*m.amplitude))
				}
			}
			apart := robust.Median(sides[0]) - robust.Median(sides[1])
			if apart < 2*leastDifference*leastDifference || apart < leastGap*stat.Mean([]float64{spread(sides[0]), spread(sides[1])}, nil) {
				return false
			}
		}
	}
	return true
}

// pairMisfit returns what is left of a shape by the best two shifted copies of another, and a slope.
func pairMisfit(shape, other []float64) float64 {
	shape = withoutSlope(shape)
	var copies [][]float64
	for shift := -coreSteps; shift <= coreSteps; shift++ {
		copies = append(copies, unitShape(withoutSlope(peak{y: other}.sample(float64(shift), 1, len(other)))))
	}
	var explained float64
	for i, a := range copies {
		for _, b := range copies[:i] {
			ab, sa, sb := floats.Dot(a, b), floats.Dot(shape, a), floats.Dot(shape, b)
			if wa, wb := sa-ab*sb, sb-ab*sa; wa >= 0 && wb >= 0 && ab < 0.999 {
				explained = max(explained, (wa*sa+wb*sb)/(1-ab*ab))
			}
		}
	}
	return math.Sqrt(max(0, floats.Dot(shape, shape)-explained))
}
