//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// instantSbatch runs each task of a job at once, from another folder, as a cluster would later.
const instantSbatch = `#!/bin/sh
script=$(cat) tasks=0
for option; do
	case $option in --array=*) tasks=$(echo "${option#*=}" | tr , ' ') ;; esac
done
echo "$*" >>"$0.calls"
cd /
for range in $tasks; do
	for task in $(seq "${range%-*}" "${range#*-}"); do
		[ "$task" = "$LOSE_TASK" ] || SLURM_ARRAY_TASK_ID=$task sh -c "$script" >&2
	done
done
echo 42
`

func TestSubmitEqualsSingleRun(t *testing.T) {
	dir, bin := filepath.Join(t.TempDir(), `it's "$HOME"`), t.TempDir()
	writeStripes(t, dir, "in put/a.png", "in put/b.png", "in put/sub/a.png", "-c.png")
	if err := os.WriteFile(filepath.Join(bin, "sbatch"), []byte(instantSbatch), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	command := func(out string) []string {
		return []string{"map", "in put", "--noise", "0.2", "-o", out, "--save=hue,orientation", "--", "-c.png"}
	}
	orientpipe(t, dir, 0, command("single")...)
	submit := append([]string{"submit", "-p", "short", "--shards", "3", "--time=5", "--cpus=2", "--"}, command("o ut")...)

	t.Setenv("LOSE_TASK", "2")
	wantText(t, orientpipe(t, dir, 0, submit...).stderr, "shard 2/3: missing")
	t.Setenv("LOSE_TASK", "")
	wantText(t, orientpipe(t, dir, 0, submit...).stdout, "shards 2 of 3")
	wantSameOutputs(t, filepath.Join(dir, "o ut"), filepath.Join(dir, "single"))
	wantText(t, string(readFile(t, filepath.Join(dir, "o ut/run.json"))),
		`"orientpipe map 'in put' ./-c.png -o DIR --noise=0.2 --save=hue,orientation"`)
	wantText(t, string(readFile(t, filepath.Join(bin, "sbatch.calls"))),
		"-p short --time=5 --array=1-3 --cpus-per-task=2", "--array=2 ", "--dependency=afterany:42")
}

func TestSubmitWithoutSlurm(t *testing.T) {
	dir := t.TempDir()
	writeStripes(t, dir, "in/a.png")
	t.Setenv("PATH", dir)
	submit := func(status int, words string) printed {
		return orientpipe(t, dir, status, strings.Fields("submit "+words)...)
	}
	wantText(t, submit(1, "--shards 2 -- map in -o out").stderr, "sbatch was not found")
	wantText(t, submit(0, "--shards 2 --dry-run -- map in -o out --workers 3").stdout,
		"--array=1-2", "--cpus-per-task=3", `--shard "$shard/2"`, "afterany", " merge ")
	wantText(t, submit(0, "--help").stdout, "Examples:")
	for words, cause := range map[string]string{
		"-- map in -o out":                           "--shards",
		"--shards 2 map in -o out":                   "after --",
		"--shards 2 --array=1 -- map in -o out":      "--array",
		"--shards 2 -- merge out":                    "cannot be submitted",
		"--shards 2 -- map in -o out --shard 1/2":    "leave out --shard",
		"--shards 2 -- map in -o out --decoder nope": "nope",
		"--shards 2 -- map in":                       "-o",
	} {
		wantText(t, submit(2, words).stderr, cause)
	}
	if _, err := os.Stat(filepath.Join(dir, "out")); err == nil {
		t.Error("the output folder was made")
	}
}

// loggingSbatch records each call's options and the variables that would change it, and answers as a cluster called b.
const loggingSbatch = `#!/bin/sh
cat >"$0.script$(wc -l <"$0.calls" | tr -d ' ')"
echo "$* wait=$SBATCH_WAIT array=$SBATCH_ARRAY_INX memory=$SLURM_MEM_PER_NODE" >>"$0.calls"
[ -n "$SILENT" ] || echo "42;b"
`

func TestSubmitIsNotMisledBySbatchsOtherSpellings(t *testing.T) {
	s, sbatch := study{t, t.TempDir()}, filepath.Join(t.TempDir(), "sbatch")
	writeStripes(t, s.dir, "in/a.png")
	must(t, errors.Join(os.WriteFile(sbatch, []byte(loggingSbatch), 0o777), os.WriteFile(sbatch+".calls", nil, 0o666)))
	t.Setenv("PATH", filepath.Dir(sbatch)+":"+os.Getenv("PATH"))
	for options, cause := range map[string]string{
		"-Q": "--quiet", "-HQ": "--quiet", "--qui": "--quiet", "--arr=1-9": "--array", "-Ha1-9": "--array",
		"--cpus-per-t=3": "--cpus", "--test": "--dry-run", "--shards 100000": "MaxJobCount",
	} {
		wantText(t, s.run(exitUsage, "submit --shards 2 "+options+" -- map in -o out"), cause)
	}

	t.Setenv("SBATCH_WAIT", "1")
	t.Setenv("SBATCH_ARRAY_INX", "1-5")
	t.Setenv("SLURM_MEM_PER_NODE", "65536")
	s.run(0, "submit --shards 2 -M a,b -HW --mem-per-cpu=2G -- map in -o out")
	array, merge, _ := strings.Cut(string(readFile(t, sbatch+".calls")), "\n")
	wantText(t, array, "-M a,b -H --mem-per-cpu=2G", " wait= array= memory=")
	wantText(t, merge, "-H -W", "--clusters=b wait=1 array= memory=\n")

	// A site may pass the interactive job's variables on all the same.
	script := strings.Replace(string(readFile(t, sbatch+".script0")), "\nexec ", "\necho ", 1)
	task := exec.CommandContext(t.Context(), "sh", "-c", script)
	task.Env = append(os.Environ(), "SLURM_MEM_PER_CPU=2048", "SLURM_ARRAY_TASK_ID=1")
	wantText(t, expectExit(t, task, 0).stdout, "--memory 1024MiB")

	t.Setenv("SILENT", "1")
	wantText(t, s.run(exitFailed, "submit --shards 2 -- map in -o out"), "without a merge")
}
