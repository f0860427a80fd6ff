// Package study compares groups of images: who belongs where, the tests, and what they come to in words.
package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/sheet"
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

// ByTable places each input by the row that names it.
func ByTable(names []string, rows []Row) (d Design, err error) {
	lines := make([]sheet.Row, len(rows))
	for i, row := range rows {
		if lines[i] = (sheet.Row{Line: row.Line, Cells: []string{row.File, row.Group, row.Replicate}}); !slices.Contains(d.Groups, row.Group) {
			d.Groups = append(d.Groups, row.Group)
		}
	}
	index := sheet.NewIndex(lines)
	unused, err := index.Check(names)
	if err != nil {
		return d, err
	}
	var unlisted []string
	for _, name := range names {
		if i, found := index.Find(name); found {
			d.place(name, rows[i].Membership)
		} else {
			unlisted = append(unlisted, name)
		}
	}
	d.note(unlisted, "not in the table of groups, and not compared")
	d.note(unused, "in the table of groups, but not among the inputs")
	return d, nil
}
