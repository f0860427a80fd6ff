package spikes

import (
	"errors"
	"fmt"
	"io/fs"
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
}

var families = []family{
	{"gauss", "gauss:s=2", []string{"s"}, func(p []float64) (*cbp.Template, error) { return cbp.Gauss(p[0]) }},
	{"gauss-deriv", "gauss-deriv:s=4", []string{"s"}, func(p []float64) (*cbp.Template, error) { return cbp.GaussDerivative(p[0]) }},
	{"gammatone", "gammatone:n=4,b=0.03,freq=0.05,length=100", []string{"n", "b", "freq", "length"},
		func(p []float64) (*cbp.Template, error) { return cbp.Gammatone(p[0], p[1], p[2], p[3]) }},
}

// parseTemplate reads NAME:KEY=VALUE,... or else a file of samples.
func parseTemplate(spec string) (f *cbp.Template, isFile bool, err error) {
	name, arguments, _ := strings.Cut(spec, ":")
	var examples []string
	for _, kind := range families {
		if kind.name == strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-") {
			f, err = kind.parse(arguments)
			return f, false, err
		}
		examples = append(examples, kind.example)
	}
	set, err := signals.Read(spec)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("there is no such file or built-in template: use %s, or a file of samples", strings.Join(examples, ", "))
	case err != nil:
	case len(set.Signals) != 1:
		err = fmt.Errorf("the file holds %d signals, and a template is one: give each its own file", len(set.Signals))
	default:
		f, err = cbp.Sampled(set.Signals[0].Samples)
	}
	return f, true, err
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
