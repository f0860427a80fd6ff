package bias

import (
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/samples"
)

// BenchmarkSweep times a sweep with each decoder alone, and with all. The one with vector is nearly
// all encoding, so all should cost that plus what each other decoder adds to it.
func BenchmarkSweep(b *testing.B) {
	photo := samples.Patchwork(512, 512, 32, 1).WithNoise(0.5, 1).Image
	pool := pipeline.NewPool(1, 0)
	defer pool.Close()
	run := func(name string, decoders ...string) {
		r, _ := estimator.Preset("default")
		s := &Settings{
			Estimator: r, Channels: []int{r.Channels},
			Decoders: decoders, Noise: []float64{0.02}, Rotations: usualRotations,
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				e, err := newExperiment(s, "photo", photo.Width, photo.Height)
				if err == nil {
					_, err = e.run(b.Context(), pool, photo, func(float64) {})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, name := range DefaultDecoders() {
		run(name, name)
	}
	run("all", DefaultDecoders()...)
}
