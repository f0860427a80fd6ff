// Package nodata recognises the huge numbers that programs write for a missing value, such as -3.4028235e38,
// 9.97e36 and 1e20. Taken as data, one of them would set the scale of a whole page.
package nodata

import (
	"math"
	"slices"
)

const (
	// Least is the smallest magnitude that can be a marker. Its square is near the end of float32.
	Least = 1 << 63
	// gap is how many powers of two must lie empty below a marker: float32 loses the data beside anything that large.
	gap = 24
	// mostMarkers is how many different values a page can have as markers however many pixels have them.
	mostMarkers = 4

	exponents = 1 << 11
)

// Survey finds the markers among some numbers. Its zero value is ready.
type Survey struct {
	counts [exponents]int64
	// large has the first few different magnitudes from Least up.
	large []float64
}

func exponent(v float64) int { return int(math.Float64bits(v) >> 52 & (exponents - 1)) }

// Add takes a number. Zero, NaN and the infinities say nothing about the scale.
func (s *Survey) Add(v float64) {
	if v = math.Abs(v); v == 0 || v-v != 0 {
		return
	}
	s.counts[exponent(v)]++
	if v >= Least && len(s.large) <= mostMarkers && !slices.Contains(s.large, v) {
		s.large = append(s.large, v)
	}
}

// Limit returns the magnitude from which a number is a marker, or +Inf if there is none. Markers are huge, stand far above
// all else, and are either a minority or a few values repeated. So a page whose own scale is huge has none.
func (s *Survey) Limit() float64 {
	var total, below int64
	for _, count := range &s.counts {
		total += count
	}
	previous := 0
	for e, count := range &s.counts {
		if count == 0 {
			continue
		}
		if below > 0 && e >= exponent(Least) && e-previous > gap && (2*below > total || len(s.large) <= mostMarkers) {
			return math.Float64frombits(uint64(e) << 52)
		}
		below, previous = below+count, e
	}
	return math.Inf(1)
}
