// Package study compares groups of images: who belongs where, the tests, and what they come to in words.
package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Membership is an input's place in a study. Either name may be empty.
type Membership struct {
	Group     string `json:"group"`
	Replicate string `json:"replicate,omitempty"`
}

// Design says which group and replicate each input belongs to.
type Design struct {
	// Groups are in the order in which they were named.
	Groups  []string
	members map[string]Membership
	// Notes tell of inputs and rows that were not placed.
	Notes []string
}

// Of returns an input's place.
func (d Design) Of(name string) Membership { return d.members[name] }

func (d *Design) place(name string, m Membership) {
	if d.members == nil {
		d.members = map[string]Membership{}
	}
	if d.members[name] = m; len(d.Groups) == 0 || d.Groups[len(d.Groups)-1] != m.Group && !slices.Contains(d.Groups, m.Group) {
		d.Groups = append(d.Groups, m.Group)
	}
}

// ByFolders makes a group of each folder that was named, or else of each at the top. A folder in a group is a replicate.
func ByFolders(names, folders []string) (d Design) {
	named := map[string]bool{}
	for _, folder := range folders {
		named[folder] = true
	}
	var loose []string
	for _, name := range names {
		group, _, inFolder := strings.Cut(name, "/")
		for end := range len(name) {
			if name[end] == '/' && named[name[:end]] {
				group = name[:end]
			}
		}
		if !inFolder {
			loose = append(loose, name)
			continue
		}
		replicate, _, inReplicate := strings.Cut(name[len(group)+1:], "/")
		if !inReplicate {
			replicate = ""
		}
		d.place(name, Membership{group, replicate})
	}
	if d.Groups != nil {
		d.note(loose, "in no group's folder, and not compared")
	}
	return d
}

func (d *Design) note(names []string, what string) {
	const mostNamed = 3
	if len(names) > mostNamed {
		names = append(names[:mostNamed:mostNamed], fmt.Sprint("and ", len(names)-mostNamed, " more"))
	}
	if len(names) > 0 {
		d.Notes = append(d.Notes, strings.ToUpper(what[:1])+what[1:]+": "+strings.Join(names, ", ")+".")
	}
}

// ByTable places each input by the row that names it most fully. A row names a file or a folder,
// and may leave out the extension or the leading folders, or have more of those.
func ByTable(names []string, rows []Row) (d Design, err error) {
	byName, longer := map[string][]int{}, map[string][]int{}
	for i, row := range rows {
		key := canonical(row.File)
		byName[key] = append(byName[key], i)
		for _, ending := range endings(key)[1:] {
			longer[ending] = append(longer[ending], i)
		}
		if !slices.Contains(d.Groups, row.Group) {
			d.Groups = append(d.Groups, row.Group)
		}
	}
	var unlisted, unused []string
	// taken has what each row was taken to name.
	taken := map[int]string{}
	for _, name := range names {
		found, target := findRows(canonical(name), byName, longer)
		if found == nil {
			unlisted = append(unlisted, name)
			continue
		}
		for _, i := range found {
			switch first := rows[found[0]]; {
			case rows[i].Membership != first.Membership:
				return d, fmt.Errorf("lines %d and %d both name %s, but disagree", first.Line, rows[i].Line, name)
			case cmp.Or(taken[i], target) != target:
				return d, fmt.Errorf("%s on line %d may be %s or %s: give its folder too", rows[i].File, rows[i].Line, taken[i], target)
			}
			taken[i] = target
		}
		d.place(name, rows[found[0]].Membership)
	}
	if len(taken) == 0 {
		return d, fmt.Errorf("no row names an input: the first row has %s, and the first input is %s", rows[0].File, names[0])
	}
	for i, row := range rows {
		if taken[i] == "" {
			unused = append(unused, row.File)
		}
	}
	d.note(unlisted, "not in the table of groups, and not compared")
	d.note(unused, "in the table of groups, but not among the inputs")
	return d, nil
}

// findRows returns the rows for an input, and what they name: itself, or a folder that holds it.
func findRows(name string, byName, longer map[string][]int) (rows []int, target string) {
	for target = name; target != ""; target = target[:max(0, strings.LastIndex(target, "/"))] {
		for form := target; ; form = form[:strings.LastIndex(form, ".")] {
			if byName[form] == nil && longer[form] != nil {
				return longer[form], target
			}
			for _, ending := range endings(form) {
				if byName[ending] != nil {
					return byName[ending], target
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
