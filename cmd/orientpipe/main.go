// Orientpipe measures local orientation in images, and finds events in signals between their samples.
// Run it without arguments for a list of commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(execute(ctx))
}

// execute runs the command line and returns the exit status.
func execute(ctx context.Context) int {
	root, started := newRoot()
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "orientpipe: interrupted; run the same command to carry on")
		return exitInterrupted
	}
	fmt.Fprintln(os.Stderr, "orientpipe:", err)
	if _, wrong := errors.AsType[batch.UsageError](err); wrong || !*started {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}
