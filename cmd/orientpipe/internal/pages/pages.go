// Package pages says which files and which of their pages a command reads, and names the outputs of a page.
package pages

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// List is ranges of page numbers, both ends included. It is nil for all pages.
type List [][2]int

// Parse reads a list such as "1,4-6,10-".
func Parse(text string) (List, error) {
	if text == "" || text == "all" {
		return nil, nil
	}
	var list List
	for item := range strings.SplitSeq(text, ",") {
		first, last, ok := parseRange(item)
		if !ok || first < 1 || last < first {
			return nil, fmt.Errorf("%q is not a page or a range: pages count from 1, as in 1,4-6,10-", item)
		}
		list = append(list, [2]int{first, last})
	}
	return list, nil
}

func parseRange(text string) (first, last int, ok bool) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, err := strconv.Atoi(strings.TrimSpace(from))
	last, lastErr := strconv.Atoi(cmp.Or(strings.TrimSpace(to), strconv.Itoa(math.MaxInt)))
	return first, last, err == nil && lastErr == nil
}

// Choose returns the listed pages of a file that has count, as rising indices from 0.
// A range may run past the end, but must start within the file.
func (l List) Choose(count int) ([]int, error) {
	for _, r := range l {
		if r[0] > count {
			return nil, fmt.Errorf("--pages asks for page %d, but the last is %d", r[0], count)
		}
	}
	var chosen []int
	for page := 1; page <= count; page++ {
		if l == nil || slices.ContainsFunc(l, func(r [2]int) bool { return r[0] <= page && page <= r[1] }) {
			chosen = append(chosen, page-1)
		}
	}
	return chosen, nil
}

// Suffix returns what stands between an input's name and that of a page's picture. Only a stack has one.
func Suffix(stack bool, number int) string {
	if stack {
		return fmt.Sprintf(".p%04d", number)
	}
	return ""
}
