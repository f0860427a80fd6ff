package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const recordsDir = "records"

// record is what became of one input. It is written before the outputs are moved into place,
// so every output of ours is listed somewhere.
type record struct {
	Format int     `json:"format"`
	Name   rawName `json:"name"`
	// Path is where the input lay, and Sources what it and the files that it depends on held.
	Path    rawName       `json:"path,omitempty"`
	Sources []fingerprint `json:"fingerprints,omitempty"`
	// Key is a digest of the settings of the Result and the Outputs.
	Key     string  `json:"key,omitempty"`
	Outputs outputs `json:"outputs,omitempty"`
	Result  []byte  `json:"result,omitempty"`
	// Partial says that the result has error rows, and NoReport that it lacks what the report needs.
	Partial  bool `json:"partial,omitempty"`
	NoReport bool `json:"no_report,omitempty"`
	// Error is why the latest attempt, with the settings ErrorKey, gave no result. The rest is then from an earlier one.
	Error    string `json:"error,omitempty"`
	ErrorKey string `json:"error_key,omitempty"`
	// Lost says that a record of this input was destroyed, so it may have outputs that are not listed.
	Lost bool `json:"lost,omitempty"`
}

// recordPath hashes the name, so that its length, case and folders do not matter.
func (f folder) recordPath(name string) string {
	return f.state(recordsDir + "/" + digest([]byte(name)) + ".json")
}

// record returns an input's record, or an empty one.
func (f folder) record(name string, l *ledger) *record {
	r, err := readRecord(f.recordPath(name), l)
	if err != nil {
		return &record{Name: rawName(name), Lost: l.RecordsLost || !errors.Is(err, fs.ErrNotExist)}
	}
	return r
}

func readRecord(path string, l *ledger) (*record, error) {
	r := new(record)
	if err := readJSON(path, r); err != nil {
		return nil, err
	}
	if r.Format == 1 {
		r.fromFormat1(l)
	}
	return r, nil
}

func (w *workspace) writeRecord(r *record) error {
	r.Format = FormatVersion
	return w.writeJSON(w.recordPath(string(r.Name)), r)
}

// latestKey is that of the settings with which the input has its row in the tables.
func (r *record) latestKey() string {
	if r.Error != "" {
		return r.ErrorKey
	}
	return r.Key
}

// summary is the same for two records that give the same rows.
func (r *record) summary() string {
	text := fmt.Sprintln(r.latestKey(), r.Error, r.Partial)
	for _, f := range r.Sources {
		text += fmt.Sprintln(f.Size, f.Sample, f.Content)
	}
	return digest([]byte(text))
}

// summaryFor returns what a receipt keeps of it.
func (r *record) summaryFor(divided bool) string {
	if divided {
		return signature(r.Sources)
	}
	return r.summary()
}

// earlierNote names the outputs that the latest attempt did not make, or is empty.
func (f folder) earlierNote(r *record) string {
	const mostNamed = 3
	var names []string
	for _, o := range r.Outputs {
		if name := OutputName(string(r.Name), o.Suffix); (o.Earlier || r.Error != "") && !o.onlyForThePage() && exists(f.path(name)) {
			names = append(names, name)
		}
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], fmt.Sprint("and ", len(names)-mostNamed, " more"))
	}
	if names == nil {
		return ""
	}
	return validText("these outputs are from an earlier run: " + strings.Join(names, ", "))
}

// firstUnsound returns the name of an output of the latest result whose condition is one of those given, or "".
func (f folder) firstUnsound(r *record, unsound ...condition) string {
	for _, o := range r.Outputs {
		if name := OutputName(string(r.Name), o.Suffix); !o.Earlier && slices.Contains(unsound, o.condition(f.path(name))) {
			return name
		}
	}
	return ""
}

// satisfies reports whether old holds all that this run would make, given the same sources.
func (p *Plan) satisfies(old *record) bool {
	lacks := func(ending string) bool {
		return !slices.ContainsFunc(old.Outputs, func(o output) bool { return !o.Earlier && o.hasEnding(ending) })
	}
	return !p.opts.Force && old.Key == p.manifest.ResultKey && !old.Partial && (!old.NoReport || p.opts.NoReport) &&
		!slices.ContainsFunc(p.job.Wants, lacks) && p.out.firstUnsound(old, missing, spoilt, changed) == ""
}
