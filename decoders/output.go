package decoders

import (
	"iter"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

// output is the part of a kernel's arguments that takes the results.
type output struct {
	estimates
	// spacing is the degrees from one channel to the next.
	spacing float32
}

func newOutput(n int) output { return output{spacing: 180 / float32(n)} }

// degrees wraps a position in channel spacings to [-90, 90).
func (o *output) degrees(k *kernel.Builder, position kernel.Value) kernel.Value {
	angle := position.Mul(k.Param(&o.spacing))
	angle = angle.SubMul(angle.MulConst(1.0/180).Round(), k.Const(180))
	return angle.Below(90).Select(angle.AtLeast(-90), k.Const(-90))
}

// storeCoherence comes before storeOrientation, so that their values need not be held at once.
func (o *output) storeCoherence(k *kernel.Builder, coherence, mass kernel.Value) {
	k.Store(&o.mass, mass.Above(kernel.Tiny).OrZero(mass))
	k.Store(&o.Coherence, mass.Above(kernel.Tiny).OrNaN(coherence.Clamp(0, 1)))
}

func (o *output) storeOrientation(k *kernel.Builder, position kernel.Value) {
	degrees := o.degrees(k, position)
	k.Store(&o.Orientation, k.Load(&o.mass).Above(0).OrNaN(degrees))
}

// chunk is few enough pixels for what passes between a decoder's kernels to stay in the first cache.
const chunk = 256

// chunks points o at each chunk of dst in turn, and *channels at that of c, and yields its width.
func (o *output) chunks(dst estimates, channels *kernel.Rows, c kernel.Rows) iter.Seq[int] {
	return func(yield func(int) bool) {
		o.estimates, *channels = dst, c
		for yield(min(chunk, len(o.Orientation))) && len(o.Orientation) > chunk {
			o.skip(chunk)
			channels.Data = channels.Data[chunk:]
		}
	}
}
