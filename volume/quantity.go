package volume

import (
	"github.com/orientpipe/orientpipe/internal/kernel"
)

// Quantity is something that a Field can hold for each cell. It is NaN where there is no estimate.
type Quantity int

// The quantities. Those from Planarity on are of the structure tensor at the scale Sigma.
const (
	// Axis is the unit vector along the fibre.
	Axis Quantity = iota
	// Second is the axis of another family nearby, and NaN where there is none. The tensor never has one.
	Second
	// Angles are the axis's azimuth and elevation, in degrees. The azimuth runs from -90 up to 90, and "/" is +45.
	// The elevation is positive if the fibre rises towards later slices as it runs that way.
	Angles
	// Coherence is the share of the neighbourhood that runs along the axis. For the tensor it is (λ2−λ3)/(λ2+λ3).
	Coherence
	// Planarity is (λ1−λ2)/(λ1+λ2): near 1 in a sheet, and near 0 among parallel fibres.
	Planarity
	// Normal is the unit vector across a sheet.
	Normal
	// Eigenvalues are λ1 ≥ λ2 ≥ λ3, in squared intensity per voxel.
	Eigenvalues
	quantities
)

// Components returns how many numbers it has for each cell.
func (q Quantity) Components() int {
	switch q {
	case Angles:
		return 2
	case Coherence, Planarity:
		return 1
	default:
		return 3
	}
}

// cellRow is what is known of a row of a tile's cells. Each quantity is one kernel on it.
type cellRow struct {
	vote, tensor, dst kernel.Rows
	// mode has its planes a pitch apart. An axis counts where mass is positive, and a cell where its label is.
	mode, mass, support, labels []float32
	stretch                     [3]float32
	// energy undoes the gain.
	energy float32
}

// inSpace leads from a direction on the voxel grid to one in space. A normal shrinks where a fibre stretches.
func (a *cellRow) inSpace(k *kernel.Builder, u vector, isNormal bool) vector {
	for axis := range u {
		if stretch := k.Param(&a.stretch[axis]); isNormal {
			u[axis] = u[axis].Div(stretch)
		} else {
			u[axis] = u[axis].Mul(stretch)
		}
	}
	u = u.unit(k)
	return vector{u[X].MulSign(u[Z]), u[Y].MulSign(u[Z]), u[Z].Abs()}
}

// put stores a quantity, where the cell is in a region and has some evidence.
func (a *cellRow) put(k *kernel.Builder, evidence value, components ...value) {
	const leastEvidence = 0x1p-100 // below it, sums have lost their digits
	known, dst := k.Load(&a.labels).Above(0).OrZero(evidence).Above(leastEvidence), k.Rows(&a.dst)
	for _, component := range components {
		dst.Put(known.OrNaN(component))
	}
}

func (a *cellRow) axis(k *kernel.Builder) vector {
	return a.inSpace(k, loadAxis(k.Row(&a.mode)), false)
}

func planarity(shares vector) value {
	return shares[0].Sub(shares[1]).DivOrZero(shares[0].Add(shares[1])).AtLeast(0)
}

var putAxis = kernel.Define("putAxis", func(k *kernel.Builder, a *cellRow) {
	u := a.axis(k)
	a.put(k, u[X].Finite().OrZero(k.Load(&a.mass)), u[:]...)
})

var putQuantity = [quantities]*kernel.Kernel[cellRow]{
	Axis: putAxis, Second: putAxis,
	Angles: kernel.Define("putAngles", func(k *kernel.Builder, a *cellRow) {
		u := a.axis(k)
		flat := u[X].Hypot(u[Y])
		azimuth := kernel.Turns(u[X].Abs(), u[Y].MulSign(u[X]).Neg(), flat).MulConst(360)
		elevation := kernel.Turns(flat, u[Z].MulSign(u[X]), k.Const(1)).MulConst(360).Clamp(-90, 90)
		within := azimuth.Below(90)
		a.put(k, k.Load(&a.mass), within.Select(azimuth.AtLeast(-90), k.Const(-90)), within.Select(elevation, elevation.Neg()))
	}),
	Coherence: kernel.Define("putCoherence", func(k *kernel.Builder, a *cellRow) {
		a.put(k, k.Load(&a.mass), k.Row(&a.mode).At(heightPlane*pitch).Clamp(0, 1))
	}),
	Planarity: kernel.Define("putPlanarity", func(k *kernel.Builder, a *cellRow) {
		s := analyse(k, loadTensor(k, &a.tensor))
		a.put(k, s.trace, planarity(s.shares()))
	}),
	Normal: kernel.Define("putNormal", func(k *kernel.Builder, a *cellRow) {
		s := analyse(k, loadTensor(k, &a.tensor))
		u := a.inSpace(k, s.eigenvector(k, s.most), true)
		a.put(k, s.trace, u[:]...)
	}),
	Eigenvalues: kernel.Define("putEigenvalues", func(k *kernel.Builder, a *cellRow) {
		s := analyse(k, loadTensor(k, &a.tensor))
		values := s.shares().times(s.trace.Mul(k.Param(&a.energy)))
		a.put(k, k.Const(1), values[:]...)
	}),
}

// takeTensorMode makes the tensor's last eigenvector the mode, and gives every voxel that has one an equal vote.
var takeTensorMode = kernel.Define("takeTensorMode", func(k *kernel.Builder, a *cellRow) {
	s, mode, vote := analyse(k, loadTensor(k, &a.tensor)), k.Row(&a.mode), k.Rows(&a.vote)
	shares, u := s.shares(), s.eigenvector(k, s.least)
	one := u.dot(u).Above(0.5).OrZero(s.trace).Above(0).OrZero(k.Const(1))
	storeAxis(mode, u)
	mode.StoreAt(heightPlane*pitch, shares[1].Sub(shares[2]).DivOrZero(shares[1].Add(shares[2])))
	k.Store(&a.mass, one)
	k.Store(&a.support, one)
	for _, plane := range [votePlanes]value{u[X], u[Y], u[Z], one, s.trace.Above(0).OrZero(k.Const(1))} {
		vote.Put(plane)
	}
})
