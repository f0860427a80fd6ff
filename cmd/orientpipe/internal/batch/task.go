package batch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/pipeline"
)

// Task is the work on one input. Its methods are safe for concurrent use.
type Task struct {
	Input
	// Pool is shared by all inputs.
	Pool *schedule.Pool

	run *run
	// place is the input's in the list.
	place int
	// record is the input's latest.
	record   *record
	staged   staging
	weight   int64
	counted  atomic.Int64
	partial  atomic.Bool
	noReport atomic.Bool
	// signature is that of the sources, and joining the lock on its checkpoints, if it has taken that.
	signature string
	joining   *flock.Flock
}

// Pipeline returns the Pool as the library takes it.
func (t *Task) Pipeline() *pipeline.Pool { return (*pipeline.Pool)(t.Pool) }

// Create starts the output whose name [OutputName] gives. For a file's outputs, the suffix begins with a dot, as in ".hue.png".
func (t *Task) Create(suffix string) (*File, error) {
	return t.staged.create(OutputName(t.Name, suffix), suffix)
}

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

// Had reports whether the input still has an output from an earlier run whose name has this ending.
// Make that again too, so that it does not fall out of date.
func (t *Task) Had(ending string) bool {
	return slices.ContainsFunc(t.record.Outputs, func(o output) bool {
		if !o.hasEnding(ending) {
			return false
		}
		c := o.condition(t.run.out.path(OutputName(t.Name, o.Suffix)))
		return c == intact || c == spoilt
	})
}

// Report tells whether the result should hold what only the report needs, such as a thumbnail: if this run
// wants it, or the input has it already. An input that was told no is redone by a later run that wants the report.
func (t *Task) Report() bool {
	wanted := !t.run.opts.NoReport || t.record.Key != "" && !t.record.NoReport
	t.noReport.Store(!wanted)
	return wanted
}

// Share returns this input's part of a total that is spread evenly over the run's inputs. The first always has some.
func (t *Task) Share(total int) int {
	inputs := len(t.run.list.Inputs)
	before := func(place int) int { return (place*total + inputs - 1) / inputs }
	return before(t.place+1) - before(t.place)
}

// Inputs returns the number of the run's inputs, over all shards.
func (t *Task) Inputs() int { return t.run.Inputs() }

// Message returns err as the text of an error row: one line, without the input's path.
func (t *Task) Message(err error) string {
	line, _, _ := strings.Cut(t.explain(err), "\n")
	return validText(line)
}

func (t *Task) explain(err error) string {
	return strings.TrimPrefix(strings.ReplaceAll(err.Error(), cmp.Or(t.Path, t.Name), t.Name), t.Name+": ")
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
