package volume

import "math"

// reduction is a filter along one axis: result i is the weighted sum of the samples from step*i + first on.
type reduction struct {
	step, first int
	weights     []float32
}

// gaussian averages at the centres of groups of step samples. It is cut at so many standard deviations.
func gaussian(width, cut float64, step int) reduction {
	reach := int(cut*width + 0.5)
	r := reduction{step, -reach, nil}
	if step == 2 {
		r.first = 1 - reach
	}
	centre := float64(step-1) / 2
	bell := func(i int) float64 {
		return math.Exp(-0.5 * (float64(i) - centre) * (float64(i) - centre) / (width * width))
	}
	total := 0.0
	for i := r.first; i <= reach; i++ {
		total += bell(i)
	}
	for i := r.first; i <= reach; i++ {
		r.weights = append(r.weights, float32(bell(i)/total))
	}
	return r
}

// needs returns the first sample of result i, and the end of its samples.
func (r reduction) needs(i int) (from, to int) {
	return r.step*i + r.first, r.step*i + r.first + len(r.weights)
}

type reductions [3]reduction

func (all reductions) needs(results Box) (samples Box) {
	for axis, r := range all {
		samples.Min[axis], _ = r.needs(results.Min[axis])
		_, samples.Max[axis] = r.needs(results.Max[axis] - 1)
	}
	return samples
}

// interpolation returns the first node that a cell lies between, and the weights of that and the next.
func interpolation(cell, step int) (first int, weights []float32) {
	if step == 1 {
		return cell, interpolationWeights[2]
	}
	return (cell - 1) >> 1, interpolationWeights[cell&1]
}

var interpolationWeights = [...][]float32{{0.25, 0.75}, {0.75, 0.25}, {1}}

// interpolationVariance is by how much those weights blur, in square cells.
const interpolationVariance = 0.75

// lattices are the three grids of a recipe on a stack: gradients lie on the voxels, votes and results on the cells,
// and the averaged votes on the nodes. Each is the one before, or half of it, along each axis.
type lattices struct {
	tensor bool
	pitch  [3]float64
	// valid are the voxels whose gradient does not touch the outside.
	voxels, valid, cells Box
	gradient             [3]stencil
	// inner leads from voxels to cells, and outer from cells to nodes.
	inner, outer reductions
}

func newLattices(r Recipe, size Point, pitch [3]float64) lattices {
	const (
		// narrowest is the least Gaussian, in voxels, whose sampled derivative is accurate.
		narrowest = 0.75
		// The structure tensor is cut where other programs cut it. The channel method gains nothing from such tails.
		tensorCut, channelCut = 4, 2.5
		// lostVariance is about what that cut takes from the outer average.
		lostVariance = 0.1
		// An axis is halved where the average is at least this many samples wide.
		leastHalvedInner, leastHalvedOuter = 1, 1.5
	)
	stepFor := func(halved bool) int { return map[bool]int{false: 1, true: 2}[halved] }
	l := lattices{tensor: r.Tensor, pitch: pitch, voxels: Box{Max: size}}
	for axis, side := range pitch {
		l.gradient[axis] = newStencil(max(r.Presmooth/side, min(r.Presmooth, narrowest)))
		if r.Tensor {
			l.inner[axis], l.outer[axis] = gaussian(r.Sigma/side, tensorCut, 1), reduction{1, 0, []float32{1}}
		} else {
			l.inner[axis] = gaussian(r.Inner/side, channelCut, stepFor(r.Inner/side >= leastHalvedInner))
			width := math.Sqrt(r.Sigma*r.Sigma-r.Inner*r.Inner) / side / float64(l.inner[axis].step)
			step := stepFor(width >= leastHalvedOuter)
			l.outer[axis] = gaussian(math.Sqrt((width*width-float64(step-1)*interpolationVariance)/(1-lostVariance)), channelCut, step)
		}
		radius := l.gradient[axis].radius()
		l.valid.Min[axis], l.valid.Max[axis], l.cells.Max[axis] = radius, size[axis]-radius, ceilDiv(size[axis], l.inner[axis].step)
	}
	return l
}

func (l *lattices) step() Point { return Point{l.inner[X].step, l.inner[Y].step, l.inner[Z].step} }

func (l *lattices) radius() Point {
	return Point{l.gradient[X].radius(), l.gradient[Y].radius(), l.gradient[Z].radius()}
}

// nodesOf returns the nodes that some cells lie between.
func (l *lattices) nodesOf(cells Box) (nodes Box) {
	for axis, r := range l.outer {
		nodes.Min[axis], _ = interpolation(cells.Min[axis], r.step)
		last, weights := interpolation(cells.Max[axis]-1, r.step)
		nodes.Max[axis] = last + len(weights)
	}
	return nodes
}

// votersOf returns the cells whose votes count in some cells, inside the volume or not.
func (l *lattices) votersOf(cells Box) Box { return l.outer.needs(l.nodesOf(cells)) }

// voxelsOf returns all the voxels that some cells depend on, inside the volume or not.
func (l *lattices) voxelsOf(cells Box) Box { return l.inner.needs(l.votersOf(cells)).grow(l.radius()) }
