// Package maps is the work of `orientpipe map`: it takes each input through the pipeline,
// saves the maps that were asked for, and gathers the statistics into tables.
package maps

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// Settings is all that changes an output. It is stored in run.json, under the names of the flags.
type Settings struct {
	Preset string `json:"preset"`
	pipeline.Recipe
	Vote string `json:"vote"`
	pipeline.Disturbance
	Mask  string `json:"mask"`
	Pages string `json:"pages"`
	Plane string `json:"plane"`
	// PixelAspect is 0 to take each file's own.
	PixelAspect float64  `json:"pixel_aspect"`
	Save        []string `json:"save"`
	Format      string   `json:"format"`
	Colormap    string   `json:"colormap"`
	// Cell is 0 to suit each page's size.
	Cell int `json:"cell"`
}

// The outputs that Settings.Save can name.
const (
	hue         = "hue"
	overlay     = "overlay"
	vectors     = "vectors"
	orientation = "orientation"
	second      = "second"
	coherence   = "coherence"
	evidence    = "evidence"
	channels    = "channels"
)

var (
	pictureOutputs = []string{hue, overlay, vectors}
	numberOutputs  = []string{orientation, second, coherence, evidence, channels}
	// Outputs lists what can be saved.
	Outputs = slices.Concat(pictureOutputs, numberOutputs)
)

// plan is Settings, checked and parsed.
type plan struct {
	Settings
	vote     measure.Vote
	pages    pages.List
	band     raster.Band
	format   imageio.StackFormat
	colormap visualize.Colormap
}

// parse returns a *pipeline.SettingError for the first setting that cannot be used.
func (s Settings) parse() (plan, error) {
	p := plan{Settings: s}
	var errs [6]error
	p.vote, errs[0] = measure.ParseVote(s.Vote)
	p.pages, errs[1] = pages.Parse(s.Pages)
	p.band, errs[2] = raster.ParseBand(s.Plane)
	p.format, errs[3] = imageio.ParseStackFormat(s.Format)
	p.colormap, errs[4] = visualize.ParseColormap(s.Colormap)
	p.Save, errs[5] = parseOutputs(s.Save)
	err := cmp.Or(s.Recipe.Validate(), s.Disturbance.Validate(),
		batch.FlagError("vote", errs[0]), batch.FlagError("pages", errs[1]), batch.FlagError("plane", errs[2]),
		batch.FlagError("format", errs[3]), batch.FlagError("colormap", errs[4]), batch.FlagError("save", errs[5]))
	if err != nil {
		return p, err
	}
	switch kind, _ := decoders.Parse(s.Decoder); {
	case p.saves(second) && !kind.Bimodal:
		err = batch.FlagError("save", fmt.Errorf("the %s decoder gives no second orientation: use --decoder harmonic or --preset crossings", kind.Name))
	case p.saves(second) && s.Channels < 5:
		err = batch.FlagError("save", fmt.Errorf("%d channels cannot hold a second orientation: use --preset crossings", s.Channels))
	case s.PixelAspect != 0 && !(s.PixelAspect >= 0.01 && s.PixelAspect <= 100):
		err = batch.FlagError("pixel-aspect", fmt.Errorf("%v is not between 0.01 and 100", s.PixelAspect))
	case s.Cell != 0 && (s.Cell < 4 || s.Cell > 1024):
		err = batch.FlagError("cell", fmt.Errorf("%d is not between 4 and 1024", s.Cell))
	}
	return p, err
}

// parseOutputs returns the named outputs in a fixed order, so that the order typed does not redo a run.
func parseOutputs(names []string) ([]string, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		name = strings.TrimSpace(name)
		if !slices.Contains(Outputs, name) && (name != "none" || len(names) > 1) {
			return nil, fmt.Errorf("cannot save %q: choose from %s, or none alone", name, strings.Join(Outputs, ", "))
		}
		wanted[name] = true
	}
	return slices.DeleteFunc(slices.Clone(Outputs), func(name string) bool { return !wanted[name] }), nil
}

func (p *plan) saves(output string) bool { return slices.Contains(p.Save, output) }

func (p *plan) tallyOptions() measure.Options {
	sigma := math.Sqrt(p.Sigma*p.Sigma + p.Inner*p.Inner + p.Presmooth*p.Presmooth)
	return measure.Options{Vote: p.vote, Sigma: sigma, Channels: p.Channels}
}

// cellSize returns the spacing of the vectors: about 64 to a side, unless that would crowd them.
func (p *plan) cellSize(info raster.Info) int {
	return cmp.Or(p.Cell, min(256, max(16, max(info.Width, info.Height)/512*8)))
}
