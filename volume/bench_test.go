package volume_test

import (
	"testing"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/samples/solids"
	"github.com/orientpipe/orientpipe/volume"
)

func BenchmarkSweep(b *testing.B) {
	s := solids.Network(1, 256, 0.15, isotropic).AddNoise(1, 0.1)
	for _, c := range []struct {
		name       string
		recipe     volume.Recipe
		quantities []volume.Quantity
	}{{"statistics", volume.Recipe{}, nil}, {"both axes", volume.Recipe{}, []volume.Quantity{volume.Axis, volume.Second}}, {"tensor", volume.Recipe{Tensor: true}, nil}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				p, err := volume.Prepare(stackOf(s), nil, c.recipe)
				if err == nil {
					err = p.Sweep(b.Context(), pipeline.NewPool(0, 0), volume.Request{Quantities: c.quantities, Tally: &volume.Tally{Along: volume.Z}})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(s.Samples)), "ns/voxel")
		})
	}
}
