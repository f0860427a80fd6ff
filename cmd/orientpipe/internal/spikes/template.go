package spikes

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
)

// family is a built-in kind of template.
type family struct {
	name, example string
	parameters    []string
	build         func(p []float64) (*cbp.Template, error)
	// start, if the parameters can be fitted, gives them for a waveform of about this standard deviation.
	start func(width float64) []float64
}

func sameWidth(width float64) []float64 { return []float64{width} }

var families = []family{
	{"gauss", "gauss:s=2", []string{"s"}, func(p []float64) (*cbp.Template, error) { return cbp.Gauss(p[0]) }, sameWidth},
	{"gauss-deriv", "gauss-deriv:s=4", []string{"s"}, func(p []float64) (*cbp.Template, error) { return cbp.GaussDerivative(p[0]) }, sameWidth},
	{"rise-decay", "rise-decay:rise=2,decay=20", []string{"rise", "decay"},
		func(p []float64) (*cbp.Template, error) { return cbp.RiseDecay(p[0], p[1]) },
		func(width float64) []float64 { return []float64{width / 4, 2 * width} }},
	{"gammatone", "gammatone:n=4,b=0.03,freq=0.05,length=100", []string{"n", "b", "freq", "length"},
		func(p []float64) (*cbp.Template, error) { return cbp.Gammatone(p[0], p[1], p[2], p[3]) }, nil},
}

// lagHeading names the column of a template file that gives each sample's time from position 0.
const lagHeading = "lag"

// templateSpec is one --template: a template, or a way to find some in each file.
type templateSpec struct {
	template *cbp.Template
	// file is where the template was read, if anywhere.
	file string
	// Without a template, so many waveforms are learnt, or at 0 as many as there are. A family is fitted to one.
	count  int
	family *family
}

// parseTemplate reads learn[:K], NAME[:KEY=VALUE,...], or FILE[:origin=WHERE].
func parseTemplate(text string) (spec templateSpec, err error) {
	name, arguments, _ := strings.Cut(text, ":")
	name, arguments = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-"), strings.TrimSpace(arguments)
	if name == "learn" {
		if spec.count, err = strconv.Atoi(arguments); arguments != "" && (err != nil || spec.count < 1 || spec.count > cbp.MaxWaveforms) {
			return spec, fmt.Errorf("write learn, or learn:K with K from 1 to %d", cbp.MaxWaveforms)
		}
		return spec, nil
	}
	examples := []string{"learn"}
	for i, kind := range families {
		if kind.name == name && arguments == "" && kind.start != nil {
			return templateSpec{count: 1, family: &families[i]}, nil
		} else if kind.name == name {
			spec.template, err = kind.parse(arguments)
			return spec, err
		}
		examples = append(examples, kind.example)
	}
	spec.file = text
	var origin string
	if _, err := os.Stat(text); err != nil {
		spec.file, origin, _ = strings.Cut(text, ":origin=")
	}
	if spec.template, err = readTemplate(spec.file, origin); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no such file or built-in template: use %s, or a file of samples", strings.Join(examples, ", "))
	}
	return spec, err
}

func readTemplate(path, origin string) (*cbp.Template, error) {
	set, err := signals.Open(path)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	if set.Count != 1 {
		return nil, fmt.Errorf("the file holds %d signals, and a template is one: give each its own file", set.Count)
	} else if set.Len(0) > cbp.MaxTemplateLength {
		return nil, fmt.Errorf("the template is %d samples long, and the limit is %d", set.Len(0), cbp.MaxTemplateLength)
	}
	samples, err := set.Read(0, 0, set.Len(0))
	if err != nil {
		return nil, err
	}
	index := float64(len(samples)-1) / 2
	switch origin = strings.ToLower(strings.TrimSpace(origin)); {
	case origin == "peak":
		index = 0
		for i, v := range samples {
			if math.Abs(v) > math.Abs(samples[int(index)]) {
				index = float64(i)
			}
		}
	case origin != "":
		if index, err = strconv.ParseFloat(origin, 64); err != nil {
			return nil, fmt.Errorf("the origin is a sample's index, from 0, or peak, not %q", origin)
		}
	case set.Clock != nil && strings.EqualFold(set.Clock.Label, lagHeading):
		index = -set.Clock.Time(0) / set.Clock.Step
	}
	return cbp.SampledAt(samples, index)
}

func (kind family) parse(arguments string) (*cbp.Template, error) {
	values := make([]float64, len(kind.parameters))
	given := make([]bool, len(values))
	for argument := range strings.FieldsFuncSeq(arguments, func(r rune) bool { return r == ',' }) {
		key, text, _ := strings.Cut(argument, "=")
		i := slices.Index(kind.parameters, strings.ToLower(strings.TrimSpace(key)))
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if i < 0 || err != nil || given[i] {
			return nil, fmt.Errorf("cannot use %q: write it as in %s", argument, kind.example)
		}
		values[i], given[i] = value, true
	}
	if i := slices.Index(given, false); i >= 0 {
		return nil, fmt.Errorf("%s is missing: write it as in %s", kind.parameters[i], kind.example)
	}
	return kind.build(values)
}
