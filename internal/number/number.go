// Package number writes numbers for tables and reports. NaN and the infinities are empty, and zero has no sign.
package number

import (
	"math"
	"strconv"
	"strings"
)

// Fixed writes x with that many decimals.
func Fixed(x float64, decimals int) string { return format(x, 'f', decimals) }

// Significant writes x with at most that many significant digits; -1 means as many as identify it.
func Significant(x float64, digits int) string { return format(x, 'g', digits) }

// UnlessZero writes an index or a label, for which 0 means none.
func UnlessZero(x float64) string {
	if x == 0 {
		return ""
	}
	return Significant(x, 9) // every label that float32 holds exactly
}

func format(x float64, style byte, precision int) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return ""
	}
	text := strconv.FormatFloat(x, style, precision, 64)
	if text[0] == '-' && strings.Trim(text, "-0.") == "" {
		return text[1:]
	}
	return text
}

// YesNo writes a truth value.
func YesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
