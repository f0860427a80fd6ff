package measure_test

import (
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// inParts returns the sorted rows of a measure that was taken in parts, each of which saw only what it needs.
func inParts(t testing.TB, kind *measure.Kind, field *raster.Field, parts []image.Rectangle) (rows []string) {
	setup := measure.Setup{Provenance: field.Provenance, Bounds: field.Bounds()}
	whole := kind.Start(setup, setup.Bounds)
	for _, area := range parts {
		part := kind.Start(setup, area)
		must(0, field.EachRun(part.Needs(), true, part.Add))(t)
		must(0, part.Finish())(t)
		whole.Merge(part)
	}
	for _, record := range whole.Records() {
		var cells []string
		for _, column := range kind.Columns {
			cells = append(cells, column.Cell(record))
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	slices.Sort(rows)
	return rows
}

func TestEveryMeasureAddsUpOverAnyParts(t *testing.T) {
	mask := paint(150, 110, func(x, y int) float32 { return float32((x/60 + y/70) % 3) })
	field := estimate(t, samples.Fibres(150, 110, 60, 20, 40, 1).WithNoise(0.05, 1).Image, mask, pipeline.Default())
	for _, kind := range measure.Kinds() {
		want := inParts(t, kind, field, []image.Rectangle{field.Bounds()})
		got := inParts(t, kind, field, []image.Rectangle{image.Rect(0, 0, 150, 37), image.Rect(0, 37, 71, 110), image.Rect(71, 37, 150, 110)})
		if len(want) < 2 && kind != measure.Defects || !slices.Equal(got, want) {
			t.Errorf("%s: in parts\n%q\nand whole\n%q", kind.Name, got, want)
		}
	}
}
