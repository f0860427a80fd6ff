package batch

import (
	"errors"
	"io/fs"
	"slices"
)

const ledgerFile = "ledger.json"

// ledger is what an output folder remembers from run to run, besides each input's record.
type ledger struct {
	// Files are those of the whole run, such as the tables.
	Files outputs `json:"files,omitempty"`
	// Shared says that the folder had other files when it became an output folder.
	Shared bool `json:"shared,omitempty"`
	// FilesLost and RecordsLost say that such proofs were destroyed, so a file of ours may have none.
	FilesLost   bool `json:"files_lost,omitempty"`
	RecordsLost bool `json:"records_lost,omitempty"`
	// Format1Root is where the inputs of records in format 1 lay.
	Format1Root string `json:"format_1_root,omitempty"`
}

// ledger returns that of a folder whose run.json is m, or nil if it is not an output folder.
func (f folder) ledger(m *manifest) *ledger {
	// Another shard writes the ledger first, so whatever was seen before this cannot have come without one.
	hasRecords := f.hasRecords()
	l := new(ledger)
	err := readJSON(f.state(ledgerFile), l)
	switch {
	case err == nil:
		return l
	case errors.Is(err, fs.ErrNotExist) && m == nil && !hasRecords:
		return nil
	case errors.Is(err, fs.ErrNotExist) && m != nil && m.Format == 1:
		return f.ledgerFromFormat1(m, hasRecords)
	}
	return &ledger{Shared: m == nil || m.SharedFolder, FilesLost: true, RecordsLost: !hasRecords}
}

func (f folder) hasRecords() (found bool) {
	eachEntry(f.state(recordsDir), func(fs.DirEntry) bool {
		found = true
		return false
	})
	return found
}

func (w *workspace) writeLedger(l *ledger) error { return w.writeJSON(w.state(ledgerFile), l) }

// removeOwn removes those of the named files that are ours and unchanged.
func (f folder) removeOwn(l *ledger, names []string) error {
	for _, o := range l.Files {
		if slices.Contains(names, o.Suffix) && o.condition(f.path(o.Suffix)) != changed {
			if err := remove(f.path(o.Suffix)); err != nil {
				return err
			}
		}
	}
	return nil
}
