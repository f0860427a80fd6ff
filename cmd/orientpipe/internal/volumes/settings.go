// Package volumes is the work of `orientpipe volume`: it finds the volumes in each input, sweeps them,
// saves what was asked for, and gathers the statistics into tables and a report.
package volumes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/volume"
)

// Settings is all that changes an output. It is stored in run.json, under the names of the flags.
type Settings struct {
	Preset string `json:"preset"`
	// These are zero to follow from the preset and from Sigma.
	Sigma     estimator.Length `json:"sigma"`
	Presmooth estimator.Length `json:"presmooth,omitzero"`
	Inner     estimator.Length `json:"inner,omitzero"`
	// VoxelSize is empty to take each file's own.
	VoxelSize string `json:"voxel_size,omitempty"`
	Select    string `json:"select,omitempty"`
	Component string `json:"plane"`
	Mask      string `json:"mask,omitempty"`
	study.Grouping
	Along    string   `json:"profile_along"`
	Save     []string `json:"save"`
	Format   string   `json:"format"`
	FullSize bool     `json:"full_size"`
	// Cell is the spacing of the vectors.
	Cell estimator.Length `json:"cell"`
}

// The choices of some settings, the default first.
var (
	Presets   = []string{"default", "tensor"}
	Formats   = []string{"tiff", "npy", "zarr"}
	AxisNames = []string{"z", "y", "x"}
)

// Defaults returns the settings that no flag has changed.
func Defaults() Settings {
	return Settings{
		Preset: Presets[0], Sigma: estimator.Length{Value: volume.DefaultSigma}, Component: "luma",
		Along: AxisNames[0], Save: []string{"colour"}, Format: Formats[0], Cell: estimator.Length{Value: 2 * volume.DefaultSigma},
	}
}

// Validate returns an error for the first setting that cannot be used.
func (s Settings) Validate() error {
	_, err := s.parse()
	return err
}

// plan is Settings, checked and parsed.
type plan struct {
	Settings
	voxel     imageio.Spacing
	planes    pages.Selection
	component raster.Component
	along     int
	format    imageio.StackFormat
	outputs   []output
}

func choose(setting, name string, choices []string) (int, error) {
	if i := slices.Index(choices, name); i >= 0 {
		return i, nil
	}
	return 0, fault.InSetting(setting, fmt.Errorf("%q is unknown: choose from %s", name, strings.Join(choices, ", ")))
}

// parse returns a *fault.SettingError for the first setting that cannot be used.
func (s Settings) parse() (plan, error) {
	p := plan{Settings: s, format: imageio.Zarr}
	var errs [8]error
	_, errs[0] = choose("preset", s.Preset, Presets)
	p.along, errs[1] = choose("profile-along", s.Along, AxisNames)
	p.along = volume.Z - p.along
	if format, err := imageio.ParseStackFormat(s.Format); err == nil {
		p.format = format
	} else {
		_, errs[2] = choose("format", s.Format, Formats)
	}
	p.voxel, errs[3] = parseVoxelSize(s.VoxelSize)
	p.planes, errs[4] = pages.ParseSelection(s.Select)
	p.component, errs[5] = raster.ParseComponent(s.Component)
	p.outputs, errs[6] = chooseOutputs(s.Save, s.isTensor())
	p.Save = []string{}
	for _, o := range p.outputs {
		p.Save = append(p.Save, o.name)
	}
	if !s.Sigma.Physical && !s.Presmooth.Physical && !s.Inner.Physical { // the others depend on each file
		recipe, _ := s.recipe(0)
		errs[7] = recipe.Validate()
	}
	switch {
	case slices.Contains([]estimator.Length{s.Sigma, s.Presmooth, s.Inner, s.Cell}, estimator.Auto):
		return p, errors.New("no length of a volume can be auto: give --sigma about the fibres' diameter, such as 4 or 6um")
	case !(s.Sigma.Value > 0):
		return p, fault.InSetting("sigma", errors.New("it must be above 0"))
	case !(s.Cell.Value > 0):
		return p, fault.InSetting("cell", errors.New("it must be above 0"))
	}
	return p, cmp.Or(errs[0], errs[1], errs[2], fault.InSetting("voxel-size", errs[3]), fault.InSetting("select", errs[4]),
		fault.InSetting("plane", errs[5]), fault.InSetting("save", errs[6]), errs[7])
}

func (s Settings) isTensor() bool { return s.Preset == "tensor" }

// recipe takes the finest spacing in micrometres, or 0.
func (s Settings) recipe(finest float64) (volume.Recipe, error) {
	sigma, errSigma := s.Sigma.InPixels("sigma", finest)
	presmooth, errPresmooth := s.Presmooth.InPixels("presmooth", finest)
	inner, errInner := s.Inner.InPixels("inner", finest)
	return volume.Recipe{Tensor: s.isTensor(), Sigma: sigma.Value, Presmooth: presmooth.Value, Inner: inner.Value}, cmp.Or(errSigma, errPresmooth, errInner)
}

// parseVoxelSize reads one length or three. A bare number has the unit of the last, or else is in micrometres.
func parseVoxelSize(text string) (imageio.Spacing, error) {
	if text = strings.TrimSpace(text); text == "" {
		return imageio.Spacing{}, nil
	}
	unit := cmp.Or(text[len(strings.TrimRightFunc(text, unicode.IsLetter)):], "um")
	var sides []float64
	for item := range strings.SplitSeq(text, ",") {
		var l estimator.Length
		if l.Set(item) != nil || !l.Physical && l.Set(item+unit) != nil || !l.Physical || l.Value == 0 {
			sides = nil
			break
		}
		sides = append(sides, l.Value)
	}
	if len(sides) == 1 {
		sides = slices.Repeat(sides, 3)
	}
	if len(sides) != 3 {
		return imageio.Spacing{}, errors.New("give a voxel's width, height and depth with decimal points, as in 0.2,0.2,0.5um")
	}
	return imageio.Spacing{X: sides[0], Y: sides[1], Z: sides[2]}, nil
}
