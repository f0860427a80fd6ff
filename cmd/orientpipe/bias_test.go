package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// wantKnownBias holds each decoder to the range that an independent implementation found on photos.
func wantKnownBias(t *testing.T, rows []map[string]string) {
	t.Helper()
	for _, row := range rows {
		bounds, ok := map[string][2]float64{
			"harmonic": {-0.1, 0.1}, "flow": {-0.25, 0.25}, "ml": {-1, -0.2}, "deneve:10": {3.5, 6.4}, "tensor": {-0.05, 0.05},
		}[row["decoder"]]
		if !ok {
			t.Fatalf("unexpected row %v", row)
		}
		wantNear(t, row, "bias_deg", (bounds[0]+bounds[1])/2, (bounds[1]-bounds[0])/2)
	}
}

const knownDecoders = "harmonic,flow,ml,deneve:10,tensor"

func TestBias(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "in/texture.tif"), samples.Patchwork(330, 330, 10, 1).WithNoise(1, 1).Image)
	savePlanes(t, filepath.Join(dir, "in/flat.tif"), raster.NewPlane(200, 200))
	savePlanes(t, filepath.Join(dir, "in/small.tif"), samples.Noise(200, 60, 1).Image)
	frame := samples.Noise(200, 200, 2).Image
	for i := range frame.Pix {
		frame.Pix[i] += float32(i%200) / 40 // uneven light
	}
	savePlanes(t, filepath.Join(dir, "in/frame.tif"), frame)
	for out, workers := range map[string]string{"one": "1", "three": "3"} {
		orientpipe(t, dir, 1, "bias", "in", "-o", out, "--decoders", knownDecoders, "--noise", "0.02", "--workers", workers)
	}
	for _, name := range []string{"bias.csv", "pooled.csv", "report.html", "texture.tif.decoders.png"} {
		if !bytes.Equal(readFile(t, filepath.Join(dir, "one", name)), readFile(t, filepath.Join(dir, "three", name))) {
			t.Errorf("%s depends on the workers", name)
		}
	}
	rows := readTable(t, filepath.Join(dir, "one/bias.csv"))
	wantText(t, rows[0]["message"], "too flat")
	wantText(t, rows[1]["message"], "nothing but noise")
	wantText(t, string(readFile(t, filepath.Join(dir, "one/report.html"))), "is the least biased at noise 0.02", "<td></td><td>tensor (control)")
	rows = rows[1:]
	wantText(t, rows[1]["message"], "too small")
	wantKnownBias(t, rows[2:])
	wantNear(t, rows[3], "mean_iterations", 5, 2)
	wantNear(t, rows[3], "unconverged_share", 0, 0)
	wantNear(t, rows[5], "mean_iterations", 10, 0)
}

// A grating's own orientation is the strongest pattern that a sweep must cancel.
func TestBiasOfAGratingIsTheDecodersAlone(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "g.tif"), samples.Grating(120, 120, 7, 12).Image)
	orientpipe(t, dir, 0, "bias", "g.tif", "-o", "out", "--decoders", "ml,deneve:100", "--noise", "0", "--channels", "5,7", "--no-report")
	wantText(t, string(readFile(t, filepath.Join(dir, "out/run.json"))), `"rotations": 26`)
	rows := readTable(t, filepath.Join(dir, "out/pooled.csv"))
	for _, column := range []string{"bias_deg", "bias_low_deg", "bias_high_deg", "error_deg"} {
		wantNear(t, rows[0], column, 0, 0.02)
	}
	wantNear(t, rows[3], "bias_deg", 180/3.14159/7, 0.01)
	wantText(t, orientpipe(t, dir, 2, "bias", "g.tif", "-o", "other", "--rotations", "12").stderr, "--rotations", "try 13")
}

func TestBiasOnPhotos(t *testing.T) {
	corpus := os.Getenv("ORIENTPIPE_CORPUS")
	if corpus == "" || testing.Short() {
		t.Skip("needs ORIENTPIPE_CORPUS, and some seconds")
	}
	dir := t.TempDir()
	orientpipe(t, dir, 0, "bias", filepath.Join(corpus, "photos"), "-o", "auto", "--decoders", "harmonic", "--noise", "0.02", "--no-report")
	wantKnownBias(t, readTable(t, filepath.Join(dir, "auto/bias.csv")))
	// The biased decoders' ranges are those of one scale. Fused scales leave ml less to be biased by.
	orientpipe(t, dir, 0, "bias", filepath.Join(corpus, "photos"), "-o", "out", "--sigma", "3", "--decoders", knownDecoders, "--noise", "0.02", "--no-report")
	rows := readTable(t, filepath.Join(dir, "out/bias.csv"))
	if wantKnownBias(t, rows); len(rows) != 55 {
		t.Errorf("there are %d rows, want 5 for each of 11 photos", len(rows))
	}
}
