package report_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
)

// result is a page with no pictures.
func result(pixels int64, mean, order float64) report.MapPage {
	histogram := make([]float64, measure.Bins)
	histogram[int(mean+90)] = 1
	return report.MapPage{Number: 1, Regions: []measure.Summary{{Pixels: pixels, ValidFraction: 1, Mean: mean, Order: order, Histogram: histogram}}}
}

func wantRow(t *testing.T, page string, cells ...string) {
	t.Helper()
	if row := "<td>" + strings.Join(cells, "</td><td>") + "</td>"; !strings.Contains(page, row) {
		t.Errorf("no row holds %s", row)
	}
}

func TestFoldersAreComparedFileByFile(t *testing.T) {
	folder := newFolder(t)
	var m report.Map
	m.Add("control/a", []report.MapPage{result(1e6, 80, 0.4)})
	m.Add("control/b", []report.MapPage{result(10, -80, 0.4), result(10, -80, 0.4)})
	for i, order := range []float64{0.5, 0.6, 0.7} {
		m.Add(fmt.Sprint("treated/", i), []report.MapPage{result(10, 20, order)})
	}
	finish(t, &m, folder)
	page := folder.read(t, "report.html")
	// 0.4·cos 20° = 0.376, and with two degrees of freedom, 4.303·0.1/√3 = 0.248.
	wantRow(t, page, "control", "2", "0.400", "0.400", "0.400", "-90.0", "0.376")
	wantRow(t, page, "treated", "3", "0.600", "0.352", "0.848", "20.0", "0.600")
	if plot := folder.read(t, "order-by-image.svg"); !strings.Contains(plot, ">treated<") {
		t.Error("the plot does not name the folders")
	}
}

func TestTheSameResultsGiveTheSameFiles(t *testing.T) {
	folders := []prefix{newFolder(t), newFolder(t)}
	for _, folder := range folders {
		var m report.Map
		for i, name := range []string{"a/1", "b/1", "b/2"} {
			m.Add(name, measured(t, folder+prefix(name), image.Pt(40, 30), constant(float64(20*i))))
		}
		finish(t, &m, folder)
	}
	for _, name := range report.MapFiles() {
		if folders[0].read(t, name) != folders[1].read(t, name) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestAReportNeedsNoResults(t *testing.T) {
	folder := newFolder(t)
	var m report.Map
	m.Fail("a.tif", "it is cut short")
	m.Add("b.tif", []report.MapPage{{Number: 2, Error: "no mask"}})
	m.Add("blank.tif", measured(t, folder+"blank.tif", image.Pt(1, 1), constant(math.NaN())))
	finish(t, &m, folder)
	page := folder.read(t, "report.html")
	wantRow(t, page, "a.tif", "it is cut short")
	wantRow(t, page, "b.tif, page 2", "no mask")
	wantRow(t, page, "blank.tif", "1", "no", "", "")
}

func TestAPageWithManyRegionsIsCutShortAndSaysSo(t *testing.T) {
	folder := newFolder(t)
	page := result(1, 0, 1)
	page.Regions = slices.Repeat(page.Regions, 3000)
	var m report.Map
	m.Add("cells.tif", []report.MapPage{page})
	finish(t, &m, folder)
	if html := folder.read(t, "report.html"); !strings.Contains(html, "200 of the 3,000 rows") || strings.Count(html, "<td>cells.tif") != 200 {
		t.Error("the page does not list just 200 rows")
	}
}

func TestAThumbnailOpensACopyOfBoundedSize(t *testing.T) {
	for full, want := range map[image.Point]image.Point{{500, 20}: {500, 20}, {6144, 3}: {4096, 2}, {8192, 8}: {2048, 2}} {
		name := newFolder(t) + "a"
		pictures := measured(t, name, full, constant(0))[0].Pictures
		picture, err := bmp.Decode(strings.NewReader(name.read(t, pictures.InputCopy)))
		if err != nil || picture.Bounds().Size() != want {
			t.Fatalf("the copy of %v is not %v: %v", full, want, err)
		}
		if grey := color.GrayModel.Convert(picture.At(want.X/4, 1)).(color.Gray).Y; grey != 64 {
			t.Errorf("a quarter of the way up the ramp is %d", grey)
		}
	}
}

func TestAMissingThumbnailIsNamed(t *testing.T) {
	folder := newFolder(t)
	var m report.Map
	pages := measured(t, folder+"a", image.Pt(9, 9), constant(0))
	m.Add("a", pages)
	if err := os.Remove(string(folder) + "a" + pages[0].Pictures.Map); err != nil {
		t.Fatal(err)
	}
	if err := m.Write(folder, report.About{}); err == nil || !strings.Contains(err.Error(), pages[0].Pictures.Map) {
		t.Errorf("got %v", err)
	}
}

func TestListSettings(t *testing.T) {
	got, err := report.ListSettings(map[string]any{
		"save": []string{"hue", "vectors"}, "mask": "", "none": nil, "recipe": map[string]any{"sigma": 1.5}, "seed": uint64(1<<64 - 1),
	})
	want := []report.Fact{{Name: "sigma", Value: "1.5"}, {Name: "save", Value: "hue, vectors"}, {Name: "seed", Value: "18446744073709551615"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestNumber(t *testing.T) {
	got := []string{number.Fixed(-0.01, 1), number.Fixed(-10, 0), number.Fixed(math.NaN(), 1), number.Fixed(math.Inf(1), 1)}
	if !slices.Equal(got, []string{"0.0", "-10", "", ""}) {
		t.Errorf("got %q", got)
	}
}
