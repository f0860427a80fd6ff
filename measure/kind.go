// Package measure reduces an orientation field to numbers: a histogram, the axial mean and order,
// the main peaks, a test against isotropy, a grid of vectors, the decay of alignment with distance, and defects.
//
// [Summarize], [Vectors], [Correlate] and [FindDefects] take a whole field. Each is a [Kind] of measure, which can also take a field
// run by run, as the command does with pages too big to hold.
//
// Angles are in degrees in [-90, 90), along the structure, counter-clockwise from horizontal.
// No result depends on the scale of the evidence.
package measure

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
)

// Kind describes a measure. Each is one file, which registers it.
type Kind struct {
	Name, Summary string
	// Local says that each band's records are final, so they can be written without merging.
	Local bool
	// UsesSecond says whether it needs the runs' second orientations.
	UsesSecond func(setup Setup) bool
	// Columns lay its records out as a table.
	Columns []Column
	// Start returns an empty accumulator for an area. The areas of those that are merged must not overlap.
	Start func(setup Setup, area image.Rectangle) Accumulator
}

// Accumulator gathers a measure over an area. It is not safe for concurrent use: give each of [Setup.Bands]
// its own, and merge them in order. The result then has the same bits however the bands were scheduled.
type Accumulator interface {
	// Needs returns the area with the margin whose runs count too.
	Needs() image.Rectangle
	// Add takes a run, and ignores what is not needed. Runs may come in any fixed order, and are not kept.
	Add(run raster.Run)
	// Finish follows the last Add. It keeps the work, and frees the scratch space, on the band's goroutine.
	// It may read the area from the setup's picture and mask.
	Finish() error
	// Merge moves here what a finished accumulator of the same kind and setup has gathered.
	Merge(band Accumulator)
	// Records returns the results, such as a [Summary] for each region, after Finish or Merge.
	Records() []any
}

// Column is one column of a measure's table.
type Column struct {
	Name string
	// Text says that the cells are words, and not numbers.
	Text bool
	// Cell writes a record's value, and is empty for one that does not exist.
	Cell func(record any) string
}

func textColumn[R any](name string, cell func(R) string) Column {
	return Column{name, true, func(record any) string { return cell(record.(R)) }}
}

// numberColumn takes a format from package number, and its precision.
func numberColumn[R any](name string, format func(float64, int) string, precision int, value func(R) float64) Column {
	return Column{name, false, func(record any) string { return format(value(record.(R)), precision) }}
}

var kinds []*Kind

func register(kind Kind) *Kind {
	kinds = append(kinds, &kind)
	return &kind
}

// Kinds lists the measures by name.
func Kinds() []*Kind {
	return slices.SortedFunc(slices.Values(kinds), func(a, b *Kind) int { return strings.Compare(a.Name, b.Name) })
}

// Records returns an accumulator's records as their own type.
func Records[R any](a Accumulator) []R { return Typed[R](a.Records()) }

// Typed returns records as their own type.
func Typed[R any](records []any) (list []R) {
	list = slices.Grow(list, len(records))
	for _, record := range records {
		list = append(list, record.(R))
	}
	return list
}

// accumulate takes a measure of a whole field, on all cores.
func accumulate[R any](kind *Kind, field *raster.Field, options Options) ([]R, error) {
	if err := cmp.Or(field.Check(), options.Validate()); err != nil {
		return nil, err
	}
	setup := Setup{options, field.Provenance, field.Bounds()}
	if setup.Bimodal && kind.UsesSecond(setup) && (field.Second == nil || field.SecondCoherence == nil) {
		return nil, errors.New("the field lacks its second orientation or that one's coherence, which count too: estimate into a field with no planes to get all")
	}
	whole, bands := kind.Start(setup, setup.Bounds), setup.Bands()
	err := schedule.Ordered(context.Background(), new(schedule.Pool), schedule.Parts{Count: len(bands)}, func(_ context.Context, i int) (Accumulator, error) {
		band := kind.Start(setup, bands[i])
		err := field.EachRun(band.Needs(), false, band.Add)
		return band, cmp.Or(err, band.Finish())
	}, func(_ int, band Accumulator) error {
		whole.Merge(band)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return Records[R](whole), nil
}
