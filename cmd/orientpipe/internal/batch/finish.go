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
	// Inputs counts all inputs, and Failed those that failed in whole or in part.
	Inputs, Failed int
	// Report tells whether to write the report.
	Report bool

	files  []string
	run    receipt
	staged staging
}

// Record is what became of one input: a Result, or the Error that says why there is none.
type Record[R any] struct {
	Name   string
	Error  string
	Result R
}

// Settings decodes the run's [Job].Settings into v.
func (r *Results) Settings(v any) error { return json.Unmarshal(r.run.Settings, v) }

// Create starts one of the command's Files. They all appear when Finish has succeeded.
func (r *Results) Create(name string) (*File, error) {
	if !slices.Contains(r.files, name) {
		return nil, fmt.Errorf("internal error: %s is not among the command's files", name)
	}
	return r.staged.create(name)
}

// WriteFile creates one of the command's Files, has write fill it, and closes it.
func (r *Results) WriteFile(name string, write func(w io.Writer) error) error {
	return fill(r.Create, name, write)
}

// Open reads back an output of one of the inputs, given as its Name and suffix.
func (r *Results) Open(name string) (io.ReadCloser, error) { return os.Open(r.staged.space.path(name)) }

// Each visits the records in input order, holding one in memory at a time. It may be called again.
// R is the type that Process returned, or a struct with just the fields that are needed.
func Each[R any](ctx context.Context, r *Results, visit func(Record[R]) error) error {
	key := r.run.key()
	for _, name := range r.run.Inputs {
		if err := ctx.Err(); err != nil {
			return err
		}
		stored, err := r.staged.space.record(string(name))
		if err != nil || stored.Key != key {
			return fmt.Errorf("the record of %s is missing or is from another run; run the command again", name)
		}
		rec := Record[R]{Name: string(name), Error: stored.Error}
		if len(stored.Result) > 0 {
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

// finish writes the tables of a run, given as one receipt for all its inputs.
func finish(ctx context.Context, cmd Command, space *workspace, all receipt, repeat string) error {
	r := &Results{
		Version: all.Version, Command: repeat, Inputs: len(all.Inputs), Failed: all.Failed, Report: !all.NoReport,
		files: cmd.Files, run: all, staged: staging{space: space},
	}
	defer r.staged.discard()
	err := cmd.Finish(ctx, r)
	files, writing := r.staged.close()
	if err := cmp.Or(writing, err); err != nil {
		return err
	}
	return r.staged.publish(files)
}
