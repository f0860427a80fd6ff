package batch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
)

// Results is what a command's Finish works from. It leaves out the time, the output folder and all
// else that differs between a single run and merged shards.
type Results struct {
	// Version is that of the orientpipe that processed the inputs.
	Version string
	// Command is a shell command that repeats the run into "DIR", without the flags that change no result.
	Command string
	// Format is the format version of the records.
	Format int
	// Inputs counts the inputs that the tables cover.
	Inputs int
	// Folders are the names of the folders that were given as arguments.
	Folders []string
	// Report tells whether to write the report.
	Report bool

	files  []string
	run    receipt
	ledger *ledger
	staged staging
}

// Record is what became of one input: a Result, or the Error that says why there is none.
type Record[R any] struct {
	Name   string
	Error  string
	Result R
	// Earlier names the outputs that are left from an earlier run, or is empty. An Error ends with it.
	Earlier string

	out     folder
	outputs outputs
}

// Has reports whether the result has the output with that suffix, and it is fit to be shown.
func (r Record[R]) Has(suffix string) bool {
	o := r.outputs.find(suffix)
	return o != nil && !o.Earlier && o.condition(r.out.path(OutputName(r.Name, suffix))) == intact
}

// Settings decodes the run's [Job].Settings into v.
func (r *Results) Settings(v any) error { return json.Unmarshal(r.run.Settings, v) }

// Names returns those of the inputs, in order.
func (r *Results) Names() []string { return names(r.run.Inputs) }

// Create starts one of the command's Files. They all appear when Finish has succeeded.
func (r *Results) Create(name string) (*File, error) {
	if !slices.Contains(r.files, name) {
		return nil, fmt.Errorf("internal error: %s is not among the command's files", name)
	}
	return r.staged.create(name, name)
}

// WriteFile creates one of the command's Files, has write fill it, and closes it.
func (r *Results) WriteFile(name string, write func(w io.Writer) error) error {
	return fill(r.Create, name, write)
}

// Open reads back an output of one of the inputs, by its [OutputName].
func (r *Results) Open(name string) (io.ReadCloser, error) { return os.Open(r.staged.space.path(name)) }

// Each visits the records in input order, holding one in memory at a time. It may be called again.
// R is the type that Process returned, or a struct with just the fields that are needed.
func Each[R any](ctx context.Context, r *Results, visit func(Record[R]) error) error {
	out := r.staged.space.folder
	for _, name := range r.run.Inputs {
		if err := ctx.Err(); err != nil {
			return err
		}
		stored := out.record(string(name), r.ledger)
		if stored.latestKey() != r.run.ResultKey {
			return fmt.Errorf("the record of %s is missing or is from another run; run the command again", name)
		}
		rec := Record[R]{Name: string(name), Error: stored.Error, Earlier: out.earlierNote(stored), out: out, outputs: stored.Outputs}
		if rec.Error != "" && rec.Earlier != "" {
			rec.Error += "; " + rec.Earlier
		}
		if rec.Error == "" && len(stored.Result) > 0 {
			if err := gob.NewDecoder(bytes.NewReader(stored.Result)).Decode(&rec.Result); err != nil {
				return fmt.Errorf("the record of %s cannot be read (%w); run the command again with --force", name, err)
			}
		}
		if err := visit(rec); err != nil {
			return err
		}
	}
	return nil
}

// finishing is the last step of a single run, and all of a merge.
type finishing struct {
	cmd   Command
	space *workspace
	history
	force bool
	log   *console
}

// finish writes the tables of the run that m describes, given as one receipt for all its inputs.
func (f finishing) finish(ctx context.Context, all receipt, m *manifest) error {
	if len(all.Earlier) > 0 { // they have no place in this run's order
		all.Inputs = slices.SortedFunc(slices.Values(slices.Concat(all.Inputs, all.Earlier)), inWalkOrder)
	}
	r := &Results{
		Version: all.Version, Command: m.Repeat, Format: m.Format, Inputs: len(all.Inputs), Folders: names(m.Folders), Report: !all.NoReport,
		files: f.cmd.files(!all.NoReport), run: all, ledger: f.ledger, staged: staging{space: f.space},
	}
	defer r.staged.discard()
	err := f.cmd.Finish(ctx, r)
	files, writing := r.staged.close()
	if err := cmp.Or(writing, err); err != nil {
		return err
	}
	if files, err = f.place(files); err != nil {
		return err
	}
	return r.staged.publish(files)
}

// place lists the new files in the ledger, and removes those of ours that they make wrong. It returns those to publish.
func (f finishing) place(files []*File) (publish []*File, err error) {
	rule := placing{force: f.force, lost: f.ledger.FilesLost, used: f.used}
	next, others, differs := *f.ledger, f.cmd.files(true), false
	next.Files = nil
	slices.SortFunc(files, func(a, b *File) int { return cmp.Compare(a.name, b.name) })
	for _, file := range files {
		old, path := f.ledger.Files.find(file.name), f.space.path(file.name)
		keep, err := rule.check(path, file, old)
		if err != nil {
			return nil, writeError(file.name, err)
		}
		same := old != nil && old.Content == file.written.Content
		others, differs = slices.DeleteFunc(others, func(name string) bool { return name == file.name }), differs || old != nil && !same
		if keep {
			f.log.printf("keeping your changes to %s", file.name)
		}
		if keep || same && old.condition(path) == intact {
			next.Files = append(next.Files, *old)
		} else {
			next.Files, publish = append(next.Files, proof(file.name, path, file)), append(publish, file)
		}
	}
	if differs {
		if err := f.space.removeOwn(f.ledger, others); err != nil {
			return nil, err
		}
	}
	for _, o := range f.ledger.Files {
		if next.Files.find(o.Suffix) == nil && exists(f.space.path(o.Suffix)) {
			next.Files = append(next.Files, o)
		}
	}
	next.FilesLost = next.FilesLost && slices.ContainsFunc(others, func(name string) bool { return exists(f.space.path(name)) })
	return publish, f.space.writeLedger(&next)
}
