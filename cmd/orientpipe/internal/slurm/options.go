package slurm

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// MaxShards leaves room for other users below Slurm's default MaxJobCount of 10,000, which counts every task of an array.
const MaxShards = 9000

// option is one of sbatch's, by its two spellings.
type option struct{ long, short string }

var (
	wait     = option{"--wait", "-W"}
	clusters = option{"--clusters", "-M"}
)

// reserved lists the options that would break the jobs, and what to use instead.
var reserved = []struct {
	option
	instead string
}{
	{option{"--array", "-a"}, "use --shards and --max-running"},
	{option{"--cpus-per-task", "-c"}, "use --cpus"},
	{option{"--quiet", "-Q"}, "it hides the job's number, which the merge needs"},
	{option{"--test-only", ""}, "use --dry-run"},
	{option{"--wrap", ""}, "put the orientpipe command after --"},
}

// is reports whether a word from ParseOptions is this option. sbatch takes any start of a long name.
func (o option) is(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return len(name) > len("--") && strings.HasPrefix(o.long, name) || o.short != "" && strings.HasPrefix(word, o.short)
}

// shortSwitches are the short options that take no value, and so can have others joined on, as in -Hv.
const shortSwitches = "hHOQsvVW"

// ParseOptions returns the words with one option in each, or an error if they cannot be passed to sbatch.
func ParseOptions(words []string) (options []string, err error) {
	valueMayFollow := false
	for _, word := range words {
		isOption := strings.HasPrefix(word, "-")
		if !isOption && !valueMayFollow {
			return nil, fmt.Errorf("%q is not an sbatch option; the orientpipe command goes after --", word)
		}
		valueMayFollow = isOption && !strings.Contains(word, "=")
		for isOption && len(word) > 2 && strings.Contains(shortSwitches, word[1:2]) {
			options, word = append(options, word[:2]), "-"+word[2:]
		}
		options = append(options, word)
	}
	for _, r := range reserved {
		if slices.ContainsFunc(options, r.is) {
			return nil, fmt.Errorf("sbatch's %s cannot be passed through; %s", r.long, r.instead)
		}
	}
	return options, nil
}

// choosesCluster reports whether sbatch may send each job to a cluster of its choice.
func (b Batch) choosesCluster() bool {
	return slices.ContainsFunc(b.Options, clusters.is) || os.Getenv("SBATCH_CLUSTERS")+os.Getenv("SLURM_CLUSTERS") != ""
}

// environment returns ours for sbatch, without what would make the merge an array, or give the jobs the memory
// of the interactive job that we may be running in. Only the last job may be waited for.
func environment(last bool) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "SBATCH_ARRAY_INX" || strings.HasPrefix(name, "SLURM_MEM_PER_") || name == "SBATCH_WAIT" && !last
	})
}
