package tiff

import "github.com/orientpipe/orientpipe/internal/units"

// unitRatio returns how many of unit b make one of unit a, or NaN if that is not known.
func unitRatio(a, b string) float64 {
	if a == b {
		return 1
	}
	return units.Micrometres(a) / units.Micrometres(b)
}
