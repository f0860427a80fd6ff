// Package channels encodes orientations in the cos² channel basis of Felsberg, Öfjäll and Lenz,
// "Unbiased decoding of biologically motivated visual feature descriptors" (2015).
//
// Channel j of n is centred on j*180/n degrees. One orientation excites three neighbouring channels,
// and an average of encoded orientations is a smooth histogram that keeps separate modes apart.
package channels

import (
	"fmt"
	"math"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// The range of channel counts.
const (
	Min = 3
	Max = 31
)

// The channel counts of the default preset and of the paper, for which the busiest kernels are unrolled.
const (
	DefaultCount = 9
	PaperCount   = 7
)

// Check returns an error unless n channels can be made with that weight.
func Check(n int, weight float64) error {
	if weight != 0.5 && weight != 1 && weight != 2 {
		return fault.InSetting("weight", fmt.Errorf("%v is not 0.5, 1 or 2", weight))
	}
	return fault.CheckRange("channels", n, Min, Max)
}

// Basis is the tuning curve (2/3) cos²(πd/3) for |d| < 3/2, where d is in channel spacings.
// Its shifts by whole spacings sum to 1, and their squares to 1/2.
func Basis(d float64) float64 {
	if math.Abs(d) >= 1.5 {
		return 0
	}
	return (1 + math.Cos(2*math.Pi*d/3)) / 3
}

// Harmonic returns the k-th Fourier coefficient of Basis on a circle of n spacings:
// sinc(f) + sinc(f-1)/2 + sinc(f+1)/2 at f = 3k/n.
func Harmonic(k, n int) float64 {
	sinc := func(x float64) float64 {
		if x == 0 {
			return 1
		}
		return math.Sin(math.Pi*x) / (math.Pi * x)
	}
	f := float64(3*k) / float64(n)
	return sinc(f) + (sinc(f-1)+sinc(f+1))/2
}
