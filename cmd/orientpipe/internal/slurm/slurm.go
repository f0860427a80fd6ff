// Package slurm runs the shards of a batch as a Slurm job array, followed by a merge job.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Batch is one submission.
type Batch struct {
	// Program is the absolute path of orientpipe, and Dir the folder to run it in.
	Program, Dir string
	// Command is the subcommand, and Flags its flags, which override the worker count and the memory.
	Command string
	Flags   []string
	// Out is the output folder, and LogDir the folder for the jobs' logs.
	Out, LogDir string
	// Shards is the number of shards, and Todo lists those to run, ascending from 1.
	Shards int
	Todo   []int
	// CPUs is the number of cores for a shard. MaxRunning, unless 0, limits an array's tasks at one time.
	CPUs, MaxRunning int
	// Options go to sbatch, for both kinds of job. They come from [ParseOptions].
	Options []string
}

// Check returns an error if jobs cannot be submitted from this machine.
func Check() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch was not found: submit needs Slurm, so run it on a cluster's login node. " +
			"--dry-run shows the scripts, and --shard splits a run without Slurm")
	}
	return nil
}

// Submit queues the jobs. It writes a line for each to out, and sbatch's own messages to log.
func (b Batch) Submit(ctx context.Context, out, log io.Writer) error {
	var ids, pinned []string
	submit := func(j job) error {
		j.options = append(j.options, pinned...)
		id, cluster, err := j.submit(ctx, log)
		// A job can wait only for those of its own cluster.
		if pinned == nil && cluster != "" && b.choosesCluster() {
			pinned = []string{"--clusters=" + cluster}
		}
		if id != "" {
			ids = append(ids, id)
			fmt.Fprintf(out, "Submitted job %s: %s\n", id, j.title)
		}
		if err != nil && id == "" && len(ids) > 0 {
			return fmt.Errorf("%w; job %s is queued without a merge, so cancel it or run orientpipe merge after it",
				err, strings.Join(ids, ", "))
		}
		return err
	}
	for _, j := range b.arrays() {
		if err := submit(j); err != nil {
			return err
		}
	}
	return submit(b.merge(ids))
}

// Show prints what Submit would send.
func (b Batch) Show(out io.Writer) {
	jobs := b.arrays()
	for _, j := range append(jobs, b.merge(slices.Repeat([]string{"JOBID"}, len(jobs)))) {
		command := shellescape.QuoteCommand(append([]string{"sbatch"}, j.options...))
		fmt.Fprintf(out, "# %s\n# %s\n%s\n", j.title, strings.ReplaceAll(command, "\n", "\n# "), j.script)
	}
}

// job is one call of sbatch.
type job struct {
	title   string
	options []string
	script  string
	last    bool
}

// submit returns the job's id and any cluster, which may come with an error if sbatch waited for a job that failed.
func (j job) submit(ctx context.Context, log io.Writer) (id, cluster string, err error) {
	cmd := exec.CommandContext(ctx, "sbatch", j.options...)
	cmd.Stdin, cmd.Stderr, cmd.Env = strings.NewReader(j.script), log, environment(j.last)
	reply, err := cmd.Output()
	// A site's wrapper may print a banner first, and a federation adds ";cluster".
	text := strings.TrimSpace(string(reply))
	id, cluster, _ = strings.Cut(text[strings.LastIndexAny(text, " \n")+1:], ";")
	_, notID := strconv.ParseUint(id, 10, 64)
	switch {
	case notID == nil && err == nil:
		return id, cluster, nil
	case notID == nil:
		return id, cluster, fmt.Errorf("job %s (%s) failed: %w", id, j.title, err)
	case err != nil:
		return "", "", fmt.Errorf("sbatch refused the %s: %w", j.title, err)
	}
	return "", "", fmt.Errorf("sbatch gave no job id for the %s, but %q. It may be queued all the same, without a merge: "+
		"see squeue, and cancel it or run orientpipe merge after it", j.title, text)
}
