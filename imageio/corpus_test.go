package imageio

import (
	"cmp"
	"encoding/json"
	"image"
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/orientpipe/orientpipe/raster"
)

// fromEnvironment returns a variable that points to something outside the repository, or skips.
func fromEnvironment(t *testing.T, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skip(name + " is not set")
	}
	return value
}

type variant struct {
	Expect, Cause        string
	Width, Height, Pages int
	Angle, Tolerance     float64
	PageAngles           []float64 `json:"page_angles"`
	PhysicalAngle        float64   `json:"physical_angle"`
	InvalidBox           [4]int    `json:"invalid_box"`
}

func TestCorpusVariants(t *testing.T) {
	dir := filepath.Join(fromEnvironment(t, "ORIENTPIPE_CORPUS"), "variants")
	var manifest struct{ Files map[string]variant }
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "manifest.json")))(t), &manifest))
	refused := map[string]string{
		"anim.png": "animated PNG", "anim.webp": "animated WebP",
		"jpeg_progressive_restart.jpg": "restart markers", "bad_lfs_pointer.tif": "Git LFS", "._png_grey8.png": "AppleDouble",
		"bad_huge.png": "60000 x 60000", "bad_huge.jpg": "60000 x 60000", "bad_huge.tif": "60000 x 60000",
	}
	for name, v := range manifest.Files {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(dir, name)
			if cause := cmp.Or(refused[name], v.Cause); cause != "" {
				data := must(os.ReadFile(path))(t)
				before := allocatedBytes()
				_, err := readAll(data)
				wantError(t, err, cause)
				if spent := allocatedBytes() - before; spent > 16<<20 {
					t.Errorf("refusing it took %d bytes", spent)
				}
				return
			}
			f := openPath(t, path)
			if len(f.Pages) != v.Pages || !IsImage(path) {
				t.Fatalf("%d pages, want %d; IsImage is %v", len(f.Pages), v.Pages, IsImage(path))
			}
			for i := range f.Pages {
				v.checkPage(t, f, i)
			}
		})
	}
}

// checkPage fits the grating's formula to a page.
func (v variant) checkPage(t *testing.T, f *Dataset, page int) {
	t.Helper()
	const degree = math.Pi / 180
	p, angle := f.Pages[page], v.Angle*degree
	physical := math.Atan(p.PixelAspect*math.Tan(angle)) / degree
	if p.Width != v.Width || p.Height != v.Height || math.Abs(physical-cmp.Or(v.PhysicalAngle, v.Angle)) > 1e-3 {
		t.Fatalf("page %d is %+v", page, p)
	}
	if v.PageAngles != nil {
		angle = v.PageAngles[page] * degree
	}
	invalid := image.Rect(v.InvalidBox[0], v.InvalidBox[1], v.InvalidBox[2], v.InvalidBox[3])
	var got, want []float64
	for i, s := range must(raster.Load(must(f.Source(page, raster.Luma))(t)))(t).Pix {
		x, y := i%p.Width, i/p.Width
		if missing := math.IsNaN(float64(s)); missing != image.Pt(x, y).In(invalid) {
			t.Fatalf("pixel (%d, %d) is %v", x, y, s)
		} else if !missing {
			got = append(got, float64(s))
			want = append(want, 0.5+0.4*math.Sin(2*math.Pi*(float64(x)*math.Sin(angle)+float64(y)*math.Cos(angle))/12+1))
		}
	}
	offset, gain := stat.LinearRegression(got, want, nil, false)
	floats.Scale(gain, got)
	floats.AddConst(offset, got)
	if rms := floats.Distance(got, want, 2) / math.Sqrt(float64(len(got))); !(gain > 0 && rms <= v.Tolerance) {
		t.Errorf("page %d has gain %g and error %g, against a tolerance of %g", page, gain, rms, v.Tolerance)
	}
}

func TestCorpusPublicFilesAreRead(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(fromEnvironment(t, "ORIENTPIPE_CORPUS"), "public", "*", "*")))(t)
	if len(paths) < 200 {
		t.Fatalf("only %d files", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if filepath.Ext(path) == ".txt" {
				if IsImage(path) {
					t.Error("it is taken for an image")
				}
				return
			}
			f := openPath(t, path)
			for i, p := range f.Pages {
				src := must(f.Source(i, raster.Luma))(t)
				// One column needs every strip.
				err := src.Read(image.Rect(p.Width-1, 0, p.Width, p.Height), make([]float32, p.Height), 1)
				check(t, err)
				if p.Width*p.Height < 1<<20 {
					checkRectangles(t, src, 1)
				}
			}
		})
	}
}

func TestCorpusPicturesThatAreTheSame(t *testing.T) {
	dir := filepath.Join(fromEnvironment(t, "ORIENTPIPE_CORPUS"), "public")
	// The portraits differ in their JPEG blocks and in a printed digit.
	for pattern, least := range map[string]float64{
		"exif-orientation/Portrait_?.jpg": 0.99,
		"exampletiffs/shapes_[dhjlz]*":    0.99,
		"imagej/ij_[138r]*":               0.999,
		"libtiff/quad-*":                  0.99,
	} {
		var first []float64
		paths := must(filepath.Glob(filepath.Join(dir, pattern)))(t)
		if len(paths) < 2 {
			t.Errorf("%s matches %v", pattern, paths)
		}
		for _, path := range paths {
			got := must(values(openPath(t, path).Source(0, raster.Luma)))(t)
			if first == nil {
				first = got
			}
			if len(got) != len(first) {
				t.Errorf("%s has another size than %s", path, paths[0])
			} else if r := stat.Correlation(got, first, nil); !(r >= least) {
				t.Errorf("%s has a correlation of %.4f with %s", path, r, paths[0])
			}
		}
	}
}

// Its encoder wrote runs of no length. The sums are libtiff's.
func TestCorpusFaxWithEmptyRuns(t *testing.T) {
	f := openPath(t, filepath.Join(fromEnvironment(t, "ORIENTPIPE_CORPUS"), "public", "libtiff", "testfax4.tiff"))
	listedSeries{Axes: []string{"Y", "X"}, Shape: []int{3369, 2453}, First: listedSums{7404371, 932947934}, Last: listedSums{7404371, 932947934}}.checkPlane(t, f, 0, 0, 1)
}
