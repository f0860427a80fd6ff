package imageio

import (
	"cmp"
	"encoding/json"
	"errors"
	"image"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
)

// testCase is an entry of testdata/cases.json, which testdata/make.py explains.
type testCase struct {
	Error                           string
	Pages, Modulo                   int
	Gain, Offset, Tolerance, Aspect float64
	Colour, Hole                    bool
	Positions                       [][3]int
}

func testCases(t testing.TB) (cases map[string]testCase) {
	t.Helper()
	check(t, json.Unmarshal(testFile(t, "cases.json"), &cases))
	return cases
}

func testFile(t testing.TB, name string) []byte {
	t.Helper()
	return must(os.ReadFile(filepath.Join("testdata", name)))(t)
}

// pattern returns a pixel before its gain and offset.
func (c testCase) pattern(x, y, page int, component raster.Component) float64 {
	at := func(k int) float64 { return float64((3*x + 5*y + 7*k + x*y%4) % cmp.Or(c.Modulo, 1000)) }
	switch {
	case c.Hole && x >= 18:
		return math.NaN()
	case !c.Colour:
		return at(page)
	case component == raster.Luma:
		return 0.299*at(0) + 0.587*at(1) + 0.114*at(2)
	}
	return at(int(component - raster.Red))
}

func TestFilesHoldTheirPattern(t *testing.T) {
	for name, c := range testCases(t) {
		t.Run(name, func(t *testing.T) {
			if c.Error != "" {
				_, err := Open(filepath.Join("testdata", name))
				wantError(t, err, c.Error)
				return
			}
			f := openPath(t, filepath.Join("testdata", name))
			if len(f.Pages) != cmp.Or(c.Pages, 1) {
				t.Fatalf("%d pages", len(f.Pages))
			}
			for i, p := range slices.Backward(f.Pages) {
				var position [3]int
				if c.Positions != nil {
					position = c.Positions[i]
				}
				if p.Width != 21 || p.Height != 19 || math.Abs(p.PixelAspect-cmp.Or(c.Aspect, 1)) > 1e-9 ||
					[3]int{p.Channel, p.Slice, p.Time} != position || p.Memory <= 0 {
					t.Fatalf("page %d is %+v", i, p)
				}
				for _, component := range []raster.Component{raster.Luma, raster.Red, raster.Green, raster.Blue} {
					src := must(f.Source(i, component))(t)
					if info := src.Info(); info.Width != p.Width || info.Height != p.Height || info.PixelAspect != p.PixelAspect {
						t.Fatalf("page %+v has the source %+v", p, info)
					}
					for j, v := range must(values(src, nil))(t) {
						got, want := (v-c.Offset)/cmp.Or(c.Gain, 1), c.pattern(j%21, j/21, i, component)
						if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > cmp.Or(c.Tolerance, 1e-4) {
							t.Fatalf("page %d, %v: pixel (%d, %d) is %v, want %v", i, component, j%21, j/21, got, want)
						}
					}
					checkRectangles(t, src, 8)
				}
			}
		})
	}
}

// checkRectangles checks that parts of a page equal the whole, and that nothing else is written.
func checkRectangles(t *testing.T, src raster.Source, count int) {
	t.Helper()
	const untouched = -12345
	whole, random := must(raster.Load(src))(t), rand.New(rand.NewPCG(3, 4))
	for range count {
		r := image.Rect(random.IntN(whole.Width+1), random.IntN(whole.Height+1), random.IntN(whole.Width+1), random.IntN(whole.Height+1))
		stride := r.Dx() + 2
		dst := slices.Repeat([]float32{untouched}, stride*(r.Dy()+1))
		check(t, src.Read(r, dst, stride))
		for i, got := range dst {
			var want float32 = untouched
			if p := r.Min.Add(image.Pt(i%stride, i/stride)); p.In(r) {
				want = whole.At(p.X, p.Y)
			}
			if cmp.Compare(got, want) != 0 {
				t.Fatalf("sample %d of %v is %v, want %v", i, r, got, want)
			}
		}
	}
}

// A cut may fall where nothing that matters is lost, but it must never change a value.
func TestTruncatedFilesAreNeverMisread(t *testing.T) {
	sameValues := func(a, b []float64) bool { return slices.Compare(a, b) == 0 }
	for name, c := range testCases(t) {
		// Text may end after any digit, and these stacks after any whole page.
		if c.Error != "" || strings.HasSuffix(name, ".zarr") || name == "text.ppm" || name == "two_deep.pgm" {
			continue
		}
		data := testFile(t, name)
		want := must(readAll(data))(t)
		for length := len(data) - 1; length > 16; length -= 1 + len(data)/23 {
			if f, err := openBytes(data[:length]); err == nil && strings.Contains(f.Pages[0].Note, "cut short") {
				continue
			}
			got, err := readAll(data[:length])
			if err == nil && !slices.EqualFunc(got, want, sameValues) {
				t.Errorf("%s is misread when cut to %d bytes", name, length)
			}
			if err != nil && !strings.Contains(err.Error(), "truncated") {
				t.Errorf("%s cut to %d bytes: %v", name, length, err)
			}
		}
	}
}

func TestDamagedDeflateDataFailTheirChecksum(t *testing.T) {
	data := testFile(t, "deflate_tiled_rgb.tif")
	data[len(data)-1]++
	_, err := readAll(data)
	wantError(t, err, "checksum")
}

func TestOpenNamesTheCauseButNotThePath(t *testing.T) {
	dir := t.TempDir()
	for content, cause := range map[string]string{
		"":                                    "empty file",
		"P1 is the first sample":              "not an image",
		"version https://git-lfs.github.com/": "Git LFS",
		"\x00\x05\x16\x07\x00\x02":            "AppleDouble",
		"ZISRAWFILE\x00":                      "truncated",
		"OLYMPUSRAWFORMAT":                    "Olympus OIR is not supported: convert it",
		"P5 2000000 1 255 ":                   "limit",
		"P2 2 1 255 3 256":                    "out of range",
		"II*\x00\x08\x00\x00\x00\x00\x00\x08\x00\x00\x00\x00\x00": "loop",
	} {
		path := filepath.Join(dir, "secret.png")
		check(t, os.WriteFile(path, []byte(content), 0o600))
		f, err := Open(path)
		if err == nil {
			_, err = f.Source(0, raster.Luma)
			check(t, f.Close())
		}
		wantError(t, err, cause)
	}
	_, err := Open(filepath.Join(dir, "absent.png"))
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "absent") {
		t.Errorf("a missing file gives %v", err)
	}
	_, err = Open(dir)
	wantError(t, err, "not a regular file")
	_, err = openPath(t, "testdata/pages.tif").Source(2, raster.Luma)
	wantError(t, err, "no page 3")
}

func TestLabelsOfAPaletteAreItsIndices(t *testing.T) {
	for _, name := range []string{"labels.png", "labels.tif", "palette.tif", "one_bit.png"} {
		f := openPath(t, filepath.Join("testdata", name))
		want := must(values(f.Source(0, raster.Luma)))(t) // for palettes that are not for labels
		if strings.HasPrefix(name, "labels") {
			for i := range want {
				want[i] = testCase{}.pattern(i%21, i/21, 0, raster.Luma)
			}
		}
		if got := must(values(f.Labels(0)))(t); !slices.Equal(got, want) {
			t.Errorf("%s starts %v, want %v", name, got[:4], want[:4])
		}
	}
}

func TestIsImage(t *testing.T) {
	dir := t.TempDir()
	for name, c := range map[string]struct {
		content []byte
		want    bool
	}{
		"empty.TIF":    {nil, true},
		"no_extension": {testFile(t, "u1.tif"), true},
		"scan.dat":     {testFile(t, "microscopes/heif/rotated.heic"), true},
		"notes.txt":    {[]byte("P1 was stained twice"), false},
		"table.csv":    {[]byte("BMI,weight,height,age\n"), false},
		"empty":        {nil, false},
	} {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, c.content, 0o600))
		if IsImage(path) != c.want {
			t.Errorf("IsImage(%s) is %v", name, !c.want)
		}
	}
}
