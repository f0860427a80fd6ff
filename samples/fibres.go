package samples

import (
	"math"
	"math/rand/v2"
)

// Fibres returns a mat of thin fibres of up to brightness 1 on 0, like stained collagen.
// They wave by up to sway degrees about a mean direction. The truth is given on the fibres.
func Fibres(width, height, count int, degrees, sway float64, seed uint64) Scene {
	s := render(width, height, func(_, _ float64) (float64, float64) { return 0, math.NaN() })
	random := rand.New(rand.NewPCG(seed, 4))
	// Neighbouring fibres follow one smooth field of directions.
	var waves [3]struct{ x, y, phase float64 }
	for i := range waves {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		frequency := 2 * math.Pi / (160 + 240*random.Float64())
		waves[i].x, waves[i].y, waves[i].phase = frequency*cos, frequency*sin, 2*math.Pi*random.Float64()
	}
	direction := func(x, y float64) float64 {
		sum := 0.0
		for _, w := range waves {
			sum += math.Sin(w.x*x + w.y*y + w.phase)
		}
		return degrees + sway*sum/float64(len(waves))
	}
	const stride, overhang = 0.5, 60
	for range count {
		x, y := random.Float64()*float64(width+2*overhang)-overhang, random.Float64()*float64(height+2*overhang)-overhang
		length, thickness, brightness := 60+140*random.Float64(), 0.9+0.7*random.Float64(), 0.35+0.65*random.Float64()
		skew, heading := 0.06*sway*random.NormFloat64(), float64(1-2*random.IntN(2))
		for travelled := 0.0; travelled < length; travelled += stride {
			angle := direction(x, y) + skew
			fade := min(1, travelled/15, (length-travelled)/15)
			s.stamp(x, y, thickness, brightness*fade, angle)
			sin, cos := math.Sincos(angle * math.Pi / 180)
			x, y = x+heading*stride*cos, y-heading*stride*sin
		}
	}
	return s
}

// stamp draws a Gaussian spot where it is brighter than what is there.
func (s Scene) stamp(cx, cy, sigma, brightness, degrees float64) {
	reach := 4 * sigma
	for y := max(0, int(cy-reach)); y < min(s.Image.Height, int(cy+reach)+2); y++ {
		for x := max(0, int(cx-reach)); x < min(s.Image.Width, int(cx+reach)+2); x++ {
			dx, dy := float64(x)-cx, float64(y)-cy
			v := float32(brightness * math.Exp(-(dx*dx+dy*dy)/(2*sigma*sigma)))
			if v > s.Image.Row(y)[x] {
				s.Image.Row(y)[x] = v
				if v > 0.2 {
					s.Truth.Row(y)[x] = float32(Difference(degrees, 0))
				}
			}
		}
	}
}

// Over returns s drawn over a scene of the same size: each pixel comes from the brighter.
func (s Scene) Over(other Scene) Scene {
	if s.Image == nil {
		return other
	}
	return render(s.Image.Width, s.Image.Height, func(x, y float64) (float64, float64) {
		top, column, row := s, int(x), int(y)
		if other.Image.At(column, row) > s.Image.At(column, row) {
			top = other
		}
		return float64(top.Image.At(column, row)), float64(top.Truth.At(column, row))
	})
}
