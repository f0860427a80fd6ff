package measure

import (
	"cmp"
	"math"
	"slices"
)

const (
	// modeSmoothing is the Gaussian, in degrees, that the histogram is seen through when looking for modes.
	modeSmoothing = 2.5
	// minExcess is the least share of the votes that a mode must hold above its saddle.
	minExcess = 0.02
	maxModes  = 4
)

// mode is a hill of the histogram, from bin-left to bin+right.
type mode struct {
	bin, left, right int
	// excess is the share of the votes above the saddle that leads to a higher hill.
	excess float64
}

// circle is a histogram whose ends meet.
type circle [Bins]float64

// at takes a bin that is less than a turn outside.
func (c *circle) at(bin int) float64 {
	switch {
	case bin < 0:
		return c[bin+Bins]
	case bin >= Bins:
		return c[bin-Bins]
	}
	return c[bin]
}

// findModes returns the hills that chance would not raise from so many observations, largest first.
func findModes(h *circle, observations float64) []mode {
	modes := h.hills(observations)
	if len(modes) == 1 {
		return append(modes, h.shoulder(modes[0].bin, observations)...)
	}
	return modes
}

func (c *circle) isTop(bin int) bool { return c.at(bin) > c.at(bin-1) && c.at(bin) >= c.at(bin+1) }

// shoulder returns a low hill on one flank of the only high one, if that is a family of its own.
// A long tail would be on both flanks, so it must stand well above its mirror image.
func (c *circle) shoulder(top int, observations float64) []mode {
	const leastExcess = 0.1
	var lopsided circle
	for bin, height := range c {
		lopsided[bin] = max(0, height-c.at(2*top-bin))
	}
	hills := lopsided.hills(observations)
	if len(hills) == 0 || hills[0].excess < max(leastExcess, 3/math.Sqrt(observations)) {
		return nil
	}
	hill := hills[0]
	for distance := 0; lopsided.at(hill.bin+distance) > lopsided[hill.bin]*3/4 || lopsided.at(hill.bin-distance) > lopsided[hill.bin]*3/4; distance++ {
		for _, d := range []int{distance, -distance} {
			if bin := (hill.bin + d + Bins) % Bins; c.isTop(bin) && lopsided[bin] > lopsided[hill.bin]*3/4 {
				return []mode{{bin, hill.left + d, hill.right - d, hill.excess}}
			}
		}
	}
	return nil
}

func (c *circle) hills(observations float64) []mode {
	var modes []mode
	for bin := range c {
		if c[bin] < minExcess/Bins || !c.isTop(bin) {
			continue
		}
		leftSaddle, left := c.saddle(bin, -1)
		rightSaddle, right := c.saddle(bin, 1)
		saddle := max(leftSaddle, rightSaddle)
		m := mode{bin: bin}
		for m.left < left && c.at(bin-m.left-1) > saddle {
			m.left++
		}
		for m.right < right && c.at(bin+m.right+1) > saddle {
			m.right++
		}
		for d := -m.left; d <= m.right; d++ {
			m.excess += c.at(bin+d) - saddle
		}
		chance := math.Sqrt(saddle * float64(m.left+m.right+1) / observations)
		highest := left == Bins
		if m.excess >= minExcess && (highest || m.excess >= 2*chance) {
			modes = append(modes, m)
		}
	}
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Compare(b.excess, a.excess) })
	return modes[:min(len(modes), maxModes)]
}

// saddle walks from a hilltop until it meets higher ground, and returns the lowest point on the way
// and the steps taken: Bins from the highest hill. Of equal hills, the one in the lower bin is the higher.
func (c *circle) saddle(top, direction int) (lowest float64, steps int) {
	// No height is negative, so their bits are in the same order, and quicker to compare.
	height := math.Float64bits(c[top])
	least, bin := height, top
	for steps = 1; steps < Bins; steps++ {
		if bin += direction; uint(bin) >= Bins {
			bin -= direction * Bins
		}
		here := math.Float64bits(c[bin])
		if here >= height && (here > height || bin < top) {
			break
		}
		least = min(least, here)
	}
	return math.Float64frombits(least), steps
}

const smoothingRadius = int(4 * modeSmoothing)

var smoothingWeights = func() (weights [2*smoothingRadius + 1]float64) {
	for i := range weights {
		d := i - smoothingRadius
		weights[i] = math.Exp(-float64(d*d)/(2*modeSmoothing*modeSmoothing)) / (modeSmoothing * math.Sqrt2 * math.SqrtPi)
	}
	return weights
}()

func smooth(c *circle) (out circle) {
	var unrolled [Bins + 2*smoothingRadius]float64
	for i := range unrolled {
		unrolled[i] = c.at(i - smoothingRadius)
	}
	for bin := range out {
		near, sum := (*[len(smoothingWeights)]float64)(unrolled[bin:]), 0.0
		for i, weight := range smoothingWeights[:smoothingRadius] {
			sum += weight * (near[i] + near[2*smoothingRadius-i])
		}
		out[bin] = sum + smoothingWeights[smoothingRadius]*near[smoothingRadius]
	}
	return out
}
