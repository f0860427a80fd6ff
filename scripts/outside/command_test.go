package outside

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/visualize"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must(f())(t) is f's value, or the end of the test.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

// mesh returns crossing fibres in noise, in an image whose bounds do not start at 0.
func mesh(width, height int) *image.Gray {
	scene := samples.Fibres(width, height, 60+width*height/400, 25, 30, 1).Over(samples.Fibres(width, height, 40, -50, 30, 2)).WithNoise(0.03, 3)
	img := image.NewGray(image.Rect(0, 0, width, height).Add(image.Pt(3, -7)))
	for i, v := range scene.Image.Pix {
		img.Pix[i] = uint8(min(255, max(0, 30+200*v)))
	}
	return img
}

func readTable(t *testing.T, path string) [][]string {
	return must(csv.NewReader(bytes.NewReader(must(os.ReadFile(path))(t))).ReadAll())(t)
}

// wantRow compares a record with a row of one of the command's tables.
func wantRow(t *testing.T, kind *measure.Kind, record any, header, row []string) {
	t.Helper()
	for _, column := range kind.Columns {
		if got, want := column.Cell(record), row[slices.Index(header, column.Name)]; got != want {
			t.Errorf("%s is %q, and the command has %q", column.Name, got, want)
		}
	}
}

func TestThreeCallsMatchTheCommand(t *testing.T) {
	dir, images := t.TempDir(), map[string]*image.Gray{"strips-and-bands.png": mesh(1100, 600)}
	for width := 1; width <= 130; width++ {
		images[fmt.Sprint(width, ".png")] = mesh(width, 30+width%7)
	}
	check(t, os.Mkdir(filepath.Join(dir, "in"), 0o777))
	for name, img := range images {
		var file bytes.Buffer
		check(t, png.Encode(&file, img))
		check(t, os.WriteFile(filepath.Join(dir, "in", name), file.Bytes(), 0o666))
	}
	out := func(name string) string { return filepath.Join(dir, "out", name) }
	command := exec.CommandContext(t.Context(), "go", "run", "github.com/orientpipe/orientpipe/cmd/orientpipe",
		"map", filepath.Join(dir, "in"), "-o", out(""), "--no-report", "--save", "hue,overlay,vectors,orientation,second,coherence,evidence")
	if text, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	summary := readTable(t, out("summary.csv"))
	if len(summary) != 1+len(images) {
		t.Fatalf("summary.csv has %d lines", len(summary))
	}
	for _, row := range summary[1:] {
		t.Run(row[0], func(t *testing.T) {
			field := must(pipeline.Estimate(t.Context(), images[row[0]], pipeline.Default()))(t)
			wantRow(t, measure.Statistics, must(measure.Summarize(field, measure.Options{}))(t)[0], summary[0], row)

			vectors, table := must(measure.Vectors(field, measure.Options{}))(t), readTable(t, out(row[0]+".vectors.csv"))
			if len(table) != 1+len(vectors) {
				t.Fatalf("there are %d vectors, and the command has %d", len(vectors), len(table)-1)
			}
			for i, v := range vectors {
				wantRow(t, measure.Grid, v, table[0], table[1+i])
			}
			for name, picture := range map[string]*image.RGBA{
				"hue":     must(visualize.Hue(field, visualize.OrientationJ))(t),
				"overlay": must(visualize.Overlay(field, visualize.OrientationJ))(t),
				"vectors": must(visualize.Glyphs(field, visualize.OrientationJ, measure.Options{}))(t),
			} {
				want := must(png.Decode(bytes.NewReader(must(os.ReadFile(out(row[0] + "." + name + ".png")))(t))))(t)
				if !bytes.Equal(picture.Pix, want.(*image.RGBA).Pix) {
					t.Errorf("the %s picture differs from the command's", name)
				}
			}
			for name, plane := range map[string]*raster.Plane{"orientation": field.Orientation, "second": field.Second, "coherence": field.Coherence, "evidence": field.Evidence} {
				file := must(imageio.Open(out(row[0] + "." + name + ".tif")))(t)
				want := must(raster.Load(must(file.Source(0, raster.Luma))(t)))(t)
				check(t, file.Close())
				if !slices.EqualFunc(plane.Pix, want.Pix, func(a, b float32) bool { return a == b || math.IsNaN(float64(a)) && math.IsNaN(float64(b)) }) {
					t.Errorf("the %s plane differs from the command's", name)
				}
			}
		})
	}
}
