package main

import (
	"github.com/spf13/cobra"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

func init() { register(newMergeCommand) }

func newMergeCommand() *cobra.Command {
	var noReport, force bool
	cmd := &cobra.Command{
		Use:   "merge DIR",
		Short: "Join the shards of one run",
		Long: `Merge writes the tables and the report of a run that was split with --shard.
They are the same, byte for byte, as those of a single run. It needs only the
output folder, and names the shards that are missing or that do not fit.`,
		Example: `  orientpipe map images -o out --shard 1/2
  orientpipe map images -o out --shard 2/2
  orientpipe merge out`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return batch.Usagef("name the one output folder to merge, as in: orientpipe merge out")
			}
			var commands []batch.Command
			for _, b := range batchCommands {
				commands = append(commands, b.Command)
			}
			return batch.Merge(cmd.Context(), commands, args[0], noReport, force, cmd.ErrOrStderr())
		},
	}
	cmd.Flags().BoolVar(&noReport, "no-report", false, "skip report.html")
	cmd.Flags().BoolVar(&force, "force", false, "replace tables that were changed after orientpipe wrote them")
	return cmd
}
