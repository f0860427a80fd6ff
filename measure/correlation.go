package measure

import (
	"image"
	"math"
	"math/cmplx"

	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/raster"
)

// Lag says how alike the orientations are at one distance.
type Lag struct {
	// Distance is in pixel widths.
	Distance float64
	// Correlation is the mean of cos 2(a - b) over the pairs of places: 1 if they are parallel, and 0 if unrelated.
	Correlation float64
	// Excess is the same, scaled so that 0 is what an overall alignment leaves at any distance. It is NaN if that is nearly all.
	Excess float64
}

// Correlate returns the field's correlation at rising distances, up to half its size: the rows of the command's NAME.correlation.csv.
func Correlate(field *raster.Field) ([]Lag, error) {
	return accumulate[Lag](Correlation, field, Options{})
}

// CorrelationLength returns the distance at which the excess first falls to 1/e, or NaN if it does not.
func CorrelationLength(lags []Lag) float64 {
	before := Lag{Excess: 1}
	for _, lag := range lags {
		if lag.Excess <= 1/math.E {
			return before.Distance + (lag.Distance-before.Distance)*(before.Excess-1/math.E)/(before.Excess-lag.Excess)
		}
		before = lag
	}
	return math.NaN()
}

// Correlation is the measure whose records are a [Lag] for each distance. It needs no margin, since it keeps a lattice of the whole field.
var Correlation = register(Kind{
	Name: "correlation", Summary: "how alignment decays with distance, and over what length", Start: newCorrelator, UsesSecond: never,
	Columns: []Column{
		numberColumn("distance", number.Fixed, 2, func(l Lag) float64 { return l.Distance }),
		numberColumn("correlation", number.Fixed, 4, func(l Lag) float64 { return l.Correlation }),
		numberColumn("excess", number.Fixed, 4, func(l Lag) float64 { return l.Excess }),
	},
})

func never(Setup) bool { return false }

type correlator struct {
	lattice
	area   image.Rectangle
	aspect float64
}

func newCorrelator(setup Setup, area image.Rectangle) Accumulator {
	const mostSites = 1 << 19
	stretch := setup.stretch()
	side := max(2, math.Ceil(math.Sqrt(float64(setup.Bounds.Dx())*float64(setup.Bounds.Dy())/stretch[0]/stretch[1]/mostSites)))
	return &correlator{newLattice(setup, area, side), area, setup.aspect()}
}

func (c *correlator) Needs() image.Rectangle { return c.area }
func (c *correlator) Add(run raster.Run)     { c.add(run) }
func (c *correlator) Finish() error          { return nil }

func (c *correlator) Merge(other Accumulator) {
	band := other.(*correlator)
	for at := band.rect.Min; band.sites != nil && at.Y < band.rect.Max.Y; at.Y++ {
		c.allocate()
		copy(c.sites[c.index(at):], band.sites[band.index(at):][:band.rect.Dx()])
	}
}

// weighted is a site's doubled angle times its weight, and that weight.
type weighted struct{ x, y, weight float32 }

// weigh lets all structure count alike, and the background hardly at all. It returns how many sites count, and their order.
func (c *correlator) weigh() (sites []weighted, count int, order float64) {
	var sum, squares, total float64
	for _, s := range c.sites {
		sum, squares = sum+float64(s.evidence), squares+float64(s.evidence)*float64(s.evidence)
	}
	var mean complex128
	sites = make([]weighted, len(c.sites))
	for i, s := range c.sites {
		strength := min(1, float64(s.evidence)*sum/squares)
		if z := scaled(complex128(s.director), strength*strength); dot(z, z) > 0 {
			weight := math.Sqrt(dot(z, z))
			sites[i], count, mean, total = weighted{float32(real(z)), float32(imag(z)), float32(weight)}, count+1, mean+z, total+weight
		}
	}
	return sites, count, cmplx.Abs(mean) / total
}

func (c *correlator) Records() (lags []any) {
	const (
		directions, growth = 12, 1.12
		// Pairs start from about so many sites, and a distance needs so much weight of them.
		starts, leastWeight = 1 << 14, 4
		// Chance gives a field of a few domains this much squared order, which is no overall alignment.
		chanceOrder, mostOverall = 0.05, 0.9
	)
	sites, count, order := c.weigh()
	overall := max(0, order*order-chanceOrder) / (1 - chanceOrder)
	across, down := float64(c.step.X), float64(c.step.Y)*c.aspect
	stride := max(1, int(math.Sqrt(float64(count)/starts)))
	furthest := max(across*float64(c.rect.Dx()), down*float64(c.rect.Dy())) / 2
	for r := across; count > 0 && r <= furthest; r = max(r*growth, r+across) {
		var alike, weight, distance float64
		for i := range directions {
			sin, cos := math.Sincos(math.Pi * float64(i) / directions)
			offset := image.Pt(int(math.Round(r*cos/across)), int(math.Round(r*sin/down)))
			a, w := c.sumPairs(sites, offset, stride)
			alike, weight, distance = alike+a, weight+w, distance+w*math.Hypot(float64(offset.X)*across, float64(offset.Y)*down)
		}
		if lag := (Lag{distance / weight, alike / weight, math.NaN()}); weight >= leastWeight {
			if overall < mostOverall {
				lag.Excess = (lag.Correlation - overall) / (1 - overall)
			}
			lags = append(lags, lag)
		}
	}
	return lags
}

// sumPairs pairs every stride-th site of every stride-th row with the one at an offset.
func (c *correlator) sumPairs(sites []weighted, offset image.Point, stride int) (alike, weight float64) {
	from := c.rect.Intersect(c.rect.Sub(offset))
	for at := from.Min; at.Y < from.Max.Y; at.Y += stride {
		first, second := sites[c.index(at):][:from.Dx()], sites[c.index(at.Add(offset)):][:from.Dx()]
		var a, w float32
		for i := 0; i < len(first); i += stride {
			a, w = a+(first[i].x*second[i].x+first[i].y*second[i].y), w+first[i].weight*second[i].weight
		}
		alike, weight = alike+float64(a), weight+float64(w)
	}
	return alike, weight
}
