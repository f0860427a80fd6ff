// Command draw writes the sample pictures and the sample signal into the folder that it is given.
package main

import (
	"cmp"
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
	"github.com/orientpipe/orientpipe/samples/mats"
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
	if err := cmp.Or(drawStudy(filepath.Join(os.Args[1], "../docs/study")), drawExamples(filepath.Join(os.Args[1], "../docs/examples"))); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(os.Args[1], "trace.csv"), trace(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// drawStudy draws the manual's study: two groups of five animals, each with its own alignment, whose samples lie any way round.
func drawStudy(folder string) error {
	const side = 160
	random := rand.New(rand.NewPCG(11, 1))
	for i, group := range []string{"control", "treated"} {
		for animal := range 5 {
			order, mean := 0.28+0.22*float64(i)+0.08*random.NormFloat64(), 180*random.Float64()
			for view := range 2 {
				mat := mats.New(mean+8*random.NormFloat64(), order+0.04*random.NormFloat64(), random.Uint64())
				path := filepath.Join(folder, group, fmt.Sprint("mouse", 5*i+animal+1), fmt.Sprint("view", view+1, ".png"))
				if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), imaging.Save(grey(mat.Camera(mat.Glowing(side, side, 70, 70, 1), 0.03)), path)); err != nil {
					return err
				}
			}
		}
	}
	return nil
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
