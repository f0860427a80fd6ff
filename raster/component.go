package raster

import (
	"fmt"
	"slices"
	"strings"
)

// Component says how a colour becomes one sample. A grey picture is the same in every component.
type Component int

// The components.
const (
	Luma Component = iota // 0.299 R + 0.587 G + 0.114 B (Rec. 601), of the values as stored
	Red
	Green
	Blue
)

var componentNames = []string{Luma: "luma", Red: "red", Green: "green", Blue: "blue"}

// ParseComponent returns the component named luma, red, green or blue.
func ParseComponent(name string) (Component, error) {
	i := slices.Index(componentNames, strings.ToLower(name))
	if i < 0 {
		return Luma, fmt.Errorf("unknown plane %q: use one of %s", name, strings.Join(componentNames, ", "))
	}
	return Component(i), nil
}

// String returns the name that ParseComponent takes.
func (c Component) String() string {
	if c < Luma || c > Blue {
		return componentNames[Luma] // as Mix takes it
	}
	return componentNames[c]
}

// Mix returns component c of a colour. Equal components give exactly their value.
func Mix[T float32 | float64](c Component, red, green, blue T) T {
	switch c {
	case Red:
		return red
	case Green:
		return green
	case Blue:
		return blue
	}
	// The conversions forbid fused multiplication, so every processor gives the same bits.
	return green + T(0.299*(red-green)) + T(0.114*(blue-green)) //nolint:unconvert // see above
}
