package filters

import (
	"image"
	"math"
	"sync"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// AddNoise returns src with Gaussian noise of standard deviation sd, in src's samples.
// A pixel's noise depends only on the seed and its position.
func AddNoise(src raster.Source, sd float64, seed uint64) raster.Source {
	if _, err := raster.Describe(src); err != nil {
		return src // whoever reads it is told why
	}
	return noisy{src, float32(sd), seed}
}

type noisy struct {
	raster.Source
	sd   float32
	seed uint64
}

// ramp counts the pixels of one call to a kernel.
var ramp = sync.OnceValue(func() []float32 {
	row := raster.NewRow(1024)
	for i := range row {
		row[i] = float32(i)
	}
	return row
})

func (n noisy) Read(r image.Rectangle, dst []float32, stride int) error {
	if err := n.Source.Read(r, dst, stride); err != nil {
		return err
	}
	a := noiseArgs{ramp: ramp(), sd: n.sd}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		key := splitMix(splitMix(n.seed) + uint64(y))
		a.outerKey = uint32(key >> 32)
		row := dst[(y-r.Min.Y)*stride:][:r.Dx()]
		for x := 0; x < len(row); {
			a.start = uint32(key) + uint32(r.Min.X+x)
			if count := min(len(row)-x, len(a.ramp)) / kernel.Block * kernel.Block; count > 0 {
				a.samples = row[x:]
				addNoise.Run(&a, count)
				x += count
				continue
			}
			var last [kernel.Block]float32 // dst has no room for a partial block
			copy(last[:], row[x:])
			a.samples = last[:]
			addNoise.Run(&a, kernel.Block)
			x += copy(row[x:], last[:])
		}
	}
	return nil
}

// splitMix is one output of the SplitMix64 generator.
func splitMix(state uint64) uint64 {
	z := state + 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

type noiseArgs struct {
	samples, ramp   []float32
	start, outerKey uint32
	sd              float32
}

var addNoise = kernel.Define("addNoise", func(k *kernel.Builder, a *noiseArgs) {
	// MurmurHash3's finaliser.
	scramble := func(h kernel.Value) kernel.Value {
		h = h.Xor(h.ShiftRight(16)).IntMul(k.Bits(0x85ebca6b))
		h = h.Xor(h.ShiftRight(13)).IntMul(k.Bits(0xc2b2ae35))
		return h.Xor(h.ShiftRight(16))
	}
	bits := scramble(scramble(k.Load(&a.ramp).ToInt().IntAdd(k.IntParam(&a.start))).Xor(k.IntParam(&a.outerKey)))
	// The normal quantile is smooth in depth = sqrt(-log2 p), where p is the two-sided tail's probability.
	const middle = 2.45
	p := bits.And(k.Bits(1<<23 - 1)).ToFloat().AddConst(0.5).MulConst(1.0 / (1 << 23))
	depth := p.Log2().Neg().AtLeast(0).Sqrt()
	normal := depth.AddConst(-middle).Approx(func(d float64) float64 {
		return math.Sqrt2 * math.Erfcinv(math.Exp2(-(d+middle)*(d+middle))) / (d + middle)
	}, -middle, middle, 10).Mul(depth)
	k.Store(&a.samples, normal.MulSign(bits).MulAdd(k.Param(&a.sd), k.Load(&a.samples)))
})
