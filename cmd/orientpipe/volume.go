package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/volumes"
	"github.com/orientpipe/orientpipe/internal/fault"
)

func init() { registerBatch(volumes.NewCommand(os.Stderr), newVolume) }

const voxelSizeUsage = "a voxel's sides `X,Y,Z`, as in 0.2,0.2,0.5um (default: what the file says, or cubes)"

func newVolume() (*cobra.Command, jobFunc) {
	cmd := &cobra.Command{
		Use:   "volume INPUT... -o DIR",
		Short: "Measure fibre orientation in 3-D",
		Long: `Measure the direction of the fibres in each volume, and write their orientation tensor to
summary.csv, with histogram.csv, profile.csv and report.html. An INPUT is a stack, a folder
of numbered slices, or a folder that is walked. Folders are groups, as for map.

x runs to the right, y down, and z towards later slices. There is one estimate for each
cell of up to 2 x 2 x 2 voxels. Lengths are in the finest voxel spacing, or such as 6um.

` + outputHelp(volumes.Saveable()),
		Example: `  orientpipe volume scan.tif -o out
  orientpipe volume slices -o out --voxel-size 2,2,2um --sigma 12um --save axis,vectors
  orientpipe volume control treated -o out --select c=collagen --mask masks
  orientpipe volume scan.tif -o out --preset tensor --save axis,eigenvalues --format npy`,
	}
	s := volumes.Defaults()
	flags, choice := cmd.Flags(), choiceFlags(cmd.Flags(), completer(cmd))
	flags.StringSliceVar(&s.Save, "save", s.Save, "`LIST` of the outputs above, or none")
	flags.Var(&s.Sigma, "sigma", "size of the neighbourhood that is measured: a `LENGTH` of about a fibre's diameter")
	flags.StringVar(&s.VoxelSize, "voxel-size", "", voxelSizeUsage)
	choice(&s.Preset, "preset", "the `NAME` of the method: ours, or the plain structure tensor", volumes.Presets...)
	flags.Var(&s.Presmooth, "presmooth", "the gradient's scale, as a `LENGTH` (default: a quarter of --sigma but at least 1, and for the tensor 1)")
	flags.Var(&s.Inner, "inner", "the `LENGTH` over which each cell finds its own axis (default: 0.3 times --sigma)")
	flags.StringVar(&s.Mask, "mask", "", "measure the regions at `PATH`: a label stack, one label image for all slices, or a folder of namesakes")
	flags.StringVar(&s.Groups, "groups", "", groupsUsage)
	flags.StringVar(&s.Select, "select", "", selectUsage)
	choice(&s.Component, "plane", planeUsage, planeNames...)
	choice(&s.Along, "profile-along", "the `AXIS` that runs through the sample's thickness", volumes.AxisNames...)
	choice(&s.Format, "format", "the `FORMAT` of the saved volumes", volumes.Formats...)
	flags.BoolVar(&s.FullSize, "full-size", false, "save volumes on the input's grid, and not on that of the cells")
	flags.Var(&s.Cell, "cell", "spacing of the vectors, as a `LENGTH`")
	return cmd, func() (batch.Job, error) {
		collectGarbageEarly()
		job, err := volumes.NewJob(s)
		return job, fault.WithFlag(err)
	}
}

// collectGarbageEarly is for a heap of a few large buffers, which is quick to collect.
func collectGarbageEarly() {
	const garbage = 40 // percent
	debug.SetGCPercent(garbage)
}
