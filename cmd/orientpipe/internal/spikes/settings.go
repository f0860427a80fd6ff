// Package spikes is the work of `orientpipe spikes`: it finds the events of each signal file or image,
// saves them with a picture, and gathers a summary.
package spikes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// Settings is all that changes an output. It is stored in run.json, under the names of the flags.
// A number that is 0 is found from the data.
type Settings struct {
	// With templates the inputs are signals, and without them images.
	Templates []string `json:"template"`
	Signed    bool     `json:"signed"`

	// MinHeight is nil if the weak events are found from the data.
	MinHeight *float64 `json:"min_height,omitempty"`
	MinGap    float64  `json:"min_gap,omitempty"`
	Save      []string `json:"save,omitempty"`

	Method  string  `json:"method"`
	Delta   float64 `json:"delta"`
	Lambda  float64 `json:"lambda"`
	NoiseSD float64 `json:"noise_sd"`
	Raw     bool    `json:"raw"`

	Scan     string   `json:"scan"`
	Features []string `json:"features"`
	Blur     float64  `json:"blur"`
	pipeline.Disturbance
	Pages     string `json:"pages"`
	Component string `json:"plane"`
}

// The names of cbp.Edge and cbp.Line: in a table, and with an "s" in --features.
var featureNames = [...]string{cbp.Edge: "edge", cbp.Line: "line"}

// NewJob checks the settings and reads the templates. An error names the flag that is at fault.
func NewJob(s Settings) (batch.Job, error) {
	method, err := cbp.ParseMethod(s.Method)
	if err != nil {
		return batch.Job{}, fault.InSetting("method", err)
	}
	s.Method = method.String()
	common := cbp.Settings{Method: method, Delta: s.Delta, Lambda: s.Lambda, Noise: s.NoiseSD, Raw: s.Raw}
	if len(s.Templates) > 0 {
		return newSignalJob(s, common)
	}
	return newImageJob(s, common)
}

func newSignalJob(s Settings, common cbp.Settings) (batch.Job, error) {
	j := signalJob{options: cbp.Options{Signed: s.Signed, Settings: common}, selection: selection{s.MinHeight, s.MinGap}}
	for _, name := range s.Save {
		if j.saveBaseline = true; !strings.EqualFold(strings.TrimSpace(name), "baseline") {
			return batch.Job{}, fault.InSetting("save", fmt.Errorf("unknown output %q: there is only baseline", name))
		} else if s.Raw {
			return batch.Job{}, fault.InSetting("save", errors.New("--raw fits no baseline"))
		}
	}
	var files []string
	for _, text := range s.Templates {
		spec, err := parseTemplate(text)
		if err == nil && spec.template == nil && len(s.Templates) > 1 {
			err = errors.New("what is found from the data must be the only template")
		}
		switch {
		case err != nil:
			return batch.Job{}, fault.InSetting("template", fmt.Errorf("%s: %w", text, err))
		case spec.template == nil:
			j.learnt = spec
		default:
			j.options.Templates = append(j.options.Templates, spec.template)
		}
		if spec.file != "" {
			files = append(files, spec.file)
		}
	}
	if _, err := cbp.NewSolver(j.options); err != nil && j.options.Templates != nil {
		return batch.Job{}, fault.InSetting("delta", err)
	}
	return batch.Job{
		Settings: s, Noun: "signal files", Accepts: signals.IsSignal,
		Auxiliary: files, Depends: func(batch.Input) []string { return files },
		Process: j.process,
	}, nil
}

// imageJob is the settings for images, checked and parsed.
type imageJob struct {
	options     cbp.ScanOptions
	selection   selection
	path        scanPath
	wanted      [len(featureNames)]bool
	disturbance pipeline.Disturbance
	pages       pages.List
	component   raster.Component
}

func newImageJob(s Settings, common cbp.Settings) (batch.Job, error) {
	j := imageJob{disturbance: s.Disturbance, selection: selection{s.MinHeight, s.MinGap}}
	var errs [4]error
	j.path, errs[0] = parseScanPath(s.Scan)
	j.wanted, errs[1] = parseFeatures(s.Features)
	j.pages, errs[2] = pages.Parse(s.Pages)
	j.component, errs[3] = raster.ParseComponent(s.Component)
	j.options = cbp.ScanOptions{Lines: j.wanted[cbp.Line], Blur: s.Blur, Settings: common}
	err := cmp.Or(fault.InSetting("scan", errs[0]), fault.InSetting("features", errs[1]), fault.InSetting("pages", errs[2]), fault.InSetting("plane", errs[3]),
		fault.InSetting("blur", j.options.Check()), s.Validate())
	if err != nil {
		return batch.Job{}, err
	}
	return pages.OnImages(batch.Job{Settings: s, ReadsPart: j.pages != nil, Process: j.process}), nil
}

func parseFeatures(names []string) (wanted [len(featureNames)]bool, err error) {
	for _, name := range names {
		i := slices.Index(featureNames[:], strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s"))
		if i < 0 {
			return wanted, fmt.Errorf("unknown feature %q: choose edges, lines or both", name)
		}
		wanted[i] = true
	}
	if len(names) == 0 {
		err = errors.New("choose edges, lines or both")
	}
	return wanted, err
}
