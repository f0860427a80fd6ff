package measure

import (
	"math"
	"math/cmplx"
)

// MixtureBins makes a mixture's bins 5 degrees wide.
const MixtureBins = 36

// Mixture is a weighted sum of distributions of orientation. Its zero value is empty.
type Mixture struct {
	weight float64
	bins   [MixtureBins]float64
	// resultant is the sum of order·exp(2i·mean).
	resultant complex128
}

// AddRegions adds regions in proportion to their valid areas.
func (m *Mixture) AddRegions(regions []Summary) {
	for _, r := range regions {
		if r.Histogram == nil {
			continue
		}
		weight := float64(r.Pixels) * r.ValidFraction
		m.weight += weight
		for bin, share := range r.Histogram {
			m.bins[bin*MixtureBins/Bins] += weight * share
		}
		if !math.IsNaN(r.Mean) {
			m.resultant += cmplx.Rect(weight*r.Order, r.Mean*math.Pi/90)
		}
	}
}

// AddAsOne adds another mixture, unless that is empty, with a weight of 1.
func (m *Mixture) AddAsOne(other *Mixture) {
	if other.weight == 0 {
		return
	}
	m.weight++
	for bin, share := range other.Shares() {
		m.bins[bin] += share
	}
	m.resultant += other.resultant / complex(other.weight, 0)
}

// Shares returns the histogram, which sums to 1, or nil if the mixture is empty.
func (m *Mixture) Shares() []float64 {
	if m.weight == 0 {
		return nil
	}
	shares := make([]float64, MixtureBins)
	for bin, sum := range m.bins {
		shares[bin] = sum / m.weight
	}
	return shares
}

// Order is NaN if the mixture is empty.
func (m *Mixture) Order() float64 { return cmplx.Abs(m.resultant) / m.weight }

// Mean is in degrees, and NaN if the directions cancel.
func (m *Mixture) Mean() float64 {
	if cmplx.Abs(m.resultant) <= minOrder*m.weight {
		return math.NaN()
	}
	return math.Mod(cmplx.Phase(m.resultant)*90/math.Pi+90, 180) - 90
}
