package cbp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

// edgeScale returns the height of the strong edges, and the standard deviation of their gradient,
// from the rise and the steepest slope of the tallest runs of pixels that go one way.
func edgeScale(parts [][]float64) (height, width float64) {
	const leastRun = 0.12 // of the tallest: low enough that one strong edge does not speak for many faint ones
	type run struct{ rise, steepest float64 }
	var runs []run
	var tallest float64
	for _, part := range parts {
		var r run
		for i := 1; i <= len(part); i++ {
			var slope float64
			if i < len(part) {
				slope = part[i] - part[i-1]
			}
			if slope*r.rise <= 0 {
				if r.rise = math.Abs(r.rise); r.rise > leastRun*tallest {
					runs, tallest = append(runs, r), max(tallest, r.rise)
				}
				r = run{}
			}
			r.rise, r.steepest = r.rise+slope, max(r.steepest, math.Abs(slope))
		}
	}
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.rise <= leastRun*tallest })
	if len(runs) == 0 {
		return 0, 1
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.rise, b.rise) })
	var rises, widths []float64
	for _, r := range runs {
		if r.rise >= 0.7*runs[len(runs)*9/10].rise {
			rises, widths = append(rises, r.rise), append(widths, r.rise/r.steepest/math.Sqrt(2*math.Pi))
		}
	}
	return robust.Median(rises), robust.Median(widths)
}

// acrossNoise is the noise that second differences between rows show. Edges that run across the rows do not reach it.
func acrossNoise(rows [][]float64) float64 {
	var differences []float64
	for k := 2; k < len(rows); k++ {
		n := min(len(rows[k]), len(rows[k-1]), len(rows[k-2]))
		for i := k % 2; i < n; i += n*len(rows)/maxNoiseSamples + 1 {
			differences = append(differences, rows[k][i]-2*rows[k-1][i]+rows[k-2][i])
		}
	}
	if len(differences) == 0 {
		return math.Inf(1)
	}
	// The median of whole numbers is too coarse, so it only says where to cut off the mean square.
	const cut, shareWithin = 3, 0.973 // of a normal variance
	limit := cut * robust.Spread(slices.Clone(differences))
	differences = slices.DeleteFunc(differences, func(d float64) bool { return !(math.Abs(d) <= limit) })
	return math.Sqrt(floats.Dot(differences, differences) / (6 * shareWithin * float64(max(1, len(differences)))))
}
