package main

import (
	"bytes"
	"encoding/json"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// savePlanes writes a float TIFF with a page for each plane.
func savePlanes(t *testing.T, path string, planes ...*raster.Plane) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	must(t, err)
	var pages []imageio.Page
	for _, p := range planes {
		pages = append(pages, imageio.Page{Width: p.Width, Height: p.Height, PixelAspect: 1})
	}
	stack, err := imageio.NewStackWriter(file, imageio.TIFF, pages, 1)
	must(t, err)
	for i, p := range planes {
		must(t, stack.WriteRows(i, 0, 0, p.Pix))
	}
	must(t, file.Close())
}

func loadPlanes(t *testing.T, path string) (planes []*raster.Plane) {
	t.Helper()
	file, err := imageio.Open(path)
	must(t, err)
	for page := range file.Pages {
		src, err := file.Source(page, raster.Luma)
		must(t, err)
		plane, err := raster.Load(src)
		must(t, err)
		planes = append(planes, plane)
	}
	must(t, file.Close())
	return planes
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantNear(t *testing.T, row map[string]string, column string, want, tolerance float64) {
	t.Helper()
	if got, err := strconv.ParseFloat(row[column], 64); err != nil || math.Abs(got-want) > tolerance {
		t.Errorf("%s is %q, want %v, in %v", column, row[column], want, row)
	}
}

func stripes(degrees float64) *raster.Plane { return samples.Grating(96, 80, degrees, 12).Image }

func filled(value func(x, y int) float32) *raster.Plane {
	p := raster.NewPlane(96, 80)
	for i := range p.Pix {
		p.Pix[i] = value(i%96, i/96)
	}
	return p
}

func TestMapHuesFollowOrientationJAtAnyBrightness(t *testing.T) {
	dir := t.TempDir()
	want := map[float64]color.RGBA{0: {0, 255, 255, 255}, -90: {255, 0, 0, 255}, 30: {0, 0, 255, 255}, -30: {0, 255, 0, 255}}
	for degrees, colour := range want {
		grating, scale := stripes(degrees), float32(math.Pow(10, degrees/4))
		savePlanes(t, filepath.Join(dir, "a.tif"), filled(func(x, y int) float32 { return scale * grating.At(x, y) }))
		orientpipe(t, dir, 0, "map", "a.tif", "-o", "out", "--no-report")
		picture, err := png.Decode(bytes.NewReader(readFile(t, filepath.Join(dir, "out/a.tif.hue.png"))))
		must(t, err)
		got := color.RGBAModel.Convert(picture.At(48, 40)).(color.RGBA)
		for _, pair := range [][2]uint8{{got.R, colour.R}, {got.G, colour.G}, {got.B, colour.B}} {
			if math.Abs(float64(pair[0])-float64(pair[1])) > 25 || picture.Bounds() != grating.Info().Bounds() {
				t.Errorf("%v degrees is %v in a picture of %v, want %v", degrees, got, picture.Bounds(), colour)
			}
		}
	}
}

func TestMapSavesEveryOutputOfAStack(t *testing.T) {
	dir := t.TempDir()
	holed := stripes(-70)
	holed.Row(9)[9] = float32(math.NaN())
	savePlanes(t, filepath.Join(dir, "s.tif"), stripes(10), stripes(40), holed)
	out := orientpipe(t, dir, 0, "map", "s.tif", "-o", "out", "--pages", "1,3-", "--preset", "paper", "--decoder", "harmonic", "--channels", "5",
		"--save", "hue,overlay,vectors,orientation,second,coherence,evidence,channels")
	wantText(t, out.stderr, "s.tif, page 3: mean -70.")
	output := func(suffix string) string { return filepath.Join(dir, "out/s.tif"+suffix) }
	for _, suffix := range []string{".p0001.hue.png", ".p0003.overlay.png", ".p0003.vectors.png"} {
		_, err := png.Decode(bytes.NewReader(readFile(t, output(suffix))))
		must(t, err)
	}
	for _, vector := range readTable(t, output(".p0003.vectors.csv")) {
		wantNear(t, vector, "orientation_deg", -70, 0.3)
	}
	orientation, evidence, channels := loadPlanes(t, output(".orientation.tif")), loadPlanes(t, output(".evidence.tif")), loadPlanes(t, output(".channels.tif"))
	if len(orientation) != 2 || len(channels) != 10 || math.Abs(float64(orientation[1].At(50, 40))+70) > 0.3 {
		t.Fatalf("there are %d orientation planes and %d channel planes", len(orientation), len(channels))
	}
	var sum float32
	for _, channel := range channels[5:] {
		sum += channel.At(50, 40)
	}
	// With weight 1, evidence is the mean length of the central difference of 0.4 sin(2πx/12).
	if e, want := float64(evidence[1].At(50, 40)), 0.4*0.5*2/math.Pi; math.Abs(e/want-1) > 0.05 || math.Abs(float64(sum)/e-1) > 1e-4 {
		t.Errorf("the evidence is %v and the channels sum to %v, want %v", e, sum, want)
	}
	for _, plane := range []*raster.Plane{orientation[1], evidence[1], channels[7], loadPlanes(t, output(".coherence.tif"))[1], loadPlanes(t, output(".second.tif"))[1]} {
		if !math.IsNaN(float64(plane.At(9, 9))) {
			t.Errorf("a missing pixel is saved as %v", plane.At(9, 9))
		}
	}
	var run struct{ Settings map[string]any }
	must(t, json.Unmarshal(readFile(t, filepath.Join(dir, "out/run.json")), &run))
	if s := run.Settings; s["gradient"] != "scharr3" || s["channels"] != 5.0 || s["inner"] != 0.0 {
		t.Errorf("flags over the paper preset give %v", s)
	}
}

func TestMapMasks(t *testing.T) {
	dir := t.TempDir()
	left, right := stripes(20), stripes(-50)
	halves := filled(func(x, y int) float32 { return map[bool]*raster.Plane{true: left, false: right}[x < 48].At(x, y) })
	for _, name := range []string{"in/a/x.tif", "in/b/x.tif", "in/none.tif", "in/small.tif", "in/twice.tif"} {
		savePlanes(t, filepath.Join(dir, name), halves)
	}
	regions := filled(func(x, _ int) float32 { return [3]float32{3, 0, 70000}[x/32] })
	savePlanes(t, filepath.Join(dir, "in/masks/a/x.tiff"), regions)
	savePlanes(t, filepath.Join(dir, "in/masks/x.tif"), filled(func(x, _ int) float32 { return float32(x / 64) }))
	savePlanes(t, filepath.Join(dir, "in/masks/small.tif"), raster.NewPlane(9, 8))
	savePlanes(t, filepath.Join(dir, "in/masks/twice.tif"), regions)
	savePlanes(t, filepath.Join(dir, "in/masks/twice.tiff"), regions)
	orientpipe(t, dir, 1, "map", "in", "-o", "out", "--mask", "in/masks")
	rows := readTable(t, filepath.Join(dir, "out/summary.csv"))
	if len(rows) != 6 {
		t.Fatalf("want 6 rows, got %v", rows)
	}
	for i, want := range [][2]float64{{3, 20}, {70000, -50}, {1, -50}} {
		wantNear(t, rows[i], "region", want[0], 0)
		wantNear(t, rows[i], "mean_deg", want[1], 0.2)
	}
	for i, cause := range []string{"no image named none.*", "the mask is 9 x 8, but the image is 96 x 80", "several masks"} {
		wantText(t, rows[3+i]["status"]+rows[3+i]["message"], "error", cause)
	}
}

func TestMapNoiseDependsOnSeedAndNameAlone(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.tif", "b.tif"} {
		savePlanes(t, filepath.Join(dir, "in", name), samples.Grating(70, 600, 10, 12).Image)
	}
	run := func(out string, args ...string) {
		orientpipe(t, dir, 0, slices.Concat([]string{"map", "-o", out, "--rotate", "25", "--noise", "0.05", "--save", "hue,orientation"}, args)...)
	}
	run("one", "in", "--workers", "1")
	run("many", "in", "--workers", "7", "--memory", "1MB")
	run("alone", "in/b.tif")
	run("seeded", "in", "--seed", "1")
	same := func(a, b string) bool {
		return bytes.Equal(readFile(t, filepath.Join(dir, a)), readFile(t, filepath.Join(dir, b)))
	}
	for _, name := range []string{"b.tif.hue.png", "b.tif.orientation.tif", "summary.csv", "histogram.csv", "report.html"} {
		if !same("one/"+name, "many/"+name) {
			t.Errorf("%s depends on the workers", name)
		}
	}
	const b = "/b.tif.orientation.tif"
	if !same("one"+b, "alone"+b) || same("one"+b, "seeded"+b) || same("one"+b, "one/a.tif.orientation.tif") {
		t.Error("the noise does not depend on just the seed and the name")
	}
	wantNear(t, readTable(t, filepath.Join(dir, "one/summary.csv"))[0], "mean_deg", 35, 0.2)
}

func TestMapBlankImageAndPixelAspect(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "s.tif"), stripes(45), raster.NewPlane(96, 80))
	orientpipe(t, dir, 0, "map", "s.tif", "-o", "out", "--pixel-aspect", "2", "--save", "none")
	rows := readTable(t, filepath.Join(dir, "out/summary.csv"))
	wantNear(t, rows[0], "mean_deg", math.Atan(2)*180/math.Pi, 0.1)
	if blank := rows[1]; blank["status"] != "ok" || blank["mean_deg"]+blank["order"]+blank["peak1_deg"] != "" || blank["message"] == "" {
		t.Errorf("a blank page gives %v", blank)
	}
}

func TestMapUsageErrorsNameTheFlag(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "a.tif"), stripes(0))
	for _, c := range [][3]string{
		{"--decoder", "harmonc", "flow-plain, harmonic"}, {"--preset", "fast", "crossings"}, {"--sigma", "1e6", "256"}, {"--sigma", "NaN", "256"},
		{"--channels", "2", "31"}, {"--weight", "3", "0.5, 1 or 2"}, {"--noise", "-1", "between 0"}, {"--save", "hue,angle", "coherence"},
		{"--pages", "0", "from 1"}, {"--mask", "nowhere", "nowhere"}, {"--pixel-aspect", "-1", "0.01"}, {"--plane", "alpha", "luma"},
	} {
		wantText(t, orientpipe(t, dir, 2, "map", "a.tif", "-o", "out", c[0], c[1]).stderr, c[0], c[2])
	}
	wantText(t, orientpipe(t, dir, 2, "map", "a.tif", "-o", "out", "--preset", "tensor", "--save", "second").stderr, "--preset crossings")
	if _, err := os.Stat(filepath.Join(dir, "out")); err == nil {
		t.Error("a refused command made the output folder")
	}
}

func TestMapLeavesOutPaddingUnlessAsIs(t *testing.T) {
	const margin = 40
	dir, padded := t.TempDir(), samples.Noise(300, 300, 1).Image
	for i := range padded.Pix {
		if padded.Pix[i] += 9; i < margin*padded.Width {
			padded.Pix[i] = 0
		}
	}
	savePlanes(t, filepath.Join(dir, "p.tif"), padded)
	for out, flags := range map[string][]string{"default": nil, "as-is": {"--as-is"}} {
		orientpipe(t, dir, 0, append([]string{"map", "p.tif", "-o", out, "--save", "orientation"}, flags...)...)
		page, err := os.ReadFile(filepath.Join(dir, out, "report.html"))
		must(t, err)
		_, missing := os.Stat(filepath.Join(dir, out, batch.OutputName("p.tif", "/.left-out.png")))
		for what, leftOut := range map[string]bool{
			"the message":   strings.HasSuffix(readTable(t, filepath.Join(dir, out, "summary.csv"))[0]["message"], "left out: padding"),
			"the map":       math.IsNaN(float64(loadPlanes(t, filepath.Join(dir, out, "p.tif.orientation.tif"))[0].At(150, margin-1))),
			"the report":    bytes.Contains(page, []byte(".left-out.png")),
			"the thumbnail": missing == nil,
		} {
			if leftOut != (flags == nil) {
				t.Errorf("%s: %s says %v", out, what, leftOut)
			}
		}
	}
}
