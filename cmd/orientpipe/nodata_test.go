package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
)

// writeFloat64s writes a plane as an NPY file of float64, with every value but the markers a little off float32's.
func writeFloat64s(s study, name string, p *raster.Plane) {
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", p.Height, p.Width)
	data := fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
	for _, v := range p.Pix {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(float64(v)+1e-12))
	}
	s.put(name, data)
}

func TestANoDataValueCostsOnlyItsNeighbourhood(t *testing.T) {
	s := newStudy(t)
	marked := func(marker float32, where func(x, y int) bool) *raster.Plane {
		clean := stripes(30)
		return filled(func(x, y int) float32 {
			if where(x, y) {
				return marker
			}
			return clean.At(x, y) / 100
		})
	}
	one, most := func(x, y int) bool { return x == 7 && y == 9 }, func(x, _ int) bool { return x > 35 }
	savePlanes(t, s.path("in/clean.tif"), marked(0, func(int, int) bool { return false }))
	savePlanes(t, s.path("in/lowest.tif"), marked(-math.MaxFloat32, one))
	savePlanes(t, s.path("in/large.tif"), marked(1e37, one))
	savePlanes(t, s.path("in/most.tif"), marked(-math.MaxFloat32, most))
	writeFloat64s(s, "in/most.npy", marked(-math.MaxFloat32, most))
	for flags, degrees := range map[string]float64{"": 30, "--rotate 10 --noise 0.01": 40} {
		s.run(0, "map in -o out "+flags)
		for _, row := range readTable(t, s.path("out/summary.csv")) {
			if wantNear(t, row, "mean_deg", degrees, 1); !strings.HasPrefix(row["file"], "most") && flags == "" {
				wantNear(t, row, "valid_fraction", 1, 0.01)
			}
		}
	}

	s.run(0, "spikes in/clean.tif in/lowest.tif in/large.tif -o edges")
	rows := readTable(t, s.path("edges/summary.csv"))
	want, err := strconv.ParseFloat(rows[0]["events"], 64)
	if err != nil || want < 80*4 {
		t.Fatalf("80 rows of 4 stripes have %v edges (error: %v)", want, err)
	}
	for _, row := range rows[1:] {
		wantNear(t, row, "events", want, want/80) // one row's
	}
}

func TestANoDataSampleCostsASignalOnlyItsNeighbourhood(t *testing.T) {
	s, random := newStudy(t), rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for i := range 500 {
		v := math.Exp(-math.Pow(float64(i%100-50), 2)/8) + 0.01*random.NormFloat64()
		if i == 0 || i == 210 {
			v = -math.MaxFloat32
		}
		fmt.Fprintln(&text, v)
	}
	s.put("trace.csv", []byte(text.String()))
	s.run(0, "spikes trace.csv -o out --template gauss:s=2")
	s.wantColumn("out/summary.csv", "events", "5")
	wantText(t, readTable(t, s.path("out/summary.csv"))[0]["message"], "no-data")
}
