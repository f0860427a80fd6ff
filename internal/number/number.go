// Package number writes numbers for tables and reports. NaN and the infinities are empty, and zero has no sign.
package number

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
)

// Fixed writes x with that many decimals.
func Fixed(x float64, decimals int) string { return string(AppendFixed(nil, x, decimals)) }

// Significant writes x with at most that many significant digits; -1 means as many as identify it.
func Significant(x float64, digits int) string { return string(AppendSignificant(nil, x, digits)) }

// AppendFixed is [Fixed] onto the end of text.
func AppendFixed(text []byte, x float64, decimals int) []byte {
	const point = ".000000"
	if math.Abs(x) < 1e9 && x == math.Trunc(x) && decimals > 0 && decimals < len(point) { // several times as quick
		return append(strconv.AppendInt(text, int64(x), 10), point[:1+decimals]...)
	}
	return format(text, x, 'f', decimals)
}

// AppendSignificant is [Significant] onto the end of text.
func AppendSignificant(text []byte, x float64, digits int) []byte {
	return format(text, x, 'g', digits)
}

// UnlessZero writes an index or a label, for which 0 means none.
func UnlessZero(x float64) string {
	if x == 0 {
		return ""
	}
	return Significant(x, 9) // every label that float32 holds exactly
}

func format(text []byte, x float64, style byte, precision int) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return text
	}
	start := len(text)
	text = strconv.AppendFloat(text, x, style, precision, 64)
	if x > -1 && text[start] == '-' && len(bytes.Trim(text[start:], "-0.")) == 0 {
		return slices.Delete(text, start, start+1)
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

// Count returns "1 input" or "2,000 inputs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
