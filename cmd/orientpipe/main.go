// Orientpipe measures local orientation in images, and finds events in signals between their samples.
// Run it without arguments for a list of commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	postponeFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(execute(ctx))
}

// postponeFirstCollection lets the heap reach 16 MB rather than 4, so that a small run never starts the collector.
func postponeFirstCollection() {
	const generous = 400
	usual := debug.SetGCPercent(generous)
	runtime.AddCleanup(new([16]int), func(int) {
		if chosen := debug.SetGCPercent(usual); chosen != generous { // by a command, meanwhile
			debug.SetGCPercent(chosen)
		}
	}, 0)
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
