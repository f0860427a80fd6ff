package pipeline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/orientpipe/orientpipe/raster"
)

func TestProjectionsAreThoseOfTheStoredValues(t *testing.T) {
	const width, height = 1001, 1100 // several parts, which end within a block
	random := rand.New(rand.NewPCG(1, 2))
	var stack []raster.Source
	values := make([][]float64, width*height)
	for slice := range 3 {
		p := raster.NewPlane(width, height)
		info := raster.Info{Width: width, Height: height, Offset: 10 * float64(slice+1), Unit: 2 + float64(slice)}
		for i := range p.Pix {
			if p.Pix[i] = float32([]float64{math.NaN(), math.Inf(1), random.NormFloat64()}[min(2, random.IntN(6))]); p.Pix[i]-p.Pix[i] == 0 {
				values[i] = append(values[i], info.Offset+info.Unit*float64(p.Pix[i]))
			}
		}
		stack = append(stack, raster.WithInfo(p, info))
	}
	for how, plain := range map[raster.Projection]func([]float64) float64{raster.Maximum: slices.Max[[]float64], raster.Mean: func(v []float64) float64 { return stat.Mean(v, nil) }} {
		src, err := new(Pool).Project(t.Context(), how, len(stack), func(i int) (raster.Source, error) { return stack[i], nil })
		if err != nil {
			t.Fatal(err)
		}
		got, _ := raster.Load(src)
		for i, v := range got.Pix {
			if value := 10 + 2*float64(v); math.IsNaN(value) != (values[i] == nil) || values[i] != nil && math.Abs(value-plain(values[i])) > 1e-4 {
				t.Fatalf("the %s of %v is %v", how, values[i], value)
			}
		}
	}
}
