//go:build unix

package batch

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLinks(t *testing.T) {
	b := newBench(t, "in/z/a.txt", "store/b.txt", "outside.txt")
	for link, target := range map[string]string{
		"in/alias": "z", "in/z/loop": "..", "in/up": "..", "in/self": "self", "in/c.txt": "../outside.txt",
		"in/linked": "../store", "store/back": "../in", "in/results": "../out",
	} {
		b.must(os.Symlink(target, link))
	}
	b.run(into("out", "in"), "c.txt", "linked/b.txt", "z/a.txt")
	b.run(into("out", "in"))

	b.must(os.Symlink("gone", "in/broken.txt"))
	b.fails(into("out", "in"), "1 of 4")
	b.wantText(b.read("out/summary.csv"), "broken.txt,no such file")
}

func TestParentOfALinkedWorkingFolder(t *testing.T) {
	b := newBench(t, "deep/work/x", "deep/in/a.txt", "in/wrong.txt")
	b.must(os.Symlink("deep/work", "link"))
	link, err := filepath.Abs("link")
	b.must(err)
	t.Chdir(link)
	b.run(into("../out", "../in"), "a.txt")
	b.holds("../out/a.txt.loud.txt", "DEEP/IN/A.TXT")
}

func TestPipesDoNotBlock(t *testing.T) {
	b := newBench(t, "in/a.txt")
	b.must(syscall.Mkfifo("in/pipe.txt", 0o666))
	b.must(syscall.Mkfifo("in/run.json", 0o666))
	b.run(into("out", "in"), "a.txt")
	b.fails(into("out", "in/a.txt", "in/pipe.txt"), "1 of 2")
	b.wantText(b.log.String(), "pipe.txt: not a regular file")
}

func TestUnreadableFolder(t *testing.T) {
	b := newBench(t, "in/a.txt", "in/locked/b.txt")
	b.must(os.Chmod("in/locked", 0))
	defer func() { b.must(os.Chmod("in/locked", 0o777)) }()
	if _, err := os.ReadDir("in/locked"); err == nil {
		t.Skip("permissions do not bind this user")
	}
	b.fails(into("out", "in"), "1 of 2")
	b.wantText(b.read("out/summary.csv"), "locked,cannot read this folder: permission denied")
}

func TestOddNames(t *testing.T) {
	long := strings.Repeat("n", 250) + ".txt"
	b := newBench(t, "in/=1+1.txt", "in/two\nlines.txt", "in/"+long)
	if os.WriteFile("in/caf\xe9.txt", nil, 0o666) != nil {
		t.Skip("this file system takes only UTF-8")
	}
	b.write("in/caf\xe8.txt", "x")
	p, err := b.plan(t.Context(), into("out", "in"))
	b.must(err)
	b.must(p.Freeze(nil))
	for _, redone := range []int{5, 1} {
		b.fails(Options{Out: "out", Frozen: p.FrozenPath()}, "1 of 5")
		if len(b.did) != redone {
			t.Errorf("processed %q", b.did)
		}
	}
	b.holds("out/caf\xe8.txt.loud.txt", "X")
	b.wantText(b.read("out/summary.csv"), "\n'=1+1.txt,", `caf\xe8.txt,,1`, `caf\xe9.txt,,0`,
		"\"two\nlines.txt\"", ".loud.txt: file name too long")
}

func TestFullDiskStopsTheRun(t *testing.T) {
	b := newBench(t, "in/a.txt", "in/b.txt")
	b.run(into("whole", "in"), "a.txt", "b.txt")
	b.hook = func(t *Task) error {
		if t.Name == "b.txt" {
			_ = t.staged.files[0].note(syscall.ENOSPC)
		}
		return nil
	}
	b.fails(into("out", "in"), "b.txt.loud.txt: no space left", "same command")
	b.lacks("out/b.txt.loud.txt", "out/summary.csv")
	b.noTemporaryFiles("out")
	b.hook = nil
	b.must(b.try(t.Context(), into("out", "in")))
	b.same("out", "whole")
}
