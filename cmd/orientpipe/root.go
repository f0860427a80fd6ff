package main

import (
	"github.com/spf13/cobra"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/internal/kernel"
)

// subcommands is filled by the init function of each subcommand's file.
var subcommands []func() *cobra.Command

// register adds a subcommand. An error from its RunE gives exit status 1, or 2 if made by batch.Usagef.
func register(build func() *cobra.Command) { subcommands = append(subcommands, build) }

// newRoot returns the command tree, and a flag that is set once cobra has accepted the command line.
func newRoot() (root *cobra.Command, started *bool) {
	root = &cobra.Command{
		Use:   "orientpipe",
		Short: "Measure local orientation in images",
		Long: `orientpipe measures local orientation in images, and finds events in signals
between their samples.

Exit status: 0 all done, 1 some input failed, 2 wrong usage, 130 interrupted.`,
		Example: `  orientpipe map photos -o out
  orientpipe map control treated -o out --save hue,orientation
  orientpipe submit --shards 20 -- map images -o out`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("orientpipe {{.Version}}\n")
	started = new(bool)
	for _, build := range subcommands {
		cmd := build()
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			if err := kernel.CheckVariable(); err != nil {
				return batch.Usagef("%w", err)
			}
			return run(cmd, args)
		}
		root.AddCommand(cmd)
	}
	return root, started
}
