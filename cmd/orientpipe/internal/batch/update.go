package batch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// handle brings one input's outputs and record up to date. Its error stops the whole run.
func (r *run) handle(ctx context.Context, i int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	e := r.list.Inputs[i]
	t := &Task{Input: r.list.input(i), Pool: r.pool, run: r, place: i, staged: staging{space: r.space}, weight: e.weight()}
	t.record = r.record(t.Name)
	defer func() {
		t.staged.discard()
		if r.summaries[i] = t.record.summary(); r.divided() { // another shard may write the record later
			r.summaries[i] = t.signature
		}
	}()
	// The sources are seen before they are read, so a change during the work shows next time.
	s, failure := r.sources(t.Input)
	if t.signature = signature(s.fingerprints); e.Problem != "" {
		failure = errors.New(e.Problem)
	}
	if failure == nil && r.satisfies(t.record) && (s.untouched(t.record) || r.sameContents(ctx, s, t.record)) {
		r.skipped.Add(1)
		r.progress.total.Add(-t.weight)
		return r.confirm(t, s)
	}
	defer t.Progress(1)
	if failure == nil {
		failure = r.remake(ctx, t, s)
		t.finishJoining(failure == nil)
	}
	switch {
	case failure == nil:
		if t.record.Partial {
			r.failed.Add(1)
		}
		return nil
	case errors.Is(failure, ErrPending):
		return r.withdraw()
	case ctx.Err() != nil:
		return ctx.Err()
	case diskFull(failure):
		return failure
	}
	t.Fail(failure)
	r.failed.Add(1)
	if t.record.Error, t.record.ErrorKey = t.Message(failure), r.manifest.ResultKey; t.record.Key == "" {
		t.record.Path = location(t.Path)
	}
	return cmp.Or(r.withdraw(), r.space.writeRecord(t.record))
}

// confirm notes where an input that is up to date now lies, and that any later failure is over.
func (r *run) confirm(t *Task, s sources) error {
	rec := t.record
	if rec.Error != "" {
		if err := r.withdraw(); err != nil {
			return err
		}
	} else if s.untouched(rec) && rec.Path == location(t.Path) {
		return nil
	}
	for i := range s.fingerprints {
		s.fingerprints[i].Content = rec.Sources[i].Content
	}
	rec.Path, rec.Sources, rec.Error, rec.ErrorKey = location(t.Path), s.fingerprints, "", ""
	return r.space.writeRecord(rec)
}

// remake processes an input, and then writes its record and moves its outputs into place, in that order.
func (r *run) remake(ctx context.Context, t *Task, s sources) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var contents sync.WaitGroup
	contents.Go(func() { r.readContents(reading, s) })
	result, err := t.process(ctx)
	files, writing := t.staged.close()
	if err = cmp.Or(writing, err); err == nil && t.partial.Load() {
		err = ctx.Err() // its pages may have failed only because of that
	}
	if err != nil {
		stop()
	}
	if contents.Wait(); err != nil {
		return err
	}
	rec := &record{
		Name: rawName(t.Name), Path: location(t.Path), Sources: s.fingerprints, Key: r.manifest.ResultKey,
		Result: result, Partial: t.partial.Load(), NoReport: t.noReport.Load(), Lost: t.record.Lost,
	}
	if files, err = r.place(t, files, rec); err != nil {
		return err
	}
	if err := r.withdraw(); err != nil {
		return err
	}
	if err := r.space.writeRecord(rec); err != nil {
		return err
	}
	t.record = rec
	if note := r.out.earlierNote(rec); note != "" {
		t.Notef("%s", note)
	}
	return t.staged.publish(files)
}

// place lists in rec the new files and the earlier ones that stay. It returns those to publish.
func (r *run) place(t *Task, files []*File, rec *record) (publish []*File, err error) {
	rule := placing{force: r.opts.Force, lost: t.record.Lost, used: r.earlier.used}
	slices.SortFunc(files, func(a, b *File) int { return cmp.Compare(a.name, b.name) })
	proofs := map[string]*output{}
	for i, o := range t.record.Outputs {
		proofs[o.Suffix] = &t.record.Outputs[i]
	}
	for _, f := range files {
		suffix, path := f.suffix, r.out.path(f.name)
		old := cmp.Or(proofs[suffix], r.earlier.ledger.Files.find(f.name))
		if f.incomplete && !r.opts.Force && old != nil && !old.Incomplete && old.condition(path) == intact {
			continue
		}
		if r.reads(f.name) {
			return nil, writeError(f.name, errors.New("this run reads from that place; choose another folder with -o"))
		}
		keep, err := rule.check(path, f, old)
		if err := cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
			return nil, writeError(f.name, err)
		}
		delete(proofs, suffix)
		if keep {
			t.Notef("keeping your changes to %s", f.name)
			rec.Outputs = append(rec.Outputs, output{Suffix: suffix, fingerprint: old.fingerprint})
		} else {
			rec.Outputs, publish = append(rec.Outputs, proof(suffix, path, f)), append(publish, f)
		}
	}
	for _, o := range t.record.Outputs {
		switch path := r.out.path(OutputName(t.Name, o.Suffix)); {
		case proofs[o.Suffix] == nil || !exists(path):
		case o.onlyForThePage() && o.condition(path) != changed:
			if err := cmp.Or(r.withdraw(), remove(path)); err != nil {
				return nil, err
			}
		default:
			o.Earlier = true
			rec.Outputs = append(rec.Outputs, o)
		}
	}
	return publish, nil
}
