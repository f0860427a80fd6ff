package measure

import (
	"image"
	"math"
	"math/cmplx"
)

// winding is a cell of a lattice round which the doubled angle makes a full turn. That is a defect of half that charge.
type winding struct {
	cell image.Point
	// place is x - iy in steps, so that its phase runs counter-clockwise.
	place complex128
	turns int
}

func placeOf(at image.Point) complex128 { return complex(float64(at.X), -float64(at.Y)) }

// smoothed returns the directors under a Gaussian that is cut off at a radius, both in steps.
func (l *lattice) smoothed(sigma float64, radius int) []complex64 {
	width, height := l.rect.Dx(), l.rect.Dy()
	across, both := make([]complex64, len(l.sites)), make([]complex64, len(l.sites))
	weights := make([]float32, 2*radius+1)
	for i := range weights {
		weights[i] = float32(math.Exp(-math.Pow(float64(i-radius)/sigma, 2) / 2))
	}
	for y := range height {
		for i, w := range weights {
			from, to := max(0, radius-i), min(width, width+radius-i)
			for x := y*width + from; x < y*width+to; x++ {
				z := l.sites[x+i-radius].director
				across[x] += complex(w*real(z), w*imag(z))
			}
		}
	}
	for y := range height {
		row := both[y*width:][:width]
		for i := max(0, radius-y); i < min(len(weights), height+radius-y); i++ {
			for x, z := range across[(y+i-radius)*width:][:width] {
				row[x] += complex(weights[i]*real(z), weights[i]*imag(z))
			}
		}
	}
	return both
}

// windings returns those of a smoothed field, row by row.
func (l *lattice) windings(field []complex64) (found []winding) {
	// crossing is 1 if the way from a to b passes the negative real axis counter-clockwise, and -1 if clockwise.
	crossing := func(a, b complex64) int {
		switch side := float64(real(a))*float64(imag(b)) - float64(imag(a))*float64(real(b)); {
		case imag(a) >= 0 && imag(b) < 0 && side > 0:
			return 1
		case imag(a) < 0 && imag(b) >= 0 && side < 0:
			return -1
		}
		return 0
	}
	width := l.rect.Dx()
	for y := l.rect.Min.Y; y < l.rect.Max.Y-1; y++ {
		for at, i := image.Pt(l.rect.Min.X, y), (y-l.rect.Min.Y)*width; at.X < l.rect.Max.X-1; at.X, i = at.X+1, i+1 {
			a, b, c, d := field[i], field[i+width], field[i+width+1], field[i+1] // counter-clockwise
			if turns := crossing(a, b) + crossing(b, c) + crossing(c, d) + crossing(d, a); turns != 0 {
				found = append(found, winding{at, placeOf(at) + zeroOf(complex128(a), complex128(b), complex128(c), complex128(d)), turns})
			}
		}
	}
	return found
}

// zeroOf returns where the plane through a cell's corners is 0, as a place from its top left.
func zeroOf(topLeft, bottomLeft, bottomRight, topRight complex128) complex128 {
	mean := scaled(topLeft+bottomLeft+bottomRight+topRight, 0.5)
	right, down := topRight+bottomRight-topLeft-bottomLeft, bottomLeft+bottomRight-topLeft-topRight
	cross := func(a, b complex128) float64 { return imag(cmplx.Conj(a) * b) }
	share := func(v float64) float64 {
		if v /= cross(right, down); math.IsNaN(v) {
			return 0.5
		}
		return max(0, min(1, 0.5+v))
	}
	return complex(share(cross(down, mean)), -share(cross(mean, right)))
}
