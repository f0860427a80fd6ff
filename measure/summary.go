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
	// Name and Class are those of a drawn region. They are for the caller to fill in.
	Name, Class string
	// Shape is nil without a mask, and Relative without a reference.
	Shape    *Shape
	Relative *Relative
	// Pixels is the region's area, and ValidFraction the share of it that has an orientation.
	Pixels        int64
	ValidFraction float64
	// PValue is from the test against isotropy, and Directional says whether it is below Significance.
	Directional bool
	PValue      float64
	// Mean is the axial mean, half the argument of z = Σ v·exp(2i·angle) / Σ v over the votes v.
	// Order is |z|: 1 if all agree, and 0 for isotropy or two equal families at right angles.
	Mean, Order float64
	// OrderLow and OrderHigh are a 95% interval for the order of the sample that the region is a view of.
	OrderLow, OrderHigh float64
	// Anisotropy is the length of the summed squared gradient over its energy less noise, from 0 to 1.
	// Unlike Order it does not move with density, but texture that is not fibre lowers it.
	Anisotropy float64
	// Peaks are the two main peaks, the one with the larger share first. A histogram as flat as noise's has none.
	Peaks [2]Peak
	// MeanCoherence is the plain mean over the valid pixels.
	MeanCoherence float64
	// Histogram is each bin's share of the votes. It sums to 1, or is nil if there are no votes.
	Histogram []float64
	// Remark is how to read a region that is not Directional, such as "too small to tell". Quote no mean or peak without it.
	Remark string
	// Message has the remark, why numbers are missing, and what was left out of the picture.
	Message string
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

func meanOf(z complex128) float64 {
	if cmplx.Abs(z) < minOrder {
		return math.NaN()
	}
	return halved(z)
}

// Unmeasured returns the summary of a region that has no pixel, with why as its message.
func Unmeasured(label float32, why string) Summary { return emptySummary(label, 0, why) }

func emptySummary(label float32, pixels int64, why string) Summary {
	nan := math.NaN()
	none := Peak{nan, nan, nan}
	return Summary{
		Label: label, Pixels: pixels, Message: why,
		PValue: nan, Mean: nan, Order: nan, OrderLow: nan, OrderHigh: nan, Anisotropy: nan, Peaks: [2]Peak{none, none}, MeanCoherence: nan,
	}
}

// poll is a region's votes of either kind, with what is needed to judge them.
type poll struct {
	entries []entry
	loose   []looseVote
	probes  probes
	weights weights
	// probeStep is the spacing of the probes, and correlationLength how far votes are bound to agree, in pixels.
	probeStep         int
	correlationLength float64
	// channels is the count of the code that the votes were decoded from, if any.
	channels int
	// faint says that the gradients are no larger than rounding makes them, and flatShare how much has none.
	faint     bool
	flatShare float64
}

func (r *region) summarize(label float32, setup Setup) Summary {
	s := emptySummary(label, r.pixels, "")
	if label != 0 {
		s.Shape = r.moments.shape(float64(r.pixels), setup.aspect())
	}
	if r.coherence.valid == 0 {
		s.explain("no orientation: the pixels are flat (blank) or missing, or too few for a gradient")
		return s
	}
	s.ValidFraction, s.MeanCoherence = float64(r.coherence.valid)/float64(r.pixels), r.coherence.mean()
	var p poll
	p, s.Anisotropy = r.poll(setup)
	votes, ok := p.weigh()
	if !ok {
		s.remark("too small to tell")
		s.explain("no gradient lies clear of the picture's edge and of missing pixels")
		return s
	}
	if s.describe(&votes, &p); r.relative != nil {
		relative, _ := r.relative.poll(setup)
		if s.Relative = describeRelative(&relative, setup); s.Relative == nil {
			s.explain("no relative angle: no vote lies clear of the reference")
		}
	}
	return s
}

func (s *Summary) describe(votes *distribution, p *poll) {
	const (
		// A slope or a grating that is this clean is real, however faint.
		cleanOrder, cleanFlatShare = 0.75, 0.1
		// Swirls have more order than this within a block, and more coherence. Noise has less of one or the other.
		locallyAligned = 0.5
	)
	s.Histogram = slices.Clone(votes.share[:])
	mean := votes.harmonics[0]
	p.faint = p.faint && (cmplx.Abs(mean) < cleanOrder || p.flatShare > cleanFlatShare)
	field := newProbeField(p)
	blocks := field.sumBlocks(votes)
	defer blocks.release()
	test := testIsotropy(votes, &field, blocks, p)
	s.PValue, s.Directional = test.p, test.p < Significance
	s.Order = min(1, cmplx.Abs(mean))
	s.OrderLow, s.OrderHigh = orderInterval(mean, blocks, test.leans)

	switch {
	case s.Directional:
	case p.faint:
		s.remark("too faint to tell")
		s.explain("no mean or peaks: rounding or JPEG blocks could explain the votes")
		s.Order = cmplx.Abs(offGrid(mean))
		return
	case test.weak:
		s.remark("too small to tell")
	case min(s.MeanCoherence, blocks.localOrder()) >= locallyAligned:
		s.remark("no overall direction; locally aligned")
	default:
		s.remark("no preferred direction")
	}
	if s.Mean = meanOf(mean); math.IsNaN(s.Mean) {
		s.explain("no mean: the directions cancel")
	}
	if !s.Directional && !test.weak && !test.uneven {
		s.explain("no peaks")
		return
	}
	switch copy(s.Peaks[:], fitPeaks(votes, test.observations)) {
	case 0:
		s.explain("no peak stands out")
	case 1:
		s.explain("no second peak")
	}
}

func (s *Summary) remark(words string) {
	s.Remark = words
	s.explain(words)
}

func (s *Summary) explain(why string) {
	if s.Message != "" && why != "" {
		s.Message += "; "
	}
	s.Message += why
}
