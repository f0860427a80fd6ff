package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/internal/schedule"
)

const (
	maxWorkers = 4096
	minMemory  = 1_000_000
	frozenFlag = "frozen-inputs"
)

// jobFunc turns a command's parsed flags into a job. Any error is a usage error.
type jobFunc func() (batch.Job, error)

// batchCommand is a subcommand that processes inputs into an output folder, and that merge and submit know.
type batchCommand struct {
	batch.Command
	build func() (*cobra.Command, jobFunc)
}

var batchCommands []batchCommand

// registerBatch adds a batch command. build returns it with its help and its own flags, but no Args or RunE.
func registerBatch(c batch.Command, build func() (*cobra.Command, jobFunc)) {
	b := batchCommand{c, build}
	batchCommands = append(batchCommands, b)
	register(func() *cobra.Command { return b.instance().cmd })
}

// batchInstance is a batch command with the variables that its flags fill.
type batchInstance struct {
	batch.Command
	cmd  *cobra.Command
	job  jobFunc
	opts batch.Options
	// shared holds the flags that fill opts.
	shared *pflag.FlagSet
}

func (b batchCommand) instance() *batchInstance {
	in := &batchInstance{Command: b.Command}
	in.cmd, in.job = b.build()
	in.opts.Memory = schedule.DefaultMemory
	flags := pflag.NewFlagSet(in.Name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringVarP(&in.opts.Out, "output", "o", "", "write the results to the folder `DIR` (required)")
	addWorkersFlag(flags, &in.opts.Workers)
	flags.Var((*byteSize)(&in.opts.Memory), "memory", "budget for images in flight, such as 512MiB or 8G")
	flags.Var(&in.opts.Shard, "shard", "do only this share of the inputs; join the shares with 'orientpipe merge'")
	flags.BoolVar(&in.opts.NoReport, "no-report", false, "skip report.html")
	flags.BoolVar(&in.opts.Force, "force", false, "redo what is done, and replace outputs that were edited or are of another dataset")
	flags.StringVar(&in.opts.Frozen, frozenFlag, "", "take the inputs from a list that submit wrote")
	flags.Lookup(frozenFlag).Hidden = true
	in.shared = flags
	in.cmd.Flags().SortFlags = false
	in.cmd.Flags().AddFlagSet(flags)
	_ = in.cmd.MarkFlagDirname("output") // fails only for an unknown flag
	in.cmd.Args = cobra.ArbitraryArgs
	in.cmd.RunE = in.run
	return in
}

func addWorkersFlag(flags *pflag.FlagSet, workers *int) {
	flags.IntVar(workers, "workers", 0, "use `N` cores; never changes a result (default: all that are allowed)")
}

func checkWorkers(flags *pflag.FlagSet, workers int) error {
	if flags.Changed("workers") && (workers < 1 || workers > maxWorkers) {
		return batch.Usagef("--workers must be from 1 to %d, not %d", maxWorkers, workers)
	}
	return nil
}

func (in *batchInstance) run(cmd *cobra.Command, args []string) error {
	if n := in.opts.Workers; n > 0 && n < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(n) // loaders decode too, and must stay within the cores given
	}
	if cmd.Flags().Changed("memory") {
		const program = 32 << 20                                                   // what the process takes with nothing in flight
		debug.SetMemoryLimit(min(in.opts.Memory, math.MaxInt64-program) + program) // or garbage would take as much again
	}
	plan, err := in.plan(cmd, args, in.spelled(os.Args[1:]))
	if err != nil {
		return err
	}
	return plan.Run(cmd.Context())
}

// plan checks the flags and lists the inputs, on behalf of the running command.
func (in *batchInstance) plan(running *cobra.Command, args []string, flags []spelledFlag) (*batch.Plan, error) {
	opts := in.opts
	switch {
	case len(args) == 0 && opts.Frozen == "":
		return nil, batch.Usagef("name at least one input file or folder, as in: orientpipe %s data -o out", in.Name)
	case opts.Out == "":
		return nil, batch.Usagef("name the output folder with -o, as in: orientpipe %s data -o out", in.Name)
	}
	if err := checkWorkers(in.cmd.Flags(), opts.Workers); err != nil {
		return nil, err
	}
	job, err := in.job()
	if err != nil {
		return nil, batch.Usagef("%w", err)
	}
	opts.Args, opts.Version, opts.Log = args, version(), running.ErrOrStderr()
	if opts.CommandLine == nil {
		opts.CommandLine = append([]string{"orientpipe"}, os.Args[1:]...)
	}
	opts.Repeat = in.repeat(args, flags)
	return batch.NewPlan(running.Context(), in.Command, job, opts)
}

// spelledFlag is a flag with its value as it was typed, which pflag does not keep.
type spelledFlag struct{ name, value string }

func (f spelledFlag) String() string { return "--" + f.name + "=" + f.value }

// spelled returns the flags in a command line that has already been parsed without error.
func (in *batchInstance) spelled(words []string) (flags []spelledFlag) {
	_ = in.cmd.Flags().ParseAll(words, func(flag *pflag.Flag, value string) error {
		flags = append(flags, spelledFlag{flag.Name, value})
		return nil
	})
	return flags
}

// repeat returns the command line without what differs between a single run, a shard and a submission.
func (in *batchInstance) repeat(args []string, flags []spelledFlag) string {
	words := []string{"orientpipe", in.Name}
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			arg = "./" + arg
		}
		words = append(words, arg)
	}
	words = append(words, "-o", "DIR")
	slices.SortStableFunc(flags, func(a, b spelledFlag) int { return strings.Compare(a.name, b.name) })
	for _, flag := range flags {
		if in.shared.Lookup(flag.name) == nil {
			words = append(words, flag.String())
		}
	}
	return shellescape.QuoteCommand(words)
}

// byteSize is a flag such as 512MiB.
type byteSize int64

func (b *byteSize) String() string { return humanize.IBytes(uint64(*b)) }
func (*byteSize) Type() string     { return "SIZE" }

func (b *byteSize) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 {
		return errors.New("want a size such as 512MiB or 8G")
	}
	if n < minMemory {
		return fmt.Errorf("that is only %s; give a unit, as in 512MiB or 8G", humanize.IBytes(n))
	}
	*b = byteSize(n)
	return nil
}
