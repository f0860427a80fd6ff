package report_test

import (
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/internal/lettering"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
)

// result is a page with no pictures.
func result(mean, order float64) report.MapPage {
	histogram := make([]float64, measure.Bins)
	histogram[int(mean+90)] = 1
	return report.MapPage{Number: 1, Regions: []measure.Summary{{Mean: mean, Order: order, Histogram: histogram}}}
}

func wantRow(t *testing.T, page string, cells ...string) {
	t.Helper()
	if row := "<td>" + strings.Join(cells, "</td><td>") + "</td>"; !strings.Contains(page, row) {
		t.Errorf("no row holds %s", row)
	}
}

func TestGroupsCanBeToldApartInPlots(t *testing.T) {
	const long = "_collagen_gel_day7_batch_2024_confocal"
	for want, groups := range map[string][]string{
		"control treated":           {"control", "treated"},
		"wt_col… ko_col…":           {"wt" + long, "ko" + long},
		"…cal_wt …cal_ko":           {long + "_wt", long + "_ko"},
		"…cal_wt_col… …cal_ko_col…": {long + "_wt" + long, long + "_ko" + long},
		"(1) (2)":                   {long + "_wt" + long, long + "_ko" + long, "other"},
		"No. 1 ok":                  {"\U00013000\U00016FE1\U0001E900", "ok"}, // no one font has these
	} {
		folder := newFolder(t)
		finish(t, new(report.Map), folder, groups...)
		for label := range strings.FieldsSeq(want) {
			if !strings.Contains(folder.read(t, "order-by-image.svg"), label) {
				t.Errorf("%q are not labelled %s", groups, want)
			}
		}
		// With two degrees of freedom, 4.303·0.1/√3 = 0.248.
		wantRow(t, folder.read(t, "report.html"), "2", "3 images", "3", "0.600", "0.35–0.85")
	}
}

func TestJapaneseNamesAreDrawn(t *testing.T) {
	if _, drawable := lettering.FontFor("対照群", 1); !drawable && os.Getenv("CI") == "" {
		t.Skip("this system has no Japanese font")
	}
	plot := func(name string) string {
		folder := newFolder(t)
		finish(t, new(report.Map), folder, name, "b")
		return folder.read(t, "pooled-roses.png")
	}
	if plot("対照群") == plot("処理群") {
		t.Error("two names look the same")
	}
}

func TestTheSameResultsGiveTheSameFiles(t *testing.T) {
	folders := []prefix{newFolder(t), newFolder(t)}
	for _, folder := range folders {
		var m report.Map
		for i, name := range []string{"a/1", "b/1", "b/2"} {
			m.Add(name, "", measured(t, folder, name, image.Pt(40, 30), constant(float64(20*i))))
		}
		finish(t, &m, folder, "a", "b")
	}
	for _, name := range report.MapFiles() {
		if strings.HasPrefix(name, "relative") || strings.HasPrefix(name, "correlation") { // these results have none
			continue
		}
		if folders[0].read(t, name) != folders[1].read(t, name) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestAReportNeedsNoResults(t *testing.T) {
	folder := newFolder(t)
	var m report.Map
	m.Fail("a.tif", "it is cut short")
	m.Add("b.tif", "", []report.MapPage{{Number: 2, Error: "no mask"}})
	m.Add("blank.tif", "", measured(t, folder, "blank.tif", image.Pt(1, 1), constant(math.NaN())))
	finish(t, &m, folder)
	page := folder.read(t, "report.html")
	wantRow(t, page, "a.tif", "it is cut short")
	wantRow(t, page, "b.tif, page 2", "no mask")
	if !strings.Contains(page, "<td>blank.tif<small>no orientation") {
		t.Error("the blank picture's row has no note")
	}
}

func TestAPageWithManyRegionsIsCutShortAndSaysSo(t *testing.T) {
	folder := newFolder(t)
	page := result(0, 1)
	page.Regions = slices.Repeat(page.Regions, 3000)
	var m report.Map
	m.Add("cells.tif", "", []report.MapPage{page})
	finish(t, &m, folder)
	if html := folder.read(t, "report.html"); !strings.Contains(html, "200 of the 3,000 rows") || strings.Count(html, "<td>cells.tif") != 200 {
		t.Error("the page does not list just 200 rows")
	}
}

func TestAThumbnailOpensACopyOfBoundedSize(t *testing.T) {
	for full, want := range map[image.Point]image.Point{{500, 20}: {500, 20}, {3072, 3}: {2048, 2}, {8192, 8}: {2048, 2}} {
		folder := newFolder(t)
		pictures := measured(t, folder, "a", full, constant(0))[0].Pictures
		picture, err := png.Decode(strings.NewReader(folder.read(t, batch.OutputName("a", pictures.InputCopy))))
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
	pages := measured(t, folder, "a", image.Pt(9, 9), constant(0))
	m.Add("a", "", pages)
	if err := os.Remove(string(folder) + batch.OutputName("a", pages[0].Pictures.Map)); err != nil {
		t.Fatal(err)
	}
	if err := m.Write(folder, analysis(), report.About{}); err == nil || !strings.Contains(err.Error(), ".map.png") {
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
