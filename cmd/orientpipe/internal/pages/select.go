package pages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio"
)

// Place is where a page lies in its file. Its numbers count from 1, whether or not the file states them.
type Place struct {
	Series, Channel, Slice, Time int
	SeriesName, ChannelName      string
}

// PlaceOf returns the place of a page. Pages that the file does not place are slices.
func PlaceOf(file *imageio.Dataset, index int) Place {
	page := file.Pages[index]
	series := file.Series[page.Series]
	p := Place{
		Series: page.Series + 1, Channel: max(1, page.Channel), Time: max(1, page.Time), SeriesName: series.Name,
		Slice: cmp.Or(page.Slice, (index-series.First)/series.Channels+1),
	}
	if p.Channel <= len(series.ChannelNames) {
		p.ChannelName = series.ChannelNames[p.Channel-1]
	}
	return p
}

type axis struct {
	key, noun string
	named     bool
	of        func(Place) (number int, name string)
}

var axes = [...]axis{
	{"series", "series", true, func(p Place) (int, string) { return p.Series, p.SeriesName }},
	{"c", "channel", true, func(p Place) (int, string) { return p.Channel, p.ChannelName }},
	{"z", "slice", false, func(p Place) (int, string) { return p.Slice, "" }},
	{"t", "time", false, func(p Place) (int, string) { return p.Time, "" }},
}

const channelAxis = 1

// Selection is the --select flag: for each axis, numbers, ranges and names. An axis with none is taken whole.
type Selection [len(axes)][]string

// ParseSelection reads a text such as "series=2,c=actin,dapi,z=3-9,t=1".
func ParseSelection(text string) (s Selection, err error) {
	const example = "as in series=2,c=actin,z=3-9,t=1"
	if text == "" {
		return s, nil
	}
	current := -1
	for item := range strings.SplitSeq(text, ",") {
		if key, value, found := strings.Cut(item, "="); found {
			key, item = strings.ToLower(strings.TrimSpace(key)), value
			if current = slices.IndexFunc(axes[:], func(a axis) bool { return key == a.key || key == a.noun }); current < 0 {
				return s, fmt.Errorf("unknown axis %q: use series, c, z or t, %s", key, example)
			}
		}
		item = strings.TrimSpace(item)
		switch first, last, isRange := parseRange(item); {
		case current < 0:
			return s, errors.New("name an axis first, " + example)
		case item == "" || isRange && (first < 1 || last < first) || !isRange && !axes[current].named:
			return s, fmt.Errorf("%q is no %s: they count from 1, %s", item, axes[current].noun, example)
		}
		s[current] = append(s[current], item)
	}
	return s, nil
}

// ChoosesChannel reports whether it names any channel.
func (s Selection) ChoosesChannel() bool { return s[channelAxis] != nil }

// Keep returns those of the pages that are selected. Whatever is named must be among them.
func (s Selection) Keep(file *imageio.Dataset, indices []int) ([]int, error) {
	for i, a := range axes {
		if s[i] == nil {
			continue
		}
		kept := map[int]bool{}
		for _, item := range s[i] {
			first, last, isRange := parseRange(item)
			matches := a.matching(file, indices, func(number int, _ string) bool { return isRange && first <= number && number <= last })
			if matches == nil { // a name may be a number too, such as 488
				matches = a.matching(file, indices, func(_ int, name string) bool { return strings.EqualFold(name, item) })
			}
			if matches == nil {
				return nil, fmt.Errorf("--select asks for %s %s, but %s", a.noun, item, a.describe(file, indices))
			}
			for _, index := range matches {
				kept[index] = true
			}
		}
		indices = slices.DeleteFunc(slices.Clone(indices), func(index int) bool { return !kept[index] })
	}
	return indices, nil
}

func (a axis) matching(file *imageio.Dataset, indices []int, wanted func(number int, name string) bool) (matches []int) {
	for _, index := range indices {
		if wanted(a.of(PlaceOf(file, index))) {
			matches = append(matches, index)
		}
	}
	return matches
}

// describe says what the pages have along the axis.
func (a axis) describe(file *imageio.Dataset, indices []int) string {
	const mostNamed = 12
	var names []string
	last := 0
	for _, index := range indices {
		number, name := a.of(PlaceOf(file, index))
		if last = max(last, number); name != "" && len(names) < mostNamed && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	text := fmt.Sprint("the last is ", last)
	if names != nil {
		text += fmt.Sprintf(", and the names are %q", names)
	}
	if a.noun == "channel" && strings.HasSuffix(file.Series[0].Type, "RGB") {
		text += "; choose a colour with --plane"
	}
	return text
}
