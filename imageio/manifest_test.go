package imageio

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/internal/units"
	"github.com/orientpipe/orientpipe/raster"
)

// listedSeries is what other programs read from a series. testdata/microscopes/README.md explains the fields.
type listedSeries struct {
	Axes             []string
	Shape            []int
	Type, Unit       string
	Photometric      string
	PixelSize        map[string]float64 `json:"pixel_size"`
	ChannelNames     []string           `json:"channel_names"`
	First, Last      listedSums
	PlaneSums        []float64 `json:"plane_sums"`
	Angles           []float64
	Exact            *bool
	Slope, Intercept float64
	Bits             int         `json:"significant_bits"`
	Fill             any         `json:"fill_value"`
	DataBarFromRow   int         `json:"data_bar_from_row"`
	Luma             [][]float64 `json:"luma_4x4"`
	Maker            string
}

type listedSums struct{ Sum, Weighted float64 }

func TestMicroscopeFilesMatchTheirManifest(t *testing.T) {
	checkManifest(t, filepath.Join("testdata", "microscopes"))
}

func TestCorpusMicroscopeFilesMatchTheirManifest(t *testing.T) {
	checkManifest(t, filepath.Join(fromEnvironment(t, "ORIENTPIPE_CORPUS"), "microscopes"))
}

func checkManifest(t *testing.T, dir string) {
	var manifest struct {
		Files map[string]struct{ Series []listedSeries }
	}
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "manifest.json")))(t), &manifest))
	refused := map[string]string{
		"MR_small_jp2klossless.dcm": "JPEG 2000", "MR_small_jpeg_ls_lossless.dcm": "JPEG-LS", "JPGExtended.dcm": "12-bit JPEG",
	}
	for name, listed := range manifest.Files {
		if listed.Series == nil { // regions
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(dir, name)
			if cause := refused[filepath.Base(name)]; cause != "" {
				_, err := Open(path)
				wantError(t, err, cause)
				wantError(t, err, "convert it to")
				return
			}
			f, series := openPath(t, path), 0
			for _, want := range listed.Series {
				series += want.check(t, f, series)
			}
			if series != len(f.Series) || !IsImage(path) && Members(path) == nil {
				t.Errorf("%d series, want %d; IsImage is %v", len(f.Series), series, IsImage(path))
			}
		})
	}
}

func (s listedSeries) planeAxes() int {
	if s.Axes[len(s.Axes)-1] == "S" {
		return len(s.Axes) - 3
	}
	return len(s.Axes) - 2
}

// place returns where the manifest's plane n belongs. Wavelengths are channels, and tiles and detectors are series.
func (s listedSeries) place(n int) (at map[string]int) {
	at = map[string]int{}
	for i, axis := range slices.Backward(s.Axes[:s.planeAxes()]) {
		at[cmp.Or(map[string]string{"λ": "C", "Λ": "C", "Y": "Z", "M": "H"}[axis], axis)] = n % s.Shape[i]
		n /= s.Shape[i]
	}
	return at
}

// check compares the file's series from first on, and returns how many that took.
func (s listedSeries) check(t *testing.T, f *Dataset, first int) int {
	planes := 1
	for _, n := range s.Shape[:s.planeAxes()] {
		planes *= n
	}
	last, compared := s.place(planes-1), 0
	for index, page := range f.Pages {
		n := 0
		at := map[string]int{"H": page.Series - first, "C": max(0, page.Channel-1), "Z": max(0, page.Slice-1), "T": max(0, page.Time-1)}
		if at["H"] < 0 || at["H"] > last["H"] {
			continue
		}
		for n < planes && slices.ContainsFunc([]string{"H", "C", "Z", "T"}, func(axis string) bool { return s.place(n)[axis] != at[axis] }) {
			n++
		}
		if n == planes || page.Height != s.Shape[s.planeAxes()] || page.Width != s.Shape[s.planeAxes()+1] {
			t.Fatalf("page %d is %+v, in %v %v", index, page, s.Axes, s.Shape)
		}
		s.checkPlane(t, f, index, n, planes)
		compared++
	}
	// A detector that was not used has no pages, and counts as zeros in the manifest.
	if compared != planes && (last["H"] == 0 || compared == 0) {
		t.Errorf("%d planes, want %d", compared, planes)
	}
	s.checkDescription(t, f.Series[first])
	return last["H"] + 1
}

func (s listedSeries) checkDescription(t *testing.T, got Series) {
	if !strings.HasPrefix(got.Type, s.Type) && s.Bits <= 8 {
		t.Errorf("the type is %s, want %s", got.Type, s.Type)
	}
	for i, name := range s.ChannelNames {
		if name != "" && (i >= len(got.ChannelNames) || got.ChannelNames[i] != name) {
			t.Errorf("the channels are %q, want %q", got.ChannelNames, s.ChannelNames)
		}
	}
	down, between := s.Axes[s.planeAxes()], "Z"
	if down == "Z" {
		between = "Y"
	}
	unit := units.Micrometres(s.Unit)
	if math.IsNaN(unit) {
		unit = 0
	}
	for axis, spacing := range map[string]float64{"X": got.Spacing.X, down: got.Spacing.Y, between: got.Spacing.Z} {
		want, listed := s.PixelSize[axis]
		if (axis != between || listed && got.Slices > 1) && math.Abs(spacing-unit*want) > 1e-4*unit*want {
			t.Errorf("the spacing is %+v, want %v %s", got.Spacing, s.PixelSize, s.Unit)
		}
	}
}

// storedValues undoes what the reader applies and the manifest does not.
func (s listedSeries) storedValues(t *testing.T, f *Dataset, page int, component raster.Component) []float64 {
	all := must(values(f.Source(page, component)))(t)
	fill, _ := s.Fill.(float64)
	for i, v := range all {
		if v = (v - s.Intercept) / cmp.Or(s.Slope, 1); math.IsNaN(v) {
			v = fill
		} else if s.Photometric == "MONOCHROME1" {
			v = math.Exp2(float64(s.Bits)) - 1 - v
		}
		all[i] = v
	}
	return all
}

func (s listedSeries) checkPlane(t *testing.T, f *Dataset, index, n, planes int) {
	page, components := f.Pages[index], []raster.Component{raster.Luma}
	if s.planeAxes() == len(s.Axes)-3 {
		components = []raster.Component{raster.Red, raster.Green, raster.Blue}
	}
	var got listedSums
	var magnitude float64
	for k, component := range components {
		for i, v := range s.storedValues(t, f, index, component) {
			got.Sum, magnitude = got.Sum+v, magnitude+math.Abs(v)
			got.Weighted += v * float64(1+(7*(i%page.Width)+13*(i/page.Width)+29*k)%251)
		}
	}
	tolerance := 1e-2
	if s.Exact != nil && !*s.Exact {
		tolerance = 1.5 * math.Exp2(float64(s.Bits-8)) * float64(page.Width*page.Height*len(components))
	} else if strings.HasPrefix(s.Type, "float") {
		tolerance = 1e-7 * magnitude
	}
	if s.Shape[len(s.Shape)-1] == 4 && len(components) == 3 { // the sums count alpha, which we apply
		tolerance = math.Inf(1)
	}
	if s.PlaneSums != nil && math.Abs(got.Sum-s.PlaneSums[n]) > tolerance {
		t.Errorf("page %d sums to %v, want %v", index, got.Sum, s.PlaneSums[n])
	}
	for plane, want := range map[int]listedSums{0: s.First, planes - 1: s.Last} {
		if n == plane && (math.Abs(got.Sum-want.Sum) > tolerance || math.Abs(got.Weighted-want.Weighted) > 126*tolerance) {
			t.Errorf("page %d has the sums %v, want %v", index, got, want)
		}
	}
	if s.Luma != nil && !math.IsInf(tolerance, 0) {
		s.checkBlocks(t, s.storedValues(t, f, index, raster.Luma), page, s.Luma)
	}
	src := must(f.Source(index, raster.Luma))(t)
	if s.Angles != nil {
		if angle := stripeAngle(must(raster.Load(src))(t), page.PixelAspect); math.Abs(math.Remainder(angle-s.Angles[n], 180)) > 1 {
			t.Errorf("page %d has stripes at %.1f°, want %v", index, angle, s.Angles[n])
		}
	}
	if s.Maker == "FEI" && src.Info().DataBar != page.Height-s.DataBarFromRow {
		t.Errorf("the data bar has %d rows", src.Info().DataBar)
	}
	if n == 0 && page.Width*page.Height < 1<<20 {
		checkRectangles(t, src, 4)
	}
}

func (s listedSeries) checkBlocks(t *testing.T, luma []float64, page Page, want [][]float64) {
	for block := range 16 {
		var sum, count float64
		for y := block / 4 * page.Height / 4; y < (block/4+1)*page.Height/4; y++ {
			for x := block % 4 * page.Width / 4; x < (block%4+1)*page.Width/4; x++ {
				sum, count = sum+luma[y*page.Width+x], count+1
			}
		}
		if got := sum / count; math.Abs(got-want[block/4][block%4]) > 2*math.Exp2(float64(s.Bits-8)) {
			t.Errorf("block %d has the luma %.1f, want %v", block, got, want[block/4][block%4])
		}
	}
}

// stripeAngle returns the physical angle of even stripes, from the medians of their differences, which seams do not move.
func stripeAngle(p *raster.Plane, aspect float64) float64 {
	var cosines, sines []float64
	for y := 1; y < p.Height-1; y++ {
		for x := 1; x < p.Width-1; x++ {
			var dx, dy float64
			for i, weight := range []float64{3, 10, 3} {
				dx += weight * float64(p.At(x+1, y+i-1)-p.At(x-1, y+i-1))
				dy += weight * float64(p.At(x+i-1, y+1)-p.At(x+i-1, y-1)) / aspect
			}
			if energy := dx*dx + dy*dy; energy > 0 {
				cosines, sines = append(cosines, (dy*dy-dx*dx)/energy), append(sines, 2*dx*dy/energy)
			}
		}
	}
	slices.Sort(cosines)
	slices.Sort(sines)
	return math.Atan2(sines[len(sines)/2], cosines[len(cosines)/2]) * 90 / math.Pi
}

func microscopeFiles(t testing.TB) []string {
	return must(filepath.Glob(filepath.Join("testdata", "microscopes", "*", "*")))(t)
}

func TestTruncatedMicroscopeFilesAreNeverMisread(t *testing.T) {
	for _, path := range microscopeFiles(t) {
		data, err := os.ReadFile(path)
		if err != nil || strings.Contains(path, "_pair") { // a folder, or half of a file
			continue
		}
		want := must(readAll(data))(t)
		for length := len(data) - 1; length > 16; length -= 1 + len(data)/11 {
			got, err := readAll(data[:length])
			if err == nil && !slices.EqualFunc(got, want, func(a, b []float64) bool { return slices.Compare(a, b) == 0 }) {
				t.Errorf("%s is misread when cut to %d bytes", path, length)
			}
		}
	}
}
