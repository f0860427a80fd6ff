package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/pipeline"
)

// estimatorFlags are the flags that map and bias share. Each overrides the preset.
type estimatorFlags struct {
	flags *pflag.FlagSet
	given estimator.Estimator
}

func addEstimatorFlags(flags *pflag.FlagSet) *estimatorFlags {
	e := &estimatorFlags{flags: flags}
	e.given, _ = estimator.Preset("default")
	flags.StringVar(&e.given.Preset, "preset", e.given.Preset, "the `NAME` of the settings to start from: default, paper, tensor or crossings")
	flags.Var(&e.given.Sigma, "sigma", "size of the neighbourhood that is measured: a `LENGTH` such as 3 (pixels) or 1.5um, or auto to suit each place")
	flags.StringVar(&e.given.Gradient, "gradient", e.given.Gradient, "derivative `FILTER`: scharr3 or scharr5")
	flags.Var(&e.given.Presmooth, "presmooth", "blur by a sigma of this `LENGTH` before the gradient")
	flags.Var(&e.given.Inner, "inner", "average the squared gradient by a sigma of this `LENGTH` before encoding")
	flags.Float64Var(&e.given.Weight, "weight", e.given.Weight, "a pixel counts with this `POWER` of its gradient: 0.5, 1 or 2")
	return e
}

// settings returns the preset, with the flags that were given.
func (e *estimatorFlags) settings() (estimator.Estimator, error) {
	r, err := estimator.Preset(e.given.Preset)
	if err != nil {
		return r, fmt.Errorf("--preset: %w", err)
	}
	override(e.flags, "sigma", &r.Sigma, e.given.Sigma)
	override(e.flags, "gradient", &r.Gradient, e.given.Gradient)
	override(e.flags, "presmooth", &r.Presmooth, e.given.Presmooth)
	override(e.flags, "inner", &r.Inner, e.given.Inner)
	override(e.flags, "weight", &r.Weight, e.given.Weight)
	override(e.flags, "channels", &r.Channels, e.given.Channels)
	override(e.flags, "decoder", &r.Decoder, e.given.Decoder)
	if r.Inner == estimator.Auto || r.Presmooth == estimator.Auto {
		return r, errors.New("--inner and --presmooth take a length; only --sigma can be auto")
	}
	return r, nil
}

func override[T any](flags *pflag.FlagSet, name string, setting *T, given T) {
	if flags.Changed(name) {
		*setting = given
	}
}

func addDisturbanceFlags(flags *pflag.FlagSet, d *pipeline.Disturbance) {
	flags.Float64Var(&d.Rotate, "rotate", 0, "first turn each image counter-clockwise by `DEGREES`")
	flags.Float64Var(&d.Noise, "noise", 0, "then add Gaussian noise with this `SD`, as a fraction of the intensity range")
	flags.Uint64Var(&d.Seed, "seed", 0, "the `NUMBER` that fixes the noise")
}

func decoderHelp() string {
	var help strings.Builder
	help.WriteString("Decoders:")
	for _, kind := range decoders.Kinds() {
		fmt.Fprintf(&help, "\n  %-11s %s", kind.Usage(), kind.Summary)
	}
	return help.String()
}
