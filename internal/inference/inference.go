// Package inference has the intervals and tests with which groups of samples are compared. Intervals are of 95%.
package inference

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a value with its interval. What the data cannot give is NaN.
type Estimate struct{ Value, Low, High float64 }

// Test is an estimated difference, and the two-sided p-value of its being 0.
type Test struct {
	Estimate
	P float64
}

// spread is a mean's variance, from n observations. It is NaN for fewer than two.
type spread struct{ variance, n float64 }

func (s spread) freedom() float64 { return s.n - 1 }

// joined returns the variance of a difference, and Welch and Satterthwaite's degrees of freedom.
func joined(a, b spread) (variance, freedom float64) {
	variance = a.variance + b.variance
	return variance, variance * variance / (a.variance*a.variance/a.freedom() + b.variance*b.variance/b.freedom())
}

func around(value, variance, freedom float64) Estimate {
	half := math.NaN()
	if variance == 0 {
		half = 0
	} else if freedom > 0 {
		half = distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) * math.Sqrt(variance)
	}
	return Estimate{value, value - half, value + half}
}

func describe(values []float64) (float64, spread) {
	n := float64(len(values))
	if n < 2 {
		return stat.Mean(values, nil), spread{math.NaN(), n}
	}
	mean, variance := stat.MeanVariance(values, nil)
	return mean, spread{max(0, variance) / n, n}
}

// Mean returns the mean with Student's interval.
func Mean(values []float64) Estimate {
	mean, s := describe(values)
	return around(mean, s.variance, s.freedom())
}

// Welch compares the means of two samples, whose variances may differ. The difference is b's less a's.
// Samples that do not vary at all, such as copies of one picture, give no p-value.
func Welch(a, b []float64) Test {
	meanA, spreadA := describe(a)
	meanB, spreadB := describe(b)
	variance, freedom := joined(spreadA, spreadB)
	if !(variance > 0) {
		return Test{Estimate{meanB - meanA, math.NaN(), math.NaN()}, math.NaN()}
	}
	t := math.Abs(meanB-meanA) / math.Sqrt(variance)
	return Test{around(meanB-meanA, variance, freedom), 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.CDF(-t)}
}

// Holm returns p-values that are adjusted for their number. Those that are NaN stay so, and do not count.
func Holm(p []float64) []float64 {
	var rising []int
	for i, v := range p {
		if !math.IsNaN(v) {
			rising = append(rising, i)
		}
	}
	slices.SortFunc(rising, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted, least := slices.Clone(p), 0.0
	for rank, i := range rising {
		least = min(1, max(least, float64(len(rising)-rank)*p[i]))
		adjusted[i] = least
	}
	return adjusted
}
