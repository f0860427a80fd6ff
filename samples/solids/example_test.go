package solids_test

import (
	"fmt"

	"github.com/orientpipe/orientpipe/samples/solids"
)

func ExampleParallel() {
	s := solids.Parallel(1, 32, 2, [3]float64{0, 0.6, 0.8}).AddNoise(1, 0.1)
	fmt.Printf("%v voxels, with the tensor %.2f\n", s.Size, s.Tensor)
	// Output: [32 32 32] voxels, with the tensor [0.00 0.36 0.64 0.00 0.00 0.48]
}
