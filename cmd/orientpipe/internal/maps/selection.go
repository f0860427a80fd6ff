package maps

import (
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/measure"
)

// selection is what is made of one input.
type selection struct {
	outputs  []*outputs.Output
	measures []*measure.Kind
	// formats are those of each output that is numbers.
	formats map[*outputs.Output][]imageio.StackFormat
	// endings are those of all their files.
	endings []string
}

func pictureSuffix(page string, output *outputs.Output) string {
	return page + "." + output.Name + ".png"
}

func stackSuffix(output *outputs.Output, format imageio.StackFormat) string {
	return "." + output.Name + format.Extension()
}

func tableSuffix(kind *measure.Kind) string { return "." + kind.Name + ".csv" }

// choose selects what --save names, and what the input had already if these settings can make it.
func (p *plan) choose(had func(ending string) bool) selection {
	s := selection{formats: map[*outputs.Output][]imageio.StackFormat{}}
	wanted := func(named bool, ending string) bool {
		if named = named || had(ending); named {
			s.endings = append(s.endings, ending)
		}
		return named
	}
	for _, output := range outputs.All() {
		if p.canMake(output) != nil {
			continue
		}
		named := slices.Contains(p.Save, output.Name)
		for _, format := range []imageio.StackFormat{imageio.TIFF, imageio.NPY} {
			if !output.IsPicture() && wanted(named && format == p.format, stackSuffix(output, format)) {
				s.formats[output] = append(s.formats[output], format)
			}
		}
		if s.formats[output] != nil || output.IsPicture() && wanted(named, pictureSuffix("", output)) {
			s.outputs = append(s.outputs, output)
		}
	}
	for _, kind := range measure.Kinds() {
		isMarked := slices.ContainsFunc(s.outputs, func(o *outputs.Output) bool { return o.Marks == kind })
		if kind == measure.Statistics || wanted(slices.Contains(p.Save, kind.Name) || isMarked, tableSuffix(kind)) {
			s.measures = append(s.measures, kind)
		}
	}
	return s
}
