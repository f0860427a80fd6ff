package volumes

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio"
)

// leastSlices is the fewest of a volume.
const leastSlices = 7

// sequence is image files whose names differ only in one number, in the order of that.
type sequence struct {
	// pattern has a # for the number.
	pattern string
	names   []string
	numbers []int
}

var digits = regexp.MustCompile(`[0-9]{1,9}`)

// findSequences returns those of a folder that are of single slices. A name with several numbers joins the longest that it can.
func findSequences(folder string) (found []sequence) {
	entries, _ := os.ReadDir(folder) // the batch tells
	candidates := map[string]map[int]string{}
	for _, e := range entries {
		name := e.Name()
		for _, at := range digits.FindAllStringIndex(strings.TrimSuffix(name, filepath.Ext(name)), -1) {
			pattern := name[:at[0]] + "#" + name[at[1]:]
			if candidates[pattern] == nil {
				candidates[pattern] = map[int]string{}
			}
			if number, _ := strconv.Atoi(name[at[0]:at[1]]); !e.IsDir() && !strings.HasPrefix(name, ".") {
				candidates[pattern][number] = name
			}
		}
	}
	patterns, taken := slices.Sorted(maps.Keys(candidates)), map[string]bool{}
	slices.SortStableFunc(patterns, func(a, b string) int { return len(candidates[b]) - len(candidates[a]) })
	for _, pattern := range patterns {
		s := sequence{pattern: pattern, numbers: slices.Sorted(maps.Keys(candidates[pattern]))}
		for _, number := range s.numbers {
			s.names = append(s.names, candidates[pattern][number])
		}
		if len(s.names) >= leastSlices && !slices.ContainsFunc(s.names, func(name string) bool { return taken[name] }) && isOneSlice(filepath.Join(folder, s.names[0])) {
			found = append(found, s)
			for _, name := range s.names {
				taken[name] = true
			}
		}
	}
	return found
}

func isOneSlice(path string) bool {
	file, err := imageio.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	return len(file.Series) == 1 && file.Series[0].Slices == 1 && file.Series[0].Times == 1
}

// members returns the names in a folder that together are one input: a Zarr, a DICOM series, or numbered slices.
func members(folder string) []string {
	names := imageio.Members(folder)
	if names == nil {
		for _, s := range findSequences(folder) {
			names = append(names, s.names...)
		}
	}
	return names
}

// checkNumbers refuses a gap, which would shear the fibres that cross it.
func (s sequence) checkNumbers() error {
	step := s.numbers[1] - s.numbers[0]
	for i := 1; i < len(s.numbers); i++ {
		step = min(step, s.numbers[i]-s.numbers[i-1])
	}
	for i := 1; i < len(s.numbers); i++ {
		if s.numbers[i]-s.numbers[i-1] != step {
			return fmt.Errorf("a slice is missing between %s and %s", s.names[i-1], s.names[i])
		}
	}
	return nil
}
