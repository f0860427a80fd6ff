package study

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/measure"
)

// Measure is a number by which groups are compared.
type Measure struct {
	// Name is its column in summary.csv, and Label says what it is on an axis.
	Name, Label string
	// Axial says that it is an angle, which Of gives as order·exp(2i·angle). Otherwise Of's value is real.
	Axial bool
	// Share says that it runs from 0 to 1.
	Share bool
	// Of returns a region's value, or NaN.
	Of func(r measure.Summary) complex128
}

// The places of the measures that the sentences are about.
const (
	Order = iota
	Anisotropy
	Direction
)

// Measures lists all that are compared.
var Measures = []Measure{
	Order:      {"order", "Order (0 isotropic, 1 parallel)", false, true, func(r measure.Summary) complex128 { return complex(r.Order, 0) }},
	Anisotropy: {"anisotropy", "Anisotropy", false, true, func(r measure.Summary) complex128 { return complex(r.Anisotropy, 0) }},
	Direction:  {"mean_deg", "Mean direction (degrees)", true, false, func(r measure.Summary) complex128 { return axis(r.Order, r.Mean) }},
}

func axis(order, degrees float64) complex128 {
	if math.IsNaN(degrees) { // there is no lean, or none to be trusted
		return complex(0*order, 0)
	}
	return cmplx.Rect(order, degrees*math.Pi/90)
}

// Shown returns a value as the tables give it.
func (m Measure) Shown(v complex128) float64 {
	if m.Axial && v != 0 {
		return cmplx.Phase(v) * 90 / math.Pi
	} else if m.Axial {
		return math.NaN()
	}
	return real(v)
}

// average is the mean of each measure over some regions, leaving out NaN.
type average []struct {
	sum   complex128
	count int
}

func (a *average) add(value func(measure int) complex128) {
	if *a == nil {
		*a = make(average, len(Measures))
	}
	for i := range *a {
		if v := value(i); !cmplx.IsNaN(v) {
			(*a)[i].sum += v
			(*a)[i].count++
		}
	}
}

func (a *average) addRegions(regions []measure.Summary) {
	for _, r := range regions {
		a.add(func(i int) complex128 { return Measures[i].Of(r) })
	}
}

func (a average) mean(measure int) complex128 {
	if a == nil || a[measure].count == 0 {
		return cmplx.NaN()
	}
	return a[measure].sum / complex(float64(a[measure].count), 0)
}

// Shares is a histogram of orientation in bins of 5 degrees from -90.
type Shares [36]float64

// add adds a histogram in bins of 1 degree, turned by so many.
func (s *Shares) add(histogram []float64, turn int) {
	for bin, share := range histogram {
		s[(bin+turn+measure.Bins)%measure.Bins*len(s)/measure.Bins] += share
	}
}

// Normalised returns the shares with a sum of 1, or nil if there are no votes.
func (s Shares) Normalised() []float64 { return normalised(s[:]) }

func normalised(shares []float64) []float64 {
	sum := floats.Sum(shares)
	if sum == 0 {
		return nil
	}
	floats.Scale(1/sum, shares)
	return shares
}

// MeanHistogram averages the histograms of some regions. It is nil if none has votes.
func MeanHistogram(regions []measure.Summary) []float64 {
	sum := make([]float64, measure.Bins)
	for _, r := range regions {
		if r.Histogram != nil {
			floats.Add(sum, r.Histogram)
		}
	}
	return normalised(sum)
}

// SharesOf is MeanHistogram in wider bins.
func SharesOf(regions []measure.Summary) (s Shares) {
	s.add(MeanHistogram(regions), 0)
	return s
}
