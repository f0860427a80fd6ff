package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/spikes"
	"github.com/orientpipe/orientpipe/internal/fault"
)

func init() { registerBatch(spikes.Command, newSpikes) }

func newSpikes() (*cobra.Command, jobFunc) {
	cmd := &cobra.Command{
		Use:   "spikes INPUT... -o DIR",
		Short: "Find edges in images and events in signals, between the samples",
		Long: `Find events to a fraction of a sample by continuous basis pursuit, and write NAME.events.csv,
pictures, summary.csv and report.html. An INPUT is a file, or a folder that is walked.

Without --template the inputs are images, and the events are edges or thin lines along
scanlines. With it they are signals: each column of a CSV, channel of a WAV or row of an NPY.
The baseline, the noise and its colour, the blur and the penalty are found from the data.
Weak events that look like background go to NAME.weak.csv.

Templates, with time in samples:
  learn, learn:K                              as many waveforms as the file has, or K
  gauss:s=2                                   exp(-t²/2s²)
  gauss-deriv:s=4                             t·exp(-t²/2s²)
  rise-decay:rise=2,decay=20                  exp(-t/decay) - exp(-t/rise), from t = 0
  gauss, gauss-deriv, rise-decay              the same, fitted to each file
  gammatone:n=4,b=0.03,freq=0.05,length=100   t^(n-1)·exp(-2πbt)·cos(2π·freq·t), from t = 0
  FILE, FILE:origin=12, FILE:origin=peak      your own samples, with t = 0 at the middle one or as given`,
		Example: `  orientpipe spikes photo.png -o out
  orientpipe spikes fibres.tif -o out --scan 10,20,300,180 --features edges,lines
  orientpipe spikes traces -o out --template learn
  orientpipe spikes traces -o out --template gauss:s=2 --min-height 0.5 --save baseline
  orientpipe spikes cell.wav -o out --template unit1.csv --template unit2.csv --signed`,
	}
	var s spikes.Settings
	flags := cmd.Flags()
	flags.StringArrayVar(&s.Templates, "template", nil, "look in signals for the waveform `SPEC`; repeat it for several")
	flags.BoolVar(&s.Signed, "signed", false, "allow negative amplitudes in signals; images always do")
	minHeight := flags.Float64("min-height", 0, "set apart the events under this `HEIGHT`, in the input's units; 0 keeps all (default: those like background)")
	flags.Float64Var(&s.MinGap, "min-gap", 0, "set apart each event that is closer than this many `SAMPLES` to a larger one")
	flags.StringSliceVar(&s.Save, "save", nil, "`LIST` of further outputs for signals: baseline")

	images := pflag.NewFlagSet("images", pflag.ContinueOnError)
	images.SortFlags = false
	images.StringVar(&s.Scan, "scan", "rows", "the `LINES` to scan in an image: rows, columns, or the segment X0,Y0,X1,Y1")
	images.StringSliceVar(&s.Features, "features", []string{"edges"}, "`LIST` of what to find in an image: edges, lines")
	images.Float64Var(&s.Blur, "blur", 0, "the sigma of an image's edges and lines in `PIXELS` (default: estimated)")
	images.StringVar(&s.Pages, "pages", "all", "`LIST` of pages to read, such as 1,4-6,10-")
	images.StringVar(&s.Component, "plane", "luma", "the `PLANE` to read from colour images: luma, red, green, blue")
	addDisturbanceFlags(images, &s.Disturbance)
	flags.AddFlagSet(images)

	flags.StringVar(&s.Method, "method", "polar", "the interpolator's `NAME`: polar, taylor or bp")
	flags.Float64Var(&s.Delta, "delta", 0, "spacing of the grid in `SAMPLES` (default: automatic)")
	flags.Float64Var(&s.Lambda, "lambda", 0, "the paper's penalty, a `NUMBER`: larger gives fewer events (default: automatic)")
	flags.Float64Var(&s.NoiseSD, "noise-sd", 0, "the `SD` of the noise that the input has, in its own units (default: estimated)")
	flags.BoolVar(&s.Raw, "raw", false, "give the paper's convex solution, certified to 1e-6, with no baseline or refinement")
	return cmd, func() (job batch.Job, err error) {
		for _, name := range []string{"blur", "delta", "lambda", "noise-sd"} {
			if v, _ := flags.GetFloat64(name); flags.Changed(name) && !(v > 0 && v <= math.MaxFloat64) {
				return job, fmt.Errorf("--%s must be a positive number, not %g; leave it out to have it found", name, v)
			}
		}
		for _, name := range []string{"min-height", "min-gap"} {
			if v, _ := flags.GetFloat64(name); !(v >= 0 && v <= math.MaxFloat64) {
				return job, fmt.Errorf("--%s must be 0 or more, not %g", name, v)
			}
		}
		if flags.Changed("min-height") {
			s.MinHeight = minHeight
		}
		if len(s.Save) > 0 && len(s.Templates) == 0 {
			return job, errors.New("--save is for signals, which need --template")
		}
		images.VisitAll(func(f *pflag.Flag) {
			if f.Changed && len(s.Templates) > 0 {
				err = fmt.Errorf("--%s is for images, and with --template the inputs are signals", f.Name)
			}
		})
		if err != nil {
			return job, err
		}
		job, err = spikes.NewJob(s)
		return job, fault.WithFlag(err)
	}
}
