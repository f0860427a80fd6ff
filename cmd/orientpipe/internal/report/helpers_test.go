package report_test

import (
	"bytes"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// prefix is a folder with its separator.
type prefix string

// inputFiles are the outputs of one input.
type inputFiles struct {
	folder prefix
	name   string
}

func (f inputFiles) WriteFile(suffix string, write func(io.Writer) error) error {
	return f.folder.WriteFile(batch.OutputName(f.name, suffix), write)
}

func newFolder(t *testing.T) prefix { return prefix(t.TempDir() + string(filepath.Separator)) }

func (p prefix) WriteFile(name string, write func(io.Writer) error) error {
	var b bytes.Buffer
	if err := write(&b); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(p)+name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(string(p)+name, b.Bytes(), 0o666)
}

func (p prefix) Open(name string) (io.ReadCloser, error) {
	return os.Open(filepath.Clean(string(p) + name))
}

func (p prefix) read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(string(p) + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// measured saves the pictures of a page whose orientation is given at each pixel, and returns its result.
func measured(t *testing.T, folder prefix, name string, size image.Point, angle func(x, y int) float64) []report.MapPage {
	t.Helper()
	preview := report.NewPreview(raster.Info{Width: size.X, Height: size.Y}, visualize.Painter{Colormap: visualize.Perceptual, Exposure: visualize.Exposure{Contrast: visualize.Contrast{White: float32(size.X)}}}, true)
	bounds, visit := image.Rectangle{Max: size}, preview.Visitor(size.X)
	tally := measure.Statistics.Start(measure.Setup{Smoothing: 1, Bounds: bounds}, bounds)
	for y := range size.Y {
		run := raster.Run{Y: y}
		for x := range size.X {
			a, coherence := angle(x, y), 0.75
			if math.IsNaN(a) {
				coherence = a
			}
			run.Orientation, run.Coherence = append(run.Orientation, float32(a)), append(run.Coherence, float32(coherence))
			run.Evidence, run.Samples = append(run.Evidence, 1), append(run.Samples, float32(x))
		}
		tally.Add(run)
		if err := visit(run); err != nil {
			t.Fatal(err)
		}
	}
	if err := tally.Finish(); err != nil {
		t.Fatal(err)
	}
	page := report.MapPage{Number: 1, Width: size.X, Height: size.Y, Regions: measure.Records[measure.Summary](tally)}
	var err error
	files := inputFiles{folder, name}
	if page.Pictures, err = preview.Save(files, ""); err == nil {
		page.Pictures.Rose, err = report.SaveRose(files, "", page.Regions, visualize.Perceptual)
	}
	if err != nil {
		t.Fatal(err)
	}
	return []report.MapPage{page}
}

func constant(angle float64) func(x, y int) float64 { return func(int, int) float64 { return angle } }

// finish writes the report, and the legend that it expects beside it.
func finish(t *testing.T, m *report.Map, folder prefix, groups ...string) {
	t.Helper()
	err := folder.WriteFile("legend.png", func(w io.Writer) error { return pngstream.Write(w, m.Colormap.Legend()) })
	if err == nil {
		err = m.Write(folder, analysis(groups...), report.About{Version: "1.0", Command: "orientpipe map '<b>' -o out", Settings: []report.Fact{{Name: "sigma", Value: "3"}}})
	}
	if err != nil {
		t.Fatal(err)
	}
}

// analysis is of groups with three stacks each, of two slices and two times.
func analysis(groups ...string) *study.Analysis {
	var names []string
	for _, group := range groups {
		names = append(names, group+"/1", group+"/2", group+"/3")
	}
	s := study.New(study.ByFolders(names, nil))
	for i, name := range names {
		var pages []study.Page
		for page := range 4 {
			pages = append(pages, study.Page{Slice: page%2 + 1, Time: page/2 + 1, Regions: result(20, 0.5+0.1*float64(i%3)).Regions})
		}
		s.Add(name, pages)
	}
	return s.Analyse()
}
