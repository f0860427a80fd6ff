package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color/palette"
	"image/gif"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// heldUp starts a command that cannot end until release is called, since its first message blocks.
// It returns once the first of its outputs exists.
func heldUp(s study, line, firstOutput string) (release func() int) {
	cmd := process(s, s.dir, strings.Fields(line)...)
	messages, stderr := fullPipe(s.T)
	cmd.Stderr = stderr
	must(s.T, errors.Join(cmd.Start(), stderr.Close()))
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, err := os.Stat(s.path(firstOutput)); err == nil {
			break
		}
	}
	return func() int {
		_, _ = io.Copy(io.Discard, messages)
		_ = cmd.Wait() // the status tells
		return cmd.ProcessState.ExitCode()
	}
}

func TestAnActiveRunKeepsOthersOut(t *testing.T) {
	for first, others := range map[string][]string{
		"map in -o out":             {"map in -o out --shard 1/2", "map in -o out"},
		"map in -o out --shard 1/2": {"map in -o out", "map in -o out --shard 2/3", "map in -o out --shard 2/2 --sigma 1"},
	} {
		t.Run(first, func(t *testing.T) {
			s := newStudy(t, "in/a.png")
			release := heldUp(s, first, "out/a.png.hue.png")
			before := s.read("out/run.json")
			for _, line := range others {
				wantText(t, s.run(exitFailed, line), "another orientpipe")
			}
			s.holds("out/run.json", before)
			if status := release(); status != 0 {
				t.Errorf("the first run ends with status %d", status)
			}
		})
	}
}

func TestWithoutLocksASecondRunLeavesTheFirstsFiles(t *testing.T) {
	s := newStudy(t, "in/a.png")
	s.put("in/b.png", nil)
	release := heldUp(s, "map in -o out", "out/a.png.hue.png")
	locks, err := filepath.Glob(s.path("out/.orientpipe/lock-*"))
	must(t, err)
	for _, lock := range locks { // the second run then finds them free, as on a machine with locks of its own
		must(t, os.Remove(lock))
	}
	s.run(exitFailed, "map in -o out")
	if temporary, _ := filepath.Glob(s.path("out/.orientpipe/tmp-*")); len(temporary) != 1 {
		t.Errorf("the folders of temporary files are %q", temporary)
	}
	release()
	s.wantColumn("out/summary.csv", "status", "ok error")
}

func usageOf(s study, line string) *syscall.Rusage {
	cmd := process(s, s.dir, strings.Fields(line)...)
	expectExit(s, cmd, 0)
	return cmd.ProcessState.SysUsage().(*syscall.Rusage)
}

// writeNoise writes a binary PGM without holding it, since a child's peak memory starts at its parent's.
func writeNoise(s study, name string, width, height int) {
	file, err := os.Create(s.path(name))
	must(s.T, err)
	fmt.Fprintf(file, "P5 %d %d 255\n", width, height)
	_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), int64(width*height))
	must(s.T, errors.Join(err, file.Close()))
}

func TestManyWorkersKeepToTheMemoryBudget(t *testing.T) {
	if testing.Short() {
		t.Skip("takes some seconds, and the race detector has memory of its own")
	}
	s := newStudy(t)
	writeNoise(s, "large.pgm", 6000, 6000)
	writeNoise(s, "small.pgm", 60, 60)
	peak := func(input string) int64 {
		return usageOf(s, "map "+input+" -o out --workers 64 --memory 128MiB --preset tensor --save hue,overlay").Maxrss >> 10
	}
	// Go's collector lets the heap grow to twice what is in use.
	if idle, busy := peak("small.pgm"), peak("large.pgm"); busy > idle+2*128 {
		t.Errorf("the peak is %d MiB, and %d MiB with nothing to do", busy, idle)
	}
}

// Reads stand for the work, since a frame is read each time that it is decoded. Unlike time, they do not depend on the load.
func TestAnimationsTakeNoMoreWorkOnTwoWorkers(t *testing.T) {
	s := newStudy(t)
	var animation gif.GIF
	for i := range 600 {
		frame := image.NewPaletted(image.Rect(0, 0, 16, 16), palette.Plan9)
		for j := range frame.Pix {
			frame.Pix[j] = uint8(i + j*j)
		}
		animation.Image, animation.Delay = append(animation.Image, frame), append(animation.Delay, 0)
	}
	var file bytes.Buffer
	must(t, gif.EncodeAll(&file, &animation))
	s.put("film.gif", file.Bytes())
	reads := func(workers string) int {
		// The shell outlives the command, and its counts include those of the children that it has waited for.
		self, err := os.Executable()
		must(t, err)
		cmd := process(t, s.dir)
		cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `"$0" map film.gif -o $1 --workers $1 --save none --no-report && cat /proc/$$/io`, self, workers}
		var count int
		_, after, _ := strings.Cut(expectExit(t, cmd, 0).stdout, "syscr:")
		if _, err := fmt.Sscan(after, &count); err != nil {
			t.Skip("this kernel does not count reads")
		}
		return count
	}
	if one, many := reads("1"), reads("4"); many > 2*one || many > 20*len(animation.Image) {
		t.Errorf("%d frames take %d reads with one worker, and %d with four", len(animation.Image), one, many)
	}
}

func TestAnInterruptDoesNotWaitForTheBand(t *testing.T) {
	if testing.Short() {
		t.Skip("takes some seconds")
	}
	s := newStudy(t)
	writeNoise(s, "strip.pgm", 100_000, 50)
	const line = "map strip.pgm --sigma 256 --no-report -o "
	seconds := func(u *syscall.Rusage) float64 { return float64(u.Utime.Nano()) / 1e9 }
	whole := seconds(usageOf(s, line+"whole"))
	cmd := process(t, s.dir, strings.Fields(line+"out")...)
	must(t, cmd.Start())
	// The page is one band, which starts when its picture's file has been opened.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if files, _ := filepath.Glob(s.path("out/.orientpipe/tmp-*/*")); len(files) > 0 && exists(s.path("out/run.json")) {
			break
		}
	}
	time.Sleep(20 * time.Millisecond)
	must(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait() // the status tells
	if spent := seconds(cmd.ProcessState.SysUsage().(*syscall.Rusage)); cmd.ProcessState.ExitCode() != exitInterrupted || spent > whole/2 {
		t.Errorf("the run ends with %v after %.2f s of work, and the whole takes %.2f s", cmd.ProcessState, spent, whole)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
