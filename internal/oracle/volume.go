package oracle

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"
)

// Volume has its samples with x fastest and z slowest.
type Volume struct {
	Size    [3]int
	Samples []float64
}

// At returns a sample, or else the value outside.
func (v Volume) At(p [3]int, outside float64) float64 {
	if min(p[0], p[1], p[2]) < 0 || p[0] >= v.Size[0] || p[1] >= v.Size[1] || p[2] >= v.Size[2] {
		return outside
	}
	return v.Samples[(p[2]*v.Size[1]+p[1])*v.Size[0]+p[0]]
}

func newVolume(size [3]int, sample func(p [3]int, index int) float64) Volume {
	v := Volume{size, make([]float64, size[0]*size[1]*size[2])}
	for i := range v.Samples {
		v.Samples[i] = sample([3]int{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}, i)
	}
	return v
}

// transform applies a matrix along an axis. Its row i has the weights of some samples, which may lie outside.
func (v Volume) transform(axis, length int, outside float64, row func(i int) (first int, weights []float64)) Volume {
	size, firsts, rows := v.Size, make([]int, length), make([][]float64, length)
	for i := range rows {
		firsts[i], rows[i] = row(i)
	}
	size[axis] = length
	return newVolume(size, func(p [3]int, _ int) (sum float64) {
		i := p[axis]
		for t, weight := range rows[i] {
			p[axis] = firsts[i] + t
			sum += weight * v.At(p, outside)
		}
		return sum
	})
}

// bellAt returns a Gaussian of sum 1 round a centre, cut half a sample beyond so many widths for a whole centre and at them for a half one.
func bellAt(centre, width, cut float64) (first int, weights []float64) {
	reach, total := math.Floor(cut*width+0.5), 0.0
	first = int(math.Ceil(centre - reach))
	for i := float64(first); i <= centre+reach; i++ {
		weights = append(weights, math.Exp(-0.5*(i-centre)*(i-centre)/(width*width)))
		total += weights[len(weights)-1]
	}
	for i := range weights {
		weights[i] /= total
	}
	return first, weights
}

// VolumeRecipe has its scales in multiples of the finest spacing, as Pitch has a voxel's sides. Without Inner it is the structure tensor.
type VolumeRecipe struct {
	Presmooth, Inner, Sigma float64
	Pitch                   [3]float64
}

// VolumeEstimate is that of a cell. Vectors are in space, and zero where there is none.
type VolumeEstimate struct {
	Axis, Second, Normal r3.Vec
	Coherence            float64
	Eigenvalues          [3]float64
}

func (r VolumeRecipe) gradient(v Volume, along int) Volume {
	for axis := range 3 {
		v = v.transform(axis, v.Size[axis], math.NaN(), func(i int) (int, []float64) {
			first, weights := bellAt(float64(i), max(r.Presmooth/r.Pitch[axis], min(r.Presmooth, 0.75)), 4)
			ramp := 0.0
			for t, w := range weights {
				ramp += w * float64((first+t-i)*(first+t-i))
			}
			for t := 0; t < len(weights) && axis == along; t++ {
				weights[t] *= float64(first+t-i) / ramp
			}
			return first, weights
		})
	}
	return v
}

// innerAverage leads to the cells.
func (r VolumeRecipe) innerAverage(v Volume) Volume {
	for axis := range 3 {
		width, cut, step := r.Inner/r.Pitch[axis], 2.5, r.step(axis)
		if r.Inner == 0 {
			width, cut = r.Sigma/r.Pitch[axis], 4
		}
		v = v.transform(axis, (v.Size[axis]+step-1)/step, 0, func(i int) (int, []float64) { return bellAt(float64(step*i)+float64(step-1)/2, width, cut) })
	}
	return v
}

func (r VolumeRecipe) step(axis int) int {
	if r.Inner/r.Pitch[axis] >= 1 {
		return 2
	}
	return 1
}

// outerAverage goes by way of nodes, which lie between each two cells, along the axes where it is wide enough.
func (r VolumeRecipe) outerAverage(v Volume) Volume {
	for axis := 0; axis < 3 && r.Inner != 0; axis++ {
		cells, width := v.Size[axis], math.Sqrt(r.Sigma*r.Sigma-r.Inner*r.Inner)/r.Pitch[axis]/float64(r.step(axis))
		if width < 1.5 {
			v = v.transform(axis, cells, 0, func(i int) (int, []float64) { return bellAt(float64(i), width/math.Sqrt(0.9), 2.5) })
			continue
		}
		v = v.transform(axis, cells/2+2, 0, func(i int) (int, []float64) { return bellAt(2*float64(i)-1.5, math.Sqrt((width*width-0.75)/0.9), 2.5) })
		v = v.transform(axis, cells, 0, func(i int) (int, []float64) {
			node, fraction := math.Modf((float64(i) + 1.5) / 2)
			return int(node), []float64{1 - fraction, fraction}
		})
	}
	return v
}

func eigen(tensor [3][3]Volume, index int) (values [3]float64, vectors [3]r3.Vec) {
	var entries []float64
	for i := range 9 {
		entries = append(entries, tensor[i/3][i%3].Samples[index])
	}
	var e mat.EigenSym
	var m mat.Dense
	e.Factorize(mat.NewSymDense(3, entries), true)
	e.VectorsTo(&m)
	for i := range values {
		values[i], vectors[i] = e.RawValues()[2-i], r3.Vec{X: m.At(0, 2-i), Y: m.At(1, 2-i), Z: m.At(2, 2-i)}
	}
	return values, vectors
}

// Estimate returns the cells of a volume, and a function that gives the estimate of one.
func (r VolumeRecipe) Estimate(v Volume) (cells [3]int, at func(cell [3]int) VolumeEstimate) {
	g := [3]Volume{r.gradient(v, 0), r.gradient(v, 1), r.gradient(v, 2)}
	var inner, outer [3][3]Volume
	for i := range 3 {
		for j := range i + 1 {
			inner[i][j] = r.innerAverage(newVolume(v.Size, func(_ [3]int, n int) float64 {
				if math.IsNaN(g[0].Samples[n] + g[1].Samples[n] + g[2].Samples[n]) {
					return 0
				}
				return g[i].Samples[n] * g[j].Samples[n]
			}))
			outer[i][j] = r.outerAverage(inner[i][j])
			inner[j][i], outer[j][i] = inner[i][j], outer[i][j]
		}
	}
	cells = inner[0][0].Size
	own := make([]r3.Vec, len(inner[0][0].Samples))
	weights := newVolume(cells, func(_ [3]int, n int) float64 {
		values, vectors := eigen(inner, n)
		trace, gap := values[0]+values[1]+values[2], values[1]-values[2]
		if !(gap > 1e-3*trace) {
			return 0
		}
		own[n] = vectors[2]
		return math.Sqrt(trace) * gap / (values[2] + 0.05*trace)
	})
	inSpace := func(u r3.Vec, power float64) r3.Vec {
		if u == (r3.Vec{}) {
			return u
		}
		return r3.Unit(r3.Vec{X: u.X * math.Pow(r.Pitch[0], power), Y: u.Y * math.Pow(r.Pitch[1], power), Z: u.Z * math.Pow(r.Pitch[2], power)})
	}
	return cells, func(cell [3]int) (e VolumeEstimate) {
		n := (cell[2]*cells[1]+cell[1])*cells[0] + cell[0]
		values, vectors := eigen(outer, n)
		if e = (VolumeEstimate{vectors[2], r3.Vec{}, inSpace(vectors[0], -1), (values[1] - values[2]) / (values[1] + values[2]), values}); r.Inner != 0 {
			e.Axis, e.Second, e.Coherence = r.histogramAt(cell, own, weights).decode(own[n])
		}
		e.Axis, e.Second = inSpace(e.Axis, 1), inSpace(e.Second, 1)
		return e
	}
}

// histogram is a sum of spikes on the sphere, each at the axis of a cell. It has no channels, so it checks their algebra too.
type histogram struct {
	axes    []r3.Vec
	weights []float64
	mass    float64
}

func (r VolumeRecipe) histogramAt(cell [3]int, own []r3.Vec, weights Volume) (h histogram) {
	// The average is separable, so a cell has the product of the shares that impulses show along each axis.
	var shares [3][]float64
	for axis := range shares {
		line := VolumeRecipe{r.Presmooth, r.Inner, r.Sigma, [3]float64{r.Pitch[axis], math.MaxFloat32, math.MaxFloat32}}
		for i := range weights.Size[axis] {
			impulse := Volume{[3]int{weights.Size[axis], 1, 1}, make([]float64, weights.Size[axis])}
			impulse.Samples[i] = 1
			shares[axis] = append(shares[axis], line.outerAverage(impulse).Samples[cell[axis]])
		}
	}
	newVolume(weights.Size, func(p [3]int, n int) float64 {
		if weight := weights.Samples[n] * shares[0][p[0]] * shares[1][p[1]] * shares[2][p[2]]; weight > 0 {
			h.axes, h.weights, h.mass = append(h.axes, own[n]), append(h.weights, weight), h.mass+weight
		}
		return 0
	})
	return h
}

// at returns the height over the mass, and its slope along the sphere.
func (h histogram) at(u r3.Vec) (height float64, slope r3.Vec) {
	for i, a := range h.axes {
		t, weight := r3.Dot(u, a), h.weights[i]/h.mass/64
		height += weight * (((429*t*t-495)*t*t+135)*t*t - 5)
		slope = r3.Add(slope, r3.Scale(weight*((6*429*t*t-4*495)*t*t+2*135)*t, r3.Sub(a, r3.Scale(t, u))))
	}
	return height, slope
}

func (h histogram) climb(u r3.Vec) (top r3.Vec, height float64) {
	for range 3 {
		var slope r3.Vec
		height, slope = h.at(u)
		u = r3.Unit(r3.Add(u, r3.Scale(1/(13.5*max(height, 0.2)), slope)))
	}
	return u, height
}

// bestStart is the highest of the icosahedron's 31 axes that is over 30 degrees from another.
func (h histogram) bestStart(other r3.Vec) (best r3.Vec, most float64) {
	const g = math.Phi
	most = math.Inf(-1)
	for _, seed := range [][3]float64{{0, 1, g}, {1, 1, 1}, {0, g, 1 / g}, {1, 0, 0}, {1, g * g, g}} {
		for i := range 3 * 4 {
			u := r3.Unit(r3.Vec{X: seed[i%3] * float64(1-i/3&1*2), Y: seed[(i+1)%3] * float64(1-i/6*2), Z: seed[(i+2)%3]})
			if height, _ := h.at(u); height > most && math.Abs(r3.Dot(u, other)) < math.Cos(math.Pi/6) {
				best, most = u, height
			}
		}
	}
	return best, most
}

func (h histogram) decode(own r3.Vec) (first, second r3.Vec, coherence float64) {
	start, most := h.bestStart(r3.Vec{})
	if support, _ := h.at(own); own != (r3.Vec{}) && support > 0.25*most {
		start = own
	}
	first, coherence = h.climb(start)
	start, _ = h.bestStart(first)
	second, height := h.climb(start)
	if height <= 0.2 || math.Abs(r3.Dot(first, second)) >= math.Cos(math.Pi/6) {
		second = r3.Vec{}
	}
	return first, second, max(0, min(1, coherence))
}
