package slurm

import (
	"fmt"
	"strings"
)

// reserved lists the sbatch options that would break the jobs, and what to use instead.
var reserved = []struct{ long, short, instead string }{
	{"--array", "-a", "use --shards and --max-running"},
	{"--cpus-per-task", "-c", "use --cpus"},
	{"--test-only", "", "use --dry-run"},
	{"--wrap", "", "put the orientpipe command after --"},
}

// CheckOptions returns an error if the words cannot be passed to sbatch as options.
func CheckOptions(words []string) error {
	valueMayFollow := false
	for _, word := range words {
		name, _, hasValue := strings.Cut(word, "=")
		isOption := strings.HasPrefix(word, "-")
		if !isOption && !valueMayFollow {
			return fmt.Errorf("%q is not an sbatch option; the orientpipe command goes after --", word)
		}
		valueMayFollow = isOption && !hasValue
		for _, r := range reserved {
			if name == r.long || r.short != "" && strings.HasPrefix(word, r.short) {
				return fmt.Errorf("sbatch's %s cannot be passed through; %s", r.long, r.instead)
			}
		}
	}
	return nil
}

func waits(option string) bool { return option == "--wait" || option == "-W" }
