package batch

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// owners tells our outputs from the user's files. It caches the manifest of each folder that it has
// looked at, nil for one that is not an output folder. All its paths are absolute and without links.
type owners map[string]*manifest

func (o owners) manifest(dir string) *manifest {
	m, seen := o[dir]
	if !seen {
		m = folder(dir).manifest()
		o[dir] = m
	}
	return m
}

// dedicated reports whether dir is an output folder that held nothing else when it became one.
func (o owners) dedicated(dir string) bool {
	m := o.manifest(dir)
	return m != nil && !m.SharedFolder
}

// wrote reports whether file is an output of any run.
func (o owners) wrote(file string) bool {
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		if o.wroteIn(dir, file) {
			return true
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

// wroteIn reports whether file is an output of a run whose output folder is dir.
func (o owners) wroteIn(dir, file string) bool {
	m := o.manifest(dir)
	if m == nil {
		return false
	}
	name, ok := within(dir, file)
	if !ok {
		return false
	}
	if name == ManifestFile || slices.Contains(m.Files, name) {
		return true
	}
	// An output is its input's name and a suffix, so each dot gives one record to ask.
	for input := name; path.Ext(input) != ""; {
		input = strings.TrimSuffix(input, path.Ext(input))
		if r, err := folder(dir).record(input); err == nil && r.lists(name[len(input):]) {
			return true
		}
	}
	return false
}
