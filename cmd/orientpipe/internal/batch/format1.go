package batch

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Format 1 kept no fingerprints but the sizes of each input's outputs. Its records are read as they are,
// and its ledger is made up from run.json. Their version is another, so a rerun makes every result anew.

func (r *record) fromFormat1(l *ledger) {
	if r.Error != "" {
		r.Key, r.ErrorKey = "", r.Key
	}
	if l.Format1Root != "" {
		r.Path = rawName(filepath.Join(l.Format1Root, filepath.FromSlash(string(r.Name))))
	}
}

func (f folder) ledgerFromFormat1(m *manifest, hasRecords bool) *ledger {
	// `figures` had no records, and listed exactly the files that it wrote.
	// The others listed the report's files even with --no-report, so only a report of ours vouches for those.
	exact := m.Shards == 0
	l := &ledger{Shared: m.SharedFolder, Format1Root: m.Root, RecordsLost: !exact && !hasRecords}
	report, _ := os.ReadFile(f.path(ReportFile)) // one that cannot be read vouches for nothing
	ours := strings.Contains(string(report), format1ReportMark)
	for _, name := range m.Files {
		always := exact || path.Ext(name) == ".csv" || name == "legend.png"
		if !always && (!ours || name != ReportFile && !strings.Contains(string(report), `"./`+name+`"`)) {
			continue
		}
		if found, err := quickFingerprint(f.path(name)); err == nil {
			found.Mark, found.Content = "", checksum(context.Background(), f.path(name), found.Size)
			l.Files = append(l.Files, output{Suffix: name, fingerprint: found})
		}
	}
	return l
}

// format1ReportMark is in every report of format 1.
const format1ReportMark = "<p>Made by orientpipe "
