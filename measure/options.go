package measure

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
)

// Vote says how much a pixel counts.
type Vote int

const (
	// Strength takes votes from the picture's own gradients, so that no statistic but MeanCoherence depends on the recipe.
	// Dim fibres count like bright ones, while background and debris hardly count. docs/statistics.md has the method.
	// A field with no picture, or with one under 16 pixels across, gets Uniform.
	Strength Vote = iota
	// Uniform gives every valid pixel one vote, as OrientationJ does.
	Uniform
)

// VoteNames lists what ParseVote accepts, the default first.
func VoteNames() []string { return []string{Strength: "strength", Uniform: "uniform"} }

// ParseVote returns the vote with the given name.
func ParseVote(name string) (Vote, error) {
	i := slices.Index(VoteNames(), name)
	if i < 0 {
		return 0, fmt.Errorf("unknown vote %q: choose from %s", name, strings.Join(VoteNames(), ", "))
	}
	return Vote(i), nil
}

// String returns the name that ParseVote accepts.
func (v Vote) String() string {
	if names := VoteNames(); v >= 0 && int(v) < len(names) {
		return names[v]
	}
	return strconv.Itoa(int(v))
}

// Options are the user's choices. The zero value has the command's defaults.
type Options struct {
	Vote Vote
	// Cell is the spacing of the grid of vectors, from 4 to 1024 pixels. Zero suits the field's size.
	Cell int
	// Layers are for regions that overlap: masks that between them have each region whole, while the field's own has their union.
	Layers []raster.Source
	// Reference, if set, gives each Summary its Relative.
	Reference Reference
}

// Validate returns an error for the first option that cannot be used.
func (o Options) Validate() error {
	const minCell, maxCell = 4, 1024
	_, err := ParseVote(o.Vote.String())
	return cmp.Or(fault.InSetting("vote", err), fault.CheckRange("cell", cmp.Or(o.Cell, minCell), minCell, maxCell))
}

// Setup is what a measure knows before the first run arrives.
type Setup struct {
	Options
	raster.Provenance
	// Bounds is the whole field, of which an accumulator may take a part.
	Bounds image.Rectangle
}

// CellSize returns the spacing of the vectors: about 64 to a side, unless that would crowd them.
func (s Setup) CellSize() int {
	if s.Cell > 0 {
		return s.Cell
	}
	return min(256, max(16, max(s.Bounds.Dx(), s.Bounds.Dy())/512*8))
}

// Bands returns the parts that are accumulated apart and then merged. They fix the last bits of a sum.
func (s Setup) Bands() []image.Rectangle { return schedule.Bands(s.Bounds, s.Overlap, s.CellSize()) }

// Masks returns those that have the regions: the layers, or else the field's own, which may be nil.
func (s Setup) Masks() []raster.Source {
	if len(s.Layers) > 0 {
		return s.Layers
	}
	return []raster.Source{s.Mask}
}

func (s Setup) aspect() float64 {
	info, _ := raster.Describe(s.Picture)
	return cmp.Or(info.PixelAspect, 1)
}

// stretch returns how many pixels across and down make one that is square.
func (s Setup) stretch() [2]float64 { return [2]float64{max(1, s.aspect()), max(1, 1/s.aspect())} }

// correlationLength is how far neighbouring pixels are bound to agree: the smoothing, and the gradient's own stencil.
func (s Setup) correlationLength() float64 { return math.Hypot(s.Smoothing, 1) }
