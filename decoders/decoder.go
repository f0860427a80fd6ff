// Package decoders turns rows of channel vectors into orientation and coherence.
//
// Each decoder is one file, which registers it. The direct and recurrent ones follow Felsberg,
// Öfjäll and Lenz, "Unbiased decoding of biologically motivated visual feature descriptors" (2015).
package decoders

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Decoder decodes vectors of the channel count that [New] made it for.
// It owns its results and scratch space, so it is not safe for concurrent use.
type Decoder struct {
	scheme  scheme
	n       int
	bimodal bool
	memory  raster.Rows
	latest  estimates
}

// scheme is what each decoder's file provides. The rows have the capacity that kernels need.
type scheme interface {
	decode(dst estimates, c kernel.Rows)
}

// Decode decodes the first width columns of c, which has a row for each channel and no negative coefficient.
// The run has an Orientation and a Coherence, which are NaN for a vector of zeros. With second, a Bimodal
// decoder gives the next strongest orientation too. The run lasts until the next call.
func (d *Decoder) Decode(c raster.Rows, width int, second bool) (raster.Run, error) {
	if d == nil || d.scheme == nil {
		return raster.Run{}, errors.New("a decoder must come from decoders.New")
	}
	if c.Count != d.n {
		return raster.Run{}, fmt.Errorf("the decoder is for %d channels, not %d", d.n, c.Count)
	}
	c, err := c.Padded(width)
	if err != nil {
		return raster.Run{}, err
	}
	d.latest = newEstimates(&d.memory, width, second && d.bimodal)
	d.scheme.decode(d.latest, kernel.Rows(c))
	return d.latest.Run, nil
}

// Mass returns the sum of each vector of the latest Decode.
func (d *Decoder) Mass() []float32 { return d.latest.mass }

// estimates are the results for a stretch of pixels.
type estimates struct {
	raster.Run
	mass []float32
}

func newEstimates(memory *raster.Rows, width int, second bool) (e estimates) {
	memory.Resize(5, width)
	row := func(i int) []float32 { return memory.Row(i)[:width] }
	e.Orientation, e.Coherence, e.mass = row(0), row(1), row(2)
	if second {
		e.Second, e.SecondCoherence = row(3), row(4)
	}
	return e
}

// skip drops the rows' first pixels.
func (e *estimates) skip(pixels int) {
	e.Orientation, e.Coherence, e.mass = e.Orientation[pixels:], e.Coherence[pixels:], e.mass[pixels:]
	if e.Second != nil {
		e.Second, e.SecondCoherence = e.Second[pixels:], e.SecondCoherence[pixels:]
	}
}

// Kind describes a decoder.
type Kind struct {
	Name, Summary string
	// Bimodal says that it can give a second orientation.
	Bimodal bool

	// steps is the default K of a decoder that may be called NAME:K, and otherwise 0.
	steps int
	make  func(n, steps int) scheme
}

var kinds []Kind

func register(kind Kind) { kinds = append(kinds, kind) }

// Kinds lists the decoders by name.
func Kinds() []Kind {
	return slices.SortedFunc(slices.Values(kinds), func(a, b Kind) int { return strings.Compare(a.Name, b.Name) })
}

// New returns the decoder that spec names, such as "harmonic" or "deneve:5", for n channels.
func New(spec string, n int) (*Decoder, error) {
	kind, err := Parse(spec)
	if err != nil {
		return nil, err
	}
	if n < channels.Min || n > channels.Max {
		return nil, fmt.Errorf("%d channels: there must be %d to %d", n, channels.Min, channels.Max)
	}
	return &Decoder{scheme: kind.make(n, kind.steps), n: n, bimodal: kind.Bimodal}, nil
}
