package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/samples/solids"
)

func TestMergedShardsEqualSingleRun(t *testing.T) {
	flags := map[string]string{
		"map":    "--noise 0.3 --seed 5 --rotate 10 --save hue,orientation,vectors",
		"bias":   "--noise 0,0.2 --rotations 5 --decoders ml,vector",
		"spikes": "--scan 2,18,37,18",
	}
	for _, c := range batchCommands {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if c.Name == "volume" {
				for i, name := range []string{"b/x.tif", "b/y.tif", "a/x.tif", "a/deep/z.tif"} {
					saveSolids(t, filepath.Join(dir, name), solids.Network(uint64(i), 24+i, 0.2, rising))
				}
			} else {
				writeStripes(t, dir, "b/x.png", "b/y.png", "a/x.png", "a/deep/z.png")
			}
			putFile(t, filepath.Join(dir, "a/empty.png"), nil)
			command := slices.Concat([]string{c.Name, "b", "a"}, strings.Fields(flags[c.Name]))
			orientpipe(t, dir, exitFailed, slices.Concat(command, []string{"-o", "single", "--workers", "1"})...)
			// Each shard starts on a folder that the others may be making at that moment.
			start := func(shard string) *exec.Cmd {
				cmd := process(t, dir, slices.Concat(command, []string{"-o", "a/out", "--shard", shard})...)
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				return cmd
			}
			failed := 0
			wait := func(shards ...*exec.Cmd) {
				for _, cmd := range shards {
					if cmd.Wait() != nil {
						failed++
					}
				}
			}
			wait(start("3/3"), start("1/3"))
			wantText(t, orientpipe(t, dir, exitFailed, "merge", "a/out").stderr, "shard 2/3: missing")
			if wait(start("2/3")); failed != 1 {
				t.Errorf("%d shards failed, but only one has a bad input", failed)
			}
			if err := os.Rename(filepath.Join(dir, "a"), filepath.Join(dir, "moved")); err != nil {
				t.Fatal(err)
			}
			wantText(t, orientpipe(t, dir, exitFailed, "merge", "moved/out").stderr, "1 of 5 inputs failed")
			wantSameOutputs(t, filepath.Join(dir, "moved/out"), filepath.Join(dir, "single"))
		})
	}
}
