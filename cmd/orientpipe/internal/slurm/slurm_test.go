//go:build unix

package slurm

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeScript(t *testing.T, path, body string) {
	t.Helper()
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
}

func TestScriptsKeepTextAsText(t *testing.T) {
	const odd = "a b'c\"d$(touch ran)`touch ran`;\\\n#SBATCH %j *"
	dir := filepath.Join(t.TempDir(), odd)
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	b := Batch{
		Program: filepath.Join(dir, "orientpipe"), Dir: dir, Command: "map", Flags: []string{"--mask=" + odd},
		Out: dir, Shards: 1500, Todo: []int{1002}, CPUs: 4,
	}
	writeScript(t, b.Program, `printf '%s|' "$PWD" "$@"`)
	run := func(j job, env string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", j.script)
		cmd.Dir, cmd.Env = "/", []string{env, "SLURM_ARRAY_TASK_ID=2", "SLURM_ARRAY_TASK_COUNT=1"}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return string(out)
	}
	for env, memory := range map[string]string{
		"A=1": "2048MiB", "SLURM_MEM_PER_NODE=0": "2048MiB", "SLURM_MEM_PER_NODE=800": "400MiB", "SLURM_MEM_PER_CPU=500": "1000MiB",
	} {
		want := dir + "|map|--shard|1002/1500|--workers|4|--memory|" + memory + "|--mask=" + odd + "|"
		if got := run(b.arrays()[0], env); got != want {
			t.Errorf("with %s, ran %q\nwant %q", env, got, want)
		}
	}
	if got := run(b.merge(nil), "A=1"); got != "/|merge|"+dir+"|" {
		t.Errorf("the merge ran %q", got)
	}
}

// fakeSbatch answers with job ids from 1, and returns a function that gives the calls so far.
func fakeSbatch(t *testing.T, more string) func() []string {
	dir := t.TempDir()
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("CALLS", filepath.Join(dir, "calls"))
	writeScript(t, filepath.Join(dir, "sbatch"), `echo "$*" >>"$CALLS"; n=$(($(wc -l <"$CALLS")))
`+more+`
printf 'Welcome\n%d;cluster\n' $n`)
	return func() []string {
		data, _ := os.ReadFile(os.Getenv("CALLS"))
		return strings.Split(strings.TrimSpace(string(data)), "\n")
	}
}

func TestSubmit(t *testing.T) {
	calls := fakeSbatch(t, "")
	b := Batch{
		Command: "map", LogDir: "/50%", Shards: 3000, Todo: []int{1, 2, 3, 7, 999, 1000, 2001}, CPUs: 2, MaxRunning: 5,
		Options: []string{"-p", "short", "--wait"},
	}
	var out strings.Builder
	if err := b.Submit(t.Context(), &out, t.Output()); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"--parsable --job-name=orientpipe-map --output=/50%%/map-%A_%a.log -p short --array=1-3,7,999-1000%5 --cpus-per-task=2",
		"--parsable --job-name=orientpipe-map --output=/50%%/map-%A_%a.log -p short --array=1%5 --cpus-per-task=2",
		"--parsable --job-name=orientpipe-merge --output=/50%%/merge-%j.log -p short --wait --cpus-per-task=1 --dependency=afterany:1:2",
	}
	if !slices.Equal(calls(), want) {
		t.Errorf("sbatch was called with\n%s", strings.Join(calls(), "\n"))
	}
	if !strings.HasSuffix(out.String(), "Submitted job 2: array for shards 2001 of 3000\nSubmitted job 3: merge\n") {
		t.Error(out.String())
	}
}

func TestRefusedMergeNamesTheQueuedArray(t *testing.T) {
	fakeSbatch(t, `[ $n = 1 ] || { echo "job limit reached" >&2; exit 1; }`)
	var log strings.Builder
	err := Batch{Shards: 1, Todo: []int{1}}.Submit(t.Context(), t.Output(), &log)
	if err == nil || !strings.Contains(err.Error(), "job 1 is queued without a merge") || log.String() != "job limit reached\n" {
		t.Errorf("%v, with the log %q", err, &log)
	}
}

func TestParseOptions(t *testing.T) {
	for words, ok := range map[string]bool{
		"": true, "-p short --time 30 --mem=4G --exclusive -A lab --comment=-a": true,
		"map in": false, "--mem=4G in": false, "-p a b": false,
		"--array=1-3": false, "-c4": false, "--cpus-per-task 4": false, "--wrap=x": false,
	} {
		if _, err := ParseOptions(strings.Fields(words)); (err == nil) != ok {
			t.Errorf("%q: %v", words, err)
		}
	}
}
