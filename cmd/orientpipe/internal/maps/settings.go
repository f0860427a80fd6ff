// Package maps is the work of `orientpipe map`: it takes each input through the pipeline,
// saves the maps that were asked for, and gathers the statistics into tables.
package maps

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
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
	Mask string `json:"mask"`
	// RelativeTo is X,Y or a path.
	RelativeTo string `json:"relative_to,omitempty"`
	study.Grouping
	// Histogram is empty for one of each region.
	Histogram string `json:"histogram,omitempty"`
	Pages     string `json:"pages"`
	Select    string `json:"select,omitempty"`
	Project   string `json:"project,omitempty"`
	Crop      string `json:"crop,omitempty"`
	Component string `json:"plane"`
	// PixelSize is a pixel's width, or zero to take each file's own.
	PixelSize estimator.Length `json:"pixel_size,omitzero"`
	// PixelAspect is 0 to take each file's own.
	PixelAspect float64  `json:"pixel_aspect"`
	Save        []string `json:"save"`
	Format      string   `json:"format"`
	Colormap    string   `json:"colormap"`
	// Cell is 0 to suit each page's size.
	Cell estimator.Length `json:"cell"`
}

// Saveable lists what Settings.Save can name: the outputs, and the measures that have a table of their own.
// A name that is both gives both.
func Saveable() (names, summaries []string) {
	for _, output := range outputs.All() {
		if !slices.Contains(names, output.Name) {
			names, summaries = append(names, output.Name), append(summaries, output.Summary)
		}
	}
	for _, kind := range measure.Kinds() {
		if kind != measure.Statistics && !slices.Contains(names, kind.Name) {
			names, summaries = append(names, kind.Name), append(summaries, kind.Summary)
		}
	}
	return names, summaries
}

// HistogramChoices are what histogram.csv can have one histogram for, the default first.
var HistogramChoices = []string{"regions", "pages", "none"}

// plan is Settings, checked and parsed.
type plan struct {
	Settings
	options   measure.Options
	pages     pages.List
	planes    pages.Selection
	crop      crop
	component raster.Component
	format    imageio.StackFormat
	colormap  visualize.Colormap
}

// parse returns a *fault.SettingError for the first setting that cannot be used.
func (s Settings) parse() (plan, error) {
	p := plan{Settings: s, options: measure.Options{Cell: cellPixels(s.Cell)}}
	var errs [11]error
	p.options.Vote, errs[0] = measure.ParseVote(s.Vote)
	p.pages, errs[1] = pages.Parse(s.Pages)
	p.component, errs[2] = raster.ParseComponent(s.Component)
	p.format, errs[3] = imageio.ParseStackFormat(s.Format)
	p.colormap, errs[4] = visualize.ParseColormap(s.Colormap)
	p.Save, errs[5] = parseSave(s.Save)
	p.planes, errs[6] = pages.ParseSelection(s.Select)
	p.crop, errs[7] = parseCrop(s.Crop)
	if s.Project != "" {
		_, errs[8] = raster.ParseProjection(s.Project)
	}
	if s.PixelSize != (estimator.Length{}) && (!s.PixelSize.Physical || s.PixelSize.Value == 0) {
		errs[9] = errors.New("give a length with its unit, such as 0.14um or 25nm")
	}
	if s.Histogram != "" && !slices.Contains(HistogramChoices, s.Histogram) {
		errs[10] = fmt.Errorf("choose from %s", strings.Join(HistogramChoices, ", "))
	}
	return p, cmp.Or(s.checkRecipe(), s.Validate(), fault.InSetting("histogram", errs[10]),
		fault.InSetting("select", errs[6]), fault.InSetting("crop", errs[7]), fault.InSetting("project", errs[8]), fault.InSetting("pixel-size", errs[9]),
		fault.InSetting("vote", errs[0]), fault.InSetting("pages", errs[1]), fault.InSetting("plane", errs[2]),
		fault.InSetting("format", errs[3]), fault.InSetting("colormap", errs[4]), fault.InSetting("save", cmp.Or(errs[5], p.checkSave())),
		fault.CheckRange("pixel-aspect", cmp.Or(s.PixelAspect, 1), 0.01, 100), p.options.Validate())
}

func (s Settings) checkRecipe() error {
	err := s.Recipe().Validate()
	if wrong, ok := errors.AsType[*fault.SettingError](err); ok && wrong.Setting == "channels" && s.Channels < 3 {
		return fmt.Errorf("%w; %s", err, ChannelAdvice(strconv.Itoa(s.Channels)))
	}
	return err
}

// ChannelAdvice is for those who take --channels for a way to choose one.
func ChannelAdvice(channel string) string {
	return "--channels counts orientation channels: to measure one channel of a file, use --select c=" + channel
}

func cellPixels(cell estimator.Length) int {
	if cell == estimator.Auto || cell.Physical {
		return 0
	}
	return int(math.Round(max(-1, min(cell.Value, math.MaxInt32))))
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
	case output.NeedsReference && p.RelativeTo == "":
		return errors.New("relative needs --relative-to, with a centre or a mask")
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
