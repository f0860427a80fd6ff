package lif

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

type description struct {
	Channels []channel `xml:"Channels>ChannelDescription"`
	Axes     []axis    `xml:"Dimensions>DimensionDescription"`
}

type channel struct {
	DataType   int   `xml:",attr"`
	ChannelTag int   `xml:",attr"`
	Resolution int   `xml:",attr"`
	BytesInc   int64 `xml:",attr"`
}

// colour is a grey channel, or three that are red, green and blue.
type colour struct {
	number  stored.Number
	model   stored.Model
	samples []int64
}

func (d *description) colours() (all []colour) {
	const floats = 1
	for rest := d.Channels; len(rest) > 0; rest = rest[all[len(all)-1].model.Components():] {
		c := colour{number: stored.Number{Bits: 8}, samples: []int64{rest[0].BytesInc}}
		for c.number.Bits < min(64, rest[0].Resolution) {
			c.number.Bits *= 2
		}
		if rest[0].DataType == floats && c.number.Bits > 8 {
			c.number.Kind = stored.Float
		}
		three := slices.SortedFunc(slices.Values(rest[:min(3, len(rest))]), func(a, b channel) int { return cmp.Compare(a.ChannelTag, b.ChannelTag) })
		if len(three) == 3 && three[0].ChannelTag == 1 && three[1].ChannelTag == 2 && three[2].ChannelTag == 3 {
			c.model, c.samples = stored.RGB, []int64{three[0].BytesInc, three[1].BytesInc, three[2].BytesInc}
		}
		all = append(all, c)
	}
	return all
}

// plane is the two axes that lie closest in the file, which need not be x and y.
type plane struct {
	across, down axis
	block        stored.Block
}

// split returns an image's plane, and the rest of its axes.
func (d *description) split(block stored.Block) (plane, axes, error) {
	all := slices.DeleteFunc(slices.Clone(d.Axes), func(a axis) bool { return a.NumberOfElements == 1 && a.DimID != alongX })
	slices.SortStableFunc(all, func(a, b axis) int { return cmp.Compare(a.BytesInc, b.BytesInc) })
	var last int64
	for _, a := range all {
		if last += stored.Product(a.BytesInc, int64(a.NumberOfElements-1)); a.BytesInc < 1 || a.NumberOfElements < 1 || max(last, a.BytesInc-1) >= block.Length {
			return plane{}, nil, fmt.Errorf("%w or damaged: its axes reach beyond its pixels", stored.ErrTruncated)
		}
	}
	if len(all) == 0 {
		return plane{}, nil, damaged("it has no axes")
	}
	if len(all) == 1 {
		all = append(all, axis{NumberOfElements: 1})
	}
	return plane{all[0], all[1], block}, all[2:], stored.CheckSize(all[0].NumberOfElements, all[1].NumberOfElements)
}

func (p plane) layout(file io.ReaderAt, c colour, offset int64) *stored.Layout {
	size, stride := image.Pt(p.across.NumberOfElements, p.down.NumberOfElements), image.Pt(int(p.across.BytesInc), int(p.down.BytesInc))
	return stored.Strided(file, p.block.Offset+offset, size, stride, c.number, c.model, c.samples...)
}

// check returns an error unless the block holds the colour's plane at the last offset.
func (p plane) check(c colour, last int64) error {
	sampleBytes := int64(c.number.Bits / 8)
	misplaced := func(offset int64) bool { return offset < 0 || offset > p.block.Length || offset%sampleBytes != 0 }
	if misplaced(p.across.BytesInc) || slices.ContainsFunc(c.samples, misplaced) ||
		p.down.NumberOfElements > 1 && p.down.BytesInc < stored.Product(p.across.BytesInc, int64(p.across.NumberOfElements)) {
		return damaged("its channels do not fit its axes")
	}
	if extent := p.layout(nil, c, last).Extent(); extent.Offset+extent.Length > p.block.Offset+p.block.Length {
		return stored.TooShort(p.across.NumberOfElements, p.down.NumberOfElements)
	}
	return nil
}

func (r *reader) addImage(d *description, name string, block stored.Block) error {
	plane, rest, err := d.split(block)
	if err != nil {
		return err
	}
	colours := d.colours()
	if rest.count() > stored.MaxPages/len(colours) {
		return stored.ErrTooManyPages
	}
	for _, c := range colours {
		err = cmp.Or(err, plane.check(c, rest.offset(rest.count()-1)))
	}
	var depth, times, wavelengths, others axes
	for _, a := range rest {
		group := cmp.Or(map[int]*axes{alongY: &depth, alongZ: &depth, alongTime: &times, alongEmission: &wavelengths, alongExcitation: &wavelengths}[a.DimID], &others)
		*group = append(*group, a)
	}
	shared := stored.Series{Name: name, Spacing: [3]float64{math.Abs(plane.across.step()), math.Abs(plane.down.step())}, ChannelNames: wavelengths.names(len(colours))}
	if len(depth) > 0 {
		shared.Spacing[2] = math.Abs(depth[0].step())
	}
	grid := stored.Position{Channel: len(colours) * wavelengths.count(), Slice: depth.count(), Time: times.count()}
	for other := 0; other < others.count() && err == nil; other++ {
		series := shared
		others.each(other, func(a axis, i int) {
			series.Name += fmt.Sprint(", ", cmp.Or(map[int]string{alongTiles: "tile "}[a.DimID], "part "), i+1)
		})
		r.pictures, err = stored.AppendGrid(r.pictures, &series, grid, func(at stored.Position) stored.Picture {
			offset := others.offset(other) + wavelengths.offset(at.Channel/len(colours)) + depth.offset(at.Slice) + times.offset(at.Time)
			return plane.layout(r.file, colours[at.Channel%len(colours)], offset).Picture()
		})
	}
	return err
}
