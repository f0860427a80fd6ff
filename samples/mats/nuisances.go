package mats

import (
	"image"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/orientpipe/orientpipe/raster"
)

// Scene is a picture of a mat, and its mask if it has one.
type Scene struct{ Image, Mask raster.Source }

// Nuisance is one way in which a picture of a mat can mislead.
type Nuisance struct {
	Name string
	Draw func(Mat) Scene
}

// Nuisances lists all 28.
func Nuisances() []Nuisance {
	glowing := func(count int, length, blur, noise float64) func(Mat) Scene {
		return func(m Mat) Scene { return Scene{Image: m.Camera(m.Glowing(Side, Side, count, length, blur), noise)} }
	}
	opaque := func(count int) func(Mat) Scene {
		return func(m Mat) Scene { return Scene{Image: m.Camera(m.Opaque(count, 5), usualNoise)} }
	}
	unmasked := func(draw func(Mat) raster.Source) func(Mat) Scene {
		return func(m Mat) Scene { return Scene{Image: draw(m)} }
	}
	return []Nuisance{
		{"plain", glowing(300, 120, 1.2, usualNoise)},
		{"sparse", glowing(40, 120, 1.2, usualNoise)},
		{"dense", glowing(6000, 120, 1.2, usualNoise)},
		{"opaque", opaque(60)},
		{"opaque-dense", opaque(1500)},
		{"short", glowing(900, 30, 1.2, usualNoise)},
		{"thin", glowing(300, 120, 0.6, usualNoise)},
		{"thick", glowing(100, 300, 5, 0.1)},
		{"noisy", glowing(300, 120, 1.2, 1)},
		{"one-photon", unmasked(onePhoton)},
		{"grain", unmasked(grain)},
		{"dark-surround", unmasked(func(m Mat) raster.Source { return m.Camera(island(m), 0.2) })},
		{"blank-slide", unmasked(func(m Mat) raster.Source { return JPEG(linear(m.Camera(island(m), 0.06), -40, 315), 60) })},
		{"jpeg", unmasked(func(m Mat) raster.Source { return JPEG(linear(m.Camera(m.plain(), 0.2), 20, 0), 40) })},
		{"enlarged", unmasked(enlarged)},
		{"binary", unmasked(func(m Mat) raster.Source { return rounded(threshold(m.Opaque(80, 5), 0.2)) })},
		{"skeleton", unmasked(func(m Mat) raster.Source { return rounded(thinned(threshold(m.Opaque(60, 3), 0.2))) })},
		{"debris", unmasked(debris)},
		{"scale-bar", unmasked(scaleBar)},
		{"data-bar", unmasked(dataBar)},
		{"padded", unmasked(padded)},
		{"scan-lines", unmasked(scanLines)},
		{"mosaic", unmasked(mosaic)},
		{"cell-walls", cellWalls},
		{"traced-mask", tracedMask},
		{"long-pixels", unmasked(longPixels)},
		{"beaded", unmasked(func(m Mat) raster.Source {
			return m.speckled(func(v, blob float64) float64 { return v * (1 + blob/2) })
		})},
		{"clutter", unmasked(func(m Mat) raster.Source { return m.speckled(func(v, blob float64) float64 { return v + 0.3*blob }) })},
	}
}

const usualNoise = 0.05

func (m Mat) plain() *raster.Plane { return m.Glowing(Side, Side, 300, 120, 1.2) }

func (m Mat) noise() *raster.Plane {
	return painted(Side, Side, func(_, _ int) float64 { return m.random.NormFloat64() })
}

func linear(p *raster.Plane, gain, offset float64) *raster.Plane {
	return mapped(p, func(_, _ int, v float64) float64 { return gain*v + offset })
}

func plus(p *raster.Plane, weight float64, other *raster.Plane) *raster.Plane {
	return mapped(p, func(x, y int, v float64) float64 { return v + weight*float64(other.At(x, y)) })
}

func onePhoton(m Mat) raster.Source {
	return rounded(mapped(m.plain(), func(_, _ int, v float64) float64 { return distuv.Poisson{Lambda: 2*v + 0.2, Src: m.random}.Rand() }))
}

// grain has broad fibres, in noise that the scan has smeared along the rows.
func grain(m Mat) raster.Source {
	return plus(m.Glowing(Side, Side, 100, 300, 4), 0.5, blurred(m.noise(), 0.6, 0))
}

// island has fibres that fade out in a disc, on a fifth of the page.
func island(m Mat) *raster.Plane {
	return mapped(m.Glowing(2*Side, 2*Side, 1200, 120, 1.2), func(x, y int, v float64) float64 {
		return v * max(0, min(1, (270-math.Hypot(float64(x-Side), float64(y-Side)))/20))
	})
}

func enlarged(m Mat) raster.Source {
	small := m.Camera(m.Glowing(Side/2, Side/2, 150, 80, 1), usualNoise)
	return painted(2*Side, 2*Side, func(x, y int) float64 { return float64(small.At(x/4, y/4)) })
}

func debris(m Mat) raster.Source {
	lumps := raster.NewPlane(Side, Side)
	lump := func(cx, cy, a, b int) {
		for y := -b; y <= b; y++ {
			for x := -a; x <= a; x++ {
				if x*x*b*b+y*y*a*a <= a*a*b*b {
					lumps.Row(wrap(cy+y, Side))[wrap(cx+x, Side)] = 1
				}
			}
		}
	}
	lump(120, 200, 20, 70)
	for range 30 {
		radius := 1 + m.random.IntN(4)
		lump(m.random.IntN(Side), m.random.IntN(Side), radius, radius)
	}
	return m.Camera(plus(m.plain(), 15, blurred(lumps, 1, 1)), usualNoise)
}

func scaleBar(m Mat) raster.Source {
	return mapped(m.Camera(m.plain(), usualNoise), func(x, y int, v float64) float64 {
		if image.Pt(x, y).In(image.Rect(330, 470, 490, 478)) {
			return 25
		}
		return v
	})
}

// dataBar has a framed black strip below the picture, with two lines of marks like writing.
func dataBar(m Mat) raster.Source {
	const rows, stroke = 56, 2
	picture, marks := m.Camera(m.Opaque(150, 5), usualNoise), m.noise()
	return rounded(painted(Side, Side+rows, func(x, y int) float64 {
		if y < Side {
			return 35 * float64(picture.At(x, y))
		}
		y -= Side
		frame := x == 0 || y == 0 || x == Side-1 || y == rows-1
		if frame || y%26 >= 10 && y%26 < 24 && x%12 < 8 && x > 8 && marks.At(x/stroke, y/(2*stroke)) > 0.2 {
			return 255
		}
		return 0
	}))
}

func padded(m Mat) raster.Source {
	const margin = 40
	picture := m.Camera(m.Glowing(800, 300, 300, 120, 1.2), usualNoise)
	return painted(picture.Width+2*margin, picture.Height+2*margin, func(x, y int) float64 {
		if !image.Pt(x-margin, y-margin).In(picture.Info().Bounds()) {
			return 0
		}
		return 3 + float64(picture.At(x-margin, y-margin))
	})
}

func scanLines(m Mat) raster.Source {
	offsets := m.noise()
	return mapped(m.Camera(m.plain(), usualNoise), func(_, y int, v float64) float64 { return v + 0.4*float64(offsets.Pix[y]) })
}

// mosaic has four tiles that are each darker at the edges.
func mosaic(m Mat) raster.Source {
	return mapped(m.Camera(m.plain(), usualNoise), func(column, row int, v float64) float64 {
		x, y := (float64(column%256)-127.5)/128, (float64(row%256)-127.5)/128
		return v * (1 - 0.2*(x*x+y*y)) * (1 + 0.12*y)
	})
}

// cellWalls has bright walls just outside its mask.
func cellWalls(m Mat) Scene {
	toWall := painted(Side, Side, func(x, y int) float64 { return min(math.Abs(float64((y+16)%32-16)), math.Abs(float64((x+32)%64-32))) })
	walls := mapped(toWall, func(_, _ int, d float64) float64 { return math.Exp(-d * d / (2 * 1.2 * 1.2)) })
	return Scene{m.Camera(plus(m.plain(), 5, walls), usualNoise), threshold(toWall, 2.5)}
}

func tracedMask(m Mat) Scene {
	clean := m.Glowing(Side, Side, 100, 120, 1.2)
	return Scene{m.Camera(clean, usualNoise), threshold(clean, 0.4)}
}

func longPixels(m Mat) raster.Source {
	const aspect, side = 3, 768
	whole := m.Glowing(side, side, 300, 200, 3)
	return raster.WithPixelAspect(m.Camera(painted(side, side/aspect, func(x, y int) float64 { return float64(whole.At(x, aspect*y)) }), usualNoise), aspect)
}

// speckled combines a mat with round blobs of variance 1.
func (m Mat) speckled(combine func(fibres, blob float64) float64) raster.Source {
	const sigma = 1.5
	blobs := blurred(m.noise(), sigma, sigma)
	return m.Camera(mapped(m.plain(), func(x, y int, v float64) float64 { return combine(v, 2*math.SqrtPi*sigma*float64(blobs.At(x, y))) }), usualNoise)
}
