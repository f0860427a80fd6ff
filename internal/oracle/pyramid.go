package oracle

import (
	"math"
	"slices"
)

// Pyramid is the estimator of docs/method.md for sigma auto, with an inner average of 1 and square pixels.
type Pyramid struct {
	Gradient string
	Weight   float64
	Channels int
}

// Fused is what it gives at a pixel.
type Fused struct {
	// Vector is interpolated between the nodes.
	Vector          []float64
	Evidence, Sigma float64
}

// margin is more than the estimator's reach, and keeps the coarsest nodes in their places.
const margin = 176

var b3, b5 = []float64{0.25, 0.5, 0.25}, []float64{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}

// stack has a plane for each channel, and perhaps one for the sigma.
type stack []Plane

func (s stack) each(f func(Plane) Plane) (result stack) {
	for _, p := range s {
		result = append(result, f(p))
	}
	return result
}

func (s stack) at(x, y int) (c []float64) {
	for _, p := range s {
		c = append(c, p.at(x, y, 0))
	}
	return c
}

func buildStack(like Plane, planes int, value func(x, y int) []float64) stack {
	s := make(stack, planes).each(func(Plane) Plane { return like.mapped(func(float64) float64 { return 0 }) })
	for i := range like.Pix {
		for j, v := range value(i%like.Width, i/like.Width) {
			s[j].Pix[i] = v
		}
	}
	return s
}

func (p Plane) mapped(f func(float64) float64) Plane {
	return build(p.Width, p.Height, func(x, y int) float64 { return f(p.at(x, y, 0)) })
}

func (p Plane) blur3() Plane { return p.filter(b3, b3, 0) }
func (p Plane) blur5() Plane { return p.filter(b5, b5, 0) }

func (p Plane) evens() Plane {
	return build(p.Width/2, p.Height/2, func(x, y int) float64 { return p.at(2*x, 2*y, 0) })
}

func (p Plane) halve() Plane { return p.blur5().evens() }

func (p Plane) double() Plane {
	return build(2*p.Width, 2*p.Height, func(x, y int) float64 {
		return (p.at(x/2, y/2, 0) + p.at((x+1)/2, y/2, 0) + p.at(x/2, (y+1)/2, 0) + p.at((x+1)/2, (y+1)/2, 0)) / 4
	})
}

func ratio(a, b float64) float64 { return a / max(b, 1e-300) }

func unlessNaN(v, result float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return result
}

func (p Plane) coarser() Plane {
	sum := p.mapped(func(v float64) float64 { return unlessNaN(v, v) }).halve()
	weight := p.mapped(func(v float64) float64 { return unlessNaN(v, 1) }).halve()
	return build(sum.Width, sum.Height, func(x, y int) float64 {
		if weight.at(x, y, 0) < 0.45 {
			return math.NaN()
		}
		return sum.at(x, y, 0) / weight.at(x, y, 0)
	})
}

// nodes returns a picture's encoded orientations and the gradient's energy.
func (o Pyramid) nodes(picture Plane) (encoded stack, energy Plane) {
	gx, gy := picture.Gradient(o.Gradient)
	re, im, energy := Tensor(gx, gy, 0)
	re, im, energy = re.blur3().evens(), im.blur3().evens(), energy.blur3().evens()
	return buildStack(energy, o.Channels, func(x, y int) []float64 {
		return measurement(re.at(x, y, 0), im.at(x, y, 0), energy.at(x, y, 0), o.Weight, o.Channels)
	}), energy
}

// shape returns a vector at a mass of 1 and less its mean, its length, and its purity.
func shape(c []float64) (s []float64, length, purity float64) {
	if Sum(c) == 0 {
		return c, 0, 0
	}
	for _, v := range c {
		s = append(s, v/Sum(c)-1/float64(len(c)))
		length = math.Hypot(length, s[len(s)-1])
	}
	return s, length, min(1, length*length/(0.5-1/float64(len(c))))
}

// weighed returns a vector with its weight as its mass, and then that times sigma.
func weighed(c []float64, power, usual, sigma float64) (w []float64) {
	_, _, purity := shape(c)
	weight := max(1e-10, math.Pow(max(purity, 0.01), power)*math.Pow(min(1, ratio(Sum(c), usual/4)), 2))
	for _, v := range c {
		w = append(w, ratio(v, Sum(c))*weight)
	}
	return append(w, Sum(w)*sigma)
}

func (o Pyramid) fuse(own, wide, coarser stack, gate Plane, gain, veto float64) stack {
	return buildStack(gate, len(own), func(x, y int) []float64 {
		w, parent, c := wide.at(x, y)[:o.Channels], coarser.at(x, y), own.at(x, y)
		s, conflict, purity := shape(w)
		u, length, _ := shape(parent[:o.Channels])
		for j := range s {
			conflict -= s[j] * ratio(u[j], length)
		}
		if Sum(w) == 0 {
			purity = 1 - 1e-4
		}
		for j := range c {
			c[j] += parent[j] * gain * gate.at(x, y, 0) * (1 - purity) / ((1 + veto*conflict) * (1 + veto*conflict))
		}
		return c
	})
}

// coarse returns the fused vectors of a level above 0, and its energy.
func (o Pyramid) coarse(picture Plane, level int) (stack, Plane) {
	encoded, energy := o.nodes(picture)
	wide := encoded.each(Plane.blur5).each(Plane.blur5)
	own := buildStack(energy, o.Channels+1, func(x, y int) []float64 { return weighed(wide.at(x, y), 10, 0, float64(int(3)<<level)) }).each(Plane.blur5)
	if level == 3 {
		return own, energy
	}
	parents, next := o.coarse(picture.coarser(), level+1)
	here, next := energy.halve().blur5(), next.blur5()
	gate := build(here.Width, here.Height, func(x, y int) float64 {
		return math.Pow(min(1, ratio(next.at(x, y, 0), here.at(x, y, 0))/0.13), 2)
	})
	return o.fuse(own, wide, parents.each(Plane.double), gate.double(), 2, 20), energy
}

// noise returns the part of the gradient's energy at each node that white noise explains.
func (o Pyramid) noise(picture, energy Plane) Plane {
	fourth := []float64{1, -4, 6, -4, 1}
	rough := picture.filter(fourth, fourth, math.NaN()).evens()
	variance := map[string]float64{"scharr3": 0.375, "scharr5": 0.6694}[o.Gradient] // of the gradient's own smoothing
	return build(rough.Width, rough.Height, func(x, y int) float64 {
		if energy.at(x, y, 0) == 0 {
			return 0
		}
		return unlessNaN(rough.at(x, y, 0), math.Pow(rough.at(x, y, 0)/70, 2)/(4*math.Pi*variance*variance))
	})
}

// Estimate returns the result at each pixel of a noisy picture, whose gradient is 0 only where it is missing.
func (o Pyramid) Estimate(p Plane) func(x, y int) Fused {
	picture := build((p.Width+2*margin)/16*16, (p.Height+2*margin)/16*16, func(x, y int) float64 { return p.at(x-margin, y-margin, math.NaN()) })
	encoded, energy := o.nodes(picture)
	parents, next := o.coarse(picture.coarser(), 1)
	here, next, noise := energy.halve().blur5(), next.blur5(), o.noise(picture, energy).halve().blur5()
	gate := build(here.Width, here.Height, func(x, y int) float64 {
		share := ratio(noise.at(x, y, 0), here.at(x, y, 0))
		noisy, smooth := min(1, share/0.45), max(0, min(1, (ratio(next.at(x, y, 0), here.at(x, y, 0))-0.4)/0.5))
		return noisy + (1-noisy)*smooth*(0.4+1.4*smooth*max(0, 1-share/0.03))
	})
	usual := here.mapped(func(e float64) float64 { return math.Pow(e, o.Weight/2) })
	narrow := encoded.each(Plane.blur3)
	wide := narrow.each(Plane.halve)
	own := buildStack(here, o.Channels+1, func(x, y int) []float64 { return weighed(wide.at(x, y), 4, usual.at(x, y, 0), 3) })
	fused := o.fuse(own, wide, parents, gate, 12, 8).each(Plane.double)
	gate, usual = gate.double(), usual.double()
	result := buildStack(energy, o.Channels+1, func(x, y int) []float64 {
		c := fused.at(x, y)
		for j, v := range weighed(narrow.at(x, y), 4, usual.at(x, y, 0), 3) {
			c[j] += v * max(0, 1-gate.at(x, y, 0)) / 2
		}
		return c
	}).each(Plane.blur3).each(Plane.double)

	gx, gy := picture.Gradient(o.Gradient)
	coverage := support(gx, gy).blur3().evens().mapped(func(v float64) float64 { return math.Pow(v, o.Weight/2) }).blur3().double()
	strength := narrow.each(Plane.double)
	return func(x, y int) Fused {
		x, y = x+margin, y+margin
		c := result.at(x, y)
		vector := slices.Clone(c[:o.Channels])
		return Fused{vector, math.Pow(ratio(Sum(strength.at(x, y)), coverage.at(x, y, 0)), 1/o.Weight), c[o.Channels] / Sum(vector)}
	}
}
