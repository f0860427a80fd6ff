package study

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/measure"
)

// Measure is a number by which groups are compared.
type Measure struct {
	// Name is its column in summary.csv, and Label says what it is on an axis.
	Name, Label string
	// Axial says that it is an angle, which Of gives as order·exp(2i·angle). Otherwise Of's value is real.
	Axial bool
	// Share says that it runs from 0 to 1.
	Share bool
	// Of returns a region's value, or NaN.
	Of func(p *Page, r *measure.Summary) complex128
}

// The places of the measures that the sentences are about.
const (
	Order = iota
	Anisotropy
	Direction
)

// The columns of summary.csv that are about a whole page.
const (
	LengthPixels               = "correlation_length"
	LengthMicrons              = "correlation_length_um"
	DefectCount                = "defects"
	DefectsPerMegapixel        = "defects_per_megapixel"
	DefectsPerSquareMillimetre = "defects_per_mm2"
)

// Measures lists all that are compared. Those after Direction are left out of a study that lacks them, and Direction of one of volumes.
var Measures = []Measure{
	Order:      {"order", "Order (0 isotropic, 1 parallel)", false, true, func(_ *Page, r *measure.Summary) complex128 { return complex(r.Order, 0) }},
	Anisotropy: {"anisotropy", "Anisotropy", false, true, func(_ *Page, r *measure.Summary) complex128 { return complex(r.Anisotropy, 0) }},
	Direction:  {"mean_deg", "Mean direction (degrees)", true, false, func(_ *Page, r *measure.Summary) complex128 { return axis(r.Order, r.Mean) }},
	{"relative_order", "Relative order", false, true, ofRelative(func(r *measure.Relative) complex128 { return complex(r.Order, 0) })},
	{"relative_deg", "Relative angle (degrees)", true, false, ofRelative(func(r *measure.Relative) complex128 { return axis(r.Order, r.Mean) })},
	{"elongation", "Elongation", false, false, ofCell(func(r *measure.Summary) complex128 { return complex(r.Shape.Elongation, 0) })},
	{"fibre_to_shape_deg", "Angle of fibres to shape (degrees)", true, false, ofCell(func(r *measure.Summary) complex128 { return axis(r.Order, r.ToShape()) })},
	ofPage(LengthMicrons, "Correlation length (µm)", true), ofPage(LengthPixels, "Correlation length (pixels)", false),
	ofPage(DefectsPerSquareMillimetre, "Defect density (per mm²)", true), ofPage(DefectsPerMegapixel, "Defect density (per megapixel)", false),
	{Name: Azimuth, Label: "Azimuth (degrees)", Axial: true, Of: onlyOfVolumes},
	{Name: AlongZ, Label: "Share along z (azz)", Share: true, Of: onlyOfVolumes},
	{Name: Planarity, Label: "Planarity", Share: true, Of: onlyOfVolumes},
}

// The columns that only volumes have.
const (
	Azimuth   = "azimuth_deg"
	AlongZ    = "azz"
	Planarity = "planarity"
)

func onlyOfVolumes(*Page, *measure.Summary) complex128 { return cmplx.NaN() }

func ofRelative(value func(*measure.Relative) complex128) func(*Page, *measure.Summary) complex128 {
	return func(_ *Page, r *measure.Summary) complex128 {
		if r.Relative == nil {
			return cmplx.NaN()
		}
		return value(r.Relative)
	}
}

// ofCell passes over a mask that only says where the sample is, whose shape means nothing.
func ofCell(value func(*measure.Summary) complex128) func(*Page, *measure.Summary) complex128 {
	return func(p *Page, r *measure.Summary) complex128 {
		if r.Shape == nil || len(p.Regions) == 1 && r.Name == "" {
			return cmplx.NaN()
		}
		return value(r)
	}
}

// ofPage compares in pixels only the pages that have no real units.
func ofPage(column, label string, physical bool) Measure {
	return Measure{Name: column, Label: label, Of: func(p *Page, _ *measure.Summary) complex128 {
		if v, found := p.Whole[column]; found && physical == (p.PixelSize > 0) {
			return complex(v, 0)
		}
		return cmplx.NaN()
	}}
}

func axis(order, degrees float64) complex128 {
	if math.IsNaN(degrees) { // there is no lean, or none to be trusted
		return complex(0*order, 0)
	}
	return cmplx.Rect(order, degrees*math.Pi/90)
}

// Shown returns a value as the tables give it.
func (m Measure) Shown(v complex128) float64 {
	if m.Axial && v != 0 {
		return cmplx.Phase(v) * 90 / math.Pi
	} else if m.Axial {
		return math.NaN()
	}
	return real(v)
}

// average is the mean of each measure over some regions, leaving out NaN.
type average []struct {
	sum   complex128
	count int
}

func (a *average) add(value func(measure int) complex128) {
	if *a == nil {
		*a = make(average, len(Measures))
	}
	for i := range *a {
		if v := value(i); !cmplx.IsNaN(v) {
			(*a)[i].sum += v
			(*a)[i].count++
		}
	}
}

func (a *average) addRegions(p *Page) {
	for j := range p.Regions {
		a.add(func(i int) complex128 { return Measures[i].Of(p, &p.Regions[j]) })
	}
	for _, values := range p.Volume {
		a.add(func(i int) complex128 {
			if v, found := values[Measures[i].Name]; found {
				return v
			}
			return cmplx.NaN()
		})
	}
}

func (a average) mean(measure int) complex128 {
	if a == nil || a[measure].count == 0 {
		return cmplx.NaN()
	}
	return a[measure].sum / complex(float64(a[measure].count), 0)
}

// Shares is a histogram of orientation in bins of 5 degrees from -90.
type Shares [36]float64

// add adds a histogram in bins of 1 degree, turned by so many.
func (s *Shares) add(histogram []float64, turn int) {
	for bin, share := range histogram {
		s[(bin+turn+measure.Bins)%measure.Bins*len(s)/measure.Bins] += share
	}
}

// Normalised returns the shares with a sum of 1, or nil if there are no votes.
func (s Shares) Normalised() []float64 { return normalised(s[:]) }

func normalised(shares []float64) []float64 {
	sum := floats.Sum(shares)
	if sum == 0 {
		return nil
	}
	floats.Scale(1/sum, shares)
	return shares
}

// MeanHistogram averages the histograms of some regions. It is nil if none has votes.
func MeanHistogram(regions []measure.Summary) []float64 {
	sum := make([]float64, measure.Bins)
	for _, r := range regions {
		if r.Histogram != nil {
			floats.Add(sum, r.Histogram)
		}
	}
	return normalised(sum)
}

// RelativeHistograms returns the regions that have a reference, with their labels and their histograms against it.
func RelativeHistograms(regions []measure.Summary) (relative []measure.Summary) {
	for _, r := range regions {
		if r.Relative != nil {
			relative = append(relative, measure.Summary{Label: r.Label, Histogram: r.Relative.Histogram})
		}
	}
	return relative
}

// SharesOf is MeanHistogram in wider bins.
func SharesOf(regions []measure.Summary) (s Shares) {
	s.add(MeanHistogram(regions), 0)
	return s
}
