package measure

import (
	"image"
	"maps"
	"math"
	"math/cmplx"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

// Relative holds the statistics of the votes' angles less those of [Options].Reference.
type Relative struct {
	// Mean, Order and Histogram are as in a Summary. A mean of 0 is along the reference.
	Mean, Order float64
	Histogram   []float64
	// ByDistance has the zones that hold votes, nearest or innermost first.
	ByDistance []Zone
}

// Zone is the votes within a range of distances.
type Zone struct {
	// From and To are in pixel widths, and negative inside an outline.
	From, To float64
	// Share is its part of the region's votes.
	Mean, Order, Share float64
}

// zoneOf returns the ends of a distance's zone. They are 16 pixels apart up to 64, and then two to an octave.
func zoneOf(distance float64) (from, to float64) {
	_, exponent := math.Frexp(distance)
	width := max(16, math.Ldexp(1, exponent-2))
	if from = math.Floor(math.Abs(distance)/width) * width; distance < 0 {
		from = -from - width
	}
	return from, from + width
}

// turnNodes takes the reference's direction from a row of nodes, which starts at a node of the picture with square pixels.
// Those on an outline would vote for the outline itself, and are given to no region.
func (g *gatherer) turnNodes(planes raster.Rows, classes []int32, from image.Point, scale int) {
	recipe := scaleRecipes[scale]
	across, down := float64(recipe.spacing)*g.stretch[0], float64(recipe.spacing)*g.stretch[1]
	clearance := 2 * recipe.correlationLength * g.stretch[0]
	x, y := planes.Row(realPlane), planes.Row(imaginaryPlane)
	for i, class := range classes {
		if class == 0 {
			continue
		}
		at := g.reference.at(float64(from.X+i)*across, float64(from.Y)*down)
		length := math.Sqrt(dot(at.doubled, at.doubled))
		if !(math.Abs(at.distance) > clearance && length > 1e-3) {
			classes[i] = 0
			continue
		}
		z := scaled(complex(float64(x[i]), float64(y[i]))*cmplx.Conj(at.doubled), 1/length)
		x[i], y[i] = float32(real(z)), float32(imag(z))
	}
}

// describeRelative returns nil if there are no votes.
func describeRelative(p *poll, setup Setup) *Relative {
	votes, ok := p.weigh()
	if !ok {
		return nil
	}
	mean := votes.harmonics[0]
	r := &Relative{Mean: meanOf(mean), Order: min(1, cmplx.Abs(mean)), Histogram: slices.Clone(votes.share[:])}
	stretch := [2]float64{1, 1}
	if !setup.mapVotes() {
		stretch = setup.stretch()
	}
	type sums struct {
		votes     float64
		resultant complex128
	}
	zones, total := map[[2]float64]sums{}, 0.0
	for i := range p.probes.list {
		q := &p.probes.list[i]
		weight, step := float64(p.weights[q.level]), float64(p.probeStep)
		_, distance := setup.Reference.At((step*(float64(q.column)+0.5)-0.5)*stretch[0], (step*(float64(q.row)+0.5)-0.5)*stretch[1])
		from, to := zoneOf(distance)
		resultant := complex128(q.resultant)
		if resultant == 0 {
			resultant = scaled(votes.centre[q.bin], float64(q.votes))
		}
		if vote, zone := weight*float64(q.votes), zones[[2]float64{from, to}]; vote > 0 {
			zones[[2]float64{from, to}], total = sums{zone.votes + vote, zone.resultant + scaled(resultant, weight)}, total+vote
		}
	}
	for _, ends := range slices.SortedFunc(maps.Keys(zones), func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) }) {
		mean := scaled(zones[ends].resultant, 1/zones[ends].votes)
		r.ByDistance = append(r.ByDistance, Zone{ends[0], ends[1], meanOf(mean), min(1, cmplx.Abs(mean)), zones[ends].votes / total})
	}
	return r
}
