package bias

import (
	"math"
	"math/cmplx"
	"sync"

	"github.com/orientpipe/orientpipe/measure"
)

// phase is an orientation in 65536ths of 180 degrees, so that it wraps by itself.
// Its lowest bit says that there is one.
type phase uint16

const (
	known          phase = 1
	degreesPerStep       = 180.0 / (1 << 16)
)

func toPhase(degrees float32) phase {
	if math.IsNaN(float64(degrees)) {
		return 0
	}
	// A whole turn is added so that truncation rounds down.
	return phase(int32(degrees*(1/degreesPerStep)+(1<<16))) | known
}

const (
	// placeBins divide a channel spacing for the plot of error against position.
	placeBins = 16
	// pullBins divide it for the bias.
	pullBins = 1024
)

// counts is what adds up over bands, rotations and photos. It is stored with each photo's record.
type counts struct {
	Pixels    int64
	Histogram [measure.Bins]int64
	// AbsoluteError sums the differences from the decoder's own noise-free estimate at Compared pixels, in phase steps.
	AbsoluteError, Compared int64
	// PlaceError sums exp(2i × the difference from the unbiased estimate), by where that lies between two channel centres.
	// On a circle, the pixels that noise has sent anywhere cancel.
	PlaceError [placeBins]complex128
	// Steps and Unsettled are of recurrent decoders.
	Steps, Unsettled int64
}

func (c *counts) add(other *counts) {
	c.Pixels += other.Pixels
	c.AbsoluteError += other.AbsoluteError
	c.Compared += other.Compared
	c.Steps += other.Steps
	c.Unsettled += other.Unsettled
	for i, n := range other.Histogram {
		c.Histogram[i] += n
	}
	for i := range placeBins {
		c.PlaceError[i] += other.PlaceError[i]
	}
}

// tally is the counts of one decoding in one band, with the estimates' places within a spacing.
type tally struct {
	counts
	places [pullBins]int32
}

// add counts some estimates. origins locates each in the references, and turn is the rotation since.
func (t *tally) add(orientation []float32, origins []int, own, unbiased []phase, turn phase, channels int) {
	n, directions := phase(channels), binDirections()
	for i, degrees := range orientation {
		p := toPhase(degrees)
		if p == 0 {
			continue
		}
		t.Pixels++
		t.Histogram[uint32(p+1<<15)*measure.Bins>>16]++
		t.places[p*n/(1<<16/pullBins)]++
		if before := own[origins[i]]; before != 0 {
			off := int64(int16(p - before - turn))
			t.AbsoluteError += max(off, -off)
			t.Compared++
		}
		if truth := unbiased[origins[i]] + turn; truth&known != 0 {
			t.PlaceError[truth*n/(1<<16/placeBins)] += directions[(p-truth)/(1<<16/pullBins)]
		}
	}
}

var binDirections = sync.OnceValue(func() (directions *[pullBins]complex128) {
	directions = new([pullBins]complex128)
	for i := range directions {
		directions[i] = cmplx.Rect(1, 2*math.Pi*(float64(i)+0.5)/pullBins)
	}
	return directions
})

// pull returns the sum of exp(2πi x) over the estimates x, in channel spacings.
func (t *tally) pull() (sum complex128) {
	for i, direction := range binDirections() {
		sum += complex(float64(t.places[i]), 0) * direction
	}
	return sum
}
