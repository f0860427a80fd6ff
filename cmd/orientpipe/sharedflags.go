package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The flags that map and volume share.
const (
	groupsUsage = "compare the groups in this CSV `FILE` of file,group and perhaps replicate, in place of the folders"
	selectUsage = "which planes to read, by `AXES` such as series=2,c=actin,z=3-9,t=1; see 'orientpipe info'"
	planeUsage  = "the `PLANE` to read from colour images"
)

var planeNames = []string{"luma", "red", "green", "blue"}

// completer returns the function that tells shells a flag's choices.
func completer(cmd *cobra.Command) func(name string, choices []string) {
	return func(name string, choices []string) {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	}
}

// choiceFlags returns the function that adds a flag with some names to choose from, the default first.
func choiceFlags(flags *pflag.FlagSet, complete func(name string, choices []string)) func(setting *string, name, usage string, names ...string) {
	return func(setting *string, name, usage string, names ...string) {
		flags.StringVar(setting, name, names[0], usage+": "+strings.Join(names, ", "))
		complete(name, names)
	}
}

func outputHelp(names, summaries []string) string {
	help := "Outputs:"
	for i, name := range names {
		help += fmt.Sprintf("\n  %-11s %s", name, summaries[i])
	}
	return help
}
