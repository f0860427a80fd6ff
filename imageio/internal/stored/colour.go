package stored

import (
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

// Model says what the samples of a pixel mean.
type Model int

// The models.
const (
	Grey     Model = iota
	Inverted       // grey in which 0 is white
	Indexed
	RGB
	YCbCr // at full range, as in JPEG
	CMYK
)

// Components returns the number of samples in a colour.
func (m Model) Components() int {
	switch m {
	case RGB, YCbCr:
		return 3
	case CMYK:
		return 4
	}
	return 1
}

const maxSamples = 5 // CMYK and alpha

// Colour says how a pixel's samples become one value.
type Colour struct {
	Model Model
	// Samples says which of a pixel's samples are the model's components. One more is alpha.
	Samples       []int
	Premultiplied bool
	// Palette has red, green and blue for every index.
	Palette [][3]float32
	// NoData, if it is not nil, marks a pixel as missing when all its components have this value.
	NoData *float64
}

// Consecutive returns a Colour whose samples start at first and follow each other.
func Consecutive(m Model, first int, alpha bool) Colour {
	c := Colour{Model: m}
	for i := range m.Components() {
		c.Samples = append(c.Samples, first+i)
	}
	if alpha {
		c.Samples = append(c.Samples, first+m.Components())
	}
	return c
}

// LabelPalette returns the palette that turns a label image's indices into its labels. Colours
// after a black first entry only display the indices. In any other palette the order is arbitrary,
// so it is kept.
func LabelPalette(palette [][3]float32) [][3]float32 {
	var black [3]float32
	if !slices.ContainsFunc(palette, func(c [3]float32) bool { return c[0] != c[1] || c[1] != c[2] }) || palette[0] != black {
		return palette
	}
	indices := make([][3]float32, len(palette))
	for i, c := range palette {
		if c != black {
			indices[i] = [3]float32{float32(i), float32(i), float32(i)}
		}
	}
	return indices
}

// only returns c without the samples that a component does not depend on.
func (c Colour) only(component raster.Component) Colour {
	var keep int
	switch {
	case c.NoData != nil:
		return c
	case c.Model == RGB && component != raster.Luma:
		keep = int(component - raster.Red)
	case c.Model != YCbCr || component != raster.Luma:
		return c
	}
	c.Model, c.Samples = Grey, append([]int{c.Samples[keep]}, c.Samples[3:]...)
	return c
}

// linear reports whether subtracting a number from each component subtracts it from the result.
func (c Colour) linear() bool { return (c.Model == Grey || c.Model == RGB) && !c.Premultiplied }

// plainRGB reports whether c is red, green, blue and perhaps straight alpha, at a pixel's start.
func (c *Colour) plainRGB() bool {
	return c.Model == RGB && c.NoData == nil && !c.Premultiplied && c.Samples[0] == 0 && c.Samples[2] == 2
}

// mixLuma mixes interleaved pixels of a plainRGB colour.
func mixLuma[T sample](dst, pixels []T, step int, samples []int) {
	for i := range dst {
		p := pixels[i*step : i*step+3 : i*step+3]
		dst[i] = raster.Mix(raster.Luma, p[0], p[1], p[2])
	}
	for i := 0; len(samples) > 3 && i < len(dst); i++ {
		if transparent(pixels[i*step+samples[3]]) {
			dst[i] = T(math.NaN())
		}
	}
}

func transparent[T sample](alpha T) bool { return alpha <= 0 || math.IsNaN(float64(alpha)) }

// mix combines rows of c's samples into the first of them. Origin has been subtracted from
// the components.
func mix[T sample](c *Colour, n Number, component raster.Component, rows [][]T, origin float64) {
	components := c.Model.Components()
	if c.NoData != nil && c.Model != Indexed {
		markNoData(rows[:components], T(*c.NoData-origin))
	}
	dst, full := rows[0], T(n.full())
	switch c.Model {
	case Inverted:
		for i, v := range dst {
			dst[i] = full - v
		}
	case Indexed:
		for i, index := range dst {
			p := c.Palette[int(index)]
			dst[i] = T(raster.Mix(component, p[0], p[1], p[2]))
			if c.NoData != nil && float64(index) == *c.NoData {
				dst[i] = T(math.NaN())
			}
		}
	case RGB:
		green, blue := rows[1][:len(dst)], rows[2][:len(dst)]
		for i, red := range dst {
			dst[i] = raster.Mix(component, red, green[i], blue[i]) + 0*red // so that a NaN always counts
		}
	case YCbCr:
		for i, y := range dst {
			cb, cr := rows[1][i]-(full+1)/2, rows[2][i]-(full+1)/2
			dst[i] = min(max(raster.Mix(component, y+1.402*cr, y-0.344136*cb-0.714136*cr, y+1.772*cb), 0), full)
		}
	case CMYK:
		for i, cyan := range dst {
			dst[i] = raster.Mix(component, full-cyan, full-rows[1][i], full-rows[2][i])*(full-rows[3][i])/full + 0*cyan
		}
	}
	if len(rows) > components {
		uncover(dst, rows[components], full, c.Premultiplied)
	}
}

// markNoData puts NaN in the first row wherever every row has the given value.
func markNoData[T sample](rows [][]T, value T) {
	for i, v := range rows[0] {
		missing := v == value
		for _, row := range rows[1:] {
			missing = missing && row[i] == value
		}
		if missing {
			rows[0][i] = T(math.NaN())
		}
	}
}

func uncover[T sample](dst, alphas []T, opaque T, premultiplied bool) {
	for i, alpha := range alphas {
		switch {
		case alpha == opaque:
		case transparent(alpha):
			dst[i] = T(math.NaN())
		case premultiplied:
			dst[i] *= opaque / alpha
		}
	}
}
