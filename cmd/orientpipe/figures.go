package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/figures"
)

const maxTrials = 100_000

func init() { register(newFigures) }

func newFigures() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "figures [NAME...] -o DIR",
		Short: "Repeat the experiments of the two papers",
		Long: `Compute the papers' figures, and check their claims. Each figure is saved as PNG and SVG,
with its numbers as CSV. claims.csv and report.html set the claims beside the measurements.

A NAME is a figure, or a paper for all of its figures. With none, all are made.
`,
		Example: `  orientpipe figures -o figures
  orientpipe figures cbp-6 cbp-7 --trials 500 -o figures`,
	}
	for _, p := range figures.Papers() {
		cmd.Long += "\n  " + p.Name
		cmd.ValidArgs = append(cmd.ValidArgs, p.Name)
		for _, f := range p.Figures {
			cmd.Long += fmt.Sprintf("\n    %-19s %s", f.Name, f.Title)
			cmd.ValidArgs = append(cmd.ValidArgs, f.Name)
		}
	}
	var o batch.Options
	var trials int
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.Out, "output", "o", "", "write the figures to the folder `DIR` (required)")
	flags.IntVar(&trials, "trials", 0, "average over `N` random trials; the cbp paper has 500 (default: each figure's own, 100 for cbp)")
	addWorkersFlag(flags, &o.Workers)
	flags.BoolVar(&o.Force, "force", false, "redo what is done, and replace files that were edited")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case o.Out == "":
			return batch.Usagef("name the output folder with -o, as in: orientpipe figures -o figures")
		case flags.Changed("trials") && (trials < 1 || trials > maxTrials):
			return batch.Usagef("--trials must be from 1 to %d, not %d", maxTrials, trials)
		}
		if err := checkWorkers(flags, o.Workers); err != nil {
			return err
		}
		job, inputs, err := figures.NewJob(args, trials, o.Out)
		if err != nil {
			return err
		}
		o.Args, o.Version, o.Log = inputs, version(), cmd.ErrOrStderr()
		o.CommandLine = append([]string{"orientpipe"}, os.Args[1:]...)
		o.Repeat = strings.Join(slices.Concat([]string{"orientpipe figures"}, args, []string{"-o out"}), " ")
		if trials > 0 {
			o.Repeat += fmt.Sprint(" --trials ", trials)
		}
		plan, err := batch.NewPlan(cmd.Context(), figures.Command, job, o)
		if err != nil {
			return err
		}
		return plan.Run(cmd.Context())
	}
	return cmd
}
