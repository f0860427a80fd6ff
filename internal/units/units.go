// Package units knows the lengths that files and users name.
package units

import (
	"math"
	"strings"
)

// Micrometres returns the length of a unit, or NaN if it is not one of length.
func Micrometres(unit string) float64 {
	switch strings.ToLower(unit) {
	case "m", "meter", "metre":
		return 1e6
	case "in", "inch":
		return 25400
	case "cm", "centimeter":
		return 1e4
	case "mm", "millimeter":
		return 1e3
	case "µm", "μm", `\u00b5m`, "um", "micron", "microns", "micrometer", "micrometre":
		return 1
	case "nm", "nanometer":
		return 1e-3
	case "å", `\u00c5`, "angstrom":
		return 1e-4
	case "pm", "picometer":
		return 1e-6
	}
	return math.NaN()
}
