package measure_test

import (
	"image"
	"testing"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/samples"
)

// BenchmarkMeasures times each measure on the field of a noisy mat of fibres.
func BenchmarkMeasures(b *testing.B) {
	const side = 512
	field := estimate(b, samples.Fibres(side, side, 200, 20, 40, 1).WithNoise(0.05, 1).Image, nil, pipeline.Default())
	for _, kind := range measure.Kinds() {
		b.Run(kind.Name, func(b *testing.B) {
			for b.Loop() {
				inParts(b, kind, field, []image.Rectangle{image.Rect(0, 0, side, side/2), image.Rect(0, side/2, side, side)})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(side*side), "ns/pixel")
		})
	}
}
