package visualize

import (
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

// Figure tells a picture's structures from its background by their samples, where one stands out from the other.
// The evidence alone draws a thin fibre too wide, and a thick one as two lines.
type Figure struct {
	// Ground is the background's sample, and Peak that of a structure which is fully bright. Peak is the lower for dark fibres.
	Ground, Peak float32
	// Share is 1 if most of the picture is background, and 0 if it is as much bright as dark.
	Share float32
}

func findFigure(samples []float32) *Figure {
	const (
		wanted, oneIn, usualOneIn = 2048, 200, 20
		// The place of the median and the mean in the range, from the background's end.
		clearBelow, unclearFrom = 0.3, 0.45
		fullFrom                = 0.75
	)
	var some []float32
	var sum float64
	for i, step := 0, len(samples)/wanted|1; i < len(samples); i += step {
		if v := samples[i]; v-v == 0 {
			some, sum = append(some, v), sum+float64(v)
		}
	}
	if slices.Sort(some); len(some) == 0 {
		return &Figure{}
	}
	ground, median, peak := float64(some[len(some)/oneIn]), float64(some[len(some)/2]), float64(some[len(some)-1-len(some)/oneIn])
	if ground == peak {
		return &Figure{}
	}
	usual := float64(some[len(some)-1-len(some)/usualOneIn])
	if median-ground > peak-median {
		ground, peak, usual = peak, ground, float64(some[len(some)/usualOneIn])
	}
	place := max((median-ground)/(peak-ground), (sum/float64(len(some))-ground)/(peak-ground))
	share := (unclearFrom - place) / (unclearFrom - clearBelow)
	ground += 0.85 * (median - ground) // most of the background's noise is then black
	// A few very bright structures must not leave the rest dark.
	full := fullFrom * math.Abs(peak-ground)
	span := max(full/4, min(full, 1.5*math.Abs(usual-ground)))
	return &Figure{float32(ground), float32(ground + math.Copysign(span, peak-ground)), float32(max(0, min(1, share)))}
}

// brightness takes a sample, and a strength of evidence in [0, 1].
func (f *Figure) brightness(k *kernel.Builder, sample, strength kernel.Value) kernel.Value {
	const lift = 1.15 // since a structure's two factors are seldom both full
	ground := k.Param(&f.Ground)
	figure := sample.Sub(ground).Div(k.Param(&f.Peak).Sub(ground)).Clamp(0, 1)
	figure = figure.Mul(figure.Sqrt()).Sqrt().MulConst(lift)
	return figure.Sub(strength).MulAdd(k.Param(&f.Share), strength).Mul(strength.Sqrt()).Clamp(0, 1)
}
