// Package robust has the statistics that outliers do not move.
package robust

import (
	"math"
	"slices"
)

// medianOfNormal is the median size of a standard normal value.
const medianOfNormal = 0.6745

// Spread is a standard deviation about zero, with NaN left out. It overwrites the values.
func Spread[T float32 | float64](values []T) T {
	values = slices.DeleteFunc(values, func(v T) bool { return math.IsNaN(float64(v) * 0) })
	for i, v := range values {
		values[i] = max(v, -v)
	}
	return Median(values) / medianOfNormal
}

// Median is 0 for no values. It reorders them.
func Median[T float32 | float64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	// Hoare's selection takes linear time.
	middle := len(values) / 2
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[middle], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < middle {
			low = i
		}
		if middle < i {
			high = j
		}
	}
	if len(values)%2 == 1 {
		return values[middle]
	}
	return slices.Max(values[:middle])/2 + values[middle]/2
}
