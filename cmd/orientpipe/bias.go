package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/bias"
	"github.com/orientpipe/orientpipe/internal/fault"
)

func init() { registerBatch(bias.Command, newBias) }

func newBias() (*cobra.Command, jobFunc) {
	cmd := &cobra.Command{
		Use:   "bias INPUT... -o DIR",
		Short: "Measure how biased each decoder is on your photos",
		Long: `Turn each photo through 180 degrees, which makes its true orientations uniform, and
measure how strongly each decoder pulls them towards the channel centres.
Writes bias.csv (each photo), pooled.csv (the set) and report.html.

` + decoderHelp() + "\n  tensor      the structure tensor, as the control",
		Example: `  orientpipe bias photos -o out
  orientpipe bias photos -o out --decoders harmonic,ml,deneve:10 --noise 0,0.05 --channels 5,7,9`,
	}
	var s bias.Settings
	flags := cmd.Flags()
	flags.StringSliceVar(&s.Decoders, "decoders", bias.DefaultDecoders(), "`LIST` of decoders to compare")
	flags.Float64SliceVar(&s.Noise, "noise", []float64{0, 0.02, 0.1}, "`LIST` of noise levels, as fractions of the intensity range")
	flags.Lookup("noise").DefValue = "0,0.02,0.1" // not six decimals each
	flags.IntSliceVar(&s.Channels, "channels", nil, "`LIST` of channel counts (default: the preset's)")
	flags.IntVar(&s.Rotations, "rotations", 0, "`N` rotations, sharing no factor with a channel count (default: the first such from 25)")
	flags.Uint64Var(&s.Seed, "seed", 0, "the `NUMBER` that fixes the noise and the resampling")
	flags.BoolVar(&s.AllPixels, "all-pixels", false, "measure large photos whole, and not 25 patches of each")
	estimator := addEstimatorFlags(flags)
	return cmd, func() (batch.Job, error) {
		r, err := estimator.settings()
		if err != nil {
			return batch.Job{}, err
		}
		if flags.Changed("rotations") && s.Rotations == 0 {
			return batch.Job{}, errors.New("--rotations: 0 is too few")
		}
		s.Estimator = r
		job, err := bias.NewJob(s)
		return job, fault.WithFlag(err)
	}
}
