package batch

import (
	"path/filepath"
	"slices"
	"strings"
)

// owners tells our outputs from the user's files. It caches the history of each folder that it has
// looked at, with no ledger for one that is not an output folder. All its paths are absolute and without links.
type owners map[string]history

func (o owners) history(dir string) history {
	h, seen := o[dir]
	if !seen {
		h.manifest = folder(dir).manifest()
		h.ledger = folder(dir).ledger(h.manifest)
		o[dir] = h
	}
	return h
}

// dedicated reports whether dir is an output folder that held nothing else when it became one.
func (o owners) dedicated(dir string) bool {
	l := o.history(dir).ledger
	return l != nil && !l.Shared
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
// Where the proofs are lost, a name like an output's is enough, so that no map is measured as a picture.
func (o owners) wroteIn(dir, file string) bool {
	h := o.history(dir)
	if h.ledger == nil {
		return false
	}
	name, ok := within(dir, file)
	if !ok {
		return false
	}
	if name == ManifestFile || isForThePage(name) || h.ledger.Files.find(name) != nil || h.ledger.FilesLost && h.manifest != nil && slices.Contains(h.manifest.Files, name) {
		return true
	}
	// An output is its input's name and a suffix, so each dot or hyphen gives one record to ask.
	f := folder(dir)
	for input := name; strings.LastIndexAny(input, ".-") > strings.LastIndex(input, "/"); {
		input = input[:strings.LastIndexAny(input, ".-")]
		r, suffix := f.record(input, h.ledger), name[len(input):]
		if r.Outputs.find(suffix) != nil || r.Lost && strings.Count(suffix, ".") > 1 && (exists(f.recordPath(input)) || isFile(f.path(input))) {
			return true
		}
	}
	return false
}
