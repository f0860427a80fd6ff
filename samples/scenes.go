// Package samples makes synthetic scenes whose true orientation is known.
// The pictures in its folder are made from them.
package samples

//go:generate go run ./internal/draw .

import (
	"math"
	"math/rand/v2"

	"github.com/orientpipe/orientpipe/raster"
)

// Scene is a picture with its truth.
type Scene struct {
	Image *raster.Plane
	// Truth is the orientation in degrees, counter-clockwise from horizontal, and NaN where there is none.
	Truth *raster.Plane
}

// render calls at for every pixel.
func render(width, height int, at func(x, y float64) (value, degrees float64)) Scene {
	s := Scene{raster.NewPlane(width, height), raster.NewPlane(width, height)}
	for y := range height {
		for x := range width {
			value, degrees := at(float64(x), float64(y))
			s.Image.Row(y)[x], s.Truth.Row(y)[x] = float32(value), float32(Difference(degrees, 0))
		}
	}
	return s
}

// Difference returns a - b as orientations, in degrees in [-90, 90).
func Difference(a, b float64) float64 { return a - b - 180*math.Floor((a-b)/180+0.5) }

// axes returns the coordinates of a point along and across structures at that angle.
func axes(x, y, degrees float64) (along, across float64) {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return x*cos - y*sin, x*sin + y*cos
}

// Grating returns sine stripes between 0.1 and 0.9.
func Grating(width, height int, degrees, period float64) Scene {
	return render(width, height, func(x, y float64) (float64, float64) {
		_, across := axes(x, y, degrees)
		return 0.5 + 0.4*math.Sin(2*math.Pi*across/period+1), degrees
	})
}

// Rings returns concentric sine rings between 0.1 and 0.9, which hold every orientation equally.
func Rings(size int, period float64) Scene {
	centre := float64(size-1) / 2
	return render(size, size, func(x, y float64) (float64, float64) {
		x, y = x-centre, y-centre
		return 0.5 + 0.4*math.Cos(2*math.Pi*math.Hypot(x, y)/period), math.Atan2(x, y) * 180 / math.Pi
	})
}

// Bar returns a single untextured bar of 1 on 0. Its truth is given near its long edges.
func Bar(size int, degrees float64) Scene {
	centre, halfLength, halfWidth := float64(size-1)/2, 0.4*float64(size), 0.04*float64(size)
	edge := func(inside float64) float64 { return math.Erfc(-inside/math.Sqrt2) / 2 }
	return render(size, size, func(x, y float64) (float64, float64) {
		along, across := axes(x-centre, y-centre, degrees)
		truth := math.NaN()
		if math.Abs(along) < halfLength-2*halfWidth && math.Abs(math.Abs(across)-halfWidth) < 3 {
			truth = degrees
		}
		return edge(halfLength-math.Abs(along)) * edge(halfWidth-math.Abs(across)), truth
	})
}

// Patchwork returns square tiles of oriented texture, each at a random angle, of mean 0 and variance 1.
// A tile is a sum of waves across that angle, with random periods from 5 to 16 pixels.
func Patchwork(width, height, tile int, seed uint64) Scene {
	const waves = 12
	width, height, tile = max(0, width), max(0, height), max(1, tile)
	type texture struct {
		degrees          float64
		frequency, phase [waves]float64
	}
	random := rand.New(rand.NewPCG(seed, 1))
	columns := (width + tile - 1) / tile
	textures := make([]texture, columns*((height+tile-1)/tile))
	for i := range textures {
		t := &textures[i]
		t.degrees = 180*random.Float64() - 90
		for w := range waves {
			t.frequency[w], t.phase[w] = 2*math.Pi/(5+11*random.Float64()), 2*math.Pi*random.Float64()
		}
	}
	return render(width, height, func(x, y float64) (float64, float64) {
		t := &textures[int(y)/tile*columns+int(x)/tile]
		_, across := axes(x, y, t.degrees)
		sum := 0.0
		for w := range waves {
			sum += math.Sin(t.frequency[w]*across + t.phase[w])
		}
		return sum * math.Sqrt(2.0/waves), t.degrees
	})
}

// Crossing returns two families of thin, straight fibres of brightness 1 on 0, spacing pixels apart.
// The truth is the first family's.
func Crossing(size int, first, second, spacing float64) Scene {
	family := func(x, y, degrees float64) float64 {
		_, across := axes(x, y, degrees)
		distance := math.Remainder(across, spacing)
		return math.Exp(-distance * distance / 2)
	}
	return render(size, size, func(x, y float64) (float64, float64) {
		return max(family(x, y, first), family(x, y, second)), first
	})
}

// Noise returns white Gaussian noise of variance 1, which has no orientation.
func Noise(width, height int, seed uint64) Scene {
	return render(width, height, func(_, _ float64) (float64, float64) { return 0, math.NaN() }).WithNoise(1, seed)
}

// WithNoise returns a copy with Gaussian noise of standard deviation sd.
func (s Scene) WithNoise(sd float64, seed uint64) Scene {
	random := rand.New(rand.NewPCG(seed, 2))
	return s.mapped(func(v float32) float32 { return v + float32(sd*random.NormFloat64()) })
}

// WithHotPixels returns a copy in which that share of the pixels is raised by height.
func (s Scene) WithHotPixels(share, height float64, seed uint64) Scene {
	random := rand.New(rand.NewPCG(seed, 3))
	return s.mapped(func(v float32) float32 {
		if random.Float64() < share {
			return v + float32(height)
		}
		return v
	})
}

func (s Scene) mapped(change func(float32) float32) Scene {
	if s.Image == nil {
		return s
	}
	image := raster.NewPlane(s.Image.Width, s.Image.Height)
	for i, v := range s.Image.Pix {
		image.Pix[i] = change(v)
	}
	return Scene{image, s.Truth}
}

// MeanError returns the mean absolute error of an orientation plane, in degrees, over the pixels
// that have a truth. A pixel with no estimate counts as 45 degrees, the error of a guess.
func (s Scene) MeanError(orientation *raster.Plane) float64 {
	if s.Truth == nil {
		return math.NaN()
	}
	total, count := 0.0, 0
	for i, truth := range s.Truth.Pix {
		if math.IsNaN(float64(truth)) {
			continue
		}
		off := math.Abs(Difference(float64(orientation.At(i%s.Truth.Width, i/s.Truth.Width)), float64(truth)))
		if math.IsNaN(off) {
			off = 45
		}
		total += off
		count++
	}
	return total / float64(count)
}
