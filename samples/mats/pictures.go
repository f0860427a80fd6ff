package mats

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"

	"github.com/orientpipe/orientpipe/raster"
)

func wrap(i, n int) int { return (i%n + n) % n }

func painted(width, height int, at func(x, y int) float64) *raster.Plane {
	p := raster.NewPlane(width, height)
	for i := range p.Pix {
		p.Pix[i] = float32(at(i%width, i/width))
	}
	return p
}

func mapped(p *raster.Plane, change func(x, y int, v float64) float64) *raster.Plane {
	return painted(p.Width, p.Height, func(x, y int) float64 { return change(x, y, float64(p.At(x, y))) })
}

// blurred wraps round the edges. It shares no code with the filters that the scenes test.
func blurred(p *raster.Plane, across, down float64) *raster.Plane {
	for _, sigma := range []float64{across, down} { // each pass also transposes
		radius := int(4 * sigma)
		weights, total := make([]float32, 2*radius+1), float32(0)
		for i := range weights {
			weights[i] = float32(math.Exp(-float64((i-radius)*(i-radius)) / max(1e-9, 2*sigma*sigma)))
			total += weights[i]
		}
		turned, line := raster.NewPlane(p.Height, p.Width), make([]float32, p.Width+2*radius)
		for y := 0; y < p.Height && p.Width > 0; y++ {
			for i := range line {
				line[i] = p.Pix[y*p.Width+wrap(i-radius, p.Width)]
			}
			for x := range p.Width {
				var sum float32
				for i, v := range line[x:][:len(weights)] {
					sum += weights[i] * v
				}
				turned.Pix[x*p.Height+y] = sum / total
			}
		}
		p = turned
	}
	return p
}

func threshold(p *raster.Plane, level float64) *raster.Plane {
	return mapped(p, func(_, _ int, v float64) float64 {
		if v > level {
			return 255
		}
		return 0
	})
}

func eightBit(p *raster.Plane) *image.Gray {
	grey := image.NewGray(p.Info().Bounds())
	for i, v := range p.Pix {
		grey.Pix[i] = uint8(max(0, min(255, v+0.5)))
	}
	return grey
}

func rounded(p *raster.Plane) raster.Source { return raster.FromImage(eightBit(p), raster.Luma) }

// JPEG returns a picture of 0 to 255 as it comes back from a JPEG file of that quality. It is nil if no such file can hold it.
func JPEG(p *raster.Plane, quality int) raster.Source {
	var file bytes.Buffer
	if jpeg.Encode(&file, eightBit(p), &jpeg.Options{Quality: quality}) != nil {
		return nil
	}
	decoded, err := jpeg.Decode(&file)
	if err != nil {
		return nil
	}
	return raster.FromImage(decoded, raster.Luma)
}

// thinned returns the lines one pixel wide that the method of Zhang and Suen (1984) leaves of a binary picture.
func thinned(p *raster.Plane) *raster.Plane {
	ring := [8]image.Point{{0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}}
	for pass, idle := 0, 0; idle < 2; pass++ {
		idle++
		before := p
		p = mapped(before, func(x, y int, v float64) float64 {
			if v == 0 {
				return 0
			}
			set := func(i int) bool {
				return before.At(wrap(x+ring[i%8].X, before.Width), wrap(y+ring[i%8].Y, before.Height)) > 0
			}
			neighbours, rises, side := 0, 0, 4*(pass%2)
			for i := range ring {
				if set(i) {
					neighbours++
				} else if set(i + 1) {
					rises++
				}
			}
			if neighbours < 2 || neighbours > 6 || rises != 1 || set(side+2) && set(side+4) && (set(side) || set(side+6)) {
				return v
			}
			idle = 0
			return 0
		})
	}
	return p
}
