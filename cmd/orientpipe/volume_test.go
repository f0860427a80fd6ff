package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples/solids"
)

// rising has the azimuth 30° and the elevation 40°.
var rising = [3]float64{0.6634, -0.3830, 0.6428}

func slicesOf(s *solids.Solid) (planes []*raster.Plane) {
	for slice := range slices.Chunk(s.Samples, s.Size[0]*s.Size[1]) {
		planes = append(planes, &raster.Plane{Width: s.Size[0], Height: s.Size[1], Pix: slice})
	}
	return planes
}

// saveSolids writes an ImageJ hyperstack with a channel for each, whose voxels are half a micrometre wide.
func saveSolids(t *testing.T, path string, channels ...*solids.Solid) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	must(t, err)
	first := channels[0]
	var pages []imageio.Page
	for z := range first.Size[2] {
		pages = append(pages, imageio.Page{Width: first.Size[0], Height: first.Size[1], Slice: z + 1, Spacing: imageio.Spacing{X: 0.5, Y: 0.5, Z: first.Spacing[2] / 2}})
	}
	stack, err := imageio.NewStackWriter(file, imageio.TIFF, pages, len(channels))
	must(t, err)
	for c, s := range channels {
		for z, plane := range slicesOf(s) {
			must(t, stack.WriteRows(z, c, 0, plane.Pix))
		}
	}
	must(t, file.Close())
}

func volumeSummary(t *testing.T, dir string, status int, args ...string) (rows []map[string]string, out string) {
	t.Helper()
	out = t.TempDir()
	orientpipe(t, dir, status, append([]string{"volume", "-o", out, "--no-report"}, args...)...)
	return readTable(t, filepath.Join(out, "summary.csv")), out
}

func wantRising(t *testing.T, row map[string]string) {
	t.Helper()
	wantAbout(t, row, "azimuth_deg", 30, 1)
	wantAbout(t, row, "elevation_deg", 40, 1)
	wantAbout(t, row, "azz", rising[2]*rising[2], 0.02)
	wantAbout(t, row, "order", 1, 0.06)
}

func TestAVolumeIsMeasuredInItsOwnUnits(t *testing.T) {
	dir, coarse := t.TempDir(), solids.Parallel(1, 48, 2, rising).Coarsen(1.5, 2).AddNoise(1, 0.05)
	saveSolids(t, filepath.Join(dir, "a.tif"), solids.Sheets(48, [3]float64{0, 0, 1}).Coarsen(1.5, 2), coarse)
	savePlanes(t, filepath.Join(dir, "bare.tif"), slicesOf(coarse)...)
	rows, out := volumeSummary(t, dir, 0, "a.tif", "--sigma", "2um", "--save", "elevation")
	wantCells(t, rows, "channel structure voxel_x_um voxel_z_um slices", "1|sheets|0.5|1|24", "2|fibres|0.5|1|24")
	wantRising(t, rows[1])
	wantAbout(t, rows[0], "planarity", 1, 0.01)
	saved, err := imageio.Open(filepath.Join(out, "a.tif.c2.elevation.tif"))
	must(t, err)
	if must(t, saved.Close()); saved.Series[0].Spacing != (imageio.Spacing{X: 1, Y: 1, Z: 1}) || len(saved.Pages) != 24 || saved.Pages[0].Width != 24 {
		t.Errorf("the elevation is saved as %+v", saved.Series[0])
	}

	rows, _ = volumeSummary(t, dir, 0, "bare.tif")
	wantText(t, rows[0]["message"], "taken as cubes")
	wantAbout(t, rows[0], "elevation_deg", 22.8, 1)
	for _, size := range []string{"0.5,0.5,1", "500,500,1000nm", "0.5um, 0.5um, 1 um"} {
		rows, _ = volumeSummary(t, dir, 0, "bare.tif", "--voxel-size", size, "--save", "none")
		wantCells(t, rows, "voxel_y_um voxel_z_um", "0.5|1")
		if wantRising(t, rows[0]); rows[0]["message"] != "" {
			t.Errorf("with the size %s, the message is %q", size, rows[0]["message"])
		}
	}
}

func saveSlices(t *testing.T, pattern string, s *solids.Solid) {
	must(t, os.MkdirAll(filepath.Dir(pattern), 0o755))
	for z, plane := range slicesOf(s) {
		picture := image.NewGray(plane.Info().Bounds())
		for i, v := range plane.Pix {
			picture.Pix[i] = uint8(200 * v)
		}
		must(t, imaging.Save(picture, fmt.Sprintf(pattern, z+1)))
	}
}

func TestNumberedSlicesAreOneVolume(t *testing.T) {
	dir, s := t.TempDir(), solids.Parallel(1, 32, 2, rising)
	saveSlices(t, filepath.Join(dir, "in/scan/2024 rec_%d.png"), s) // in the order of their names, 10 comes before 2
	saveText(t, dir, "in/scan/2024 rec_.log", "a scanner's notes")
	saveSlices(t, filepath.Join(dir, "in/two/z%03d_c1.bmp"), solids.Parallel(1, 32, 2, [3]float64{0, 0, 1}))
	saveSlices(t, filepath.Join(dir, "in/two/z%03d_c2.bmp"), s)
	saveSlices(t, filepath.Join(dir, "in/gap/%d.png"), s)
	must(t, os.Remove(filepath.Join(dir, "in/gap/17.png")))
	for i := range 7 {
		savePlanes(t, filepath.Join(dir, fmt.Sprintf("in/whole/%d.tif", i)), slicesOf(s)[:12]...)
	}
	rows, _ := volumeSummary(t, dir, 1, "in")
	wantCells(t, rows[:5], "file status", "gap|error", "scan|ok", "two|ok", "two|ok", "whole/0.tif|ok")
	wantText(t, rows[0]["message"], "missing between 16.png and 18.png")
	wantRising(t, rows[1])
	wantAbout(t, rows[2], "azz", 1, 0.01)
	wantRising(t, rows[3])
	wantText(t, rows[3]["series_name"], "z#_c2.bmp")
	rows, _ = volumeSummary(t, dir, 1, "in/gap/1.png")
	wantText(t, rows[0]["message"], "a single slice")
}

func TestMasksOfVolumes(t *testing.T) {
	dir, s := t.TempDir(), solids.Laminate{Angles: []float64{30, -45}, Thickness: 20, Fraction: 0.4, Flat: true}.Draw(1, 40).AddNoise(1, 0.1)
	saveSolids(t, filepath.Join(dir, "in/a.tif"), s)
	var labels []*raster.Plane
	for z := range 40 {
		labels = append(labels, &raster.Plane{Width: 40, Height: 40, Pix: slices.Repeat([]float32{float32(3 + z/20)}, 1600)})
	}
	savePlanes(t, filepath.Join(dir, "masks/a.tif"), labels...)
	savePlanes(t, filepath.Join(dir, "flat.tif"), labels[0])
	savePlanes(t, filepath.Join(dir, "short.tif"), labels[:30]...)
	savePlanes(t, filepath.Join(dir, "empty.tif"), raster.NewPlane(40, 40))
	rows, out := volumeSummary(t, dir, 0, "in", "--mask", "masks")
	wantCells(t, rows, "region cells", "3|4000", "4|4000")
	wantAbout(t, rows[0], "azimuth_deg", -45, 1)
	wantAbout(t, rows[1], "azimuth_deg", 30, 1)
	profile := readTable(t, filepath.Join(out, "profile.csv"))
	wantCells(t, profile[15:16], "region position position_um", "4|31.5|15.25")
	wantAbout(t, profile[15], "azimuth_deg", 30, 1)
	rows, _ = volumeSummary(t, dir, 0, "in", "--mask", "masks", "--select", "z=21-")
	wantCells(t, rows, "region slices", "4|20")
	rows, _ = volumeSummary(t, dir, 0, "in", "--mask", "flat.tif")
	wantCells(t, rows, "region cells", "3|8000")
	rows, _ = volumeSummary(t, dir, 0, "in", "--mask", "empty.tif")
	wantText(t, rows[0]["message"], "mask is empty")
	rows, _ = volumeSummary(t, dir, 1, "in", "--mask", "short.tif")
	wantText(t, rows[0]["message"], "has 30 slices, but the volume has 40")
}

func floatsAfter(t *testing.T, data []byte, header int) []float32 {
	values := make([]float32, (len(data)-header)/4)
	_, err := binary.Decode(data[header:], binary.LittleEndian, values)
	must(t, err)
	return values
}

func TestEveryFormatHoldsTheSameAxes(t *testing.T) {
	dir := t.TempDir()
	saveSolids(t, filepath.Join(dir, "a.tif"), solids.Parallel(1, 33, 2, rising).AddNoise(1, 0.05))
	for fullSize, side := range map[bool]int{false: 17, true: 33} {
		saved := map[string]string{}
		for _, format := range []string{"npy", "tiff", "zarr"} {
			_, saved[format] = volumeSummary(t, dir, 0, "a.tif", "--format", format, "--save", "axis,colour,vectors", fmt.Sprint("--full-size=", fullSize))
		}
		npy := readFile(t, filepath.Join(saved["npy"], "a.tif.axis.npy"))
		wantText(t, string(npy[:128]), fmt.Sprintf("(%d, %[1]d, %[1]d, 3)", side))
		axes, colours := floatsAfter(t, npy, 128), readFile(t, filepath.Join(saved["npy"], "a.tif.colour.npy"))[128:]
		tiff, zarr := loadPlanes(t, filepath.Join(saved["tiff"], "a.tif.axis.tif")), loadPlanes(t, filepath.Join(saved["zarr"], "a.tif.axis.ome.zarr"))
		zarrColours := loadPlanes(t, filepath.Join(saved["zarr"], "a.tif.colour.ome.zarr"))
		for i, v := range axes {
			page, pixel := i/3/side/side*3+i%3, i/3%(side*side)
			if math.Abs(float64(v)-rising[i%3]) > 0.2 || tiff[page].Pix[pixel] != v || zarr[page].Pix[pixel] != v || zarrColours[page].Pix[pixel] != float32(colours[i]) {
				t.Fatalf("sample %d is %v in the NPY, %v in the TIFF and %v in the Zarr, or its colours differ", i, v, tiff[page].Pix[pixel], zarr[page].Pix[pixel])
			}
		}
		if !bytes.HasSuffix(readFile(t, filepath.Join(saved["tiff"], "a.tif.colour.tif")), colours) || len(loadPlanes(t, filepath.Join(saved["tiff"], "a.tif.colour.tif"))) != side {
			t.Error("the TIFF has other colours")
		}
		// The middle of the second line along each axis is that of cell 6, and it is 4 µm long.
		line := floatsAfter(t, readFile(t, filepath.Join(saved["npy"], "a.tif.vectors.npy")), 128)[(16+4+1)*6:]
		for axis := range 3 {
			if start, extent := float64(line[2-axis]), float64(line[5-axis]); math.Abs(start+extent/2-6.25) > 1e-4 || math.Abs(extent-4*rising[axis]) > 0.2 {
				t.Errorf("the line is %v", line[:6])
			}
		}
	}
}

func visibleFiles(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && name != "run.json" && (!strings.HasPrefix(name, ".") || strings.Contains(name, "checkpoints")) {
			files[name] = string(readFile(t, filepath.Join(dir, name)))
		}
		return err
	}))
	return files
}

func TestShardsShareOneVolume(t *testing.T) {
	dir := t.TempDir()
	saveSolids(t, filepath.Join(dir, "a.tif"), solids.Network(1, 50, 0.2, [3]float64{2, 1, 1}).AddNoise(1, 0.1))
	args := []string{"volume", "a.tif", "--save", "colour,second,vectors", "--format", "zarr", "-o"}
	shard := func(i int) string {
		return orientpipe(t, dir, 0, append(args, "parts", "--shard", fmt.Sprint(i, "/4"))...).stderr
	}
	orientpipe(t, dir, 0, append(args, "one")...)
	wantText(t, shard(3), "part 3/4 of a.tif done")
	shard(1)
	shard(2)
	wantText(t, orientpipe(t, dir, 1, "merge", "parts").stderr, "shard 4/4: missing")
	plan := orientpipe(t, dir, 0, slices.Concat([]string{"submit", "--shards", "4", "--dry-run", "--"}, args, []string{"parts"})...).stdout
	wantText(t, plan, "--array=1-4")

	// A checkpoint is not made again, and one that is damaged is dropped.
	checkpoints, _ := filepath.Glob(filepath.Join(dir, "parts/.orientpipe/checkpoints/*/*-8-16-*"))
	if len(checkpoints) != 1 {
		t.Fatalf("the middle slab has the checkpoints %q", checkpoints)
	}
	must(t, os.Truncate(checkpoints[0], 1000))
	shard(3)
	wantText(t, orientpipe(t, dir, 1, append(args, "parts", "--shard", "4/4")...).stderr, "a checkpoint is damaged")
	orientpipe(t, dir, 1, "merge", "parts")
	shard(3)
	orientpipe(t, dir, 0, "merge", "parts")
	want, got := visibleFiles(t, filepath.Join(dir, "one")), visibleFiles(t, filepath.Join(dir, "parts"))
	for name, content := range got {
		if want[name] != content || len(got) != len(want) {
			t.Errorf("%s differs from a single run's, or one of them has more files", name)
		}
	}

	// Shards of a volume that has changed must not pass off the old result.
	saveSolids(t, filepath.Join(dir, "a.tif"), solids.Parallel(1, 50, 2, rising))
	shard(1)
	orientpipe(t, dir, 1, "merge", "parts")
	for i := range 3 {
		shard(2 + i)
	}
	orientpipe(t, dir, 0, "merge", "parts")
	wantRising(t, readTable(t, filepath.Join(dir, "parts/summary.csv"))[0])
}

func TestGroupsOfVolumesAreCompared(t *testing.T) {
	dir := t.TempDir()
	for i := range uint64(4) {
		saveSolids(t, filepath.Join(dir, fmt.Sprintf("loose/%d.tif", i)), solids.Network(i, 40, 0.2, [3]float64{1.3, 1, 1}).AddNoise(i, 0.1))
		saveSolids(t, filepath.Join(dir, fmt.Sprintf("<drawn>/%d.tif", i)), solids.Network(9+i, 40, 0.2, [3]float64{1, 1, 6}).AddNoise(i, 0.1))
	}
	wantText(t, orientpipe(t, dir, 0, "volume", "loose", "<drawn>", "-o", "out").stderr, "<drawn> is more aligned than loose", "n = 4 and 4 volumes", "share along z")
	wantCells(t, readTable(t, filepath.Join(dir, "out/comparisons.csv")), "measure", "order", "anisotropy", "azimuth_deg", "azz", "planarity")
	wantText(t, string(readFile(t, filepath.Join(dir, "out/report.html"))), "&lt;drawn&gt; is more aligned", "order-by-image.svg", "poles.svg", "profile.svg", "yz.png", "Welch")
}

func TestVolumeRefusesWrongSettings(t *testing.T) {
	dir := t.TempDir()
	saveSolids(t, filepath.Join(dir, "a.tif"), solids.Sheets(12, rising))
	for flags, words := range map[string]string{
		"--sigma=auto": "can be auto", "--sigma=0": "--sigma", "--sigma=99": "--sigma", "--inner=4": "--inner", "--preset=paper": "default, tensor", "--format=png": "tiff, npy, zarr",
		"--voxel-size=0,5,0,5,1": "decimal points", "--voxel-size=1,1": "--voxel-size", "--save=hue": "cannot save", "--save=second --preset=tensor": "no second axis",
		"--mask=none.tif": "--mask", "--profile-along=w": "z, y, x", "--cell=0": "--cell",
	} {
		wantText(t, orientpipe(t, dir, 2, append([]string{"volume", "a.tif", "-o", "out"}, strings.Fields(flags)...)...).stderr, words)
	}
	for flags, words := range map[string]string{"--select=z=1-5": "needs at least 9 x 9 x 9", "--select=z=1-4,6-12": "not evenly spaced", "--sigma=100um": "in voxels of 0.5 µm"} {
		rows, _ := volumeSummary(t, dir, 1, "a.tif", flags)
		wantText(t, rows[0]["message"], words)
	}
}

func TestTheViewerShowsTheCommandsDirections(t *testing.T) {
	dir := t.TempDir()
	saveSolids(t, filepath.Join(dir, "a.tif"), solids.Parallel(1, 40, 2, rising).AddNoise(1, 0.05))
	_, out := volumeSummary(t, dir, 0, "a.tif", "--full-size", "--format", "npy")
	want := readFile(t, filepath.Join(out, "a.tif.colour.npy"))[128+21*40*40*3:]
	v := startViewer(t, dir, "a.tif", "--crop", "3,5,30,31")
	tile := decodePNG(t, v.ask("GET", "tile?layer=3d&plane=21", ""))
	for i := range 30 * 31 {
		red, green, blue, _ := tile.At(i%30, i/30).RGBA()
		if at := 3 * ((5+i/30)*40 + 3 + i%30); !bytes.Equal([]byte{byte(red), byte(green), byte(blue)}, want[at:at+3]) {
			t.Fatalf("pixel %d of the tile is not the command's", i)
		}
	}
	var answer struct{ Direction [3]float64 }
	must(t, json.Unmarshal(v.ask("GET", "point?layer=3d&plane=21&x=14&y=9", ""), &answer))
	if d := answer.Direction; math.Hypot(d[0]-30, d[1]-40) > 1 || d[2] < 0.9 {
		t.Errorf("the direction is %v", d)
	}
}
