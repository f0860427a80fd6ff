package measure_test

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

func TestACellIsTheMeanOfAllItsPixels(t *testing.T) {
	const width, top, height, size = 50, 32, 53, 16
	runs := randomField(width, height, 7, func(random *rand.Rand) float64 { return 85 + 15*random.NormFloat64() })[top:]
	grid := measure.Grid.Start(measure.Setup{Cell: size, Bounds: image.Rect(0, 0, width, height)}, image.Rect(0, top, width, height))
	for _, run := range runs {
		for _, piece := range [][2]int{{0, 21}, {21, width}} {
			from, to := piece[0], piece[1]
			grid.Add(raster.Run{X: from, Y: run.Y, Orientation: run.Orientation[from:to], Coherence: run.Coherence[from:to], Evidence: run.Evidence[from:to]})
		}
	}
	vectors := finishedVectors(grid)
	if len(vectors) != 8 || vectors[0].X != 7.5 || vectors[0].Y != 39.5 || vectors[7].X != 48.5 || vectors[7].Y != 50 {
		t.Fatalf("got %+v", vectors)
	}
	for i, v := range vectors {
		var z complex128
		var energy, valid float64
		for _, run := range runs[i/4*size : min(len(runs), (i/4+1)*size)] {
			for x := i % 4 * size; x < min(width, (i%4+1)*size); x++ {
				if e := float64(run.Evidence[x]); e > 0 {
					z += cmplx.Rect(e*e*float64(run.Coherence[x]), float64(run.Orientation[x])*math.Pi/90)
					energy += e * e
					valid++
				}
			}
		}
		wantAngle(t, "the orientation", v.Orientation, cmplx.Phase(z)*90/math.Pi, 0.02)
		wantNear(t, "the coherence", v.Coherence, cmplx.Abs(z)/energy, 1e-3)
		wantNear(t, "the evidence", v.Evidence, math.Sqrt(energy/valid), 1e-9)
	}
}

func crossingVectors(t *testing.T, picture *raster.Plane) []measure.Vector {
	return must(measure.Vectors(estimate(t, picture, nil, preset(t, "crossings", 8)), measure.Options{}))(t)
}

func TestACrossingGetsTwoVectors(t *testing.T) {
	for _, second := range []float64{-75, -60, -15} {
		var families [2]int
		for _, v := range crossingVectors(t, samples.Crossing(128, 75, second, 16).Image) {
			if min(v.X, v.Y) < 32 || max(v.X, v.Y) > 96 {
				continue
			}
			for i, angle := range []float64{75, second} {
				if math.Abs(samples.Difference(v.Orientation, angle)) < 3 {
					families[i]++
				}
			}
		}
		if families != [2]int{16, 16} {
			t.Errorf("75 and %g degrees are found in %v of 16 cells", second, families)
		}
	}
}

func TestFamiliesSideBySideInACellAreNotBlended(t *testing.T) {
	grid := measure.Grid.Start(measure.Setup{Bounds: image.Rect(0, 0, 4, 1)}, image.Rect(0, 0, 4, 1))
	grid.Add(raster.Run{Orientation: []float32{20, 89, -89, 20}, Coherence: []float32{0.5, 1, 1, 0.5}, Evidence: []float32{3, 3, 3, 3}})
	v := finishedVectors(grid)
	if len(v) != 2 || v[1].Rank != 2 {
		t.Fatalf("got %+v", v)
	}
	wantAngle(t, "the stronger", v[0].Orientation, 90, 1e-6)
	wantAngle(t, "the weaker", v[1].Orientation, 20, 1e-6)
}

func TestOneFamilyGetsOneVectorAndABlankNone(t *testing.T) {
	if n := len(crossingVectors(t, stripes(64, 89.9))); n != 16 {
		t.Errorf("16 cells of stripes have %d vectors", n)
	}
	if n := len(crossingVectors(t, raster.NewPlane(64, 64))); n != 0 {
		t.Errorf("a blank has %d vectors", n)
	}
}

func finishedVectors(grid measure.Accumulator) []measure.Vector {
	return measure.Records[measure.Vector](tally{grid}.finished())
}
