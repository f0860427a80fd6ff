package volume_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/volume"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The stored results are those of the structure-tensor package, in float64.
func TestTheTensorMatchesItsPeerOnRealVolumes(t *testing.T) {
	skipIfShort(t)
	corpus := os.Getenv("ORIENTPIPE_CORPUS")
	if corpus == "" {
		t.Skip("ORIENTPIPE_CORPUS is not set")
	}
	for _, name := range []string{"polymer", "nerve"} {
		file, table := must(imageio.Open(filepath.Join(corpus, "volumes", name+".tif"))), must(os.Open(filepath.Join(corpus, "volumes", name+"_tensor.csv")))
		t.Cleanup(func() { _, _ = file.Close(), table.Close() })
		stack := volume.Stack{Size: volume.Point{128, 128, 128}, Slice: func(z int) (raster.Source, error) { return file.Source(z, raster.Luma) }}
		field, _, err := volume.Estimate(t.Context(), stack, volume.Recipe{Tensor: true}, volume.Eigenvalues)
		if err != nil {
			t.Fatal(err)
		}
		worst, rows := 0.0, must(csv.NewReader(table).ReadAll())[1:]
		for _, row := range rows {
			var v [9]float64
			for i, cell := range row {
				v[i] = must(strconv.ParseFloat(cell, 64))
			}
			at := volume.Point{int(v[0]), int(v[1]), int(v[2])}
			if got := field.At(volume.Eigenvalues, at); !(floats.Distance(got, v[3:6], 1) < 0.002*v[3]) {
				t.Errorf("%s has the eigenvalues %.3f at %v, want %.3f", name, got, at, v[3:6])
			}
			worst = max(worst, degreesBetween(vec(field.At(volume.Axis, at)), vec(v[6:])))
		}
		_, s, _ := volume.Estimate(t.Context(), stack, volume.Recipe{})
		if t.Logf("%s: at most %.4f° apart; by default %s, %.3f, support %.2f, planarity %.2f", name, worst, s.Structure, s.Tensor, s.Support, s.Planarity); !(worst < 0.1) || len(rows) != 729 || s.Structure != volume.Fibres {
			t.Errorf("%s is taken for %s, and differs by up to %.3f° at %d voxels", name, s.Structure, worst, len(rows))
		}
	}
}
