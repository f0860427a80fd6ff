package measure

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

const (
	maxFitRounds = 25
	// The fit has settled when a step moves no share or doubled angle by more than this.
	fitTolerance = 1e-4
	// maxResultant stops a component from collapsing on one bin. It is a spread of 0.1 degrees.
	maxResultant = 1 - 6.1e-6
)

// component is an axial von Mises distribution, exp(κ·cos 2(angle - centre)), and its share of the votes.
type component struct {
	share float64
	// resultant is its mean doubled angle, whose length fixes κ.
	resultant complex128
}

// fitPeaks fits one component to each mode of the histogram, over a uniform floor, by expectation
// maximisation. It returns them in order of share.
func fitPeaks(d *distribution, observations float64) []Peak {
	smoothed := new(smooth((*circle)(&d.share)))
	modes := findModes(smoothed, observations)
	if len(modes) == 0 {
		return nil
	}
	components, constraints := startComponents(d, modes, slices.Min(smoothed[:])), newConstraints(d, modes)
	for range maxFitRounds {
		var before [2][maxModes]component
		for i := range before {
			copy(before[i][:], components)
			improve(d, components, constraints)
		}
		extrapolate(components, before)
		if improve(d, components, constraints) < fitTolerance {
			break
		}
	}
	var peaks []Peak
	for i, c := range components {
		if c.share >= minExcess {
			spread := math.Sqrt(-2*math.Log(min(cmplx.Abs(c.resultant), maxResultant))) * (90 / math.Pi)
			peaks = append(peaks, Peak{Angle: onTop(d, smoothed, modes[i], halved(c.resultant)), Share: c.share, Spread: spread})
		}
	}
	slices.SortStableFunc(peaks, func(a, b Peak) int { return cmp.Compare(b.Share, a.Share) })
	return peaks
}

// onTop returns a fitted centre if it is on its hill's top, where it is the more precise, and otherwise the mode.
// A lopsided hill draws the fit down one side.
func onTop(d *distribution, smoothed *circle, m mode, centre float64) float64 {
	const top = 0.9
	if mode := halved(d.centre[m.bin]); math.Abs(wrap(centre-mode)) > 1 && math.Abs(smoothed.at(int(centre+90))/smoothed[m.bin]-1) > 1-top {
		return mode
	}
	return centre
}

// startComponents gives each mode the votes above the floor that lie nearest to it.
func startComponents(d *distribution, modes []mode, floor float64) []component {
	components := make([]component, len(modes))
	for bin, z := range &d.centre {
		nearest := 0
		for i, m := range modes {
			if dot(z, d.centre[m.bin]) > dot(z, d.centre[modes[nearest].bin]) {
				nearest = i
			}
		}
		votes := max(0, d.share[bin]-floor)
		components[nearest].share += votes
		components[nearest].resultant += scaled(z, votes)
	}
	var total float64
	for _, c := range components {
		total += c.share
	}
	for i := range components {
		c := &components[i]
		if c.share > 0 {
			c.resultant = scaled(c.resultant, 1/c.share)
		}
		c.share *= min(1, 0.98/total) // a floor that starts at 0 stays there
	}
	return components
}

// extrapolate carries the last two steps on, since expectation maximisation alone creeps where a broad peak
// and the floor explain the same votes. It is the SQUAREM extrapolation, with its stride bounded.
func extrapolate(components []component, before [2][maxModes]component) {
	// mix returns a weighted sum of component i's three latest values.
	mix := func(i int, a, b, c float64) component {
		x, y, z := before[0][i], before[1][i], components[i]
		return component{a*x.share + b*y.share + c*z.share, scaled(x.resultant, a) + scaled(y.resultant, b) + scaled(z.resultant, c)}
	}
	var steps, bends float64
	for i := range components {
		step, bend := mix(i, -1, 1, 0), mix(i, 1, -2, 1)
		steps += step.share*step.share + dot(step.resultant, step.resultant)
		bends += bend.share*bend.share + dot(bend.resultant, bend.resultant)
	}
	const maxStride = 16
	for stride := min(maxStride, math.Sqrt(steps/bends)); stride > 1; stride /= 2 {
		var next [maxModes]component
		floor, sound := 1.0, true
		for i, c := range components {
			next[i] = mix(i, (1-stride)*(1-stride), 2*stride*(1-stride), stride*stride)
			floor -= next[i].share
			// An extrapolation may not more than halve a share or a variance.
			sound = sound && next[i].share >= c.share/2 && 1-cmplx.Abs(next[i].resultant) >= (1-cmplx.Abs(c.resultant))/2
		}
		if sound && floor > 0 {
			copy(components, next[:])
			return
		}
	}
}

// improve takes one step of expectation maximisation, and returns the largest change.
func improve(d *distribution, components []component, constraints []constraint) (change float64) {
	floor := 1.0
	var density [maxModes][paddedBins]float32
	for i, c := range components {
		length := cmplx.Abs(c.resultant)
		kappa := concentration(min(length, maxResultant))
		i0, _ := scaledBessel(kappa)
		pull := scaled(c.resultant, kappa/max(length, math.SmallestNonzeroFloat32)) // κ·exp(2i·centre)
		logHeight := math.Log(c.share/i0) - kappa
		for bin, z := range &d.centre {
			density[i][bin] = float32(logHeight + dot(pull, z))
		}
		exponentiate.Run(&densityArgs{density[i][:]}, Bins)
		floor -= c.share
	}
	floor = max(floor, 1e-12)
	var perDensity [Bins]float64
	for bin, share := range &d.share {
		total := floor
		for i := range components {
			total += float64(density[i][bin])
		}
		perDensity[bin] = share / total
	}
	var next [maxModes]component
	for i := range components {
		var sum component
		for bin, z := range &d.centre {
			votes := float64(density[i][bin]) * perDensity[bin]
			sum = component{sum.share + votes, sum.resultant + scaled(z, votes)}
		}
		next[i] = sum
	}
	for i, c := range components {
		if next[i].share > 0 {
			next[i].resultant = constraints[i].apply(scaled(next[i].resultant, 1/next[i].share))
		}
		change = max(change, math.Abs(next[i].share-c.share), cmplx.Abs(next[i].resultant-c.resultant))
		components[i] = next[i]
	}
	return change
}

const paddedBins = (Bins + kernel.Block - 1) / kernel.Block * kernel.Block

type densityArgs struct{ values []float32 }

var exponentiate = kernel.Define("exponentiate", func(k *kernel.Builder, a *densityArgs) {
	const negligible = -40
	exponent := k.Load(&a.values)
	k.Store(&a.values, exponent.Above(negligible).OrZero(exponent.Clamp(negligible, -negligible).Exp()))
})
