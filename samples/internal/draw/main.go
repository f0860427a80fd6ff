// Command draw writes the sample pictures and the sample signal into the folder that it is given.
package main

import (
	"fmt"
	"image"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/disintegration/imaging"

	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

func main() {
	const size = 320
	mesh := samples.Fibres(size, size, 230, 25, 14, 3).Over(samples.Fibres(size, size, 230, -55, 14, 4))
	for name, scene := range map[string]samples.Scene{
		"bar":       samples.Bar(192, 30).WithNoise(0.02, 1),
		"crossing":  mesh.WithNoise(0.015, 2),
		"fibres":    samples.Fibres(480, size, 800, 20, 110, 5).WithNoise(0.015, 3),
		"grating":   samples.Grating(160, 120, 30, 12),
		"mesh":      samples.Crossing(size, 25, -50, 16).WithNoise(0.02, 6),
		"patchwork": samples.Patchwork(size, size, 64, 1).WithNoise(0.1, 4),
		"rings":     samples.Rings(256, 12),
	} {
		if err := imaging.Save(grey(scene.Image), filepath.Join(os.Args[1], name+".png")); err != nil {
			log.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(os.Args[1], "trace.csv"), trace(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// trace is transients, some of which overlap, on a drifting baseline with smooth noise.
func trace() []byte {
	random, y := rand.New(rand.NewPCG(7, 1)), make([]float64, 3000)
	for at := 30.0; at < float64(len(y)); at += 8 + 90*random.ExpFloat64() {
		height := 1.5 + random.Float64()
		for i := int(at) + 1; i < len(y); i++ {
			y[i] += height * (math.Exp((at-float64(i))/10) - math.Exp((at-float64(i))/2))
		}
	}
	text, noise := []byte("time (s),fluorescence\n"), 0.0
	for i, v := range y {
		noise = 0.6*noise + 0.03*random.NormFloat64()
		text = fmt.Appendf(text, "%.2f,%.3f\n", 0.01*float64(i), 4+v+0.6*math.Sin(float64(i)/250)+noise)
	}
	return text
}

func grey(plane *raster.Plane) *image.Gray {
	img := image.NewGray(plane.Info().Bounds())
	low, high, _ := raster.Range(plane.Pix)
	for i, v := range plane.Pix {
		img.Pix[i] = uint8(math.Round(255 * float64(v-low) / float64(high-low)))
	}
	return img
}
