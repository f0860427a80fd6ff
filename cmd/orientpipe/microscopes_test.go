package main

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
)

const readerData = "../../imageio/testdata/"

// withFiles returns a new folder with copies of the readers' test files.
func withFiles(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		to := filepath.Join(dir, "in", filepath.Base(name))
		if must(t, os.MkdirAll(filepath.Dir(to), 0o755)); imageio.Members(readerData+name) != nil {
			must(t, os.CopyFS(to, os.DirFS(readerData+name)))
		} else {
			must(t, os.WriteFile(to, readFile(t, readerData+name), 0o644))
		}
	}
	return dir
}

func cells(rows []map[string]string, columns ...string) (lines []string) {
	for _, row := range rows {
		var line []string
		for _, column := range columns {
			line = append(line, row[column])
		}
		lines = append(lines, strings.Join(line, "|"))
	}
	return lines
}

func wantCells(t *testing.T, rows []map[string]string, columns string, want ...string) {
	t.Helper()
	if got := cells(rows, strings.Fields(columns)...); !slices.Equal(got, want) {
		t.Errorf("%s are %q, want %q", columns, got, want)
	}
}

// summaryOf maps into a new folder of dir.
func summaryOf(t *testing.T, dir string, status int, args ...string) (rows []map[string]string, out string) {
	t.Helper()
	out = t.TempDir()
	orientpipe(t, dir, status, append([]string{"map", "-o", out, "--no-report"}, args...)...)
	return readTable(t, filepath.Join(out, "summary.csv")), out
}

func TestFilesThatAreEasilyMisread(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "in"), os.DirFS(readerData+"misread")))
	rows, _ := summaryOf(t, dir, 0, "in")
	for name, want := range map[string]struct {
		angles        []float64
		column, words string
	}{
		"fei_databar.tif":               {[]float64{math.NaN()}, "message", "no preferred direction; no peaks; left out: a data bar"},
		"exif_44x300.jpg":               {[]float64{45}, "pixel_aspect", "1"},
		"pillow_packbits_predictor.tif": {[]float64{30}, "order", "0.9"},
		"ij_8bitcolor.tif":              {[]float64{30}, "order", "0.9"},
		"set_z2.ome.tif":                {[]float64{49.1}, "slice", "2"},
		"slide_ndpi.tif":                {[]float64{30}, "status", "ok"},
		"lsm_aspect2.lsm":               {[]float64{49.1, 49.1}, "slice", "2"},
		"lsm_lzw.lsm":                   {[]float64{30, 60}, "status", "ok"},
		"aperio_empty_tile.svs":         {[]float64{30}, "valid_fraction", "0.9375"},
		"last_link_dangling.tif":        {[]float64{30, 30, 30, 30}, "message", "cut short after page 4"},
		"tifffile_4planes.tif":          {[]float64{0, 30, 60, -45}, "status", "ok"},
		"orient4.tif":                   {[]float64{-30}, "message", "orientation tag"},
		"ij_aspect2.tif":                {[]float64{49.1}, "message", "2 times as high as wide"},
	} {
		own := slices.DeleteFunc(slices.Clone(rows), func(row map[string]string) bool { return row["file"] != name })
		if len(own) != len(want.angles) || !strings.Contains(own[len(own)-1][want.column], want.words) {
			t.Errorf("%s gives %v", name, cells(own, "mean_deg", want.column))
			continue
		}
		for i, row := range own {
			if mean, err := strconv.ParseFloat(row["mean_deg"], 64); err != nil || math.Abs(mean-want.angles[i]) > 0.5 {
				t.Errorf("page %d of %s has the mean %v", i+1, name, row["mean_deg"])
			}
		}
	}
}

func TestSelectingPlanes(t *testing.T) {
	dir := withFiles(t, "microscopes/nd2/u12_t2p3z2c2.nd2", "microscopes/czi/none_bgr24.czi")
	const file = "in/u12_t2p3z2c2.nd2"
	all, _ := summaryOf(t, dir, 0, file)
	rows, out := summaryOf(t, dir, 0, file, "--select", "series=2, C=Collagen,t=2-", "--save", "orientation")
	wantCells(t, rows, "page series channel channel_name slice time pixel_size_um", "14|2|2|collagen|1|2|0.25", "16|2|2|collagen|2|2|0.25")
	wantCells(t, rows, "mean_deg", all[13]["mean_deg"], all[15]["mean_deg"])
	planes, err := imageio.Open(filepath.Join(out, "u12_t2p3z2c2.nd2.orientation.tif"))
	must(t, err)
	if s := planes.Series[0]; s.Spacing != (imageio.Spacing{X: 0.25, Y: 0.25, Z: 1.5}) || s.Slices != 2 {
		t.Errorf("the number planes are %+v", s)
	}
	must(t, planes.Close())

	for _, c := range []struct {
		status      int
		args, words string
	}{
		{1, file + " --select c=dapi", `the last is 2, and the names are ["actin" "collagen"]`},
		{1, file + " --select z=1,3", "asks for slice 3, but the last is 2"},
		{1, "in/none_bgr24.czi --select c=2", "--plane"},
		{2, file + " --select z=0", "count from 1"},
		{2, file + " --select actin", "name an axis"},
		{2, file + " --channel 2", "use --select c=2"},
		{2, file + " --channels 2", "use --select c=2"},
		{2, file + " --project sum", "max or mean"},
		{2, file + " --pixel-size 0.14", "with its unit"},
		{2, file + " --crop 1,2,3", "left, top, width and height"},
		{1, file + " --crop 40,0,40,40", "do not lie within the image of 64 x 56"},
		{1, file + " --sigma 1mm", "in pixels of 0.25 µm, --sigma"},
	} {
		wantText(t, orientpipe(t, dir, c.status, append([]string{"map", "-o", t.TempDir()}, strings.Fields(c.args)...)...).stderr, c.words)
	}
	wantText(t, orientpipe(t, dir, 0, "info", file).stdout, "Nikon ND2", "series 3", "c=2, z=2, t=2", "1 actin, 2 collagen", "0.25 x 0.25 µm", "uint16")
	wantText(t, orientpipe(t, dir, 1, "info", "in").stderr, "not a regular file")
}

// wavy is stripes whose angle changes from place to place, so that a misplaced part differs.
func wavy(width, height int, phase float64) *raster.Plane {
	p := raster.NewPlane(width, height)
	for i := range p.Pix {
		x, y := float64(i%width), float64(i/width)
		p.Pix[i] = float32(math.Round(100 + 60*math.Sin(phase+0.5*x+0.003*(1+phase)*y*y)))
	}
	return p
}

func TestAProjectionOrACropEqualsThatPictureSaved(t *testing.T) {
	dir := t.TempDir()
	stack := []*raster.Plane{wavy(101, 83, 0), wavy(101, 83, 1), wavy(101, 83, 2)}
	stack[0].Pix[500] = float32(math.NaN())
	most, mask := raster.NewPlane(101, 83), raster.NewPlane(101, 83)
	for i := range most.Pix {
		most.Pix[i], mask.Pix[i] = max(stack[1].Pix[i], stack[2].Pix[i]), float32(1+i%101/50)
		if i != 500 {
			most.Pix[i] = max(most.Pix[i], stack[0].Pix[i])
		}
	}
	cropped := func(p *raster.Plane) *raster.Plane {
		part := raster.NewPlane(70, 60)
		must(t, p.Read(image.Rect(20, 3, 90, 63), part.Pix, 70))
		return part
	}
	savePlanes(t, filepath.Join(dir, "stack.tif"), stack...)
	savePlanes(t, filepath.Join(dir, "mask.tif"), mask)
	savePlanes(t, filepath.Join(dir, "most.tif"), cropped(most))
	savePlanes(t, filepath.Join(dir, "part.tif"), cropped(mask))
	const columns = "width height region mean_deg order pixels mean_coherence"
	saved, _ := summaryOf(t, dir, 0, "most.tif", "--mask", "part.tif", "--sigma", "3")
	for _, flags := range []string{
		"--crop 20,3,70,60 --mask mask.tif --sigma 3", "--crop 20,3,70,60 --mask part.tif --sigma 3",
		"--crop 10um,1.5um,35um,60 --mask mask.tif --sigma 1500nm --pixel-size 0.5µm",
	} {
		rows, _ := summaryOf(t, dir, 0, append([]string{"stack.tif", "--project", "max"}, strings.Fields(flags)...)...)
		wantCells(t, rows, columns, cells(saved, strings.Fields(columns)...)...)
	}
	rows, _ := summaryOf(t, dir, 1, "most.tif", "--sigma", "1um")
	wantText(t, rows[0]["message"], "no pixel size", "--pixel-size")
}

func TestAFolderCanBeOneInput(t *testing.T) {
	dir := withFiles(t, "microscopes/zarr/v2_gzip_dots_missing.ome.zarr", "microscopes/dicom/series", "microscopes/mrc/mode0_i8.mrc",
		"microscopes/nifti/u16_pair.hdr", "microscopes/nifti/u16_pair.img")
	const zarr = "v2_gzip_dots_missing.ome.zarr"
	run := func(want string) {
		t.Helper()
		wantText(t, orientpipe(t, dir, 0, "map", "in", "-o", "out", "--select", "z=1").stderr, "4 inputs done"+want)
	}
	run(";")
	wantCells(t, readTable(t, filepath.Join(dir, "out/summary.csv")), "file", "mode0_i8.mrc", "series", "u16_pair.hdr", zarr)
	wantText(t, string(readFile(t, filepath.Join(dir, "out/report.html"))), `class="scale"`, "20 µm")
	for shard := range 2 {
		orientpipe(t, dir, 0, "map", "in", "-o", "shards", "--select", "z=1", "--shard", fmt.Sprint(shard+1, "/2"))
	}
	orientpipe(t, dir, 0, "merge", "shards")
	if !slices.Equal(readFile(t, filepath.Join(dir, "out/summary.csv")), readFile(t, filepath.Join(dir, "shards/summary.csv"))) {
		t.Error("the shards give another summary")
	}
	run(" (4 already")
	must(t, os.Rename(filepath.Join(dir, "in"), filepath.Join(dir, "moved")))
	must(t, os.CopyFS(filepath.Join(dir, "in"), os.DirFS(filepath.Join(dir, "moved"))))
	run(" (4 already")
	for _, name := range []string{"series/IM3", "u16_pair.img"} {
		data := readFile(t, filepath.Join(dir, "in", name))
		data[len(data)-2]++
		must(t, os.WriteFile(filepath.Join(dir, "in", name), data, 0o644))
	}
	must(t, os.Remove(filepath.Join(dir, "in", zarr, "0/0.1")))
	run(" (1 already")

	rows, _ := summaryOf(t, dir, 0, "in/"+zarr+"/")
	wantCells(t, rows, "file", zarr)
	for _, want := range []string{"done;", "1 already"} {
		wantText(t, orientpipe(t, filepath.Join(dir, "in/series"), 0, "map", ".", "-o", "out").stderr, want)
	}
}

func TestAMaskFromImageJIsTurnedWithItsPicture(t *testing.T) {
	dir := withFiles(t, "misread/orient4.tif") // it is stored upside down
	top := raster.NewPlane(128, 128)
	for i := range 128 * 40 {
		top.Pix[i] = 1
	}
	savePlanes(t, filepath.Join(dir, "imagej.tif"), top)
	must(t, os.WriteFile(filepath.Join(dir, "other.pgm"), slices.Concat([]byte("P5 128 128 255 "), slices.Repeat([]byte{1}, 128*40), make([]byte, 128*88)), 0o644))
	for mask, want := range map[string]struct {
		row   int
		words string
	}{"imagej.tif": {110, "was turned too"}, "other.pgm": {10, "if it was drawn in ImageJ"}} {
		rows, out := summaryOf(t, dir, 0, "in", "--mask", mask, "--save", "orientation")
		wantText(t, rows[0]["message"], want.words)
		if p := loadPlanes(t, filepath.Join(out, "orient4.tif.orientation.tif"))[0]; math.IsNaN(float64(p.At(64, want.row))) || !math.IsNaN(float64(p.At(64, 127-want.row))) {
			t.Errorf("%s does not cover row %d alone", mask, want.row)
		}
	}
}
