// Package batch runs one command over many input files. It lists and names the inputs, skips
// those that are done, makes outputs appear whole or not at all, and keeps the records from which
// the tables are written, by a single run or by [Merge] after several shards.
//
// docs/batches.md describes the rules and the output folder.
package batch

import (
	"context"
	"fmt"
	"io"
	"slices"
)

// ReportFile is the name of the report, which a [Command] lists among its ReportFiles.
const ReportFile = "report.html"

// Command is the part of a batch command that does not depend on its flags, and all that [Merge] needs.
type Command struct {
	Name string
	// InputNoun is what the last line of a run counts, if that is not "input".
	InputNoun string
	// Files names what Finish may create, such as summary.csv, and ReportFiles what it may add for the report.
	Files, ReportFiles []string
	// Finish writes the tables and the report. It must use nothing but its Results,
	// so that merged shards give the same bytes as a single run.
	Finish func(ctx context.Context, r *Results) error
}

// files returns what Finish may create.
func (c Command) files(report bool) []string {
	if report {
		return slices.Concat(c.Files, c.ReportFiles)
	}
	return c.Files
}

// Job is a command with its settings.
type Job struct {
	// Settings holds all that changes an output, and nothing else. It is stored in run.json
	// through encoding/json, and inputs are redone when it changes.
	Settings any
	// ResultSettings, if set, is Settings without those that only choose the outputs, and Wants the endings
	// of the outputs that they choose. Inputs are then redone when it changes, or when they lack one of those.
	ResultSettings any
	Wants          []string
	// Computed, if set, says that the arguments are not files but names of things to compute.
	// It returns what else each depends on.
	Computed func(name string) string
	// ReadsPart says that most of a large input may go unread.
	ReadsPart bool
	// Divides says that Process can share one input with other shards, through [Task.Checkpoint].
	Divides bool
	// Noun is what the inputs are called in messages, such as "images".
	Noun string
	// Accepts reports whether a file found in a folder is an input. Files named as arguments always are.
	Accepts func(path string) bool
	// Members, if set, returns the names in a folder that together are one input, or nil if it is an ordinary folder.
	Members func(folder string) []string
	// Auxiliary lists files and folders that the settings name, such as masks and templates.
	// They are never taken as inputs, and never overwritten.
	Auxiliary []string
	// Depends, if set, returns the other files that an input's outputs depend on, such as its mask.
	// The input is redone when they change.
	Depends func(in Input) []string
	// Check, if set, sees the inputs' names before any work is done. Its error is one of usage.
	Check func(names []string) error
	// Process handles one input, and is called from several goroutines at once. Its result is stored
	// through encoding/gob (so exported fields only, and NaN is fine) and comes back in [Each].
	// An error or a panic fails this input alone, and leaves it the outputs that it had.
	Process func(ctx context.Context, t *Task) (result any, err error)
}

// Options are the choices that all batch commands share. None of them changes a result.
type Options struct {
	// Args are the files and folders to process, unless Frozen names a list from [Plan.Freeze].
	Args   []string
	Frozen string
	// Out is the output folder.
	Out string
	// Workers and Memory size the pool; zero means its defaults.
	Workers int
	Memory  int64
	// Shard is the share of the inputs to process; the zero value is all of them.
	Shard    Shard
	NoReport bool
	Force    bool
	// Version and CommandLine are recorded in run.json.
	Version     string
	CommandLine []string
	// Repeat becomes [Results].Command. A frozen list keeps that of its plan.
	Repeat string
	// Log gets the messages and, if it is a terminal, the progress bar.
	Log io.Writer
	// Watch, if set, is given a function that says what fraction of the inputs' bytes is done.
	Watch func(fraction func() float64)
}

// UsageError is a mistake in the command line, as opposed to a failure of the work.
type UsageError struct{ error }

// Usagef returns a [UsageError], formatted as by fmt.Errorf.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Unwrap returns the cause.
func (e UsageError) Unwrap() error { return e.error }
