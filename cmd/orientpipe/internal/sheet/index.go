package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// FileColumn is the column of a table that names inputs.
var FileColumn = Column{"file", "filename", "file name", "files", "image", "path"}

// Index finds the row whose first cell names an input most fully. That cell names a file or a folder,
// and may leave out the extension or the leading folders, or have more of those.
type Index struct {
	rows           []Row
	byName, longer map[string][]int
}

// NewIndex takes at least one row.
func NewIndex(rows []Row) Index {
	x := Index{rows, map[string][]int{}, map[string][]int{}}
	for i, row := range rows {
		key := canonical(row.Cells[0])
		x.byName[key] = append(x.byName[key], i)
		for _, ending := range endings(key)[1:] {
			x.longer[ending] = append(x.longer[ending], i)
		}
	}
	return x
}

// Find returns the place of an input's row.
func (x Index) Find(name string) (row int, found bool) {
	if rows, _ := x.findRows(canonical(name)); rows != nil {
		return rows[0], true
	}
	return 0, false
}

// Check returns an error if the rows are ambiguous about those inputs, or name none. It lists what the rows name in vain.
func (x Index) Check(names []string) (unused []string, err error) {
	// taken has what each row was taken to name.
	taken := map[int]string{}
	for _, name := range names {
		found, target := x.findRows(canonical(name))
		for _, i := range found {
			switch first, row := x.rows[found[0]], x.rows[i]; {
			case !slices.Equal(row.Cells[1:], first.Cells[1:]):
				return nil, fmt.Errorf("lines %d and %d both name %s, but disagree", first.Line, row.Line, name)
			case cmp.Or(taken[i], target) != target:
				return nil, fmt.Errorf("%s on line %d may be %s or %s: give its folder too", row.Cells[0], row.Line, taken[i], target)
			}
			taken[i] = target
		}
	}
	if len(taken) == 0 {
		return nil, fmt.Errorf("no row names an input: the first row has %s, and the first input is %s", x.rows[0].Cells[0], names[0])
	}
	for i, row := range x.rows {
		if taken[i] == "" {
			unused = append(unused, row.Cells[0])
		}
	}
	return unused, nil
}

// findRows returns the rows for an input, and what they name: itself, or a folder that holds it.
func (x Index) findRows(name string) (rows []int, target string) {
	for target = name; target != ""; target = target[:max(0, strings.LastIndex(target, "/"))] {
		for form := target; ; form = form[:strings.LastIndex(form, ".")] {
			if x.byName[form] == nil && x.longer[form] != nil {
				return x.longer[form], target
			}
			for _, ending := range endings(form) {
				if x.byName[ending] != nil {
					return x.byName[ending], target
				}
			}
			if target != name || strings.LastIndex(form, ".") <= strings.LastIndex(form, "/")+1 {
				break
			}
		}
	}
	return nil, ""
}

// endings returns a path, and then what is left as each folder is taken from its start.
func endings(path string) []string {
	all := []string{path}
	for i := range len(path) {
		if path[i] == '/' {
			all = append(all, path[i+1:])
		}
	}
	return all
}

// canonical makes paths equal that were typed on Windows, or whose accents macOS has split off.
func canonical(path string) string {
	return norm.NFC.String(strings.TrimPrefix(strings.Trim(strings.ReplaceAll(path, `\`, "/"), "/"), "./"))
}
