package batch

import (
	"os"
	"slices"
)

const recordsDir = "records"

// record is what became of one input. It is written before the outputs are moved into place,
// so every output of ours is listed somewhere, and it holds only while they are all there.
type record struct {
	Format int     `json:"format"`
	Name   rawName `json:"name"`
	// Key and Sources are digests of the settings and of the files read.
	Key     string   `json:"key"`
	Sources string   `json:"sources"`
	Outputs []output `json:"outputs,omitempty"`
	// Error is why there is no result, and Partial says that the result has error rows.
	Error   string `json:"error,omitempty"`
	Partial bool   `json:"partial,omitempty"`
	// NoReport says that the result lacks what the report needs.
	NoReport bool   `json:"no_report,omitempty"`
	Result   []byte `json:"result,omitempty"`
}

type output struct {
	Suffix string `json:"suffix"`
	Size   int64  `json:"size"`
}

// recordPath hashes the name, so that its length, case and folders do not matter.
func (f folder) recordPath(name string) string {
	return f.state(recordsDir + "/" + digest([]byte(name)) + ".json")
}

func (f folder) record(name string) (*record, error) {
	r := new(record)
	if err := readJSON(f.recordPath(name), r); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *record) failed() bool { return r.Error != "" || r.Partial }

func (r *record) lists(suffix string) bool {
	return slices.ContainsFunc(r.Outputs, func(o output) bool { return o.Suffix == suffix })
}

// current reports whether old spares the work of making an input's outputs from these sources.
func (p *Plan) current(old *record, sources string) bool {
	if old == nil || p.opts.Force || old.failed() || old.Key != p.key || old.Sources != sources ||
		old.NoReport && !p.opts.NoReport {
		return false
	}
	return !slices.ContainsFunc(old.Outputs, func(o output) bool {
		info, err := os.Stat(p.out.path(string(old.Name) + o.Suffix))
		return err != nil || info.Size() != o.Size
	})
}
