package visualize

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

// The legend's layout in pixels.
const (
	legendWidth, legendHeight = 300, 330
	legendX, legendY          = 78, 150 // the half disc's centre
	legendRadius              = 120
)

// Legend draws the key to a hue map: a half disc in which each direction from the centre has the
// colour of structures that run that way, from white at coherence 0 to the full colour at 1.
func (c Colormap) Legend() *image.RGBA {
	legend := lettering.White(legendWidth, legendHeight)
	var wheel [181][3]float64
	for i := range wheel {
		wheel[i][0], wheel[i][1], wheel[i][2] = c.At(float64(i - 90))
	}
	// The lower quarter mirrors the upper one, which halves the arctangents.
	for y := range legendRadius + 1 {
		for x := range legendRadius + 1 {
			radius := math.Sqrt(float64(x*x + y*y))
			coverage := min(1, legendRadius+0.5-radius)
			if coverage <= 0 {
				break
			}
			coherence := coverage * min(1, radius/legendRadius)
			degrees := int(math.Atan2(float64(y), float64(x))*(180/math.Pi) + 0.5)
			for _, up := range [2]int{1, -1} {
				pixel := legend.Pix[legend.PixOffset(legendX+x, legendY-up*y):]
				for i, component := range &wheel[90+up*degrees] {
					pixel[i] = level(1 - coherence*(1-component))
				}
			}
		}
	}

	labels := lettering.NewPen(legend, 14, lettering.Ink)
	for degrees := -90; degrees <= 90; degrees += 30 {
		sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
		labels.Centred(lettering.Degrees(degrees), legendX+int((legendRadius+22)*cos), legendY-int((legendRadius+14)*sin))
	}
	labels.Centred("Hue: orientation. Saturation: coherence.", legendWidth/2, legendHeight-18)
	return legend
}
