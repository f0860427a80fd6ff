package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/internal/kernel"
)

func putFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

// writeStripes makes small pictures, each of its own width and angle.
func writeStripes(t *testing.T, dir string, names ...string) {
	t.Helper()
	for n, name := range names {
		img := image.NewGray(image.Rect(0, 0, 88+n, 84))
		sin, cos := math.Sincos(float64(n + 1))
		for i := range img.Pix {
			img.Pix[i] = uint8(128 + 100*math.Tanh(3*math.Sin((float64(i%img.Stride)*cos+float64(i/img.Stride)*sin)/3)))
		}
		var b bytes.Buffer
		if err := png.Encode(&b, img); err != nil {
			t.Fatal(err)
		}
		putFile(t, filepath.Join(dir, name), b.Bytes())
	}
}

// outputsIn returns the files of an output folder, but for those that say how it was made.
func outputsIn(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if name == ".orientpipe" {
			return fs.SkipDir
		}
		if err == nil && !d.IsDir() && name != "run.json" {
			files[name] = readFile(t, filepath.Join(dir, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func wantSameOutputs(t *testing.T, dir, reference string) {
	t.Helper()
	got, want := outputsIn(t, dir), outputsIn(t, reference)
	if len(got) != len(want) || len(want["report.html"]) == 0 {
		t.Errorf("%s has %d files and %s has %d, of which one must be the report", dir, len(got), reference, len(want))
	}
	for name := range want {
		if !bytes.Equal(got[name], want[name]) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestWrongUsage(t *testing.T) {
	dir := t.TempDir()
	writeStripes(t, dir, "in/a.png")
	for words, cause := range map[string]string{
		"mpa in -o out":                "map",
		"map in":                       "-o",
		"map -o out":                   "at least one input",
		"map ni -o out":                "ni: ",
		"map in -o out --wrokers 2":    "--wrokers",
		"map in -o out --workers 0":    "--workers",
		"map in -o out --memory 512":   "give a unit",
		"map in -o out --memory large": "--memory",
		"map in -o out --shard 0/3":    "--shard",
		"map in -o in/a.png":           "is a file",
		"merge":                        "output folder",
		"merge in":                     "not an output folder",
		"version now":                  "now",
	} {
		said := orientpipe(t, dir, exitUsage, strings.Fields(words)...)
		if wantText(t, said.stderr, cause, "--help"); said.stdout != "" {
			t.Errorf("%s printed %q", words, said.stdout)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "out")); err == nil {
		t.Error("the output folder was made")
	}
}

func TestVersionAndCompletion(t *testing.T) {
	cmd := process(t, t.TempDir(), "version")
	cmd.Env = append(cmd.Env, kernel.Variable+"=portable")
	wantText(t, expectExit(t, cmd, 0).stdout, "orientpipe ", "\ninstructions: portable\n")
	wantText(t, orientpipe(t, t.TempDir(), 0, "__complete", "map", "--sha").stdout, "--shard")
}

func TestBadFilesFailAloneAndAreRetried(t *testing.T) {
	dir := t.TempDir()
	writeStripes(t, dir, "in/=a.png", "in/cut.png", "in/no extension")
	whole := readFile(t, filepath.Join(dir, "in/cut.png"))
	putFile(t, filepath.Join(dir, "in/cut.png"), whole[:len(whole)/2])
	putFile(t, filepath.Join(dir, "in/empty.tif"), nil)
	putFile(t, filepath.Join(dir, "in/notes.txt"), []byte("notes"))
	putFile(t, filepath.Join(dir, "in/text.jpg"), []byte("notes"))
	said := orientpipe(t, dir, exitFailed, "map", "-o", "in/out", "in")
	wantText(t, said.stderr, "cut.png", "empty.tif", "text.jpg", "3 of 5 inputs failed")
	var got []string
	for _, row := range readTable(t, filepath.Join(dir, "in/out/summary.csv")) {
		got = append(got, row["file"]+" "+row["status"])
		if row["status"] == "error" && (row["message"] == "" || strings.Contains(row["message"], dir)) {
			t.Errorf("the message is %q", row["message"])
		}
	}
	if fmt.Sprint(got) != "['=a.png ok cut.png error empty.tif error no extension ok text.jpg error]" {
		t.Errorf("the summary has %q", got)
	}

	for _, name := range []string{"cut.png", "empty.tif", "text.jpg"} {
		putFile(t, filepath.Join(dir, "in", name), whole)
	}
	wantText(t, orientpipe(t, dir, 0, "map", "-o", "in/out", "in").stderr, "5 inputs done (2 already")
	orientpipe(t, dir, 0, "map", "in", "-o", "fresh")
	wantSameOutputs(t, filepath.Join(dir, "in/out"), filepath.Join(dir, "fresh"))
}

func TestChangedMaskOrSettingIsRedone(t *testing.T) {
	dir := t.TempDir()
	writeStripes(t, dir, "in/a.png", "in/b.png")
	writeStripes(t, dir, "in/masks/a.png", "in/masks/b.png")
	run := func(status int, more ...string) string {
		return orientpipe(t, dir, status, append([]string{"map", "in", "-o", "out", "--mask", "in/masks"}, more...)...).stderr
	}
	wantText(t, run(0), "2 inputs done;")
	wantText(t, run(0, "--workers", "1", "--memory", "64MiB"), "2 already")
	wantText(t, run(0, "--sigma", "1.7"), "2 inputs done;")
	writeStripes(t, dir, "in/masks/b.png") // now too narrow
	wantText(t, run(exitFailed, "--sigma", "1.7"), "b.png", "1 of 2")
}
