package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestWhatIsRedone(t *testing.T) {
	big := strings.Repeat("x", 1<<20)
	rewrite := func(b *bench, path, text string, shift time.Duration) {
		info, err := os.Stat(path)
		b.must(err)
		time.Sleep(20 * time.Millisecond) // the file system's clock ticks coarsely
		b.write(path, text)
		b.must(os.Chtimes(path, time.Time{}, info.ModTime().Add(shift)))
	}
	for name, c := range map[string]struct {
		change func(*bench, *Options)
		redone string
	}{
		"nothing":       {func(*bench, *Options) {}, ""},
		"workers":       {func(_ *bench, o *Options) { o.Workers, o.Memory = 7, 1<<20 }, ""},
		"run.json":      {func(b *bench, _ *Options) { b.must(os.Remove("out/run.json")) }, ""},
		"cut run.json":  {func(b *bench, _ *Options) { b.write("out/run.json", "") }, ""},
		"table":         {func(b *bench, _ *Options) { b.must(os.Remove("out/summary.csv")) }, ""},
		"new input":     {func(b *bench, _ *Options) { b.write("in/c.txt", "c") }, "c.txt"},
		"older input":   {func(b *bench, _ *Options) { rewrite(b, "in/a.txt", "12345678", -time.Hour) }, "a.txt"},
		"one byte":      {func(b *bench, _ *Options) { rewrite(b, "in/b.txt", big[:99999]+"y"+big[100000:], 0) }, "b.txt"},
		"same bytes":    {func(b *bench, _ *Options) { rewrite(b, "in/b.txt", big, time.Hour) }, ""},
		"cut output":    {func(b *bench, _ *Options) { b.must(os.Truncate("out/b.txt.loud.txt", 999)) }, "b.txt"},
		"mask":          {func(b *bench, _ *Options) { rewrite(b, "masks/a.txt", "12345678901", 0) }, "a.txt"},
		"new mask":      {func(b *bench, _ *Options) { b.write("masks/b.txt", "m") }, "b.txt"},
		"lost mask":     {func(b *bench, _ *Options) { b.must(os.Remove("masks/a.txt")) }, "a.txt"},
		"lost output":   {func(b *bench, _ *Options) { b.must(os.Remove("out/b.txt.loud.txt")) }, "b.txt"},
		"short output":  {func(b *bench, _ *Options) { b.write("out/b.txt.loud.txt", "") }, "b.txt"},
		"broken record": {func(b *bench, _ *Options) { b.write(folder("out").recordPath("a.txt"), "{") }, "a.txt"},
		"lost records":  {func(b *bench, _ *Options) { b.must(os.RemoveAll("out/" + stateDir)) }, "a.txt b.txt"},
		"setting":       {func(b *bench, _ *Options) { b.job.Settings = map[string]any{"suffix": ".loud.txt", "more": 1} }, "a.txt b.txt"},
		"version":       {func(_ *bench, o *Options) { o.Version = "v2" }, "a.txt b.txt"},
		"force":         {func(_ *bench, o *Options) { o.Force = true }, "a.txt b.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "in/a.txt", "masks/a.txt")
			b.write("in/b.txt", big)
			b.job.Depends = func(in Input) []string { return []string{"masks/" + in.Name} }
			opts := into("out", "in")
			b.run(opts, "a.txt", "b.txt")
			c.change(b, &opts)
			b.run(opts, strings.Fields(c.redone)...)
			b.must(b.try(t.Context(), into("fresh", "in")))
			b.same("out", "fresh")
		})
	}
}

func TestReportIsMadeUpFor(t *testing.T) {
	b := newBench(t, "in/a.txt")
	quiet := into("out", "in")
	quiet.NoReport = true
	b.run(quiet, "a.txt")
	b.run(quiet)
	b.lacks("out/report.html")
	b.run(into("out", "in"), "a.txt")
	b.run(quiet)
	b.holds("out/report.html", "in/a.txt") // still true, so it stays
	b.write("in/a.txt", "new")
	b.run(quiet, "a.txt")
	b.lacks("out/report.html")
}

func TestAnInputFailsAlone(t *testing.T) {
	b := newBench(t, "in/a.txt", "in/b.txt", "in/panic.txt", "in/partial.txt")
	b.run(into("out", "in"), "a.txt", "b.txt", "panic.txt", "partial.txt")
	b.write("in/b.txt", "bad")
	b.write("in/panic.txt", "1")
	b.write("in/partial.txt", "22")
	b.hook = func(t *Task) error {
		switch t.Name {
		case "panic.txt":
			panic("boom")
		case "partial.txt":
			t.Fail(t.WriteFile(".p2", func(io.Writer) error { return errors.New("page 2 is torn") }))
		}
		return nil
	}
	for range 2 {
		b.fails(into("out", "in"), "3 of 4 inputs failed")
		b.processed("b.txt", "panic.txt", "partial.txt")
		b.wantText(b.log.String(), "b.txt: decode b.txt: rotten", "partial.txt: page 2 is torn")
		b.holds("out/summary.csv", "file,message,length,absent\na.txt,,8,\n"+
			"b.txt,decode b.txt: rotten; these outputs are from an earlier run: b.txt.loud.txt,0,0\n"+
			"panic.txt,internal error: boom; these outputs are from an earlier run: panic.txt.loud.txt,0,0\npartial.txt,,2,\n")
		b.holds("out/partial.txt.loud.txt", "22")
		b.holds("out/b.txt.loud.txt", "IN/B.TXT")
		b.lacks("out/partial.txt.p2")
		b.noTemporaryFiles("out")
	}
}

func TestInterruptedRunCarriesOn(t *testing.T) {
	var files []string
	for i := range 30 {
		files = append(files, fmt.Sprintf("in/%02d.txt", i))
	}
	b := newBench(t, files...)
	b.must(b.try(t.Context(), into("whole", "in")))
	ctx, interrupt := context.WithCancel(t.Context())
	b.hook = func(t *Task) error {
		if t.Name == "10.txt" {
			interrupt()
		}
		if t.Name >= "10.txt" {
			<-ctx.Done()
			return ctx.Err()
		}
		return nil
	}
	if err := b.try(ctx, into("in/out", "in")); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	finished := b.outputs("in/out")
	if len(finished) < 8 || len(finished) > 10 { // the other two loaders may not have begun theirs
		t.Fatalf("the folder holds %q", finished)
	}
	b.noTemporaryFiles("in/out")

	b.hook = nil
	b.must(b.try(t.Context(), into("other", "in")))
	b.same("other", "whole")
	const noProcess = 1<<31 - 4
	elsewhere := folder("in/out").state(tempPrefix + "another-machine")
	b.write(folder("in/out").state(fmt.Sprint(hostPrefix(), noProcess, "-1/9")), "left by kill -9")
	b.write(elsewhere+"/9", "left days ago")
	for _, path := range []string{elsewhere + "/9", elsewhere} {
		b.must(os.Chtimes(path, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	}
	b.must(b.try(t.Context(), into("in/out", "in")))
	if len(b.did) != 30-len(finished) {
		t.Errorf("processed %q", b.did)
	}
	b.same("in/out", "whole")
	b.noTemporaryFiles("in/out")
}

func TestForeignTablesAreKept(t *testing.T) {
	for _, name := range []string{"summary.csv", "run.json", "report.html"} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "in/a.txt", "out/"+name)
			b.fails(into("out", "in"), name, "would be overwritten")
			b.holds("out/"+name, "out/"+name)
			b.lacks("out/" + stateDir)
		})
	}
}

func TestForeignOutputsAreKept(t *testing.T) {
	b := newBench(t, "in/a.txt", "in/a.txt.loud.txt", "in/b.txt")
	for range 2 {
		b.fails(into("in", "in"), "1 of 3")
		b.holds("in/a.txt.loud.txt", "in/a.txt.loud.txt")
	}
	b.write("notes/b.txt.loud.txt", "mine")
	b.fails(into("notes", "in/b.txt"), "1 of 1")
	b.wantText(b.log.String(), "in the way")
	b.holds("notes/b.txt.loud.txt", "mine")

	t.Log("an earlier output that now serves as a mask")
	b.run(into("out", "in/b.txt"), "b.txt")
	b.write("in/b.txt", "changed")
	b.job.Auxiliary = []string{"out/b.txt.loud.txt"}
	b.fails(into("out", "in/b.txt"), "1 of 1")
	b.holds("out/b.txt.loud.txt", "IN/B.TXT")
}

func TestFolderOfAnotherRun(t *testing.T) {
	b := newBench(t, "in/a.txt", "in/b.txt")
	b.run(into("out", "in/a.txt"), "a.txt")
	b.run(into("out", "in/b.txt"), "b.txt")
	b.holds("out/a.txt.loud.txt", "IN/A.TXT")
	b.run(into("out", "in"))

	_, err := NewPlan(t.Context(), Command{Name: "whisper"}, b.job, into("out", "in"))
	b.wantError(err, "holds the results of orientpipe shout")
	b.write("out/run.json", strings.Replace(b.read("out/run.json"), `"format_version": 2`, `"format_version": 3`, 1))
	b.fails(into("out", "in"), "newer")
	b.fails(into("in/a.txt", "in"), "is a file")
}

func TestOneRunAtATime(t *testing.T) {
	b := newBench(t, "in/a.txt")
	p, err := b.plan(t.Context(), into("out", "in"))
	b.must(err)
	var second error
	b.hook = func(*Task) error {
		second = p.Run(t.Context())
		return nil
	}
	b.run(into("out", "in"), "a.txt")
	b.wantError(second, "another orientpipe")
}

func TestManifest(t *testing.T) {
	b := newBench(t, "in/a.txt")
	opts := into("out", "in")
	opts.Version, opts.CommandLine = "v1.2.3", []string{"orientpipe", "shout"}
	b.run(opts, "a.txt")
	var m map[string]any
	b.must(readJSON(filepath.Join("out", "run.json"), &m))
	b.wantText(fmt.Sprint(m), "program:orientpipe", "format_version:2", " version:v1.2.3", "command:shout",
		"command_line:[orientpipe shout]", "settings:map[suffix:.loud.txt]")
}

// A run that is killed between writing a record and moving its outputs leaves the old outputs under the new record.
func TestAnOutputThatWasNotYetReplacedIsStillOurs(t *testing.T) {
	b := newBench(t, "in/a.txt")
	b.run(into("out", "in"), "a.txt")
	b.must(os.Link("out/a.txt.loud.txt", "old"))
	b.write("in/a.txt", "second")
	b.run(into("out", "in"), "a.txt")
	b.must(os.Rename("old", "out/a.txt.loud.txt"))
	b.write("in/a.txt", "third")
	b.run(into("out", "in"), "a.txt")
	b.holds("out/a.txt.loud.txt", "THIRD")
}

func TestABusyFileIsTriedAgain(t *testing.T) {
	held, other := errors.New("held by a virus scanner"), errors.New("no such folder")
	for want, errs := range map[error][]error{nil: {held, held, held, nil}, other: {held, other}} {
		tries := 0
		err := retry(func() error {
			tries++
			return errs[tries-1]
		}, func(err error) bool { return errors.Is(err, held) })
		if !errors.Is(err, want) || tries != len(errs) {
			t.Errorf("%v: gave %v after %d tries", errs, err, tries)
		}
	}
}

func TestAFileThatIsWrittenOutOfOrderHasItsChecksum(t *testing.T) {
	b, random := newBench(t), rand.New(rand.NewPCG(1, 1))
	var sums blockSums
	data := make([]byte, 5*blockSize+77)
	for range 12 {
		from := random.IntN(len(data))
		part := data[from : from+random.IntN(len(data)-from)]
		for i := range part {
			part[i] = byte(random.Uint32())
		}
		sums.note(part, int64(from))
		b.must(os.WriteFile("file", data, 0o666))
		if got, want := sums.total(t.Context(), "file", int64(len(data))), checksum(t.Context(), "file", int64(len(data))); got != want || want == 0 {
			t.Fatalf("the checksum is %x, and that of the file %x", got, want)
		}
	}
}
