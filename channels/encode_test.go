package channels_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/internal/oracle"
	"github.com/orientpipe/orientpipe/raster"
)

// Theorem 2.1: three channels overlap, and neither norm depends on the value.
func TestEncodeMatchesTheFormulaAndKeepsItsNorms(t *testing.T) {
	const width = 150
	random := rand.New(rand.NewPCG(1, 1))
	for n := channels.Min; n <= channels.Max; n++ {
		weight := []float64{0.5, 1, 2}[n%3]
		squared := raster.NewRows(3, width)
		var turns, masses [width]float64
		for i := range width {
			energy, coherence := math.Exp2(160*random.Float64()-80), 0.01+0.99*random.Float64()
			if turns[i] = random.Float64(); i < 16 {
				turns[i] = float64(i) / 16
			}
			sin, cos := math.Sincos(2 * math.Pi * turns[i])
			squared.Row(0)[i], squared.Row(1)[i], squared.Row(2)[i] = float32(energy*coherence*cos), float32(energy*coherence*sin), float32(energy)
			masses[i] = math.Pow(energy*coherence, weight/2) * coherence
		}
		got, err := channels.EncodeRow(squared, width, n, weight)
		if err != nil {
			t.Fatal(err)
		}
		for i := range width {
			sum, squares, active := 0.0, 0.0, 0
			for j, want := range oracle.Encode(turns[i]*float64(n), n) {
				c := float64(got.Row(j)[i]) / masses[i]
				if !(math.Abs(c-want) < 1e-5 && c >= 0) {
					t.Fatalf("n = %d, %v turns: channel %d is %v, want %v", n, turns[i], j, c, want)
				}
				if sum, squares = sum+c, squares+c*c; c > 0 {
					active++
				}
			}
			if math.Abs(sum-1) > 1e-5 || math.Abs(squares-0.5) > 1e-5 || active > 3 {
				t.Fatalf("n = %d, %v turns: %d channels sum to %v, and their squares to %v", n, turns[i], active, sum, squares)
			}
		}
	}
}

func ExampleBasis() {
	for _, d := range []float64{-1, 0, 1} {
		fmt.Printf("%.3f\n", channels.Basis(d-0.25))
	}
	// Output:
	// 0.045
	// 0.622
	// 0.333
}
