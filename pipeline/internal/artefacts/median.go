package artefacts

import (
	"math"
	"slices"
)

// spread is a standard deviation that outliers and NaN do not move. It overwrites the values.
func spread(values []float32) float32 {
	const perMedian = 1.48
	values = slices.DeleteFunc(values, func(v float32) bool { return v-v != 0 })
	for i, v := range values {
		values[i] = abs(v)
	}
	return perMedian * median(values)
}

// median is 0 for no values. It reorders them.
func median(values []float32) float32 {
	if len(values) == 0 {
		return 0
	}
	// Hoare's selection, since sorting would take longer than the survey.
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
	return (slices.Max(values[:middle]) + values[middle]) / 2
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
