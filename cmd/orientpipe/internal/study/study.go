package study

import (
	"cmp"
	"math"
	"math/cmplx"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/measure"
)

// Page is the result for one page. Its numbers count from 1, and may be 0 where there is only one.
type Page struct {
	Series, Channel, Slice, Time int
	ChannelName                  string
	Regions                      []measure.Summary
	// PixelSize is in micrometres, or 0. Whole has the page's own numbers, by column.
	PixelSize float64
	Lags      []measure.Lag
	Whole     map[string]float64
	// Volume has the regions of a volume, in place of Regions. Each gives its values by the names of the Measures.
	Volume []map[string]complex128
}

// Study gathers the results of the inputs, and keeps little of each.
type Study struct {
	Design
	// OfVolumes says that its images are volumes.
	OfVolumes bool
	images    []image
	failed    map[string]int
	roses     map[roseKey]*roses
	curves    map[curveKey]curveSums
	// numbered says that some channel cannot go by its name, and layered that some file has several.
	numbered, layered bool
	timed, deep       bool
}

// New returns a study with no results yet.
func New(d Design) *Study {
	return &Study{Design: d, failed: map[string]int{}, roses: map[roseKey]*roses{}, curves: map[curveKey]curveSums{}}
}

// layer is a channel at a time, as one file has it.
type layer struct {
	channel, time int
	name          string
}

// image is a layer of a file's series, averaged over its regions and slices.
type image struct {
	Membership
	layer
	file   string
	series int
	average
	// slices is nil unless there are several.
	slices map[int]average
}

type roseKey struct {
	group string
	layer
}

// roses are the sums of some images' histograms: as they are, and each turned so that its mean is 0.
type roses struct{ plain, aligned Shares }

// Add takes the pages of an input. One that has none has failed.
func (s *Study) Add(name string, pages []Page) {
	membership := s.Of(name)
	if membership.Group == "" && s.Groups != nil {
		return
	}
	if len(pages) == 0 {
		s.failed[membership.Group]++
	}
	type key struct {
		series int
		layer
	}
	var keys []key
	stacks, channels := map[key][]Page{}, map[string]int{}
	for _, page := range pages {
		k := key{max(1, page.Series), layer{max(1, page.Channel), max(1, page.Time), page.ChannelName}}
		if stacks[k] == nil {
			keys = append(keys, k)
		}
		stacks[k] = append(stacks[k], page)
		s.numbered = s.numbered || k.name == "" || cmp.Or(channels[k.name], k.channel) != k.channel
		s.layered, s.timed, channels[k.name] = s.layered || k.channel > 1, s.timed || k.time > 1, k.channel
	}
	for _, k := range keys {
		s.addImage(image{Membership: membership, layer: k.layer, file: name, series: k.series}, stacks[k])
	}
}

func (s *Study) addImage(im image, stack []Page) {
	var regions []measure.Summary
	if len(stack) > 1 {
		im.slices, s.deep = map[int]average{}, true
	}
	for _, page := range stack {
		im.addRegions(&page)
		s.addCurves(roseKey{im.Group, im.layer}, &page)
		if regions = append(regions, page.Regions...); im.slices != nil {
			var own average
			own.addRegions(&page)
			im.slices[page.Slice] = own
		}
	}
	s.images = append(s.images, im)
	if histogram, key := MeanHistogram(regions), (roseKey{im.Group, im.layer}); histogram != nil {
		if s.roses[key] == nil {
			s.roses[key] = new(roses)
		}
		s.roses[key].plain.add(histogram, 0)
		s.roses[key].aligned.add(histogram, -int(math.Round(cmplx.Phase(im.mean(Direction))*90/math.Pi)))
	}
}

// Stratum is a channel at a time. Groups are compared within each. Where all have just one, it is "" or 0.
type Stratum struct {
	Channel string
	Time    int
}

// stratum matches channels by name if all have one, since files may hold them in different orders.
// Files with a single channel are compared whatever they call it.
func (s *Study) stratum(l layer) (at Stratum) {
	if s.layered {
		if at.Channel = l.name; s.numbered {
			at.Channel = strconv.Itoa(l.channel)
		}
	}
	if s.timed {
		at.Time = l.time
	}
	return at
}

// Label is as "channel actin, time 2", or empty.
func (at Stratum) Label() string {
	var parts []string
	if at.Channel != "" {
		parts = append(parts, "channel "+at.Channel)
	}
	if at.Time > 0 {
		parts = append(parts, "time "+strconv.Itoa(at.Time))
	}
	return strings.Join(parts, ", ")
}

func (s *Study) noun() string {
	if s.OfVolumes {
		return "volume"
	}
	return "image"
}
