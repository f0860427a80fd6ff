package oracle

import "math"

// Plane is a float64 picture.
type Plane struct {
	Width, Height int
	Pix           []float64
}

// Widen copies float32 samples to a Plane.
func Widen(width, height int, samples []float32) Plane {
	return build(width, height, func(x, y int) float64 { return float64(samples[y*width+x]) })
}

func build(width, height int, value func(x, y int) float64) Plane {
	p := Plane{width, height, make([]float64, width*height)}
	for i := range p.Pix {
		p.Pix[i] = value(i%width, i/width)
	}
	return p
}

func (p Plane) at(x, y int, outside float64) float64 {
	if x < 0 || y < 0 || x >= p.Width || y >= p.Height {
		return outside
	}
	return p.Pix[y*p.Width+x]
}

func (p Plane) filter(across, down []float64, outside float64) Plane {
	pass := func(p Plane, weights []float64, dx, dy int) Plane {
		return build(p.Width, p.Height, func(x, y int) (sum float64) {
			for i, w := range weights {
				d := i - len(weights)/2
				sum += w * p.at(x+d*dx, y+d*dy, outside)
			}
			return sum
		})
	}
	return pass(pass(p, across, 1, 0), down, 0, 1)
}

// Blur is a Gaussian cut at 4 sigma, with the given value beyond the edges.
func (p Plane) Blur(sigma, outside float64) Plane {
	if sigma == 0 {
		return p
	}
	var weights []float64
	for d := -math.Ceil(4 * sigma); d <= math.Ceil(4*sigma); d++ {
		weights = append(weights, math.Exp(-d*d/(2*sigma*sigma)))
	}
	total := Sum(weights)
	for i := range weights {
		weights[i] /= total
	}
	return p.filter(weights, weights, outside)
}

// Gradient is 0 where the stencil touches NaN or the outside.
func (p Plane) Gradient(name string) (gx, gy Plane) {
	derivative, smoothing := []float64{-0.5, 0, 0.5}, []float64{3.0 / 16, 10.0 / 16, 3.0 / 16}
	if name == "scharr5" {
		derivative, smoothing = []float64{-0.0836, -0.3327, 0, 0.3327, 0.0836}, []float64{0.0233, 0.2415, 0.4704, 0.2415, 0.0233}
	}
	gx, gy = p.filter(derivative, smoothing, math.NaN()), p.filter(smoothing, derivative, math.NaN())
	for i, v := range gx.Pix {
		if math.IsNaN(v) {
			gx.Pix[i], gy.Pix[i] = 0, 0
		}
	}
	return gx, gy
}

// Tensor returns the structure tensor's Jyy - Jxx, 2 Jxy and trace.
func Tensor(gx, gy Plane, sigma float64) (re, im, trace Plane) {
	product := func(f func(x, y float64) float64) Plane {
		return build(gx.Width, gx.Height, func(x, y int) float64 { return f(gx.at(x, y, 0), gy.at(x, y, 0)) }).Blur(sigma, 0)
	}
	return product(func(x, y float64) float64 { return y*y - x*x }),
		product(func(x, y float64) float64 { return 2 * x * y }),
		product(func(x, y float64) float64 { return x*x + y*y })
}

// Channels returns the averaged channel vector of every pixel.
func Channels(gx, gy Plane, inner, weight float64, n int, sigma float64) [][]float64 {
	re, im, energy := Tensor(gx, gy, inner)
	vectors := make([][]float64, len(re.Pix))
	for i := range vectors {
		vectors[i] = measurement(re.Pix[i], im.Pix[i], energy.Pix[i], weight, n)
	}
	for j := range n {
		plane := build(gx.Width, gx.Height, func(x, y int) float64 { return vectors[y*gx.Width+x][j] })
		for i, v := range plane.Blur(sigma, 0).Pix {
			vectors[i][j] = v
		}
	}
	return vectors
}

// measurement encodes an averaged squared gradient.
func measurement(re, im, energy, weight float64, n int) []float64 {
	c, z := Encode(math.Atan2(im, re)*float64(n)/(2*math.Pi), n), math.Hypot(re, im)
	for j := range c {
		c[j] *= math.Pow(z, weight/2) * z / max(energy, math.SmallestNonzeroFloat64)
	}
	return c
}

// Rotate turns the plane counter-clockwise with Lanczos-3. It is NaN where the stencil leaves it.
func (p Plane) Rotate(degrees float64) Plane {
	lanczos := func(d float64) float64 {
		if d == 0 {
			return 1
		}
		return math.Sin(math.Pi*d) / (math.Pi * d) * math.Sin(math.Pi*d/3) / (math.Pi * d / 3)
	}
	cx, cy := float64(p.Width-1)/2, float64(p.Height-1)/2
	return build(p.Width, p.Height, func(x, y int) float64 {
		// With y up, the pixel comes from the same radius at a smaller angle.
		radius := math.Hypot(float64(x)-cx, cy-float64(y))
		angle := math.Atan2(cy-float64(y), float64(x)-cx) - degrees*math.Pi/180
		sx, sy := cx+radius*math.Cos(angle), cy-radius*math.Sin(angle)
		sum, total := 0.0, 0.0
		for v := math.Floor(sy) - 2; v <= math.Floor(sy)+3; v++ {
			for u := math.Floor(sx) - 2; u <= math.Floor(sx)+3; u++ {
				w := lanczos(u-sx) * lanczos(v-sy)
				sum, total = sum+w*p.at(int(u), int(v), math.NaN()), total+w
			}
		}
		return sum / total
	})
}

// Coverage returns the mass that a gradient of 1 would have at every pixel, for a noisy picture, whose own is 0 only where it is missing.
func Coverage(gx, gy Plane, inner, weight, sigma float64) Plane {
	return support(gx, gy).Blur(inner, 0).mapped(func(v float64) float64 { return math.Pow(v, weight/2) }).Blur(sigma, 0)
}

func support(gx, gy Plane) Plane {
	return build(gx.Width, gx.Height, func(x, y int) float64 {
		if gx.at(x, y, 0) == 0 && gy.at(x, y, 0) == 0 {
			return 0
		}
		return 1
	})
}
