package imageio

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
)

func TestSeriesHaveTheirAxesSpacingAndLevels(t *testing.T) {
	full := image.Pt(21, 19)
	for name, want := range map[string][]Series{
		"series.ome.tif": {
			{Name: "well A1", ChannelNames: []string{"actin", "nuclei"}, Count: 2, Channels: 2, Slices: 1, Times: 1, Spacing: Spacing{X: 0.25, Y: 0.5}, Levels: []image.Point{full, {11, 10}}},
			{Name: "well A2", ChannelNames: []string{""}, First: 2, Count: 3, Channels: 1, Slices: 3, Times: 1, Spacing: Spacing{Z: 2}, Levels: []image.Point{full}},
		},
		"calibrated.tif": {{Count: 6, Channels: 1, Slices: 3, Times: 2, Spacing: Spacing{0.25, 0.5, 1.5}, Levels: []image.Point{full}}},
		"frames.gif":     {{Count: 3, Channels: 1, Slices: 3, Times: 1, Levels: []image.Point{full}}},
	} {
		// The digits that are printed leave out the rounding of units.
		spell := func(series []Series) (text string) {
			for _, s := range series {
				spacing := s.Spacing
				s.Spacing, s.Type = Spacing{}, ""
				text += fmt.Sprintf("%+v %.6g\n", s, spacing)
			}
			return text
		}
		if got := spell(openPath(t, "testdata/"+name).Series); got != spell(want) {
			t.Errorf("%s has the series\n%swant\n%s", name, got, spell(want))
		}
	}
}

func TestALevelIsTheReducedPage(t *testing.T) {
	d := must(OpenFS(os.DirFS("testdata"), "series.ome.tif"))(t)
	full, reduced := must(values(d.Source(1, raster.Luma)))(t), must(values(d.Level(1, 1, raster.Luma)))(t)
	for i, v := range reduced {
		if want := full[i/11*2*21+i%11*2]; v != want || len(reduced) != 110 {
			t.Fatalf("pixel %d of %d is %v, want %v", i, len(reduced), v, want)
		}
	}
	_, err := d.Level(2, 1, raster.Luma)
	wantError(t, err, "no level 1")
	check(t, d.Close())
	check(t, d.Close())
}

func TestEveryFormatHasATestFile(t *testing.T) {
	seen, paths := map[string]bool{}, microscopeFiles(t)
	for name := range testCases(t) {
		paths = append(paths, "testdata/"+name)
	}
	for _, path := range paths {
		if d, err := Open(path); err == nil {
			seen[d.Format] = true
			check(t, d.Close())
		}
	}
	for _, f := range Formats() {
		if f.ConvertTo == "" && (!seen[f.Name] || f.Extensions != nil && !IsImage("nowhere"+strings.ToUpper(f.Extensions[0]))) {
			t.Errorf("%s has no file in testdata, or is not known by its extension", f.Name)
		}
	}
}
