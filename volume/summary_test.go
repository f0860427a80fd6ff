package volume_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/samples/solids"
	"github.com/orientpipe/orientpipe/volume"
)

func TestSheetsFibresAndNoiseAreToldApart(t *testing.T) {
	skipIfShort(t)
	seed, normal := firstSeed(), [3]float64{0.48, -0.6, 0.64}
	empty := func() *solids.Solid { return solids.Network(seed, side, 0, isotropic) }
	for name, c := range map[string]struct {
		*solids.Solid
		want volume.Structure
	}{
		"sheets":                   {solids.Sheets(side, normal).AddNoise(seed, 0.2), volume.Sheets},
		"clean sheets":             {solids.Sheets(side, normal), volume.Sheets},
		"sheets in a microscope":   {solids.Sheets(side, normal).Coarsen(2, 3).AddNoise(seed, 0.05), volume.Sheets},
		"thick fibres":             {parallel(6)(seed).AddNoise(seed, 0.1), volume.Fibres},
		"a flat mat":               {solids.Network(seed, side, 0.3, [3]float64{1, 1, 0.01}).AddNoise(seed, 0.1), volume.Fibres},
		"a woven laminate":         {crossing(seed).AddNoise(seed, 0.1), volume.Fibres},
		"a dense and noisy tangle": {network(0.55)(seed).AddNoise(seed, 0.3), volume.Fibres},
		"noise":                    {empty().AddNoise(seed, 1), volume.Nothing},
		"noise in a microscope":    {empty().Coarsen(1, 3).AddNoise(seed, 1), volume.Nothing},
		"an even volume":           {empty(), volume.Nothing},
	} {
		_, s := estimate(t, c.Solid, volume.Recipe{})
		if t.Logf("%s: planarity %.2f, support %.2f", name, s.Planarity, s.Support); s.Structure != c.want || c.want == volume.Nothing && !math.IsNaN(s.Order) {
			t.Errorf("%s is taken for %s of order %.2f", name, s.Structure, s.Order)
		}
		if off := degreesBetween(vec(s.Normal[:]), vec(normal[:])); c.want == volume.Sheets && !(off < 0.5) {
			t.Errorf("the normal of %s is off by %.1f°", name, off)
		}
	}
}

func TestBrightGrainsHardlyLowerTheOrder(t *testing.T) {
	skipIfShort(t)
	s := solids.Inclusions(firstSeed(), side).AddNoise(firstSeed(), 0.1)
	if _, got := estimate(t, s, volume.Recipe{}); !(got.Order > 0.92) {
		t.Errorf("parallel fibres among grains have the order %.2f", got.Order)
	}
}

func TestProfilesRegionsAndHistogramsFollowThePlies(t *testing.T) {
	const side = 48
	s := solids.Laminate{Angles: []float64{30, -45}, Thickness: side / 2, Fraction: 0.4, Flat: true}.Draw(1, side).AddNoise(1, 0.1)
	mask := labelled(s.Size, func(x, _, z int) float32 { return float32(min(1, x/10) * (7 + z/(side/2))) })
	p, err := volume.Prepare(stackOf(s), mask, volume.Recipe{})
	if err != nil {
		t.Fatal(err)
	}
	tally := &volume.Tally{Along: volume.Z}
	err = p.Sweep(t.Context(), new(pipeline.Pool), volume.Request{Tally: tally, Quantities: []volume.Quantity{volume.Angles}, Sink: func(f *volume.Field) error {
		if z := f.Voxels.Min[2]; !math.IsNaN(f.At(volume.Angles, volume.Point{9, 20, z})[0]) || math.IsNaN(f.At(volume.Angles, volume.Point{10, 20, z})[0]) {
			t.Error("the estimates do not start where the mask does")
		}
		return nil
	}})
	regions := tally.Summaries()
	if err != nil || len(regions) != 2 {
		t.Fatalf("there are %d regions, and the error %v", len(regions), err)
	}
	for i, want := range []float64{-45, 30} {
		r := regions[i]
		azimuth, elevation := volume.AnglesOf(r.Axis)
		if r.Label != float32(7+i) || r.Cells != 19*24*12 || math.Hypot(azimuth-want, elevation) > 1 || r.Order < 0.95 {
			t.Errorf("region %g has %d cells of order %.2f at %.1f° and %.1f°, want azimuth %g°", r.Label, r.Cells, r.Order, azimuth, elevation, want)
		}
		peak := volume.InBin(floats.MaxIdx(r.Histogram), 0.5, 0.5)
		if off := degreesBetween(vec(peak[:]), vec(r.Axis[:])); off > 5 || math.Abs(floats.Sum(r.Histogram)-1) > 1e-9 {
			t.Errorf("the histogram of region %g peaks %.1f° from its axis, and sums to %g", r.Label, off, floats.Sum(r.Histogram))
		}
		middle := r.Profile[slices.IndexFunc(r.Profile, func(d volume.Depth) bool { return d.At == float64(24*i)+12.5 })]
		if len(r.Profile) != 12 || floats.Distance(middle.Tensor[:], r.Tensor[:], 2) > 0.05 {
			t.Errorf("region %g has %d layers, of which the middle one is %.2f", r.Label, len(r.Profile), middle)
		}
	}
}

func TestAnglesFollowTheConventions(t *testing.T) {
	for _, c := range []struct {
		axis               [3]float64
		azimuth, elevation float64
	}{{[3]float64{1, -1, 0}, 45, 0}, {[3]float64{-1, 0, 1}, 0, -45}, {[3]float64{0, -1, 1}, -90, -45}, {[3]float64{1, 1, math.Sqrt2}, -45, 45}} {
		if azimuth, elevation := volume.AnglesOf(c.axis); math.Hypot(azimuth-c.azimuth, elevation-c.elevation) > 1e-9 {
			t.Errorf("%v has the angles %g and %g", c, azimuth, elevation)
		}
	}
}

func TestTheSurfaceOfASampleDoesNotOutvoteItsFibres(t *testing.T) {
	skipIfShort(t)
	s := solids.Network(firstSeed(), 128, 0.15, [3]float64{3, 1, 0.3})
	for i := range s.Samples {
		if s.Samples[i] += 10; math.Hypot(float64(i%128)-63.5, float64(i/128%128)-63.5) > 60 {
			s.Samples[i] = 0
		}
	}
	if _, got := estimate(t, s.AddNoise(1, 0.1), volume.Recipe{}); !(floats.Distance(got.Tensor[:], s.Tensor[:], math.Inf(1)) < 0.05 && got.Planarity < 0.5) || got.Structure != volume.Fibres {
		t.Errorf("a bright cylinder has %s of planarity %.2f and the tensor %.2f, want %.2f", got.Structure, got.Planarity, got.Tensor, s.Tensor)
	}
}

func TestNoiseIsNothingAtAnyScaleAndSpacing(t *testing.T) {
	skipIfShort(t)
	for i, recipe := range []volume.Recipe{{}, {Sigma: 2}, {Sigma: 8}, {Inner: 2.5}, {Presmooth: 2}} {
		for _, depth := range []float64{1, 2, 5, 20} {
			for _, count := range []int{19, 60} {
				s := (&solids.Solid{Size: [3]int{120, 120, count}, Spacing: [3]float64{1, 1, depth}, Samples: make([]float32, 120*120*count)}).AddNoise(firstSeed()+uint64(i), 1)
				if _, got := estimate(t, s, recipe); got.Structure != volume.Nothing {
					t.Errorf("with %+v, %d slices of noise that are %g apart are %s of support %.2f", recipe, count, depth, got.Structure, got.Support)
				}
			}
		}
	}
}
