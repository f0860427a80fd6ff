package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/raster"
)

// study is a folder to run commands in.
type study struct {
	*testing.T
	dir string
}

func newStudy(t *testing.T, images ...string) study {
	t.Parallel()
	s := study{t, t.TempDir()}
	writeStripes(t, s.dir, images...)
	return s
}

func (s study) path(name string) string { return filepath.Join(s.dir, name) }

// run returns the messages of a command line whose words have no spaces.
func (s study) run(status int, line string) string {
	s.Helper()
	return orientpipe(s, s.dir, status, strings.Fields(line)...).stderr
}

func (s study) read(name string) []byte {
	s.Helper()
	return readFile(s, s.path(name))
}

func (s study) put(name string, data []byte) { putFile(s.T, s.path(name), data) }

func (s study) holds(name string, want []byte) {
	s.Helper()
	if !bytes.Equal(s.read(name), want) {
		s.Errorf("%s does not hold what it should", name)
	}
}

func (s study) wantColumn(table, column, want string) {
	s.Helper()
	var cells []string
	for _, row := range readTable(s, s.path(table)) {
		cells = append(cells, row[column])
	}
	if got := strings.Join(cells, " "); got != want {
		s.Errorf("%s has the %s column %q, want %q", table, column, got, want)
	}
}

// zero spoils the files that match as a power cut does: it keeps their sizes and dates.
func (s study) zero(patterns ...string) {
	s.Helper()
	for _, pattern := range patterns {
		paths, err := filepath.Glob(s.path(pattern))
		if err != nil || paths == nil {
			s.Fatalf("nothing matches %s (error: %v)", pattern, err)
		}
		for _, path := range paths {
			info, err := os.Stat(path)
			must(s.T, err)
			must(s.T, errors.Join(os.WriteFile(path, make([]byte, info.Size()), 0o666), os.Chtimes(path, time.Time{}, info.ModTime())))
		}
	}
}

// twins makes datasets whose files have the same names and sizes.
func (s study) twins(folders ...string) {
	for i, folder := range folders {
		for j, name := range []string{"a.tif", "b.tif"} {
			savePlanes(s.T, s.path(folder+"/"+name), stripes(float64(10+40*i+10*j)))
		}
	}
}

func TestAFailedRerunKeepsTheEarlierOutputs(t *testing.T) {
	s := newStudy(t, "store/a.png")
	savePlanes(t, s.path("mask.tif"), raster.NewPlane(5, 5))
	must(t, os.Mkdir(s.path("in"), 0o777))
	if err := os.Symlink(s.path("store/a.png"), s.path("in/a.png")); err != nil {
		t.Skip("this user cannot make links")
	}
	const command = "map in -o out --save orientation"
	s.run(0, command)
	want := outputsIn(t, s.path("out"))
	fails := func(more string) {
		t.Helper()
		s.run(exitFailed, command+more)
		s.holds("out/a.png.orientation.tif", want["a.png.orientation.tif"])
		wantText(t, readTable(t, s.path("out/summary.csv"))[0]["message"], "from an earlier run", "a.png.orientation.tif")
	}
	fails(" --pages 9")
	fails(" --mask mask.tif")
	must(t, os.Rename(s.path("store"), s.path("unmounted")))
	fails("")
	must(t, os.Rename(s.path("unmounted"), s.path("store")))
	wantText(t, s.run(0, command), "1 already up to date")
	s.holds("out/summary.csv", want["summary.csv"])
}

func TestAPageThatFailsKeepsItsEarlierOutputs(t *testing.T) {
	s, everywhere := newStudy(t), filled(func(int, int) float32 { return 1 })
	savePlanes(t, s.path("stack.tif"), stripes(10), stripes(50))
	savePlanes(t, s.path("mask.tif"), everywhere, raster.NewPlane(5, 5))
	s.run(0, "map stack.tif -o out --save hue,orientation")
	want := outputsIn(t, s.path("out"))
	s.run(exitFailed, "map stack.tif -o out --save hue,orientation --mask mask.tif")
	for _, name := range []string{"stack.tif.p0002.hue.png", "stack.tif.orientation.tif"} {
		s.holds("out/"+name, want[name])
		wantText(t, readTable(t, s.path("out/summary.csv"))[1]["message"], "from an earlier run", name)
	}
	s.wantColumn("out/summary.csv", "status", "ok error")
}

func TestOutputsThatAnInputHasAreKeptAndRemade(t *testing.T) {
	s := newStudy(t, "in/a.png")
	s.run(0, "map in -o out --save coherence,second")
	first := outputsIn(t, s.path("out"))
	s.run(0, "map in -o out --save vectors")
	s.holds("out/a.png.coherence.tif", first["a.png.coherence.tif"])
	wantText(t, s.run(0, "map in -o out --save coherence"), "1 already up to date")

	// This decoder cannot make a second orientation again.
	said := s.run(0, "map in -o out --save coherence --format npy --decoder ml --no-report")
	wantText(t, said, "from an earlier run: a.png.second.tif")
	s.holds("out/a.png.second.tif", first["a.png.second.tif"])
	s.run(0, "map in -o fresh --save coherence,vectors --decoder ml")
	for _, name := range []string{"a.png.coherence.tif", "a.png.vectors.csv", "a.png.rose.svg"} {
		s.holds("out/"+name, s.read("fresh/"+name))
	}
	s.read("out/a.png.coherence.npy")
}

func TestAnotherDatasetIsRefusedButAMovedOneIsNot(t *testing.T) {
	s := newStudy(t)
	s.twins("control", "treated")
	s.run(0, "map control -o out")
	want := outputsIn(t, s.path("out"))
	for _, line := range []string{"map treated -o out", "map treated/b.tif -o out", "map treated -o out --shard 2/2", "submit --shards 2 --dry-run -- map treated -o out"} {
		wantText(t, s.run(exitUsage, line), "control", "--force")
	}
	must(t, os.Rename(s.path("control"), s.path("archive")))
	s.run(exitUsage, "map treated -o out")
	for name, data := range want {
		s.holds("out/"+name, data)
	}

	wantText(t, s.run(0, "map archive -o out"), "2 already up to date")
	must(t, os.Rename(s.path("archive"), s.path("again")))
	savePlanes(t, s.path("again/b.tif"), stripes(-70))
	wantText(t, s.run(0, "map again -o out"), "1 already up to date")

	s.run(0, "map treated -o out --force")
	wantNear(t, readTable(t, s.path("out/summary.csv"))[0], "mean_deg", 50, 1)
}

func TestALoopOverFilesGivesTheTablesOfTheFolder(t *testing.T) {
	s := newStudy(t, "in/a.png", "in/b.png", "in/c.png", "in/d.png")
	for _, name := range []string{"c", "a", "d", "b"} {
		s.run(0, "map in/"+name+".png -o out")
	}
	s.run(0, "map in -o whole")
	s.holds("out/summary.csv", s.read("whole/summary.csv"))
	s.holds("out/histogram.csv", s.read("whole/histogram.csv"))

	t.Log("rows go when their files go or change, but not when a thumbnail does")
	must(t, errors.Join(os.Remove(s.path("in/a.png")), os.Remove(s.path("out/"+batch.OutputName("d.png", "/.map.png")))))
	s.put("in/c.png", s.read("in/d.png"))
	s.run(0, "map in/b.png -o out --save none")
	s.wantColumn("out/summary.csv", "file", "b.png d.png")

	t.Log("shards keep them too, and a file counts once whatever its name")
	writeStripes(t, s.dir, "more/e.png")
	for _, line := range []string{"map in/b.png more -o out --shard 1/2", "map in/b.png more -o out --shard 2/2", "merge out"} {
		s.run(0, line)
	}
	s.wantColumn("out/summary.csv", "file", "d.png in/b.png more/e.png")

	wantText(t, s.run(0, "map in/b.png -o out --sigma 2"), "other settings")
	s.wantColumn("out/summary.csv", "file", "b.png")
}

func TestFiguresAddUpInOneFolder(t *testing.T) {
	s := newStudy(t)
	s.run(0, "figures decoding-2 cbp-4 -o f")
	s.run(0, "figures decoding-8 -o f --trials 3")
	s.wantColumn("f/claims.csv", "figure", "decoding-2 decoding-2 decoding-8 decoding-8 cbp-4 cbp-4 cbp-4")
	wantText(t, string(s.read("f/report.html")), "cbp-4.svg", "decoding-8.svg")
	s.put("f/decoding-1.png", []byte("mine"))
	s.run(exitFailed, "figures decoding-1 -o f")
	s.holds("f/decoding-1.png", []byte("mine"))
	s.put("f/run.json", regexp.MustCompile(`"format_version": \d+`).ReplaceAll(s.read("f/run.json"), []byte(`"format_version": 99`)))
	wantText(t, s.run(exitUsage, "figures decoding-8 -o f"), "newer")
}

func TestTheUsersOwnFilesAreNeverTouched(t *testing.T) {
	s := newStudy(t, "in/a.png", "own.png")
	s.run(0, "map in -o in --no-report")
	mine := s.read("own.png")
	for _, name := range []string{"report.html", "contact-sheet.png", "b.png"} {
		s.put("in/"+name, mine)
	}
	s.run(0, "map in -o in --no-report")
	wantText(t, s.run(exitUsage, "map in -o in --force"), "not written by orientpipe")
	s.holds("in/report.html", mine)
	s.holds("in/contact-sheet.png", mine)

	s.run(0, "map own.png -o out")
	s.put("out/own.png.overlay.png", mine)
	wantText(t, s.run(exitFailed, "map own.png -o out --save overlay --force"), "in the way")
	s.holds("out/own.png.overlay.png", mine)
}

func TestEditedOutputsAreKept(t *testing.T) {
	for _, name := range []string{"a.png.hue.png", "summary.csv"} {
		t.Run(name, func(t *testing.T) {
			s := newStudy(t, "in/a.png")
			s.run(0, "map in -o out")
			edited := append(s.read("out/"+name), "my notes"...)
			s.put("out/"+name, edited)
			wantText(t, s.run(0, "map in -o out"), "keeping your changes")
			wantText(t, s.run(exitFailed, "map in -o out --sigma 2 --rotate 9"), name, "--force")
			s.holds("out/"+name, edited)
			s.run(0, "map in -o out --sigma 2 --rotate 9 --force")
			s.run(0, "map in -o fresh --sigma 2 --rotate 9")
			wantSameOutputs(t, s.path("out"), s.path("fresh"))
		})
	}
}

func TestMergeRefusesShardsThatAreNotOneRun(t *testing.T) {
	for name, lines := range map[string][]string{
		"two datasets":           {"map A -o out --shard 1/2", "map B -o out --shard 2/2"},
		"an earlier receipt":     {"map A -o out --shard 1/2", "map A -o out --shard 2/2", "map B -o out --shard 1/2 --force"},
		"results replaced since": {"map A -o out --shard 2/2", "map B -o out --force", "map A -o out --shard 1/2 --force"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudy(t)
			s.twins("A", "B")
			for _, file := range []string{"A/a.tif", "A/b.tif", "B/a.tif", "B/b.tif"} { // as an archive may have them
				must(t, os.Chtimes(s.path(file), time.Time{}, time.Unix(1e9, 0)))
			}
			for _, line := range lines {
				s.run(0, line)
			}
			wantText(t, s.run(exitFailed, "merge out"), "cannot merge")
		})
	}
}

func TestMergeChecksInputsOutputsAndTheCommand(t *testing.T) {
	s := newStudy(t)
	s.twins("A")
	s.run(0, "map A -o out --shard 1/2")
	s.run(0, "map A -o out --shard 2/2")
	savePlanes(t, s.path("A/b.tif"), stripes(-30))
	s.run(0, "map A -o out --shard 1/2")
	wantText(t, s.run(exitFailed, "merge out"), "shard 2/2")

	must(t, os.Rename(s.path("A"), s.path("moved")))
	s.run(0, "map moved -o out --shard 2/2")
	s.run(0, "merge out")
	wantText(t, string(s.read("out/run.json")), "orientpipe map moved")
	must(t, os.Remove(s.path("out/b.tif.hue.png")))
	wantText(t, s.run(exitFailed, "merge out"), "b.tif.hue.png is missing")
}

func TestTheSameCommandMendsAPowerCut(t *testing.T) {
	state := []string{"run.json", ".orientpipe/*.json", ".orientpipe/records/*"}
	for name, spoilt := range map[string][]string{
		"outputs": {"*.hue.png", "report-files/*", "*.csv", "legend.png"}, "run.json": {"run.json"}, "records": state,
		"everything": append([]string{"*.png.*", "*.csv", "*.svg", "*.html", "*-*.png", "legend.png"}, state...),
	} {
		for _, out := range []string{"out", "in"} {
			t.Run(name+" in "+out, func(t *testing.T) {
				s := newStudy(t, "in/a.png", "in/b.png")
				s.run(0, "map in -o "+out)
				want := outputsIn(t, s.path(out))
				for _, pattern := range spoilt {
					s.zero(out + "/" + pattern)
				}
				s.run(0, "map in -o "+out)
				if got := outputsIn(t, s.path(out)); !maps.EqualFunc(got, want, bytes.Equal) {
					t.Errorf("the folder holds %q", slices.Sorted(maps.Keys(got)))
				}
			})
		}
	}
}

func TestForceReplacesOutputsWhoseRecordsAreGone(t *testing.T) {
	for name, lose := range map[string]func(study){
		"zeroed":  func(s study) { s.zero("in/run.json", "in/.orientpipe/*.json", "in/.orientpipe/records/*") },
		"deleted": func(s study) { must(s.T, os.RemoveAll(s.path("in/.orientpipe"))) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudy(t, "in/a.png", "in/b.png")
			s.run(0, "map in -o in --save hue,orientation")
			lose(s)
			wantText(t, s.run(exitFailed, "map in -o in --rotate 9"), "--force")
			s.run(0, "map in -o in --rotate 9 --force")
			s.run(0, "map in -o in --rotate 8")
			s.wantColumn("in/summary.csv", "file", "a.png b.png")
		})
	}
}

func TestACopyOrAChmodRedoesNothing(t *testing.T) {
	s := newStudy(t, "work/in/a.png", "work/in/b.png")
	writeStripes(t, s.dir, "work/masks/a.png", "work/masks/b.png")
	const command = "map in -o out --mask masks --save hue,orientation"
	work, copied := study{t, s.path("work")}, study{t, s.path("copy")}
	work.run(0, command)
	must(t, os.Chmod(work.path("in/a.png"), 0o444))
	wantText(t, work.run(0, command), "2 already up to date")
	must(t, os.CopyFS(copied.dir, os.DirFS(work.dir)))
	wantText(t, copied.run(0, command), "2 already up to date")
	copied.run(0, command+" --sigma 2") // the copies of the outputs are still ours
}

func TestFoldersOfFormat1(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format1.zip")
	must(t, err)
	t.Cleanup(func() { must(t, archive.Close()) })
	for command, flags := range map[string]string{
		"map": "--sigma 2", "bias": "--noise 0.1 --rotations 5 --decoders ml", "spikes": "--scan 2,10,18,12",
	} {
		t.Run(command, func(t *testing.T) {
			s := newStudy(t)
			must(t, os.CopyFS(s.dir, archive))
			s.run(exitFailed, "merge "+command) // one input is no image
			merged := outputsIn(t, s.path(command+"-merged"))
			for name, want := range merged {
				if strings.HasSuffix(name, ".csv") {
					s.holds(command+"/"+name, want)
				}
			}
			s.run(exitFailed, "merge "+command+"-merged")

			s.put(command+"-merged/order-by-image.png", []byte("mine")) // format 1 listed this name, but had not written it
			s.run(exitFailed, command+" in -o fresh --no-report "+flags)
			for _, out := range []string{command, command + "-merged"} {
				s.run(exitFailed, command+" in --no-report -o "+out+" "+flags)
				for name, want := range outputsIn(t, s.path("fresh")) {
					s.holds(out+"/"+name, want)
				}
				for name := range merged {
					if strings.HasPrefix(name, "grating.png.") && !strings.Contains(name, ".report-") { // those have moved
						s.read(out + "/" + name)
					}
				}
			}
			s.holds(command+"-merged/order-by-image.png", []byte("mine"))
		})
	}
	t.Run("figures", func(t *testing.T) {
		s := newStudy(t)
		must(t, os.CopyFS(s.dir, archive))
		s.run(0, "figures decoding-8 -o figures")
		s.wantColumn("figures/claims.csv", "figure", "decoding-8 decoding-8 cbp-4 cbp-4 cbp-4")
	})
}
