package volume_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples/solids"
	"github.com/orientpipe/orientpipe/volume"
)

var everything = []volume.Quantity{volume.Axis, volume.Second, volume.Angles, volume.Coherence, volume.Planarity, volume.Normal, volume.Eigenvalues}

// outcome has a digest of each cell's bits and colour, and the tally.
type outcome struct {
	cells []uint32
	tally volume.Tally
}

func sweepParts(t *testing.T, p *volume.Prepared, pool *pipeline.Pool, along int, parts ...volume.Box) (o outcome) {
	t.Helper()
	size := p.Cells().Max
	o.cells, o.tally.Along = make([]uint32, size[0]*size[1]*size[2]), along
	var painter volume.Painter
	sink := func(f *volume.Field) error {
		for row := range f.Cells.Len(1) * f.Cells.Len(2) {
			y, z := f.Cells.Min[1]+row%f.Cells.Len(1), f.Cells.Min[2]+row/f.Cells.Len(1)
			digests, colours := o.cells[(z*size[1]+y)*size[0]+f.Cells.Min[0]:], painter.Row(f, y*f.Step[1], z*f.Step[2])
			for _, q := range everything {
				for c := range q.Components() {
					for x, v := range f.Row(q, c, y, z) {
						digests[x] = 31*digests[x] + math.Float32bits(v) + uint32(colours[4*x*f.Step[0]+c])
					}
				}
			}
		}
		return nil
	}
	for _, part := range parts {
		tally := &volume.Tally{Along: along}
		err := p.Sweep(t.Context(), pool, volume.Request{Cells: part, Quantities: everything, Colours: true, Tally: tally, Sink: sink})
		if err = errors.Join(err, o.tally.Merge(tally)); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

// tiled repeats a cube to fill another size.
func tiled(s *solids.Solid, size volume.Point) volume.Stack {
	samples, side := make([]float32, size[0]*size[1]*size[2]), s.Size[0]
	for i := range samples {
		samples[i] = s.Samples[(i/size[0]/size[1]%side*side+i/size[0]%size[1]%side)*side+i%size[0]%side]
	}
	return volume.FromSamples(samples, size)
}

func labelled(size volume.Point, label func(x, y, z int) float32) *volume.Stack {
	samples := make([]float32, size[0]*size[1]*size[2])
	for i := range samples {
		samples[i] = label(i%size[0], i/size[0]%size[1], i/size[0]/size[1])
	}
	return new(volume.FromSamples(samples, size))
}

func TestAnyBlockingGivesTheSameBits(t *testing.T) {
	size := volume.Point{271, 75, 77}
	if testing.Short() {
		size = volume.Point{261, 37, 23}
	}
	stack := tiled(solids.Network(1, 47, 0.2, isotropic).AddNoise(1, 0.2), size)
	mask := labelled(size, func(x, y, z int) float32 { return float32((x/50 + y/21 + z/13) % 4) })
	for i, c := range []struct {
		recipe  volume.Recipe
		spacing [3]float64
		mask    *volume.Stack
	}{{}, {mask: mask, spacing: [3]float64{1, 1, 3}}, {recipe: volume.Recipe{Tensor: true, Sigma: 1}, mask: mask}, {recipe: volume.Recipe{Sigma: 7}, spacing: [3]float64{4, 1, 2}}} {
		stack.Spacing = c.spacing
		p, err := volume.Prepare(stack, c.mask, c.recipe)
		if err != nil {
			t.Fatal(err)
		}
		parts := []volume.Box{p.Cells()}
		for axis, at := range []int{6, p.Cells().Max[1] - 1, 9} {
			for j, part := range slices.Clone(parts) {
				parts[j].Max[axis], part.Min[axis] = at, at
				parts = append(parts, part)
			}
		}
		want := sweepParts(t, p, pipeline.NewPool(1, 0), i%3, volume.Box{})
		for name, got := range map[string]outcome{
			"five workers in little memory": sweepParts(t, p, pipeline.NewPool(5, 1<<20), i%3, volume.Box{}),
			"eight parts":                   sweepParts(t, p, pipeline.NewPool(2, 0), i%3, parts...),
		} {
			if !slices.Equal(got.cells, want.cells) || !reflect.DeepEqual(got.tally, want.tally) {
				t.Errorf("%+v: %s give other results (the field is equal: %v)", c.recipe, name, slices.Equal(got.cells, want.cells))
			}
		}
	}
}

func TestEveryCellOfAFullVolumeHasAnEstimate(t *testing.T) {
	s := solids.Network(1, 47, 0.3, isotropic).AddNoise(1, 0.2)
	for width := 9; width < 140; width += 1 + width/16 {
		field, _, err := volume.Estimate(t.Context(), tiled(s, volume.Point{width, 11, 10}), volume.Recipe{})
		if err != nil {
			t.Fatal(err)
		}
		for x := range width {
			if math.IsNaN(field.At(volume.Axis, volume.Point{x, 10, 0})[0]) {
				t.Errorf("column %d of %d has none", x, width)
			}
		}
	}
}

func TestBrightnessAndPolarityDoNotMatter(t *testing.T) {
	s := solids.Network(2, 32, 0.15, [3]float64{3, 1, 1}).AddNoise(2, 0.1)
	_, want := estimate(t, s, volume.Recipe{})
	for _, c := range [][2]float32{{1e-25, 0}, {1e25, 0}, {-200, 30000}} {
		other := *s
		other.Samples = slices.Clone(s.Samples)
		for i, v := range s.Samples {
			other.Samples[i] = c[0]*v + c[1]
		}
		if _, got := estimate(t, &other, volume.Recipe{}); !(math.Abs(got.Order-want.Order) < 0.01 && degreesBetween(vec(got.Axis[:]), vec(want.Axis[:])) < 0.5) {
			t.Errorf("times %g plus %g: order %.3f along %.3f, want %.3f along %.3f", c[0], c[1], got.Order, got.Axis, want.Order, want.Axis)
		}
	}
}

func TestWhatCannotBeMeasuredIsRefused(t *testing.T) {
	size := volume.Point{20, 20, 20}
	good, thin := volume.FromSamples(make([]float32, 8000), size), volume.FromSamples(make([]float32, 2000), volume.Point{20, 20, 5})
	flat, uneven := good, good
	flat.Spacing = [3]float64{1, 1, 0}
	uneven.Slice = func(z int) (raster.Source, error) { return raster.NewPlane(20, 20+z/19), nil }
	for want, c := range map[string]struct {
		stack  volume.Stack
		mask   *volume.Stack
		recipe volume.Recipe
	}{
		"no slices": {}, "at least 9 x 9 x 9": {stack: thin}, "must be positive": {stack: flat}, "slice 20: it is 20 x 21": {stack: uneven},
		"cannot have 1 samples": {stack: volume.FromSamples(make([]float32, 1), size)}, "the mask is 20 x 20 x 5": {stack: good, mask: &thin},
		"sigma": {stack: good, recipe: volume.Recipe{Sigma: math.NaN()}}, "inner": {stack: good, recipe: volume.Recipe{Inner: 4}},
		"over 10000 labels": {
			stack: volume.FromSamples(make([]float32, 50*50*50), volume.Point{50, 50, 50}),
			mask:  labelled(volume.Point{50, 50, 50}, func(x, y, z int) float32 { return float32(x + 50*y + 2500*z) }),
		},
	} {
		p, err := volume.Prepare(c.stack, c.mask, c.recipe)
		if err == nil {
			err = p.Sweep(t.Context(), new(pipeline.Pool), volume.Request{Tally: new(volume.Tally)})
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error is %q, want one with %q", err, want)
		}
	}
}
