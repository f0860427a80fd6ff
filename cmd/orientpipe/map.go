package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/visualize"
)

func init() { registerBatch(maps.NewCommand(os.Stderr), newMap) }

func newMap() (*cobra.Command, jobFunc) {
	cmd := &cobra.Command{
		Use:   "map INPUT... -o DIR",
		Short: "Make orientation maps and statistics",
		Long: `Measure the orientation at every pixel of each image, and write hue-coded maps,
summary.csv, histogram.csv and report.html. An INPUT is a file, or a folder that is walked.

Each folder that you name is a group, and the groups are compared. Given one folder, each
folder in it is a group. A folder inside a group is a replicate, such as one animal.

Angles run along the structure, in degrees from -90 to 90: 0 is horizontal, and "/" is +45.
In a map, hue is the angle (see legend.png), saturation the coherence, and brightness
the structure. The defaults below are those of the default preset.

` + outputHelp(maps.Saveable()) + "\n\n" + decoderHelp(),
		Example: `  orientpipe map images -o out
  orientpipe map control treated -o out --save hue,overlay,orientation
  orientpipe map mesh.tif -o out --preset crossings --save vectors,second
  orientpipe map cells -o out --mask masks
  orientpipe map cells.tif -o out --mask RoiSet.zip --save regions
  orientpipe map collagen -o out --relative-to tumours --save relative
  orientpipe map scan.czi -o out --select c=actin --project max --sigma 1.5um`,
	}
	settings := addMapFlags(cmd)
	return cmd, func() (batch.Job, error) {
		s, err := settings()
		if err != nil {
			return batch.Job{}, err
		}
		job, err := maps.NewJob(s)
		return job, fault.WithFlag(err)
	}
}

// addMapFlags returns the function that gives the settings, once the flags are parsed.
func addMapFlags(cmd *cobra.Command) func() (maps.Settings, error) {
	return addMapFlagsTo(cmd.Flags(), completer(cmd))
}

func addMapFlagsTo(flags *pflag.FlagSet, complete func(name string, choices []string)) func() (maps.Settings, error) {
	var s maps.Settings
	flags.StringSliceVar(&s.Save, "save", []string{"hue"}, "`LIST` of the outputs above, or none")
	estimator := addEstimatorFlags(flags)
	flags.IntVar(&estimator.given.Channels, "channels", estimator.given.Channels, "`N` orientation channels, from 3 to 31")
	flags.StringVar(&estimator.given.Decoder, "decoder", estimator.given.Decoder, "one of the decoders above, by `NAME`")
	choice := choiceFlags(flags, complete)
	choice(&s.Vote, "vote", "the `RULE` for how much a pixel counts in the statistics", measure.VoteNames()...)
	flags.StringVar(&s.Mask, "mask", "", "measure the regions at `PATH`: a label image, an ImageJ .roi or RoiSet.zip, a QuPath .geojson, or a folder of namesakes")
	flags.StringVar(&s.RelativeTo, "relative-to", "", "also measure angles to the radius from `X,Y|PATH`: a centre, a CSV table of file,x,y, or the nearest outline of a mask")
	flags.StringVar(&s.Groups, "groups", "", groupsUsage)
	choice(&s.Histogram, "histogram", "`WHAT` histogram.csv has one histogram for", maps.HistogramChoices...)
	flags.StringVar(&s.Pages, "pages", "all", "`LIST` of pages to read, such as 1,4-6,10-")
	flags.StringVar(&s.Select, "select", "", selectUsage)
	flags.StringVar(&s.Project, "project", "", "first take the `max|mean` of the slices")
	flags.StringVar(&s.Crop, "crop", "", "measure only the rectangle `X,Y,W,H`")
	channel := flags.String("channel", "", "")
	flags.Lookup("channel").Hidden = true
	choice(&s.Component, "plane", planeUsage, planeNames...)
	flags.Var(&s.PixelSize, "pixel-size", "a pixel's width, as a `LENGTH` such as 0.14um (default: what the file says)")
	flags.Float64Var(&s.PixelAspect, "pixel-aspect", 0, "a pixel's height over its width, as a `RATIO` (default: what the file says, or 1)")
	flags.BoolVar(&s.AsIs, "as-is", false, "measure padding, data bars, scale bars, scan lines and scars too")
	addDisturbanceFlags(flags, &s.Disturbance)
	choice(&s.Format, "format", "the `FORMAT` of number planes", "tiff", "npy")
	choice(&s.Colormap, "colormap", "the `WHEEL` of colours", visualize.ColormapNames()...)
	flags.Var(&s.Cell, "cell", "spacing of the vectors, as a `LENGTH` (default: 16 pixels, or more on large images)")
	return func() (_ maps.Settings, err error) {
		if flags.Changed("channel") {
			return s, fmt.Errorf("there is no --channel, and %s", maps.ChannelAdvice(*channel))
		}
		s.Estimator, err = estimator.settings()
		return s, err
	}
}
