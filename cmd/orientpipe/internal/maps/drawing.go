package maps

import (
	"cmp"
	"fmt"
	"image"
	"path/filepath"
	"slices"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/regions"
)

// drawing is a mask of regions that were drawn in ImageJ or QuPath.
type drawing struct {
	name  string
	list  []regions.Region
	image *imageio.Dataset
}

func openDrawing(path string, image *imageio.Dataset) (mask, error) {
	d := &drawing{name: filepath.Base(path), image: image}
	var err error
	if d.list, err = regions.Read(path); err != nil {
		return nil, fmt.Errorf("mask %s: %w", d.name, err)
	}
	if len(d.list) > 0 && !slices.ContainsFunc(d.list, func(r regions.Region) bool { return r.Rings != nil }) {
		return nil, fmt.Errorf("mask %s has only lines or points, which enclose no area", d.name)
	}
	return d, nil
}

func (d *drawing) memory(int) int64 { return 0 }
func (d *drawing) sequential() bool { return false }
func (d *drawing) Close() error     { return nil }

// isOn reports whether a region was drawn on a view. An axis that the file lacks, or that is projected, does not count.
func (d *drawing) isOn(r *regions.Region, v view) bool {
	series := d.image.Series[v.Series]
	fits := func(drawn, at, length int) bool { return drawn == 0 || at == 0 || length <= 1 || drawn == at }
	return (r.Page == 0 || len(d.image.Pages) == 1 || slices.Contains(v.indices, r.Page-1)) &&
		fits(r.Channel, v.Channel, series.Channels) && fits(r.Slice, v.Slice, series.Slices) && fits(r.Time, v.Time, series.Times)
}

func (d *drawing) on(_ int, v view) (pageMask, error) {
	m, list, flat := pageMask{drawn: map[float32]*regions.Region{}}, make([]regions.Region, len(d.list)), 0
	for i := range d.list {
		switch r := &d.list[i]; {
		case !d.isOn(r, v):
		case r.Rings == nil:
			flat++
		default:
			list[i], m.drawn[float32(i+1)] = *r, r
		}
	}
	if flat > 0 {
		m.notes = append(m.notes, "left out of the mask: "+number.Count(flat, "selection")+" of lines or points")
	} else if len(m.drawn) == 0 && len(list) > 0 {
		m.notes = append(m.notes, "its regions were all drawn on other channels, slices or times")
	}
	size, turned := v.whole.Size(), v.Orientation != 0 && len(list) > 0 && d.list[0].FromImageJ
	const firstTransposing = 5
	if turned && v.Orientation >= firstTransposing {
		size = image.Pt(size.Y, size.X)
	}
	filled, err := regions.Fill(list, size)
	if err != nil {
		return m, fmt.Errorf("mask %s: %w", d.name, err)
	}
	if m.labels, m.layers = filled, filled.Layers(); turned {
		m.labels, m.notes = v.Orient(m.labels), append(m.notes, turnedToo)
		for i := range m.layers {
			m.layers[i] = v.Orient(m.layers[i])
		}
	}
	return m, nil
}

// named gives the summaries of drawn regions their names, and adds one for each that has no pixel.
func named(summaries []measure.Summary, drawn map[float32]*regions.Region) []measure.Summary {
	if len(drawn) == 0 {
		return summaries
	}
	summaries = slices.DeleteFunc(summaries, func(s measure.Summary) bool { return s.Label == 0 })
	measured := map[float32]bool{}
	for _, s := range summaries {
		measured[s.Label] = true
	}
	for label := range drawn {
		if !measured[label] {
			summaries = append(summaries, measure.Unmeasured(label, "the region lies outside the picture, or holds no pixel's centre"))
		}
	}
	slices.SortFunc(summaries, func(a, b measure.Summary) int { return cmp.Compare(a.Label, b.Label) })
	for i := range summaries {
		summaries[i].Name, summaries[i].Class = drawn[summaries[i].Label].Name, drawn[summaries[i].Label].Class
	}
	return summaries
}
