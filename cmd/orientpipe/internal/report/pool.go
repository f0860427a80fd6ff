package report

import (
	"math"
	"math/cmplx"

	"github.com/orientpipe/orientpipe/measure"
)

// roseBins makes a rose's petals 5 degrees wide.
const roseBins = 36

// pool is a weighted sum of distributions of orientation.
type pool struct {
	weight float64
	bins   [roseBins]float64
	// resultant is the sum of order·exp(2i·mean).
	resultant complex128
}

// addRegions adds regions in proportion to their valid areas.
func (p *pool) addRegions(regions []measure.Summary) {
	for _, r := range regions {
		if r.Histogram == nil {
			continue
		}
		weight := float64(r.Pixels) * r.ValidFraction
		p.weight += weight
		for bin, share := range r.Histogram {
			p.bins[bin*roseBins/measure.Bins] += weight * share
		}
		if !math.IsNaN(r.Mean) {
			p.resultant += cmplx.Rect(weight*r.Order, r.Mean*math.Pi/90)
		}
	}
}

// addAsOne adds another pool, which is not empty, with a weight of 1.
func (p *pool) addAsOne(other *pool) {
	p.weight++
	for bin, share := range other.shares() {
		p.bins[bin] += share
	}
	p.resultant += other.resultant / complex(other.weight, 0)
}

// shares returns the histogram, which sums to 1, or nil if the pool is empty.
func (p *pool) shares() []float64 {
	if p.weight == 0 {
		return nil
	}
	shares := make([]float64, roseBins)
	for bin, sum := range p.bins {
		shares[bin] = sum / p.weight
	}
	return shares
}

// order is NaN if the pool is empty.
func (p *pool) order() float64 { return cmplx.Abs(p.resultant) / p.weight }

// mean is in degrees, and NaN if the directions cancel.
func (p *pool) mean() float64 {
	if cmplx.Abs(p.resultant) <= 1e-5*p.weight {
		return math.NaN()
	}
	return math.Mod(cmplx.Phase(p.resultant)*90/math.Pi+90, 180) - 90
}
