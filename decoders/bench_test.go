package decoders_test

import (
	"testing"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/raster"
)

// BenchmarkDecode times each decoder on one row of unrelated vectors, which is the worst case for the flow.
func BenchmarkDecode(b *testing.B) {
	const n, width = 9, 512
	rows := raster.NewRows(n, width)
	for i, c := range mixtures(n, width) {
		for j, v := range c {
			rows.Row(j)[i] = float32(v)
		}
	}
	run := func(name, spec string, second bool) {
		decoder, err := decoders.New(spec, n)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := decoder.Decode(rows, width, second); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*width), "ns/pixel")
		})
	}
	run("harmonic+second", "harmonic", true)
	for _, kind := range decoders.Kinds() {
		run(kind.Name, kind.Name, false)
	}
}
