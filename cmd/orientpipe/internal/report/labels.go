package report

import (
	"fmt"
	"slices"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

// labels returns a name's label in plots: short, drawable, and unlike the others'.
func labels(names []string) map[string]string {
	const longest, context = 24, 4
	// What all long names share at either end tells none apart.
	var start, end int
	if len(names) > 1 && slices.ContainsFunc(names, func(name string) bool { return len([]rune(name)) > longest }) {
		start, end = max(0, shared(names, false)-context), max(0, shared(names, true)-context)
	}
	byName, taken := map[string]string{}, map[string]int{}
	for i, name := range names {
		label, letters := name, []rune(name)
		if start > 0 && start+end < len(letters) {
			label = "…" + string(letters[start:])
		}
		if rest := []rune(label); end > 0 && len(rest) > max(end, longest) {
			label = string(rest[:len(rest)-end]) + "…"
		}
		label = lettering.Abridged(label, longest)
		if _, drawable := lettering.FontFor(label, 1); !drawable {
			label = fmt.Sprint("No. ", i+1)
		}
		byName[name] = label
		taken[label]++
	}
	for i, name := range names {
		if taken[byName[name]] > 1 {
			byName[name] += fmt.Sprintf(" (%d)", i+1)
		}
	}
	return byName
}

// shared returns how many letters all names have in common at their start, or at their end.
func shared(names []string, atEnd bool) int {
	letters := func(name string) []rune {
		all := []rune(name)
		if atEnd {
			slices.Reverse(all)
		}
		return all
	}
	common := letters(names[0])
	for _, name := range names[1:] {
		other, length := letters(name), 0
		for length < min(len(common), len(other)) && common[length] == other[length] {
			length++
		}
		common = common[:length]
	}
	return len(common)
}
