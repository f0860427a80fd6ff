package regions

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMasksAreImageJsAndQuPaths(t *testing.T) { checkManifest(t, "testdata", 35) }

func TestCorpusMasksAreImageJsAndQuPaths(t *testing.T) {
	if os.Getenv("ORIENTPIPE_CORPUS") == "" {
		t.Skip("ORIENTPIPE_CORPUS is not set")
	}
	checkManifest(t, filepath.Join(os.Getenv("ORIENTPIPE_CORPUS"), "microscopes"), 75)
}

// checkManifest compares each mask's count of pixels, and that weighted by 1 + (7x + 13y) mod 251, with those of the programs' own.
func checkManifest(t *testing.T, dir string, leastMasks int) {
	var manifest struct {
		Files map[string]struct {
			Regions []struct {
				Name, Classification, Geometry string
				IsArea                         bool   `json:"is_area"`
				Shape                          [2]int `json:"mask_shape"`
				Page                           int    `json:"stored_position"`
				Position                       [3]int `json:"stored_czt"`
				Plane                          *struct{ C, Z, T int }
				Sum, Weighted                  int
			}
		}
	}
	data, err := os.ReadFile(filepath.Join(dir, "manifest.json"))
	check(t, err)
	check(t, json.Unmarshal(data, &manifest))
	masks := 0
	for name, listed := range manifest.Files {
		if listed.Regions == nil {
			continue
		}
		all, err := Read(filepath.Join(dir, name))
		if err != nil || len(all) != len(listed.Regions) {
			t.Fatalf("%s has %d regions: %v", name, len(all), err)
		}
		for i, want := range listed.Regions {
			r, isArea := all[i], want.IsArea || strings.HasSuffix(want.Geometry, "Polygon")
			if want.Plane != nil {
				want.Position = [3]int{want.Plane.C + 1, want.Plane.Z + 1, want.Plane.T + 1}
			} else if want.Geometry != "" && r.Slice != 0 { // others in the file have a plane
				want.Position = [3]int{0, 1, 1}
			}
			if want.Name != "" && r.Name != want.Name || r.Class != want.Classification || (r.Rings != nil) != isArea ||
				r.Page != want.Page || [3]int{r.Channel, r.Slice, r.Time} != want.Position {
				r.Rings = nil
				t.Errorf("%s: region %d is %+v, want %+v", name, i+1, r, want)
			}
			if !isArea || want.Shape[0] == 0 {
				continue
			}
			// It is filled among the others, which it may overlap.
			labels, err := Fill(all, image.Pt(want.Shape[1], want.Shape[0]))
			check(t, err)
			if want.Name == "text" { // ImageJ measures the words again in the reader's font, and there makes the stored box one column wider
				if sum, _ := sums(t, labels, i+1); sum != want.Sum-24 {
					t.Errorf("%s: the text's box has %d pixels", name, sum)
				}
			} else if sum, weighted := sums(t, labels, i+1); sum != want.Sum || weighted != want.Weighted {
				t.Errorf("%s: region %d has the sums %d and %d, want %d and %d", name, i+1, sum, weighted, want.Sum, want.Weighted)
			}
			var written bytes.Buffer
			check(t, WriteGeoJSON(&written, all[i:i+1]))
			again, err := Parse("", written.Bytes())
			check(t, err)
			alone, err := Fill(again, image.Pt(want.Shape[1], want.Shape[0]))
			check(t, err)
			_, before := sums(t, labels, i+1)
			if _, after := sums(t, alone, 1); after != before || again[0].Name != r.Name || again[0].Class != r.Class || again[0].Slice != r.Slice {
				t.Errorf("%s: region %d changes when it is written as GeoJSON", name, i+1)
			}
			masks++
		}
	}
	if t.Log(masks, "masks"); masks < leastMasks {
		t.Error("that is too few")
	}
}

func sums(t *testing.T, labels *Labels, label int) (sum, weighted int) {
	layers := labels.Layers()
	if layers == nil {
		layers = []raster.Source{labels}
	}
	for _, layer := range layers {
		p, err := raster.Load(layer)
		check(t, err)
		for i, v := range p.Pix {
			if int(v) == label {
				sum, weighted = sum+1, weighted+1+(7*(i%p.Width)+13*(i/p.Width))%251
			}
		}
	}
	return sum, weighted
}

func TestBadFilesNameTheirCause(t *testing.T) {
	for content, cause := range map[string]string{
		"": "not GeoJSON", "Iout\x00\xe4": "truncated", "PK\x03\x04": "zip is damaged", `{"settings": 1}`: "no geometry",
		`{"type":"Polygon","coordinates":[[[1],[2]]]}`: "lacks its x", `[{"type":"Polygon","coordinates":[[[1,1e30]]]}]`: "far beyond",
	} {
		if _, err := Parse("a.json", []byte(content)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v", content, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*/*")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		all, err := Parse("a", data)
		if err != nil {
			return
		}
		if labels, err := Fill(all, image.Pt(90, 70)); err == nil {
			_, err = raster.Load(labels)
			check(t, err)
		}
	})
}

func TestAnOutlineHasNoStaircase(t *testing.T) {
	for name, c := range map[string]struct {
		aspect float64
		// signed returns the true distance and direction.
		signed func(x, y float64) (distance, degrees float64)
	}{
		"a disc": {1, func(x, y float64) (float64, float64) {
			return math.Hypot(x-150, y-140) - 60, direction(x-150, y-140) + 90
		}},
		"in tall pixels": {2, func(x, y float64) (float64, float64) {
			return math.Hypot(x-150, y-280) - 80, direction(x-150, y-280) + 90
		}},
		"across the picture": {1, func(x, y float64) (float64, float64) {
			return (y - 100 - 0.2*x) / math.Hypot(1, 0.2), direction(1, 0.2)
		}},
	} {
		mask := raster.NewPlane(300, 300)
		for i := range mask.Pix {
			if distance, _ := c.signed(float64(i%300), c.aspect*float64(i/300)); distance < 0 {
				mask.Pix[i] = 7
			}
		}
		outline, err := NewOutline(raster.WithPixelAspect(mask, c.aspect))
		check(t, err)
		var bias, squares, count float64
		for i := range 2500 {
			x, y := 50+4*float64(i%50), 50+4*float64(i/50)
			degrees, distance := outline.At(x, y)
			wantDistance, wantDegrees := c.signed(x, c.aspect*y)
			if math.Abs(distance-wantDistance) > 1 {
				t.Fatalf("%s: (%v, %v) is %v away, want %v", name, x, y, distance, wantDistance)
			}
			if off := math.Remainder(degrees-wantDegrees, 180); wantDistance > -30 { // deeper in, all of a circle is about as near
				bias, squares, count = bias+off, squares+off*off, count+1
			}
		}
		if rms := math.Sqrt(squares / count); math.Abs(bias/count) > 0.3 || rms > 3 {
			t.Errorf("%s: the direction is off by %.2f° on average, and %.2f° rms", name, bias/count, rms)
		}
	}
	if _, err := NewOutline(raster.NewPlane(9, 9)); !errors.Is(err, ErrNoOutline) {
		t.Errorf("an empty mask gives %v", err)
	}
}
