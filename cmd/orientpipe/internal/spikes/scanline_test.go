package spikes

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// scanDisc is a disc of height 100 and radius 40.3 in the middle of the page, blurred by 1.2 pixels.
func scanDisc() *raster.Plane {
	random, page := rand.New(rand.NewPCG(1, 1)), raster.NewPlane(161, 121)
	for i := range page.Pix {
		radius := math.Hypot(float64(i%161-80), float64(i/161-60))
		page.Pix[i] = float32(20 + 50*math.Erfc((radius-40.3)/(1.2*math.Sqrt2)) + random.NormFloat64())
	}
	return page
}

func scanPage(t *testing.T, workers int, src raster.Source, d pipeline.Disturbance, path scanPath) (*scan, [][]cbp.Event) {
	t.Helper()
	pool := pipeline.NewPool(workers, 0)
	defer pool.Close()
	scan, err := prepareScan(t.Context(), pool, src, d, path, cbp.ScanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var events [][]cbp.Event
	err = scan.Run(t.Context(), func(line scanline) error {
		if line.Index != len(events) {
			t.Errorf("line %d came in place %d", line.Index, len(events))
		}
		events = append(events, line.Events)
		return nil
	})
	if err != nil || len(events) != scan.Lines {
		t.Fatalf("%d of %d lines: %v", len(events), scan.Lines, err)
	}
	return scan, events
}

func TestScanTracesADisc(t *testing.T) {
	for _, c := range []struct {
		path string
		d    pipeline.Disturbance
		// through is a line that passes through the centre.
		through int
	}{
		{"rows", pipeline.Disturbance{}, 60}, {"columns", pipeline.Disturbance{}, 80},
		{"0,0,160,120", pipeline.Disturbance{}, 0}, {"150,25,10,95", pipeline.Disturbance{}, 0},
		{"rows", pipeline.Disturbance{Rotate: 30}, 60}, {"rows", pipeline.Disturbance{Noise: 0.02, Seed: 3}, 60},
	} {
		path, err := parseScanPath(c.path)
		if err != nil || path.String() != c.path {
			t.Fatalf("%s is read as %v: %v", c.path, path, err)
		}
		scan, events := scanPage(t, 2, scanDisc(), c.d, path)
		if noise := math.Hypot(1, 107*c.d.Noise); math.Abs(scan.Options.Blur-1.2) > 0.15 || math.Abs(scan.Options.Noise/noise-1) > 0.2 {
			t.Errorf("%+v: blur %g, noise %g", c, scan.Options.Blur, scan.Options.Noise)
		}
		if len(events[c.through]) != 2 {
			t.Fatalf("%+v: %+v", c, events[c.through])
		}
		for k, e := range events[c.through] {
			if x, y := path.Point(c.through, e.Position); math.Abs(math.Hypot(x-80, y-60)-40.3) > 0.15 || math.Abs(e.Amplitude-float64(100-200*k)) > 5 {
				t.Errorf("%+v: %+v", c, e)
			}
		}
		stray := 0
		for line := range events {
			for _, e := range events[line] {
				if x, y := path.Point(line, e.Position); math.Abs(math.Hypot(x-80, y-60)-40.3) > 4 {
					stray++
				}
			}
		}
		if stray > 2 {
			t.Errorf("%+v: %d events away from the edge", c, stray)
		}
	}
}

func TestScanIsTheSameForAnyWorkersAndAlongASegment(t *testing.T) {
	_, one := scanPage(t, 1, scanDisc(), pipeline.Disturbance{}, scanPath{})
	if _, many := scanPage(t, 5, scanDisc(), pipeline.Disturbance{}, scanPath{}); !reflect.DeepEqual(one, many) {
		t.Error("the events depend on the number of workers")
	}
	_, segment := scanPage(t, 1, scanDisc(), pipeline.Disturbance{}, scanSegment(0, 60, 161, 60))
	if len(segment[0]) != 2 || math.Abs(segment[0][0].Position-one[60][0].Position) > 0.01 {
		t.Errorf("the segment gives %+v, and its row %+v", segment[0], one[60])
	}
}

func TestScanRefusesWhatItCannotFollow(t *testing.T) {
	pool := pipeline.NewPool(1, 0)
	defer pool.Close()
	for text, want := range map[string]string{"diagonal": "not rows", "1,2,3,nan": "not rows", "1,1,2,1": "under 2", "0,0,1e18,0": "leaves the image", "rows": "at least 3"} {
		path, err := parseScanPath(text)
		if err == nil {
			_, err = prepareScan(t.Context(), pool, raster.NewPlane(2, 9), pipeline.Disturbance{}, path, cbp.ScanOptions{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
