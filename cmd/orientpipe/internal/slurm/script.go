package slurm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// arraySize is the highest task index that Slurm allows by default. More shards take several arrays.
const arraySize = 1000

// The number of shards is written out, because a resubmitted array counts only its own tasks.
// So is the number of workers, because a job may see more cores than it was given.
const shardScript = `#!/bin/sh
cd %[1]s || exit
shard=$((SLURM_ARRAY_TASK_ID + %[2]d))
# Images in flight may take half of the job's memory. If both are set, one is another job's, and the lesser is safe.
mib=$((${SLURM_MEM_PER_CPU:-0} * %[4]d)) node=${SLURM_MEM_PER_NODE:-0}
if [ "$mib" -eq 0 ] || { [ "$node" -gt 0 ] && [ "$node" -lt "$mib" ]; }; then mib=$node; fi
[ "$mib" -gt 1 ] || mib=4096
exec %[5]s --shard "$shard/%[3]d" --workers %[4]d --memory "$((mib / 2))MiB" %[6]s
`

const mergeScript = `#!/bin/sh
exec %s
`

func (b Batch) arrays() []job {
	var jobs []job
	for todo := b.Todo; len(todo) > 0; {
		offset := (todo[0] - 1) / arraySize * arraySize
		n, _ := slices.BinarySearch(todo, offset+arraySize+1)
		tasks := ranges(todo[:n], offset)
		if b.MaxRunning > 0 {
			tasks += "%" + strconv.Itoa(b.MaxRunning)
		}
		jobs = append(jobs, job{
			title: fmt.Sprintf("array for shards %s of %d", ranges(todo[:n], 0), b.Shards),
			// If sbatch waited for the array, a failed task would keep the merge from being queued.
			options: b.options(b.Command, "%A_%a", slices.DeleteFunc(slices.Clone(b.Options), wait.is),
				"--array="+tasks, "--cpus-per-task="+strconv.Itoa(b.CPUs)),
			script: fmt.Sprintf(shardScript, shellescape.Quote(b.Dir), offset, b.Shards, b.CPUs,
				shellescape.QuoteCommand([]string{b.Program, b.Command}), shellescape.QuoteCommand(b.Flags)),
		})
		todo = todo[n:]
	}
	return jobs
}

func (b Batch) merge(after []string) job {
	fixed := []string{"--cpus-per-task=1"}
	if len(after) > 0 {
		// With afterok, one failed task would leave the merge pending for ever.
		fixed = append(fixed, "--dependency=afterany:"+strings.Join(after, ":"))
	}
	return job{
		title: "merge", last: true,
		options: b.options("merge", "%j", b.Options, fixed...),
		script:  fmt.Sprintf(mergeScript, shellescape.QuoteCommand([]string{b.Program, "merge", b.Out})),
	}
}

// options puts the user's options after our defaults and before what must hold, since the last one wins.
func (b Batch) options(name, idPattern string, user []string, fixed ...string) []string {
	defaults := []string{"--parsable", "--job-name=orientpipe-" + name}
	// A backslash turns Slurm's patterns off, and cannot be escaped; the logs then go to its default place.
	if !strings.Contains(b.LogDir, `\`) {
		dir := strings.ReplaceAll(b.LogDir, "%", "%%")
		defaults = append(defaults, "--output="+dir+"/"+name+"-"+idPattern+".log")
	}
	return slices.Concat(defaults, user, fixed)
}

// ranges writes ascending numbers, less offset, as "1-3,7".
func ranges(numbers []int, offset int) string {
	var parts []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		part := strconv.Itoa(numbers[0] - offset)
		if n > 1 {
			part += "-" + strconv.Itoa(numbers[n-1]-offset)
		}
		parts, numbers = append(parts, part), numbers[n:]
	}
	return strings.Join(parts, ",")
}
