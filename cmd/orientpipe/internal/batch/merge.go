package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Merge writes the tables of the run in dir from what its shards left there. It reads no input.
// Like a single run, it returns an error after writing them if any input failed.
func Merge(ctx context.Context, commands []Command, dir string, noReport, force bool, log io.Writer) error {
	out := folder(dir)
	m := out.manifest()
	if m == nil {
		return Usagef("%s is not an output folder: it has no run.json from orientpipe", dir)
	}
	if err := m.checkFormat(out); err != nil {
		return err
	}
	i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == m.Command })
	if i < 0 || m.Shards < 1 || m.Shards > MaxShards {
		return Usagef("%s holds the results of orientpipe %s, which has no shards to merge", dir, m.Command)
	}
	space, err := out.open("merge", whole)
	if err != nil {
		_, unfinished := out.gather(ctx, m, out.ledger(m))
		return cmp.Or(unfinished, err)
	}
	defer space.close()
	last := finishing{cmd: commands[i], space: space, history: history{m, out.ledger(m), true}, force: force, log: &console{w: log}}
	all, err := out.gather(ctx, m, last.ledger)
	if err != nil {
		return err
	}
	all.NoReport = all.NoReport || noReport
	if err := last.finish(ctx, all, m); err != nil {
		return err
	}
	return conclude(last.log, all, cmp.Or(last.cmd.InputNoun, "input"), 0, "results in "+dir)
}

// gather joins the receipts of all shards into one. Its error names every shard that is missing or does not fit.
func (f folder) gather(ctx context.Context, m *manifest, l *ledger) (receipt, error) {
	all := receipt{identity: m.identity}
	byPlace := map[int]rawName{}
	var faults []string
	shards := map[string][]string{}
	var states []string
	_ = readJSON(f.state(statesFile), &states) // without them, no shard fits
	for i := range m.Shards {
		if err := ctx.Err(); err != nil {
			return all, err
		}
		shard := Shard{i + 1, m.Shards}
		var r receipt
		fault := "missing or unfinished"
		if readJSON(f.receiptPath(shard), &r) == nil && len(r.Inputs) == len(r.Places) {
			fault = all.misfit(r)
		}
		if fault == "" && m.Format > 1 && m.Shards > 1 && (i >= len(states) || r.State != states[i]) {
			fault = "its inputs are other files than those of the latest shard, or have changed since"
		}
		if fault == "" {
			fault = f.checkRecords(&r, m, l)
		}
		if fault != "" {
			if shards[fault] == nil {
				faults = append(faults, fault)
			}
			shards[fault] = append(shards[fault], shard.String())
			continue
		}
		all.Split, all.Failed, all.NoReport = r.Split, all.Failed+r.Failed, all.NoReport || r.NoReport
		all.Earlier = append(all.Earlier, r.Earlier...)
		for j, place := range r.Places {
			byPlace[place] = r.Inputs[j]
		}
	}
	if len(faults) > 0 {
		for i, fault := range faults {
			faults[i] = fmt.Sprintf("\n  shard %s: %s", strings.Join(shards[fault], ", "), fault)
		}
		return all, fmt.Errorf("cannot merge %s:%s\nRun the shards again with one command line; what is done is kept",
			f, strings.Join(faults, ""))
	}
	if len(byPlace) != m.Inputs {
		return all, fmt.Errorf("cannot merge %s: its shards cover %d of %d inputs; run them again", f, len(byPlace), m.Inputs)
	}
	for place := range m.Inputs {
		all.Inputs = append(all.Inputs, byPlace[place])
	}
	return all, nil
}

// misfit says why r is not a shard of the same run, or is empty.
func (all receipt) misfit(r receipt) string {
	switch {
	case r.Version != all.Version:
		return fmt.Sprintf("run by version %s, but run.json has %s", r.Version, all.Version)
	case r.key() != all.key():
		return "its settings differ from those in run.json" + difference(r.Settings, all.Settings)
	case r.Names != all.Names:
		return "its list of inputs differs from that of run.json"
	case all.Split != "" && r.Split != all.Split:
		return "its list of inputs differs from the other shards' in the sizes of files"
	}
	return ""
}

// checkRecords says why a shard's records or outputs are not as it left them, or is empty.
// If other shards had a part in them, it counts their failures anew.
func (f folder) checkRecords(r *receipt, m *manifest, l *ledger) string {
	var summaries []string
	if r.Divided {
		r.Failed = 0
	}
	for _, name := range r.Inputs {
		rec := f.record(string(name), l)
		if rec.latestKey() != m.ResultKey {
			return fmt.Sprintf("the record of %s is missing or is from another run", printable(string(name)))
		}
		if lacking := f.firstUnsound(rec, missing, spoilt); rec.Error == "" && lacking != "" {
			return fmt.Sprintf("%s is missing or damaged", printable(lacking))
		}
		if summaries = append(summaries, rec.summaryFor(r.Divided)); r.Divided && (rec.Error != "" || rec.Partial) {
			r.Failed = 1
			return ""
		}
	}
	if m.Format > 1 && r.Records != digestAll(summaries) {
		return "another run has replaced its results"
	}
	return ""
}

// difference names the first setting in which two JSON objects differ.
func difference(got, want json.RawMessage) string {
	var a, b map[string]any
	if json.Unmarshal(got, &a) != nil || json.Unmarshal(want, &b) != nil {
		return ""
	}
	return firstDifference(a, b)
}

func firstDifference(a, b map[string]any) string {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		if fmt.Sprint(a[name]) == fmt.Sprint(b[name]) {
			continue
		}
		if inner, ok := a[name].(map[string]any); ok {
			other, _ := b[name].(map[string]any)
			return firstDifference(inner, other)
		}
		got, _ := json.Marshal(a[name]) // these came from JSON
		want, _ := json.Marshal(b[name])
		return fmt.Sprintf(" (%s is %s, not %s)", name, got, want)
	}
	return ""
}
