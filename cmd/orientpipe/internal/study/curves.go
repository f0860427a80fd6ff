package study

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/measure"
)

// CurveKind is something that a page has at many angles or distances.
type CurveKind int

const (
	// RelativeShares is the histogram against the reference, in percent for each 5 degrees.
	RelativeShares CurveKind = iota
	// RelativeByDistance is the mean of cos 2a over the relative angles a: 1 along the reference, and -1 across it.
	RelativeByDistance
	// CorrelationByDistance is the correlation.
	CorrelationByDistance
)

// Curve names one. Physical says that its distances are in micrometres.
type Curve struct {
	Kind     CurveKind
	Physical bool
}

type curveKey struct {
	roseKey
	Curve
}

// curveSums holds the points of some pages by bin.
type curveSums map[int]struct{ x, y, weight float64 }

func (c curveSums) add(bin int, x, y, weight float64) {
	p := c[bin]
	p.x, p.y, p.weight = p.x+weight*x, p.y+weight*y, p.weight+weight
	c[bin] = p
}

// distanceBin has five bins to each factor of e, since pages differ in their distances.
func distanceBin(distance float64) int {
	const positive = 1000
	return int(math.Copysign(positive+math.Round(5*math.Log(math.Abs(distance))), distance))
}

func (s *Study) addCurves(key roseKey, page *Page) {
	unit := cmp.Or(page.PixelSize, 1)
	add := func(kind CurveKind, own curveSums) {
		key := curveKey{key, Curve{kind, kind != RelativeShares && page.PixelSize > 0}}
		if len(own) > 0 && s.curves[key] == nil {
			s.curves[key] = curveSums{}
		}
		for bin, p := range own {
			s.curves[key].add(bin, p.x/p.weight, p.y/p.weight, 1)
		}
	}
	shares, zones, lags := curveSums{}, curveSums{}, curveSums{}
	for bin, share := range SharesOf(RelativeHistograms(page.Regions)).Normalised() {
		shares.add(bin, (float64(bin)+0.5)*180/float64(len(Shares{}))-90, 100*share, 1)
	}
	for _, r := range page.Regions {
		for _, z := range cmp.Or(r.Relative, new(measure.Relative)).ByDistance {
			const leastShare = 0.002 // less is a few stray votes in a corner
			if middle := unit * (z.From + z.To) / 2; z.Share > leastShare {
				zones.add(distanceBin(middle), middle, real(axis(z.Order, z.Mean)), z.Share*float64(r.Pixels))
			}
		}
	}
	for _, lag := range page.Lags {
		lags.add(distanceBin(unit*lag.Distance), unit*lag.Distance, lag.Correlation, 1)
	}
	add(RelativeShares, shares)
	add(RelativeByDistance, zones)
	add(CorrelationByDistance, lags)
}

// Curve returns the mean over a sample's pages, or nothing if none has that curve.
func (a *Analysis) Curve(sample *Sample, curve Curve) (x, y []float64) {
	sum, seen := curveSums{}, map[layer]bool{}
	for _, unit := range sample.Units {
		for _, im := range unit.images {
			if seen[im.layer] {
				continue
			}
			seen[im.layer] = true
			for bin, p := range a.study.curves[curveKey{roseKey{im.Group, im.layer}, curve}] {
				sum.add(bin, p.x/p.weight, p.y/p.weight, p.weight)
			}
		}
	}
	for _, bin := range slices.Sorted(maps.Keys(sum)) {
		x, y = append(x, sum[bin].x/sum[bin].weight), append(y, sum[bin].y/sum[bin].weight)
	}
	return x, y
}
