package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/view"
)

func init() { register(newViewCommand) }

func newViewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view INPUT...",
		Short: "See maps live in the browser: try settings, draw regions, and run map",
		Long: `View serves a page to this computer alone, prints its address, and opens it. Ctrl-C ends it.
Maps are computed as you pan, zoom and change the settings. The inputs are never written to.
It takes the flags of map as its first settings.`,
		Example: "  orientpipe view images\n  orientpipe view slide.czi --select c=actin --project max\n  orientpipe view images --port 8765 --no-open",
	}
	config := view.Config{Flags: map[string]string{}, Parse: parseMapFlags, Run: runMap}
	own := pflag.NewFlagSet("view", pflag.ContinueOnError)
	port := own.Uint16("port", 0, "listen on this `PORT` (default: any that is free)")
	noOpen := own.Bool("no-open", false, "do not open the browser")
	own.StringVarP(&config.Out, "output", "o", "orientpipe-results", "save regions and results to the folder `DIR`, when asked to")
	own.StringVar(&config.VoxelSize, "voxel-size", "", "for the 3-D view, "+voxelSizeUsage)
	addWorkersFlag(own, &config.Workers)
	cmd.Flags().SortFlags = false
	cmd.Flags().AddFlagSet(own)
	addMapFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return batch.Usagef("name at least one file or folder, as in: orientpipe view images")
		}
		if err := checkWorkers(own, config.Workers); err != nil {
			return err
		}
		cmd.Flags().Visit(func(f *pflag.Flag) {
			if list, isList := f.Value.(pflag.SliceValue); isList {
				config.Flags[f.Name] = strings.Join(list.GetSlice(), ",")
			} else if own.Lookup(f.Name) == nil {
				config.Flags[f.Name] = f.Value.String()
			}
		})
		home, err := os.UserConfigDir()
		if err != nil {
			return fmt.Errorf("there is no folder to keep drawn regions in: %w", err)
		}
		config.Args, config.Log, config.Drafts = args, cmd.ErrOrStderr(), filepath.Join(home, "orientpipe", "drafts")
		return serve(cmd, config, *port, !*noOpen)
	}
	return cmd
}

func serve(cmd *cobra.Command, config view.Config, port uint16, open bool) error {
	if config.Workers > 0 && config.Workers < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(config.Workers)
	}
	collectGarbageEarly()
	viewer, err := view.New(cmd.Context(), config)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return fmt.Errorf("--port: %w", err)
	}
	address := fmt.Sprint("http://", listener.Addr(), viewer.Path())
	fmt.Fprintln(cmd.OutOrStdout(), address)
	fmt.Fprintln(config.Log, "Open that address in a browser on this computer. Ctrl-C ends the viewer.")
	if browser.Stdout = config.Log; open {
		go browser.OpenURL(address) //nolint:errcheck // the address has been printed
	}
	server := &http.Server{Handler: viewer, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(cmd.Context(), func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	viewer.Close()
	return nil
}

func parseMapFlags(flags []string) (maps.Settings, error) {
	set := pflag.NewFlagSet("map", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	settings := addMapFlagsTo(set, func(string, []string) {}) // cobra would keep every completion for ever
	if err := set.Parse(flags); err != nil {
		return maps.Settings{}, err
	}
	return settings()
}

// runMap runs `orientpipe map` with those words, in this process.
func runMap(ctx context.Context, words []string, log io.Writer, watch func(func() float64)) error {
	in := batchCommand{maps.NewCommand(log), newMap}.instance()
	in.opts.Watch, in.opts.CommandLine = watch, append([]string{"orientpipe", in.Name}, words...)
	in.cmd.SetContext(ctx)
	in.cmd.SetErr(log)
	if err := in.cmd.ParseFlags(words); err != nil {
		return err
	}
	args := slices.Clone(in.cmd.Flags().Args())
	plan, err := in.plan(in.cmd, args, in.spelled(words))
	if err != nil {
		return err
	}
	return plan.Run(ctx)
}
