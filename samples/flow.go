package samples

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/orientpipe/orientpipe/raster"
)

// Flow returns a texture of streaks that follow a field, with a standard deviation of 1.
// The field gives the orientation in degrees at a pixel.
func Flow(width, height int, field func(x, y float64) float64, seed uint64) Scene {
	const steps, stepLength, grain = 8, 1.5, 2
	noise := Noise(width/grain+2, height/grain+2, seed).Image
	scene := Scene{Image: raster.NewPlane(width, height), Truth: raster.NewPlane(width, height)}
	ways := make([][2]float64, width*height)
	for i := range ways {
		degrees := field(float64(i%width), float64(i/width))
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		scene.Truth.Pix[i], ways[i] = float32(math.Remainder(degrees, 180)), [2]float64{cos, -sin}
	}
	grainAt := func(x, y float64) float64 {
		column, across := math.Modf(x / grain)
		row, down := math.Modf(y / grain)
		along := func(row []float32) float64 {
			return float64(row[int(column)])*(1-across) + float64(row[int(column)+1])*across
		}
		return along(noise.Row(int(row)))*(1-down) + along(noise.Row(int(row)+1))*down
	}
	values := make([]float64, len(ways))
	for i, start := range ways {
		var weights float64
		for _, sign := range []float64{1, -1} {
			x, y, dx, dy := float64(i%width), float64(i/width), sign*start[0], sign*start[1]
			for step := 0; step < steps && x >= 0 && y >= 0 && x <= float64(width-1) && y <= float64(height-1); step++ {
				weight := float64(steps - step)
				values[i], weights = values[i]+weight*grainAt(x, y), weights+weight
				way := ways[int(y+0.5)*width+int(x+0.5)]
				onward := math.Copysign(1, way[0]*dx+way[1]*dy)
				dx, dy = onward*way[0], onward*way[1]
				x, y = x+stepLength*dx, y+stepLength*dy
			}
		}
		values[i] /= weights
	}
	mean, deviation := stat.PopMeanStdDev(values, nil)
	for i, v := range values {
		scene.Image.Pix[i] = float32((v - mean) / deviation)
	}
	return scene
}
