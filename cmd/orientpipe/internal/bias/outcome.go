package bias

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/orientpipe/orientpipe/internal/inference"
	"github.com/orientpipe/orientpipe/measure"
)

// outcome is what one decoder did at one channel count and noise level. It is stored with each photo's record.
type outcome struct {
	Decoder  string
	Channels int
	Noise    float64
	// Pull is the mean of exp(2πi x) over the estimates x, in channel spacings.
	Pull complex128
	// Low and High are the ends of the bias's 95% interval.
	Low, High float64
	Counts    counts
}

// degrees turns a pull into the amplitude of the sinusoidal error that would cause it.
// It is positive towards the channel centres.
func (o *outcome) degrees(pull complex128) float64 {
	return math.Copysign(cmplx.Abs(pull)*180/(math.Pi*float64(o.Channels)), real(pull))
}

func (o *outcome) bias() float64 { return o.degrees(o.Pull) }

// estimateBias takes each rotation's summed pull. A photo's own orientations add terms that turn with
// the rotation and cancel exactly over the sweep, so the strongest are removed before resampling.
func (o *outcome) estimateBias(sums []complex128, seed uint64) {
	rotations := len(sums)
	pulls := make([]complex128, rotations)
	for r, sum := range sums {
		pulls[r] = sum * complex(float64(rotations)/float64(o.Counts.Pixels), 0)
	}
	o.Pull = mean(pulls)
	removed := []int{1, 2, -1}[:min(3, rotations/4)]
	for _, order := range removed {
		turn := func(r int) complex128 {
			return cmplx.Rect(1, 2*math.Pi*float64(order*o.Channels*r)/float64(rotations))
		}
		var amplitude complex128
		for r, pull := range pulls {
			amplitude += pull / turn(r) / complex(float64(rotations), 0)
		}
		for r := range pulls {
			pulls[r] -= amplitude * turn(r)
		}
	}
	o.resample(pulls, 1+len(removed), seed)
}

// resample sets the interval by the bootstrap. The pulls average to o.Pull, and fitted degrees of freedom are spent.
func (o *outcome) resample(pulls []complex128, fitted int, seed uint64) {
	const draws = 1000
	count := len(pulls)
	inflation := complex(math.Sqrt(float64(count)/float64(count-fitted))/float64(count), 0)
	random := rand.New(rand.NewPCG(seed, 0))
	biases := make([]float64, draws)
	for i := range biases {
		var shift complex128
		for range count {
			shift += pulls[random.IntN(count)] - o.Pull
		}
		biases[i] = o.degrees(o.Pull + shift*inflation)
	}
	slices.Sort(biases)
	o.Low, o.High = min(biases[draws/40], o.bias()), max(biases[draws-1-draws/40], o.bias())
}

func mean(values []complex128) (sum complex128) {
	for _, v := range values {
		sum += v
	}
	return sum / complex(float64(len(values)), 0)
}

// meanError is the mean absolute difference from the de-rotated, noise-free estimate, in degrees.
func (o *outcome) meanError() float64 {
	return degreesPerStep * float64(o.Counts.AbsoluteError) / float64(o.Counts.Compared)
}

// ripple is the largest relative departure of a 5-degree bin from a flat histogram.
func (o *outcome) ripple() (largest float64) {
	const width = 5
	for bins := range slices.Chunk(o.Counts.Histogram[:], width) {
		var count int64
		for _, n := range bins {
			count += n
		}
		largest = max(largest, math.Abs(float64(count)*measure.Bins/width/float64(o.Counts.Pixels)-1))
	}
	return largest
}

// iterations returns the mean steps and the share of pixels that did not converge. A direct decoder has 0 of each.
func (o *outcome) iterations() (steps, unsettled float64) {
	pixels := float64(o.Counts.Pixels)
	return float64(o.Counts.Steps) / pixels, float64(o.Counts.Unsettled) / pixels
}

// pooled gathers one combination's outcomes over the photos.
type pooled struct {
	outcome
	pulls []complex128
}

// add gives each photo one equal say in the bias, and in the counts a say by its size.
func (p *pooled) add(o *outcome) {
	if p.pulls = append(p.pulls, o.Pull); len(p.pulls) == 1 {
		p.outcome = *o
	} else {
		p.Counts.add(&o.Counts)
	}
}

// finish sets Student's interval over the photos, of the pull along the channel centres: no decoder prefers either side of one,
// so the rest is scatter. A single photo keeps its own interval.
func (p *pooled) finish() {
	if len(p.pulls) > 1 {
		along := inference.Mean(cmplxs.Real(make([]float64, len(p.pulls)), p.pulls))
		p.Pull = mean(p.pulls)
		p.Low, p.High = min(p.bias(), p.degrees(complex(max(-1, along.Low), 0))), max(p.bias(), p.degrees(complex(min(1, along.High), 0)))
	}
}

// saturated reports whether nearly all estimates lie on the channel centres, so that the bias could hardly be larger.
func (o *outcome) saturated() bool { return cmplx.Abs(o.Pull) > 0.9 }
