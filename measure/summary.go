package measure

import (
	"math"
	"math/cmplx"
	"slices"
)

// Bins is the number of histogram bins. Each is one degree wide.
const Bins = 180

// BinCentre returns the angle in the middle of a bin: -89.5 for the first, 89.5 for the last.
func BinCentre(bin int) float64 { return float64(bin) - 89.5 }

// Summary holds the statistics of one region. A number that does not exist is NaN, and Message says why.
type Summary struct {
	// Label is the region's value in the label image, or 0 without one.
	Label float32
	// Pixels is the region's area, and ValidFraction the share of it that has an orientation.
	Pixels        int64
	ValidFraction float64
	// PValue is from the test against isotropy, and Directional says whether it is below Significance.
	Directional bool
	PValue      float64
	// Mean is the axial mean, half the argument of z = Σ v·exp(2i·angle) / Σ v over the votes v.
	// Order is |z|: 1 if all agree, and 0 for isotropy or two equal families at right angles.
	Mean, Order float64
	// Peaks are the two main peaks, the one with the larger share first. A histogram as flat as noise's has none.
	Peaks [2]Peak
	// MeanCoherence is the plain mean over the valid pixels.
	MeanCoherence float64
	// Histogram is each bin's share of the votes. It sums to 1, or is nil if there are no votes.
	Histogram []float64
	Message   string
}

// Peak is an axial von Mises component of the histogram.
type Peak struct {
	// Angle is its centre, in degrees.
	Angle float64
	// Share is its part of all the votes, in [0, 1].
	Share float64
	// Spread is its circular standard deviation, in degrees.
	Spread float64
}

// minOrder is the order below which the mean's direction is rounding error.
const minOrder = 1e-5

func emptySummary(label float32, pixels int64, why string) Summary {
	nan := math.NaN()
	none := Peak{nan, nan, nan}
	return Summary{
		Label: label, Pixels: pixels, Message: why,
		PValue: nan, Mean: nan, Order: nan, Peaks: [2]Peak{none, none}, MeanCoherence: nan,
	}
}

func (r *region) summarize(label float32, setup Setup) Summary {
	if r.valid == 0 {
		return emptySummary(label, r.pixels, "no orientation: the pixels are flat (blank) or missing, or too few for a gradient")
	}
	s := emptySummary(label, r.pixels, "")
	s.ValidFraction = float64(r.valid) / float64(r.pixels)
	s.MeanCoherence = float64(r.coherence) / fineOne / float64(r.valid)

	r.probes.bound()
	limit := math.Inf(1)
	if setup.Vote == Strength {
		limit = r.probes.evidenceCap()
	}
	votes, ok := weigh(r.entries, limit)
	if !ok {
		s.Message = "no orientation: no pixel has any coherence"
		return s
	}
	s.Histogram = slices.Clone(votes.share[:])

	mean := votes.harmonic(1)
	if s.Order = min(1, cmplx.Abs(mean)); s.Order >= minOrder {
		s.Mean = halved(mean)
	} else {
		s.explain("no mean: the directions cancel")
	}

	test := testIsotropy(&votes, r.probes, limit, setup)
	s.PValue, s.Directional = test.p, test.p < Significance
	switch {
	case s.Directional:
	case test.weak:
		s.explain("too small to be sure of a direction at this sigma")
	case !test.uneven:
		s.explain("no peaks: no preferred direction")
		return s
	}
	switch copy(s.Peaks[:], fitPeaks(&votes, test.observations)) {
	case 0:
		s.explain("no peak stands out")
	case 1:
		s.explain("no second peak")
	}
	return s
}

func (s *Summary) explain(why string) {
	if s.Message != "" {
		s.Message += "; "
	}
	s.Message += why
}
