package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/number"
)

func init() { register(newInfoCommand) }

func newInfoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "info FILE...",
		Short: "List a file's series, axes, channels, pixel size and type",
		Long: `Info reads only the headers. The numbers and names that it lists are those that map's --select takes.
A FILE may be a Zarr, or a folder of one DICOM series.`,
		Example: "  orientpipe info scan.czi",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return batch.Usagef("name at least one file, as in: orientpipe info scan.czi")
			}
			failed := 0
			for _, path := range args {
				if err := printInfo(cmd.OutOrStdout(), path); err != nil {
					fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n", batch.OneLine(path), batch.OneLine(err.Error()))
					failed++
				}
			}
			if failed > 0 {
				return fmt.Errorf("%d of %d could not be read", failed, len(args))
			}
			return nil
		},
	}
}

func printInfo(out io.Writer, path string) error {
	file, err := imageio.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s: %s\n", batch.OneLine(path), file.Format)
	for i, s := range file.Series {
		first := file.Pages[s.First]
		fmt.Fprintln(w, strings.TrimSuffix(fmt.Sprintf("  series %d: %s", i+1, batch.OneLine(s.Name)), ": "))
		line := func(name, value string) {
			if value != "" {
				fmt.Fprintf(w, "    %s\t%s\n", name, batch.OneLine(value))
			}
		}
		line("size", fmt.Sprintf("%d x %d pixels", first.Width, first.Height))
		line("type", s.Type)
		line("axes", fmt.Sprintf("c=%d, z=%d, t=%d", s.Channels, s.Slices, s.Times))
		if len(file.Pages) > 1 {
			line("pages", fmt.Sprintf("%d-%d", s.First+1, s.First+s.Count))
		}
		line("channels", channelList(s.ChannelNames))
		line("pixel size", pixelSize(first))
		if s.Spacing.Z > 0 && s.Slices > 1 {
			line("slice step", number.Significant(s.Spacing.Z, 6)+" µm")
		}
		if smallest := s.Levels[len(s.Levels)-1]; len(s.Levels) > 1 {
			line("pyramid", fmt.Sprintf("%d levels, down to %d x %d", len(s.Levels), smallest.X, smallest.Y))
		}
		if first.Orientation != 0 {
			line("orientation", fmt.Sprintf("tag %d, which is applied", first.Orientation))
		}
		line("note", first.Note)
	}
	return w.Flush()
}

func channelList(names []string) string {
	if cmp.Or(names...) == "" {
		return ""
	}
	var list []string
	for i, name := range names {
		list = append(list, fmt.Sprint(i+1, " ", cmp.Or(name, "(no name)")))
	}
	return strings.Join(list, ", ")
}

func pixelSize(page imageio.Page) string {
	switch width := page.Spacing.X; {
	case width > 0:
		return fmt.Sprintf("%s x %s µm", number.Significant(width, 6), number.Significant(width*page.PixelAspect, 6))
	case page.PixelAspect != 1:
		return fmt.Sprintf("not known, but %s times as high as wide", number.Significant(page.PixelAspect, 6))
	}
	return "not known"
}
