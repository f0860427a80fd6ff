// Command draw writes the sample pictures into the folder that it is given.
package main

import (
	"image"
	"log"
	"math"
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
}

func grey(plane *raster.Plane) *image.Gray {
	img := image.NewGray(plane.Info().Bounds())
	low, high, _ := raster.Range(plane.Pix)
	for i, v := range plane.Pix {
		img.Pix[i] = uint8(math.Round(255 * float64(v-low) / float64(high-low)))
	}
	return img
}
