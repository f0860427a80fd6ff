package study

import (
	"fmt"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/sheet"
)

// Row is a line of the table of groups. It is stored in run.json.
type Row struct {
	Line int    `json:"line"`
	File string `json:"file"`
	Membership
}

// ReadTable reads the columns file, group and perhaps replicate.
func ReadTable(path string) (rows []Row, err error) {
	lines, err := sheet.Read(path, []sheet.Column{sheet.FileColumn, {"group", "groups", "condition"}}, sheet.Column{"replicate", "replicates"})
	// spelt has each name as it was first written. Two that differ only in case would split a group or a replicate.
	spelt := map[Membership]string{}
	for _, line := range lines {
		row := Row{line.Line, line.Cells[0], Membership{line.Cells[1], line.Cells[2]}}
		if row.File == "" || row.Group == "" {
			return nil, fmt.Errorf("line %d lacks its file or its group: fill it in, or delete the line", row.Line)
		}
		for _, name := range []Membership{{"", row.Group}, row.Membership} {
			key := Membership{name.Group, strings.ToLower(name.Replicate)}
			if first, seen := spelt[key]; seen && first != name.Replicate {
				return nil, fmt.Errorf("line %d has %s where an earlier one has %s: spell them alike, or tell them apart by more than case", row.Line, name.Replicate, first)
			}
			spelt[key] = name.Replicate
		}
		rows = append(rows, row)
	}
	return rows, err
}

// Grouping is the --groups setting. Groups is the path of a table, and GroupRows what it held, since merging reads no input.
type Grouping struct {
	Groups    string `json:"groups,omitempty"`
	GroupRows []Row  `json:"group_rows,omitempty"`
}

// ReadGroups fills in the rows.
func (s *Grouping) ReadGroups() (err error) {
	if s.Groups == "" {
		return nil
	}
	if s.GroupRows, err = ReadTable(s.Groups); err != nil {
		return fmt.Errorf("--groups %s: %w", s.Groups, err)
	}
	return nil
}

// Design places the inputs by the table of groups, or else by their folders.
func (s Grouping) Design(names, folders []string) (Design, error) {
	if s.GroupRows == nil {
		return ByFolders(names, folders), nil
	}
	d, err := ByTable(names, s.GroupRows)
	if err != nil {
		err = fmt.Errorf("--groups %s: %w", s.Groups, err)
	}
	return d, err
}
