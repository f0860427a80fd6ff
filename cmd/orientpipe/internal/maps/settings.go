// Package maps is the work of `orientpipe map`: it takes each input through the pipeline,
// saves the maps that were asked for, and gathers the statistics into tables.
package maps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// Settings is all that changes an output. It is stored in run.json, under the names of the flags.
type Settings struct {
	estimator.Estimator
	Vote string `json:"vote"`
	pipeline.Disturbance
	Mask      string `json:"mask"`
	Pages     string `json:"pages"`
	Component string `json:"plane"`
	// PixelAspect is 0 to take each file's own.
	PixelAspect float64  `json:"pixel_aspect"`
	Save        []string `json:"save"`
	Format      string   `json:"format"`
	Colormap    string   `json:"colormap"`
	// Cell is 0 to suit each page's size.
	Cell int `json:"cell"`
}

// Saveable lists what Settings.Save can name: the outputs, and the measures that have a table of their own.
// A name that is both gives both.
func Saveable() (names, summaries []string) {
	for _, output := range outputs.All() {
		names, summaries = append(names, output.Name), append(summaries, output.Summary)
	}
	for _, kind := range measure.Kinds() {
		if kind != measure.Statistics && !slices.Contains(names, kind.Name) {
			names, summaries = append(names, kind.Name), append(summaries, kind.Summary)
		}
	}
	return names, summaries
}

// plan is Settings, checked and parsed.
type plan struct {
	Settings
	options   measure.Options
	pages     pages.List
	component raster.Component
	format    imageio.StackFormat
	colormap  visualize.Colormap
}

// parse returns a *fault.SettingError for the first setting that cannot be used.
func (s Settings) parse() (plan, error) {
	p := plan{Settings: s, options: measure.Options{Cell: s.Cell}}
	var errs [6]error
	p.options.Vote, errs[0] = measure.ParseVote(s.Vote)
	p.pages, errs[1] = pages.Parse(s.Pages)
	p.component, errs[2] = raster.ParseComponent(s.Component)
	p.format, errs[3] = imageio.ParseStackFormat(s.Format)
	p.colormap, errs[4] = visualize.ParseColormap(s.Colormap)
	p.Save, errs[5] = parseSave(s.Save)
	return p, cmp.Or(s.Recipe().Validate(), s.Validate(),
		fault.InSetting("vote", errs[0]), fault.InSetting("pages", errs[1]), fault.InSetting("plane", errs[2]),
		fault.InSetting("format", errs[3]), fault.InSetting("colormap", errs[4]), fault.InSetting("save", cmp.Or(errs[5], p.checkSave())),
		fault.CheckRange("pixel-aspect", cmp.Or(s.PixelAspect, 1), 0.01, 100), p.options.Validate())
}

func (p *plan) checkSave() error {
	for _, output := range outputs.All() {
		if err := p.canMake(output); err != nil && slices.Contains(p.Save, output.Name) {
			return err
		}
	}
	return nil
}

func (p *plan) canMake(output *outputs.Output) error {
	const leastChannels = 5 // fewer have one harmonic, and so one maximum
	switch kind, _ := decoders.Parse(p.Decoder); {
	case !output.NeedsSecond:
	case !kind.Bimodal:
		return fmt.Errorf("the %s decoder gives no second orientation: use --decoder harmonic or --preset crossings", kind.Name)
	case p.Channels < leastChannels:
		return fmt.Errorf("%d channels cannot hold a second orientation: use --preset crossings", p.Channels)
	}
	return nil
}

// parseSave returns the names in a fixed order, so that the order typed does not redo a run.
func parseSave(names []string) ([]string, error) {
	known, _ := Saveable()
	wanted := map[string]bool{}
	for _, name := range names {
		name = strings.TrimSpace(name)
		if !slices.Contains(known, name) && (name != "none" || len(names) > 1) {
			return nil, fmt.Errorf("cannot save %q: choose from %s, or none alone", name, strings.Join(known, ", "))
		}
		wanted[name] = true
	}
	return slices.DeleteFunc(known, func(name string) bool { return !wanted[name] }), nil
}
