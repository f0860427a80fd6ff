package measure_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// micrograph reads one of OrientationJ's test images, or its mask.
func micrograph(t *testing.T, folder, name string) raster.Source {
	t.Helper()
	corpus := os.Getenv("ORIENTPIPE_CORPUS")
	if corpus == "" {
		t.Skip("ORIENTPIPE_CORPUS is not set")
	}
	file, err := imageio.Open(filepath.Join(corpus, "micrographs", folder, name+".tif"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	src, err := file.Source(0, raster.Luma)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

// OrientationJ's window is √3 times its nominal sigma of 1.
func TestMeansAgreeWithOrientationJ(t *testing.T) {
	for name, published := range map[string]float64{"collagen": 57.12, "cell_aemisegger": -7.05, "polymer_slice_quanfima2018": -85.24} {
		s := summarize(t, micrograph(t, "images", name), micrograph(t, "masks", name), preset(t, "tensor", math.Sqrt(3)))[measure.Uniform]
		t.Logf("%s: mean %.2f, order %.3f", name, s.Mean, s.Order)
		wantAngle(t, name+"'s mean", s.Mean, published, 6)
	}
}

// The cell lies on a nearly flat background, whose few grey levels have only gradients at multiples of 45 degrees.
func TestAFlatBackgroundLeavesNoSpikes(t *testing.T) {
	h := summarize(t, micrograph(t, "images", "cell_aemisegger"), nil, pipeline.Default())[measure.Strength].Histogram
	for edge := 0; edge < measure.Bins; edge += 45 {
		at := func(offset int) float64 { return h[(edge+offset+measure.Bins)%measure.Bins] }
		around := (at(-4) + at(-3) + at(-2) + at(1) + at(2) + at(3)) / 6
		if spike := max(at(-1), at(0)) / around; spike > 1.2 {
			t.Errorf("the bin at %d degrees is %.2f times its neighbours", edge-90, spike)
		}
	}
}

// The orders are those of the fibres that CurveAlign traced in its own test images.
func TestOrdersAgreeWithTracedFibres(t *testing.T) {
	for name, traced := range map[string]float64{"2B_D9_ROI1": 0.45, "2B_D9_ROI2": 0.59, "2B_H9_SHG1": 0.36} {
		wantNear(t, name+"'s order", strength(t, micrograph(t, "images", name), nil).Order, traced, 0.08)
	}
}

func TestALopsidedHistogramHasItsPeaksAtItsModes(t *testing.T) {
	s := strength(t, micrograph(t, "images", "2B_H9_SHG1"), nil)
	t.Log(s.Peaks)
	wantAngle(t, "the first peak", s.Peaks[0].Angle, -73.5, 2)
	wantAngle(t, "the second peak", s.Peaks[1].Angle, 50, 15)
}
