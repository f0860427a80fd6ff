package main

import (
	"bytes"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/raster"
)

func TestTheManualsStudy(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "docs/study"), os.DirFS("../../docs/study")))
	said := orientpipe(t, dir, 0, "map", "docs/study/control", "docs/study/treated", "-o", "out").stderr
	sentence, _, _ := strings.Cut(said, "\n")
	wantText(t, sentence, "treated is more aligned than control", "n = 5 and 5 replicates")
	wantText(t, strings.ReplaceAll(string(readFile(t, "../../docs/study.md")), "\n> ", " "), sentence)
	wantText(t, string(readFile(t, filepath.Join(dir, "out/report.html"))), "treated is more aligned", "The unit of analysis was the replicate", "Welch BL (1947)")
	wantCells(t, readTable(t, filepath.Join(dir, "out/summary.csv"))[:1], "group replicate", "control|mouse1")
	wantCells(t, readTable(t, filepath.Join(dir, "out/comparisons.csv"))[:2], "measure group_a group_b n_a", "order|control|treated|5", "anisotropy|control|treated|5")
	if !strings.Contains(string(readFile(t, filepath.Join(dir, "out/order-by-image.png"))), "pHYs\x00\x00\x2e\x23") {
		t.Error("the plot does not say that it has 11811 dots a metre")
	}

	// A table changes the comparison without any image being measured again, and merging does not need it.
	putFile(t, filepath.Join(dir, "design.csv"), []byte("File;Group\ntreated/mouse6;B\ntreated/mouse7;B\ncontrol;A\n"))
	args := []string{"map", "docs/study", "-o", "out", "--groups", "design.csv", "--histogram", "none"}
	wantText(t, orientpipe(t, dir, 0, args...).stderr, "n = 4 and 10 images", "Not in the table of groups", "and 3 more", "20 already")
	wantCells(t, readTable(t, filepath.Join(dir, "out/comparisons.csv"))[:1], "group_a group_b", "B|A")
	wantCells(t, readTable(t, filepath.Join(dir, "out/histogram.csv")), "share")
	putFile(t, filepath.Join(dir, "design.csv"), []byte("file,group\nview1.png,A\n"))
	wantText(t, orientpipe(t, dir, exitUsage, args...).stderr, "give its folder too")
	wantText(t, orientpipe(t, dir, 0, "merge", "out").stderr, "n = 4 and 10 images")
}

func TestThePagesOwnFilesKeepToTheirBudget(t *testing.T) {
	dir := t.TempDir()
	stack := make([]*raster.Plane, report.MaxPictured)
	for i := range stack {
		stack[i] = wavy(24, 24, 0)
	}
	savePlanes(t, filepath.Join(dir, "a.tif"), stack...)
	savePlanes(t, filepath.Join(dir, "b.tif"), stack...)
	for _, want := range []string{"2 inputs done;", "2 inputs done (2 already"} { // the thumbnails are no inputs
		wantText(t, orientpipe(t, dir, 0, "map", ".", "-o", ".", "--pixel-aspect", "2").stderr, want)
	}
	overlays, _ := fs.Glob(os.DirFS(dir), "report-files/*.overlay.png")
	roses, _ := fs.Glob(os.DirFS(dir), "*.rose.svg")
	if len(overlays) != report.MaxPictured || len(roses) != 2*len(stack) {
		t.Fatalf("%d overlays and %d roses", len(overlays), len(roses))
	}
	wantText(t, string(readFile(t, filepath.Join(dir, "report.html"))), "thumbnails of 300 images", `href="./b.tif.p0300.hue.png"`, "order-by-depth.svg")
	if picture, err := png.Decode(bytes.NewReader(readFile(t, filepath.Join(dir, overlays[0])))); err != nil || picture.Bounds() != image.Rect(0, 0, 12, 24) {
		t.Errorf("pixels twice as high as wide are not drawn so: %v", err)
	}
	orientpipe(t, dir, 0, "map", ".", "-o", ".", "--pages", "1")
	if left, _ := fs.Glob(os.DirFS(dir), "report-files/*.overlay.png"); len(left) != 2 {
		t.Errorf("%d overlays are left, of which the page shows 2", len(left))
	}
}
