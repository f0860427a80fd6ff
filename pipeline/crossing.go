package pipeline

import (
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// crossings finds the second orientations for [Auto]. Fusion favours pure vectors, and so leaves few with two modes.
// They are therefore looked for in the wide vectors, which are much like those of sigma 3.
type crossings struct {
	// wide gives the rows of nodes. Its current one is at or just below the row of pixels.
	wide *filters.Lattice
	// modes is that row, decoded by decoder, or else decoder is nil.
	decoder *decoders.Decoder
	modes   raster.Rows
	result  raster.Rows
}

func (c *crossings) advanceTo(nodeY int) {
	for c.wide.Y < nodeY {
		c.wide.Advance()
		c.decoder = nil
	}
}

// find returns the second orientation and its coherence, given estimates from the first of so many nodes on.
// It returns no rows if the decoder finds none.
func (c *crossings) find(estimates raster.Rows, nodes int, decoder *decoders.Decoder) (raster.Rows, error) {
	if c.decoder != decoder {
		run, err := decoder.Decode(c.wide.Interpolate(), nodes, true)
		if err != nil || run.Second == nil {
			return raster.Rows{}, err
		}
		c.decoder = decoder
		c.modes.Resize(4, nodes)
		for i, row := range [...][]float32{run.Orientation, run.Coherence, run.Second, run.SecondCoherence} {
			copy(c.modes.Row(i), row)
		}
	}
	c.result.Resize(2, 2*kernel.Pad(nodes))
	pickSecond.Run(&crossingArgs{kernel.Rows(c.modes), estimates.Row(anglePlane), c.result.Row(0), c.result.Row(1)}, nodes)
	return c.result, nil
}

type crossingArgs struct {
	modes                    kernel.Rows
	first, second, coherence []float32
}

// pickSecond gives each of a node's two pixels whichever of its modes is further from that pixel's own orientation.
var pickSecond = kernel.Define("pickSecond", func(k *kernel.Builder, a *crossingArgs) {
	modes := k.Rows(&a.modes)
	major, majorCoherence, minor, minorCoherence := modes.Next(), modes.Next(), modes.Next(), modes.Next()
	pick := func(first kernel.Value) (second, coherence kernel.Value) {
		swapped := wrap(k, minor.Sub(first)).Abs().Less(wrap(k, major.Sub(first)).Abs()) // not if there is no minor
		return swapped.Select(major, minor), swapped.Select(majorCoherence, minorCoherence)
	}
	even, odd := k.Pairs(&a.first).PairAt(0)
	evenSecond, evenCoherence := pick(even)
	oddSecond, oddCoherence := pick(odd)
	k.Pairs(&a.second).StorePair(evenSecond, oddSecond)
	k.Pairs(&a.coherence).StorePair(evenCoherence, oddCoherence)
})
