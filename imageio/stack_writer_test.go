package imageio

import (
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
)

// stackSample is what the test stacks hold. It is NaN at (1, 0).
func stackSample(plane, x, y int) float32 {
	if x == 1 && y == 0 {
		return float32(math.NaN())
	}
	return float32(1000*plane+10*y+x) - 0.25
}

// writeStack writes the last rows of every plane, backwards.
func writeStack(t *testing.T, format StackFormat, pages []Page, planes, rows int) string {
	t.Helper()
	file := must(os.Create(filepath.Join(t.TempDir(), "stack"+format.Extension())))(t)
	w := must(NewStackWriter(file, format, pages, planes))(t)
	for page, p := range slices.Backward(pages) {
		for plane := range planes {
			for y := p.Height - 1; y >= max(0, p.Height-rows); y-- {
				row := make([]float32, p.Width)
				for x := range row {
					row[x] = stackSample(page*planes+plane, x, y)
				}
				check(t, w.WriteRows(page, plane, y, row))
			}
		}
	}
	check(t, file.Close())
	return file.Name()
}

var (
	onePage    = []Page{{Width: 5, Height: 3, PixelAspect: 1}}
	tallPixels = slices.Repeat([]Page{{Width: 5, Height: 3, PixelAspect: 2.5}}, 2)
	mixedSizes = []Page{{Width: 5, Height: 3, PixelAspect: 0.25}, {Width: 2, Height: 7, PixelAspect: 1}}
	timeLapse  = []Page{
		{Width: 5, Height: 3, PixelAspect: 1, Channel: 1, Slice: 1, Time: 1},
		{Width: 5, Height: 3, PixelAspect: 1, Channel: 1, Slice: 1, Time: 2},
	}
)

func TestStacksReadBack(t *testing.T) {
	for _, c := range []struct {
		format StackFormat
		pages  []Page
		planes int
		last   [3]int
	}{
		{TIFF, onePage, 1, [3]int{}}, {TIFF, tallPixels, 3, [3]int{3, 2, 1}}, {TIFF, mixedSizes, 2, [3]int{}},
		{TIFF, timeLapse, 1, [3]int{1, 1, 2}}, {TIFF, timeLapse, 4, [3]int{4, 1, 2}},
		{NPY, onePage, 1, [3]int{}}, {NPY, timeLapse, 3, [3]int{}},
	} {
		f := openPath(t, writeStack(t, c.format, c.pages, c.planes, 7))
		last := f.Pages[len(f.Pages)-1]
		if len(f.Pages) != len(c.pages)*c.planes || [3]int{last.Channel, last.Slice, last.Time} != c.last {
			t.Fatalf("%+v came back as %+v", c, f.Pages)
		}
		for i, p := range f.Pages {
			if want := c.pages[i/c.planes]; p.Width != want.Width || p.Height != want.Height || p.PixelAspect != want.PixelAspect {
				t.Fatalf("%+v came back as %+v", want, p)
			}
			for j, got := range must(values(f.Source(i, raster.Luma)))(t) {
				if want := stackSample(i, j%p.Width, j/p.Width); fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("%+v: sample %d of plane %d is %v, want %v", c, j, i, got, want)
				}
			}
		}
	}
}

// writeBigTIFF leaves nearly all of 4.8 GB as a hole in the file.
func writeBigTIFF(t *testing.T) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the hole may take real space")
	}
	return writeStack(t, TIFF, []Page{{Width: 20000, Height: 20000}}, 3, 1)
}

func TestBigTIFFReadsBack(t *testing.T) {
	src := must(openPath(t, writeBigTIFF(t)).Source(2, raster.Luma))(t)
	got := make([]float32, 1)
	check(t, src.Read(image.Rect(19999, 19999, 20000, 20000), got, 1))
	if want := stackSample(2, 19999, 19999); got[0] != want {
		t.Errorf("the last sample is %v, want %v", got[0], want)
	}
}

func TestStackWriterRefusesWhatDoesNotFit(t *testing.T) {
	file := must(os.Create(filepath.Join(t.TempDir(), "stack")))(t)
	_, err := NewStackWriter(file, NPY, mixedSizes, 1)
	wantError(t, err, "differ in size")
	w := must(NewStackWriter(file, TIFF, onePage, 1))(t)
	wantError(t, w.WriteRows(0, 0, 2, make([]float32, 10)), "do not fit")
	wantError(t, w.WriteRows(0, 1, 0, make([]float32, 5)), "do not fit")
	check(t, file.Close())
	wantError(t, w.WriteRows(0, 0, 0, make([]float32, 5)), "closed")
	_, err = ParseStackFormat("png")
	wantError(t, err, "tiff or npy")
}

func wantOutput(t *testing.T, command *exec.Cmd, want ...string) {
	t.Helper()
	out, err := command.CombinedOutput() // so that a warning fails too
	if got := strings.Split(strings.TrimSpace(string(out)), "\n"); err != nil || !slices.Equal(got, want) {
		t.Errorf("error %v and output\n%s\nwant\n%s", err, out, strings.Join(want, "\n"))
	}
}

func TestPythonReadsStacks(t *testing.T) {
	wantOutput(t, exec.Command(fromEnvironment(t, "ORIENTPIPE_PYTHON"), "testdata/peers/describe.py",
		writeStack(t, TIFF, onePage, 1, 7), writeStack(t, TIFF, tallPixels, 3, 7), writeStack(t, TIFF, timeLapse, 1, 7),
		writeStack(t, TIFF, mixedSizes, 1, 7), writeStack(t, NPY, onePage, 1, 7), writeStack(t, NPY, tallPixels, 3, 7),
		writeBigTIFF(t)),
		"YX aspect 1 float32 (3, 5) -0.25 nan 23.75",
		"ZCYX aspect 2.5 float32 (2, 3, 3, 5) -0.25 nan 5023.75",
		"TYX aspect 1 float32 (2, 3, 5) -0.25 nan 1023.75",
		"YX aspect 0.25 float32 (3, 5) -0.25 nan 23.75",
		"YX aspect 1 float32 (7, 2) 999.75 nan 1060.75",
		"NPY float32 (3, 5) -0.25 nan 23.75",
		"NPY float32 (2, 3, 3, 5) -0.25 nan 5023.75",
		"BigTIFF CYX aspect 1 float32 (3, 20000, 20000) 0.0 0.0 221988.75",
	)
}

func TestImageJReadsStacks(t *testing.T) {
	page := Page{Width: 5, Height: 3, PixelAspect: 2, Spacing: Spacing{X: 0.14, Z: 1.5}, Channel: 2, Slice: 3}
	everySecondSlice := []Page{page, page}
	everySecondSlice[1].Slice = 5
	wantOutput(t, exec.Command("java", "-Djava.awt.headless=true", "-cp", fromEnvironment(t, "ORIENTPIPE_IMAGEJ"),
		"testdata/peers/Describe.java",
		writeStack(t, TIFF, onePage, 1, 7), writeStack(t, TIFF, tallPixels, 1, 7), writeStack(t, TIFF, tallPixels, 3, 7),
		writeStack(t, TIFF, timeLapse, 1, 7), writeStack(t, TIFF, onePage, 9, 7), writeStack(t, TIFF, everySecondSlice, 1, 7)),
		"32 bits [5, 3, 1, 1, 1] aspect 1.0 -0.25 NaN 23.75",
		"32 bits [5, 3, 1, 2, 1] aspect 2.5 -0.25 NaN 1023.75",
		"32 bits [5, 3, 3, 2, 1] aspect 2.5 -0.25 NaN 5023.75",
		"32 bits [5, 3, 1, 1, 2] aspect 1.0 -0.25 NaN 1023.75",
		"32 bits [5, 3, 9, 1, 1] aspect 1.0 -0.25 NaN 8023.75",
		"32 bits [5, 3, 1, 2, 1] aspect 2.0 0.14 by 3.0 micron -0.25 NaN 1023.75",
	)
}
