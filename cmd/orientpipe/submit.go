package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/slurm"
)

func init() { register(newSubmitCommand) }

type submitFlags struct {
	shards, cpus, maxRunning int
	dryRun                   bool
	// sbatch holds the words before -- that are not submit's own.
	sbatch []string
}

func newSubmitCommand() *cobra.Command {
	var f submitFlags
	cmd := &cobra.Command{
		Use:   "submit --shards N [flags] [SBATCH OPTIONS] -- COMMAND ...",
		Short: "Run map, bias or spikes as a Slurm job array",
		Long: `Submit freezes the list of inputs, and queues a job array with a task for each
shard, and a job that merges them. Submitting again queues only the shards
that have work left.

Any other option before -- goes to sbatch, for both jobs. With sbatch's --wait,
submit returns when the merge has run. The logs are in DIR/.orientpipe/jobs.`,
		Example: `  orientpipe submit --shards 20 --cpus 4 -- map images -o out
  orientpipe submit --shards 20 --partition=short --time=30 --mem=8G -- map images -o out
  orientpipe submit --shards 20 --dry-run -- spikes traces -o out --template gauss:s=2`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&f.shards, "shards", 0, "split the inputs into `N` tasks (required)")
	flags.IntVar(&f.cpus, "cpus", 0, "give each task `C` cores (default: the command's --workers, or 1)")
	flags.IntVar(&f.maxRunning, "max-running", 0, "run at most `N` tasks of an array at a time")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the scripts; write and submit nothing")
	return cmd
}

func (f *submitFlags) run(cmd *cobra.Command, args []string) error {
	command, err := f.parse(cmd.Flags(), args)
	if help, _ := cmd.Flags().GetBool("help"); help { // cobra defines it
		return cmd.Help()
	}
	if err := cmp.Or(err, f.check(command)); err != nil {
		return batch.Usagef("%w", err)
	}
	in, err := parseBatchCommand(command)
	if err != nil {
		return batch.Usagef("%w", err)
	}
	in.opts.Shard = batch.Shard{Index: 1, Count: f.shards}
	inputs := in.cmd.Flags().Args()
	flags := in.spelled(command)
	plan, err := in.plan(cmd, inputs, flags)
	if err != nil {
		return err
	}
	jobs := slurm.Batch{
		Command: in.Name, Out: plan.Out(), LogDir: plan.JobDir(), Shards: f.shards,
		CPUs: cmp.Or(f.cpus, in.opts.Workers, 1), MaxRunning: f.maxRunning, Options: f.sbatch,
	}
	// The inputs reach the jobs through the frozen list alone.
	for _, flag := range append(flags, spelledFlag{frozenFlag, plan.FrozenPath()}) {
		jobs.Flags = append(jobs.Flags, flag.String())
	}
	if jobs.Program, err = os.Executable(); err != nil {
		return err
	}
	if jobs.Dir, err = os.Getwd(); err != nil {
		return err
	}
	if jobs.Todo, err = plan.Unfinished(cmd.Context()); err != nil {
		return err
	}
	if f.dryRun {
		jobs.Show(cmd.OutOrStdout())
		return nil
	}
	if err := slurm.Check(); err != nil {
		return err
	}
	if err := plan.Freeze(jobs.Todo); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "inputs: %d, shards with work left: %d of %d, logs: %s\n",
		plan.Inputs(), len(jobs.Todo), f.shards, plan.JobDir())
	return jobs.Submit(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
}

// parse sorts the words before -- into submit's flags and sbatch's options, and returns those after it.
func (f *submitFlags) parse(flags *pflag.FlagSet, args []string) (command []string, err error) {
	if i := slices.Index(args, "--"); i >= 0 {
		args, command = args[:i], args[i+1:]
	}
	var own []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		name, long := strings.CutPrefix(name, "--")
		switch flag := flags.Lookup(name); {
		case args[i] == "-h", long && flag != nil && (hasValue || flag.NoOptDefVal != "" || i == len(args)-1):
			own = append(own, args[i])
		case long && flag != nil:
			own = append(own, args[i], args[i+1])
			i++
		default:
			f.sbatch = append(f.sbatch, args[i])
		}
	}
	return command, flags.Parse(own)
}

func (f *submitFlags) check(command []string) (err error) {
	switch {
	case len(command) == 0:
		return errors.New("put the command after --, as in: orientpipe submit --shards 8 -- map images -o out")
	case f.shards < 1 || f.shards > slurm.MaxShards:
		return fmt.Errorf("give --shards a number from 1 to %d: by default, Slurm holds 10,000 jobs and tasks in all (MaxJobCount)", slurm.MaxShards)
	case f.cpus < 0 || f.cpus > maxWorkers:
		return fmt.Errorf("--cpus must be from 1 to %d, not %d", maxWorkers, f.cpus)
	case f.maxRunning < 0:
		return fmt.Errorf("--max-running cannot be %d", f.maxRunning)
	}
	f.sbatch, err = slurm.ParseOptions(f.sbatch)
	return err
}

// parseBatchCommand reads a command line such as "map images -o out".
func parseBatchCommand(words []string) (in *batchInstance, err error) {
	if len(words) > 1 && words[0] == "orientpipe" {
		words = words[1:]
	}
	var names []string
	for _, b := range batchCommands {
		if names = append(names, b.Name); b.Name == words[0] {
			in = b.instance()
		}
	}
	if in == nil {
		return nil, fmt.Errorf("%q cannot be submitted; the commands that can are %s", words[0], strings.Join(names, ", "))
	}
	if err := in.cmd.Flags().Parse(words[1:]); err != nil {
		return nil, err
	}
	if in.cmd.Flags().Changed("shard") {
		return nil, errors.New("leave out --shard: submit gives each task its own")
	}
	return in, nil
}
