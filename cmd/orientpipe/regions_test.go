package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/samples"
)

func wantAbout(t *testing.T, row map[string]string, column string, want, within float64) {
	t.Helper()
	if got, err := strconv.ParseFloat(row[column], 64); err != nil || math.Abs(got-want) > within {
		t.Errorf("%s is %q, want %v", column, row[column], want)
	}
}

func boxFeature(name string, x, y, width, height int) string {
	return fmt.Sprintf(`{"type":"Feature","properties":{"name":%q,"classification":{"name":"Tumor"}},"geometry":{"type":"Polygon","coordinates":[[[%d,%d],[%d,%d],[%d,%d],[%d,%d]]]}}`,
		name, x, y, x+width, y, x+width, y+height, x, y+height)
}

func saveText(t *testing.T, dir, name, text string) {
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

func TestDrawnRegions(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "in/a.tif"), samples.Grating(200, 200, 30, 9).Image)
	saveText(t, dir, "in/a.tif.geojson", "["+boxFeature("=wide", 20, 40, 120, 40)+","+boxFeature("across it", 60, 20, 30, 150)+","+boxFeature("beyond", 300, 0, 9, 9)+"]")
	rows, out := summaryOf(t, dir, 0, "in/a.tif", "--mask", "in", "--save", "regions")
	wantCells(t, rows, "region region_name region_class pixels centroid_x elongation shape_deg",
		"1|'=wide|Tumor|4800|79.50|3.0000|0.000", "2|across it|Tumor|4500|74.50|5.0000|-90.000", "3|beyond|Tumor|0|||")
	wantAbout(t, rows[0], "fibre_to_shape_deg", 30, 0.5)
	wantAbout(t, rows[1], "fibre_to_shape_deg", -60, 0.5)
	wantText(t, rows[2]["message"], "outside the picture")
	readFile(t, filepath.Join(out, "a.tif.regions.png"))

	savePlanes(t, filepath.Join(dir, "in/undrawn.tif"), stripes(20))
	rows, _ = summaryOf(t, dir, 1, "in", "--mask", "in")
	wantCells(t, rows, "file status", "a.tif|ok", "a.tif|ok", "a.tif|ok", "undrawn.tif|error")

	rows, _ = summaryOf(t, dir, 0, "in/a.tif", "--mask", "in", "--crop", "10,10,180,180", "--rotate", "90")
	wantCells(t, rows[:2], "pixels centroid_x centroid_y shape_deg", "4800|49.50|109.50|-90.000", "4500|84.50|114.50|0.000")
}

func TestRegionsKeepToTheirPlanes(t *testing.T) {
	dir, rois := t.TempDir(), "../../regions/testdata/roi/"
	page := samples.Grating(100, 100, 30, 9).Image
	savePlanes(t, filepath.Join(dir, "stack.tif"), page, page, page, page, page)
	savePlanes(t, filepath.Join(dir, "single.tif"), page)
	saveText(t, dir, "five.roi", string(readFile(t, rois+"at_page_5.roi")))
	saveText(t, dir, "line.roi", string(readFile(t, rois+"line.roi")))
	rows, _ := summaryOf(t, dir, 0, "single.tif", "stack.tif", "--mask", "five.roi")
	wantCells(t, rows, "page region", "1|1", "1|", "2|", "3|", "4|", "5|1")
	wantText(t, rows[1]["message"], "drawn on other")
	rows, _ = summaryOf(t, dir, 1, "single.tif", "--mask", "line.roi")
	wantText(t, rows[0]["message"], "only lines or points")
}

func TestRelativeAngles(t *testing.T) {
	dir := t.TempDir()
	for name, x0 := range map[string]float64{"a": 80, "b": 130} {
		spiral := func(x, y float64) float64 { return math.Atan2(110-y, x-x0)*180/math.Pi + 25 }
		savePlanes(t, filepath.Join(dir, "in", name+".tif"), samples.Flow(220, 240, spiral, 1).Image)
	}
	saveText(t, dir, "centres.csv", "\ufeffImage;X;Y\r\na;80,0;110\r\nb.tif;130;110\r\n")
	for _, more := range [][]string{nil, {"--crop", "30,20,180,200", "--rotate", "40"}} {
		rows, out := summaryOf(t, dir, 0, append(more, "in", "--relative-to", "centres.csv", "--save", "relative", "--pixel-size", "0.5um")...)
		for _, row := range rows {
			wantAbout(t, row, "relative_deg", 25, 2)
			wantAbout(t, row, "relative_order", 0.9, 0.1)
		}
		zone := readTable(t, filepath.Join(out, "relative-by-distance.csv"))[3]
		wantCells(t, []map[string]string{zone}, "file from to from_um", "a.tif|48|64|24")
		wantAbout(t, zone, "relative_deg", 25, 3)
		if count := len(readTable(t, filepath.Join(out, "relative-histogram.csv"))); count != 360 {
			t.Errorf("the histograms have %d rows", count)
		}
	}
	saveText(t, dir, "objects/a.geojson", boxFeature("", 70, 100, 20, 20))
	saveText(t, dir, "objects/b.geojson", boxFeature("", -5, -5, 500, 500))
	rows, _ := summaryOf(t, dir, 0, "in", "--relative-to", "objects")
	wantAbout(t, rows[0], "relative_deg", -65, 3)
	wantText(t, rows[1]["message"], "has no outline")

	saveText(t, dir, "vague.csv", "file;x;y\na;1,024;5\n")
	wantText(t, orientpipe(t, dir, 2, "map", "in", "-o", "out", "--relative-to", "vague.csv").stderr, "line 2", "thousands")
	wantText(t, orientpipe(t, dir, 2, "map", "in", "-o", "out", "--save", "relative").stderr, "needs --relative-to")
}

func TestDefectsAndCorrelationAreComparedAtAnyWorkerCount(t *testing.T) {
	dir := t.TempDir()
	for i := range 6 {
		// A row of defects of alternating sign lies on the seam between two bands.
		count := 2 + i/3*4 + i%2
		field := func(x, y float64) (degrees float64) {
			for n := range count {
				degrees += (float64(n%2) - 0.5) * math.Atan2(256-y, x-40-70*float64(n)) * 180 / math.Pi
			}
			return degrees
		}
		savePlanes(t, filepath.Join(dir, []string{"few", "many"}[i/3], fmt.Sprint(i, ".tif")), samples.Flow(500, 512, field, uint64(i)).WithNoise(0.5, 9).Image)
	}
	run := func(workers string) printed {
		return orientpipe(t, dir, 0, "map", "few", "many", "-o", workers, "--workers", workers, "--save", "defects,correlation", "--pixel-size", "2um")
	}
	wantText(t, run("1").stderr, "They differ in defect density (per mm²)")
	run("3")
	rows := readTable(t, filepath.Join(dir, "1/summary.csv"))
	wantCells(t, rows, "defects", "2", "3", "2", "7", "6", "7")
	wantAbout(t, rows[0], "defects_per_mm2", 2/(1.0*1.024), 0.01)
	for _, name := range []string{"summary.csv", "many/3.tif.defects.csv", "many/3.tif.defects.png", "many/3.tif.correlation.csv"} {
		if string(readFile(t, filepath.Join(dir, "1", name))) != string(readFile(t, filepath.Join(dir, "3", name))) {
			t.Errorf("%s depends on the workers", name)
		}
	}
	if first, _, _ := strings.Cut(string(readFile(t, filepath.Join(dir, "1/few/0.tif.defects.csv"))), "\n"); first != "page,x,y,charge,axis_deg" {
		t.Errorf("the defects' headings are %s", first)
	}
	wantText(t, string(readFile(t, filepath.Join(dir, "1/report.html"))), "correlation-by-distance.svg", "defects.png")
}
