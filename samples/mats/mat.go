// Package mats draws mats of straight fibres whose true alignment is known, each under one nuisance that real pictures have.
//
// The truth is the mean of exp(2i·angle) over equally long fibres: its length is the order, and half its argument the mean.
package mats

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"sort"

	"github.com/orientpipe/orientpipe/raster"
)

// Side is that of most scenes, in pixels.
const Side = 512

// Mat draws fibres from one axial von Mises distribution. Each drawing is a new one.
type Mat struct {
	mean, order float64
	random      *rand.Rand
}

// New returns a mat with that mean, in degrees, and an order from 0 to 0.99.
func New(mean, order float64, seed uint64) Mat {
	return Mat{mean, order, rand.New(rand.NewPCG(seed, 5))}
}

// Truth returns order·exp(2i·mean).
func (m Mat) Truth() complex128 { return cmplx.Rect(m.order, m.mean*math.Pi/90) }

// angles returns evenly spaced quantiles in radians, shuffled, so that sampling adds no error.
func (m Mat) angles(count int) []float64 {
	const steps, sharpest = 2048, 100
	var cumulative [steps + 1]float64
	turn := func(step float64) float64 { return 2*math.Pi*step/steps - math.Pi }
	// accumulate fills cumulative for a concentration, and returns its order.
	accumulate := func(kappa float64) (order float64) {
		for i := range steps {
			cos := math.Cos(turn(float64(i) + 0.5))
			density := math.Exp(kappa * (cos - 1))
			cumulative[i+1], order = cumulative[i]+density, order+density*cos
		}
		return order / cumulative[steps]
	}
	const resolution = 1e-4
	accumulate(resolution * float64(sort.Search(sharpest/resolution, func(i int) bool { return accumulate(resolution*float64(i)) >= m.order })))
	angles := make([]float64, max(0, count))
	for i, nth := range m.random.Perm(len(angles)) {
		share := (float64(nth) + 0.5) / float64(count) * cumulative[steps]
		step := sort.SearchFloat64s(cumulative[:], share) - 1
		angles[i] = m.mean*math.Pi/180 + turn(float64(step)+(share-cumulative[step])/(cumulative[step+1]-cumulative[step]))/2
	}
	return angles
}

// Glowing returns fibres of peak 1 whose brightness adds, as in fluorescence. They wrap round the edges,
// and blur is the sigma of their profile.
func (m Mat) Glowing(width, height, count int, length, blur float64) *raster.Plane {
	const stride = 0.5
	ink, amount := raster.NewPlane(width, height), stride*math.Sqrt(2*math.Pi)*blur
	for _, angle := range m.angles(count * min(1, len(ink.Pix))) {
		sin, cos := math.Sincos(angle)
		x0, y0 := m.random.Float64()*float64(width), m.random.Float64()*float64(height)
		for along := -length / 2; along < length/2; along += stride {
			x, y := x0+along*cos, y0-along*sin
			for _, row := range [...]float64{math.Floor(y), math.Floor(y) + 1} {
				for _, column := range [...]float64{math.Floor(x), math.Floor(x) + 1} {
					ink.Row(wrap(int(row), height))[wrap(int(column), width)] += float32(amount * (1 - math.Abs(y-row)) * (1 - math.Abs(x-column)))
				}
			}
		}
	}
	return blurred(ink, blur, blur)
}

// Opaque returns fibres of unlike greys from 0.4 to 1 that hide one another, as in an electron micrograph.
func (m Mat) Opaque(count int, width float64) *raster.Plane {
	const length = 200
	p := raster.NewPlane(Side, Side)
	for _, angle := range m.angles(count) {
		sin, cos := math.Sincos(angle)
		x0, y0, grey := m.random.Float64()*Side, m.random.Float64()*Side, float32(0.4+0.6*m.random.Float64())
		reachX, reachY := length/2*math.Abs(cos)+width, length/2*math.Abs(sin)+width
		for y := int(y0 - reachY); y <= int(y0+reachY); y++ {
			row := p.Row(wrap(y, Side))
			for x := int(x0 - reachX); x <= int(x0+reachX); x++ {
				dx, dy := float64(x)-x0, float64(y)-y0
				if across := width/2 + 0.5 - math.Abs(dx*sin+dy*cos); across > 0 {
					cover := min(1, across) * max(0, min(1, length/2+0.5-math.Abs(dx*cos-dy*sin)))
					row[wrap(x, Side)] += float32(cover) * (grey - row[wrap(x, Side)])
				}
			}
		}
	}
	return blurred(p, 0.7, 0.7)
}

// Camera returns a picture with an offset of 2, and with Gaussian noise of that standard deviation.
func (m Mat) Camera(p *raster.Plane, noise float64) *raster.Plane {
	return mapped(p, func(_, _ int, v float64) float64 { return 2 + v + noise*m.random.NormFloat64() })
}
