package volume

import (
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

const (
	// ownShare is how high the histogram must be at a cell's own axis, over the best start, for the climb to begin there.
	ownShare = 0.25
	climbs   = 3
	// curvature is that of the spike at its peak, and leastHeight keeps steps short where there is no peak.
	curvature, leastHeight = 13.5, 0.2
	// A second mode is over 30 degrees away, and higher than the spike's side lobes.
	secondCosine, secondHeight = 0.8660254037844387, 0.2
)

// startFamilies have the 31 axes through an icosahedron's corners, faces and edges as their mirror images.
var startFamilies = func() (families [][3]float64) {
	const g = math.Phi
	for _, seed := range [][3]float64{{0, 1, g}, {1, 1, 1}, {0, g, 1 / g}, {1, 0, 0}, {1, g * g, g}} {
		length := math.Sqrt(seed[X]*seed[X] + seed[Y]*seed[Y] + seed[Z]*seed[Z])
		for shift := range 3 {
			if u := [3]float64{seed[shift] / length, seed[(shift+1)%3] / length, seed[(shift+2)%3] / length}; !slices.Contains(families, u) {
				families = append(families, u)
			}
		}
	}
	return families
}()

func mirrorImages(family [3]float64) (axes [][3]float64) {
	for _, sign := range [][3]float64{{1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}} {
		u := [3]float64{sign[X] * family[X], sign[Y] * family[Y], sign[Z] * family[Z]}
		if !slices.Contains(axes, u) && !slices.Contains(axes, [3]float64{-u[X], -u[Y], -u[Z]}) {
			axes = append(axes, u)
		}
	}
	return axes
}

// startTable has four entries for each start, and for every other number that five bits can hold.
var startTable = func() (table []float32) {
	for _, family := range startFamilies {
		for _, u := range mirrorImages(family) {
			table = append(table, float32(u[X]), float32(u[Y]), float32(u[Z]), 0)
		}
	}
	return append(table, table[:4]...)
}()

func power(u [3]float64, e exponents) float64 {
	return math.Pow(u[X], float64(e[X])) * math.Pow(u[Y], float64(e[Y])) * math.Pow(u[Z], float64(e[Z]))
}

// decodeArgs has planes that lie a pitch apart. A mode is an axis and its height over the mass.
type decodeArgs struct {
	histogram, mode, first, support, starts []float32
	vote                                    kernel.Rows
	// nodes are the two rows that the cells lie between, and shares their weights.
	nodes  [2][]float32
	shares [2]float32
}

const modePlanes, heightPlane = 4, 3

func (a *decodeArgs) entries(k *kernel.Builder) (entry func(exponents) value, mass value) {
	planes := k.Row(&a.histogram)
	return func(e exponents) value { return planes.At(channelOf(e) * pitch) }, planes.At(massPlane * pitch)
}

func loadAxis(planes kernel.Cursor) vector {
	return vector{planes.At(X * pitch), planes.At(Y * pitch), planes.At(Z * pitch)}
}

func storeAxis(planes kernel.Cursor, u vector) {
	for axis, component := range u {
		planes.StoreAt(axis*pitch, component)
	}
}

// bestStart returns the start at which the histogram is highest, once admit has seen each height.
// The start's number rides in the last bits of its height. Mirror images share their sums over each parity.
func (a *decodeArgs) bestStart(k *kernel.Builder, entry func(exponents) value, admit func(u [3]float64, height value) value) (vector, value) {
	const numberBits = 1<<5 - 1
	best, number := k.Const(-0x1p100), uint32(0)
	for _, family := range startFamilies {
		var sums [len(parities)]total
		for _, e := range monomials {
			if weight := e.multinomial() * power(family, e); weight != 0 {
				sums[slices.Index(parities[:], e.parity())].add(entry(e), k.Const(weight))
			}
		}
		for _, u := range mirrorImages(family) {
			height := sums[0].value
			for i, parity := range parities[1:] {
				if sign := power(u, parity); sign > 0 {
					height = height.Add(sums[i+1].value)
				} else if sign < 0 {
					height = height.Sub(sums[i+1].value)
				}
			}
			best = admit(u, height).And(k.Bits(^uint32(numberBits))).Or(k.Bits(number)).Max(best)
			number++
		}
	}
	start := k.Table(&a.starts).Gather(best.And(k.Bits(numberBits)).ShiftLeft(2), 0)
	return vector(start[:3]), best
}

// describeSupport interpolates the histogram, and finds how high it is at each cell's own axis, which becomes the start.
// It keeps the histogram only for a kernel that decodes it next.
func describeSupport(decodes bool) func(*kernel.Builder, *decodeArgs) {
	return func(k *kernel.Builder, a *decodeArgs) {
		above, below, planes := k.Row(&a.nodes[0]), k.Row(&a.nodes[1]), k.Row(&a.histogram)
		shares := [2]value{k.Param(&a.shares[0]), k.Param(&a.shares[1])}
		interpolate := func(plane int) value {
			v := below.At(plane*pitch).MulAdd(shares[1], above.At(plane*pitch).Mul(shares[0]))
			if decodes || plane >= channels {
				planes.StoreAt(plane*pitch, v)
			}
			return v
		}
		for plane := channels; plane < massPlane; plane++ {
			interpolate(plane)
		}
		entry, mass := func(e exponents) value { return interpolate(channelOf(e)) }, interpolate(massPlane)
		vote := k.Rows(&a.vote)
		own := vector{vote.Next(), vote.Next(), vote.Next()}
		storeAxis(k.Row(&a.mode), own)
		k.Store(&a.support, vote.Load().Above(0).OrZero(contract(k, entry, own, exponents{})[0].DivOrZero(mass)))
	}
}

var supportOnly, supportAndKeep = kernel.Define("supportOnly", describeSupport(false)), kernel.Define("supportAndKeep", describeSupport(true))

// startElsewhere replaces an own axis that has too little support. No height exceeds the mass, so most cells need no search.
var startElsewhere = kernel.Define("startElsewhere", func(k *kernel.Builder, a *decodeArgs) {
	entry, mass := a.entries(k)
	support, mode := k.Load(&a.support), k.Row(&a.mode)
	doubted := mass.Above(0).Select(support, k.Const(1)).LessEqual(k.Const(ownShare))
	k.If(doubted, func() {
		start, height := a.bestStart(k, entry, func(_ [3]float64, height value) value { return height })
		storeAxis(mode, choose(support.Mul(mass).LessEqual(height.Min(mass).MulConst(ownShare)), choose(doubted, start, loadAxis(mode)), loadAxis(mode)))
	})
})

var startSecond = kernel.Define("startSecond", func(k *kernel.Builder, a *decodeArgs) {
	entry, _ := a.entries(k)
	first := loadAxis(k.Row(&a.first))
	start, _ := a.bestStart(k, entry, func(u [3]float64, height value) value {
		return first.dot(vector{k.Const(u[X]), k.Const(u[Y]), k.Const(u[Z])}).Abs().Below(secondCosine).Select(height, k.Const(-0x1p100))
	})
	storeAxis(k.Row(&a.mode), start)
})

// climb takes one of Newton's steps towards a peak of the spike's shape. The height is that before the step.
var climb = kernel.Define("climb", func(k *kernel.Builder, a *decodeArgs) {
	entry, mass := a.entries(k)
	mode := k.Row(&a.mode)
	u := loadAxis(mode)
	slope := vector(contract(k, entry, u, exponents{1, 0, 0}, exponents{0, 1, 0}, exponents{0, 0, 1}))
	inverse := k.Const(1).Div(mass.AtLeast(kernel.Tiny))
	slope = slope.times(inverse)
	height := slope.dot(u)
	// This is the step times curvature·height/degree, which the normalisation undoes.
	keep := height.AtLeast(leastHeight).MulConst(curvature / degree).Sub(height)
	storeAxis(mode, vector{u[X].MulAdd(keep, slope[X]), u[Y].MulAdd(keep, slope[Y]), u[Z].MulAdd(keep, slope[Z])}.unit(k))
	mode.StoreAt(heightPlane*pitch, height)
})

// dropWeakSecond makes a second mode NaN unless it is distinct.
var dropWeakSecond = kernel.Define("dropWeakSecond", func(k *kernel.Builder, a *decodeArgs) {
	mode := k.Row(&a.mode)
	second := loadAxis(mode)
	apart := second.dot(loadAxis(k.Row(&a.first))).Abs().Below(secondCosine)
	mode.Store(apart.OrZero(mode.At(heightPlane * pitch)).Above(secondHeight).OrNaN(second[X]))
})

func (a *decodeArgs) ascend(width int) {
	for range climbs {
		climb.Run(a, width)
	}
}
