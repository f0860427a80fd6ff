package batch

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/pipeline"
)

// Task is the work on one input. Its methods are safe for concurrent use.
type Task struct {
	Input
	// Pool is shared by all inputs.
	Pool *schedule.Pool

	run      *run
	staged   staging
	weight   int64
	counted  atomic.Int64
	partial  atomic.Bool
	noReport atomic.Bool
}

// Pipeline returns the Pool as the library takes it.
func (t *Task) Pipeline() *pipeline.Pool { return (*pipeline.Pool)(t.Pool) }

// Create starts the output Name+suffix. The suffix begins with a dot, as in ".hue.png".
func (t *Task) Create(suffix string) (*File, error) { return t.staged.create(t.Name + suffix) }

// WriteFile creates an output, has write fill it, and closes it. If write fails, the output is dropped.
func (t *Task) WriteFile(suffix string, write func(w io.Writer) error) error {
	return fill(t.Create, suffix, write)
}

// Progress says what fraction of this input is done, from 0 to 1. It is cheap, and optional.
func (t *Task) Progress(fraction float64) {
	if fraction >= 0 {
		done := int64(min(fraction, 1) * float64(t.weight))
		t.run.progress.done.Add(done - t.counted.Swap(done))
	}
}

// Fail reports that a part of the input, such as a page, has failed, and that the result has an error
// row for it. The result and outputs are kept, but the input counts as failed and is tried again next time.
func (t *Task) Fail(err error) {
	t.partial.Store(true)
	t.run.log.printf("%s: %s", t.Name, t.explain(err))
}

// Notef prints a message about this input.
func (t *Task) Notef(format string, args ...any) {
	t.run.log.printf("%s: %s", t.Name, fmt.Sprintf(format, args...))
}

// Report tells whether the result should hold what only the report needs, such as a thumbnail.
// An input that was told no is redone by a later run that wants the report.
func (t *Task) Report() bool {
	t.noReport.Store(t.run.opts.NoReport)
	return !t.run.opts.NoReport
}

// Message returns err as the text of an error row: one line, without the input's path.
func (t *Task) Message(err error) string {
	line, _, _ := strings.Cut(t.explain(err), "\n")
	return validText(line)
}

func (t *Task) explain(err error) string {
	return strings.TrimPrefix(strings.ReplaceAll(err.Error(), t.Path, t.Name), t.Name+": ")
}

// produce runs the command on the input and fills in rec. It returns the files to publish.
func (t *Task) produce(ctx context.Context, rec *record) ([]*File, error) {
	result, err := t.process(ctx)
	files, writing := t.staged.close()
	if writing != nil {
		return nil, writing
	}
	if err != nil {
		return nil, err
	}
	var outputs []output
	for _, f := range files {
		info, err := os.Stat(f.temp)
		if err == nil {
			err = t.run.makeRoom(f.name)
		}
		if err != nil {
			return nil, writeError(f.name, err)
		}
		outputs = append(outputs, output{f.name[len(t.Name):], info.Size()})
	}
	rec.Outputs, rec.Result, rec.Partial, rec.NoReport = outputs, result, t.partial.Load(), t.noReport.Load()
	return files, nil
}

// process returns the command's result, encoded.
func (t *Task) process(ctx context.Context) (encoded []byte, err error) {
	defer fault.Recover(&err)
	result, err := t.run.job.Process(ctx, t)
	if err != nil || result == nil {
		return nil, err
	}
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(result); err != nil {
		return nil, fmt.Errorf("internal error: %w", err)
	}
	return b.Bytes(), nil
}

// makeRoom prepares an output's place. The input's earlier outputs are gone by now, so a file there
// is the user's, another input's, or ours from a run whose records are lost; only the last is replaced.
func (r *run) makeRoom(name string) error {
	if r.reads(name) {
		return errors.New("this run reads from that place; choose another folder with -o")
	}
	path := r.out.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case r.manifest.SharedFolder || !info.Mode().IsRegular() || info.ModTime().After(r.started):
		return errors.New("a file of that name is in the way; move it, or choose another folder with -o")
	}
	return os.Remove(path)
}
