package batch

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// checkDataset refuses to replace the results of other files that have the names of these inputs.
// A file whose earlier namesake is gone has only moved, if it or most of those that moved with it are unchanged.
func (p *Plan) checkDataset(ctx context.Context, places []int) error {
	type moved struct {
		same, other int
		example     *record
	}
	// arrived counts those that other shards have already found to be the same.
	arrived := 0
	byRoot := map[string]*moved{}
	for _, i := range places {
		in := p.list.input(i)
		if p.opts.Force || !p.earlier.used || ctx.Err() != nil {
			return ctx.Err()
		}
		old := p.record(in.Name)
		was := string(old.Path)
		if old.Key == "" || was == "" || old.Path == location(in.Path) || resolved(was) == resolved(in.Path) {
			if was != "" && len(p.shares) > 1 {
				arrived++
			}
			continue
		}
		now, err := p.fingerprint(in.Path)
		if err != nil { // it will fail, and replace nothing
			continue
		}
		same, known := p.isSameFile(ctx, old, in.Path, now)
		if !same && p.isInput(was) {
			if there, _ := p.fingerprint(was); !now.mayEqual(there) || p.checksum(ctx, was, now.Size) != p.checksum(ctx, in.Path, now.Size) {
				return p.otherDataset(old)
			}
			same, known = true, true
		}
		root := strings.TrimSuffix(filepath.ToSlash(was), in.Name)
		if byRoot[root] == nil {
			byRoot[root] = new(moved)
		}
		if m := byRoot[root]; same || !known {
			m.same++
		} else {
			m.other, m.example = m.other+1, old
		}
	}
	for _, m := range byRoot {
		if m.other > m.same && len(places) < len(p.list.Inputs) { // a shard's few inputs are not enough to tell
			return p.checkDataset(ctx, slices.Concat(p.shares...))
		}
		if m.other > m.same+arrived {
			return p.otherDataset(m.example)
		}
	}
	return nil
}

// isSameFile reports whether the file at path holds what old was made from, if the record can tell.
func (p *Plan) isSameFile(ctx context.Context, old *record, path string, now fingerprint) (same, known bool) {
	if len(old.Sources) == 0 {
		return false, false
	}
	// A move keeps the date, which spares reading the file.
	then := old.Sources[0]
	return now.mayEqual(then) && (then.Content == 0 || now.Modified == then.Modified && !p.isInput(string(old.Path)) || p.checksum(ctx, path, now.Size) == then.Content), true
}

func (p *Plan) otherDataset(old *record) error {
	return Usagef("%s holds the results of %s, which another file of that name would replace. "+
		"Choose another folder with -o, name both folders in one command, or replace them with --force", p.opts.Out, printable(string(old.Path)))
}

// earlierRows returns the names of the inputs of earlier runs that stay in the tables: those that still exist unchanged,
// and had the same settings. It also counts the others, whose outputs stay too.
func (p *Plan) earlierRows(ctx context.Context) (kept []rawName, others int) {
	listed := map[string]bool{}
	for _, e := range p.list.Inputs {
		listed[filepath.Base(p.out.recordPath(string(e.Name)))] = true
	}
	var candidates []*record
	eachEntry(p.out.state(recordsDir), func(e fs.DirEntry) bool {
		if listed[e.Name()] {
			return true
		}
		if r, err := readRecord(p.out.state(recordsDir+"/"+e.Name()), p.earlier.ledger); err == nil {
			if others++; r.latestKey() == p.manifest.ResultKey && p.stillHolds(ctx, r) {
				candidates = append(candidates, &record{Name: r.Name, Path: r.Path})
			}
		}
		return ctx.Err() == nil
	})
	// Other arguments give a file another name, and it must not count twice.
	seen := map[string]bool{}
	for i := 0; len(candidates) > 0 && i < len(p.list.Inputs); i++ {
		seen[resolved(p.list.input(i).Path)] = true
	}
	slices.SortFunc(candidates, func(a, b *record) int { return inWalkOrder(a.Name, b.Name) })
	for _, r := range candidates {
		if path := resolved(string(r.Path)); r.Path == "" || !seen[path] {
			kept, seen[path] = append(kept, r.Name), true
		}
	}
	return kept, others - len(kept)
}

// stillHolds reports whether the row of an input that is not in this run is true of the file as it is now.
func (p *Plan) stillHolds(ctx context.Context, r *record) bool {
	if p.job.Computed != nil {
		return true
	}
	s, err := p.sources(Input{string(r.Name), string(r.Path)})
	return err == nil && (r.Error != "" || s.untouched(r) || p.sameContents(ctx, s, r))
}

// inWalkOrder compares names as a walk of their folder meets them.
func inWalkOrder(a, b rawName) int {
	return slices.Compare(strings.Split(string(a), "/"), strings.Split(string(b), "/"))
}
