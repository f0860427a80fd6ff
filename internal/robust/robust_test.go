package robust

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMedianIsThatOfTheSortedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 200; n++ {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(random.IntN(1 + n%17*n/8))
		}
		sorted := slices.Sorted(slices.Values(values))
		if got, want := Median(values), (sorted[(n-1)/2]+sorted[n/2])/2; got != want {
			t.Fatalf("%v has the median %v, not %v", sorted, want, got)
		}
	}
}
