// Package visualize paints orientation fields: hue maps and their legend, overlays, and vector glyphs.
//
// [Hue], [Overlay] and [Glyphs] give the command's pictures of a whole field.
// A [Painter] makes the same pixels run by run.
package visualize

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/lucasb-eyer/go-colorful"
)

// Colormap gives each orientation a colour. Both maps are red at ±90 degrees and cyan at 0.
type Colormap int

const (
	// OrientationJ is the HSB wheel at full saturation and brightness, with hue = (angle + 90)/180.
	OrientationJ Colormap = iota
	// Perceptual is a circle of constant lightness and chroma in Oklab, so that equal steps
	// in angle look equal and no orientation stands out.
	Perceptual
)

// The most colourful such circle that sRGB holds, and the Oklab hue of red.
const (
	perceptualLightness = 0.75
	perceptualChroma    = 0.127
	perceptualRed       = 29
)

// ColormapNames lists what ParseColormap accepts, the default first.
func ColormapNames() []string {
	return []string{OrientationJ: "orientationj", Perceptual: "perceptual"}
}

// ParseColormap returns the colour map with the given name, in any case.
func ParseColormap(name string) (Colormap, error) {
	i := slices.Index(ColormapNames(), strings.ToLower(name))
	if i < 0 {
		return 0, fmt.Errorf("unknown colour map %q: choose from %s", name, strings.Join(ColormapNames(), ", "))
	}
	return Colormap(i), nil
}

// String returns the name that ParseColormap accepts.
func (c Colormap) String() string { return ColormapNames()[c.known()] }

// known takes any other number for the default.
func (c Colormap) known() Colormap {
	if c == Perceptual {
		return c
	}
	return OrientationJ
}

// At returns the sRGB components, in [0, 1], of a fully coherent and fully bright orientation.
// It has a period of 180 degrees.
func (c Colormap) At(degrees float64) (r, g, b float64) {
	hue := math.Mod(math.Mod(2*(degrees+90), 360)+360, 360)
	colour := colorful.Hsv(hue, 1, 1)
	if c == Perceptual {
		colour = colorful.OkLch(perceptualLightness, perceptualChroma, hue+perceptualRed).Clamped()
	}
	return colour.R, colour.G, colour.B
}

// Color is At in 8 bits.
func (c Colormap) Color(degrees float64) color.RGBA {
	r, g, b := c.At(degrees)
	return color.RGBA{level(r), level(g), level(b), 255}
}

// level rounds a component in [0, 1] to 8 bits.
func level(component float64) uint8 { return uint8(255*component + 0.5) }
