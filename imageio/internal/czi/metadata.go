package czi

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

type named struct {
	Name  string `xml:",attr"`
	Index string `xml:",attr"`
}

type metadata struct {
	Distances []struct {
		Axis  string `xml:"Id,attr"`
		Value string
	} `xml:"Metadata>Scaling>Items>Distance"`
	Channels []named `xml:"Metadata>Information>Image>Dimensions>Channels>Channel"`
	Scenes   []named `xml:"Metadata>Information>Image>Dimensions>S>Scenes>Scene"`
}

func readMetadata(r *io.SectionReader, offset int64) (m metadata, err error) {
	const textFrom = 256
	if offset == 0 {
		return m, nil
	}
	data, err := segment(r, offset, "ZISRAWMETADATA", r.Size())
	if err != nil || len(data) < textFrom {
		return m, cmp.Or(err, stored.ErrTruncated)
	}
	text := data[textFrom:][:min(len(data)-textFrom, int(le.Uint32(data)))]
	if err := stored.ParseXML(string(text), &m); err != nil && len(text) > 0 {
		return m, damaged("its metadata cannot be read: %w", err)
	}
	return m, nil
}

// series describes one series. Its name has the axes along which it, or the last one, is not the first.
func (m metadata) series(key, last seriesKey, reduction float64) *stored.Series {
	s := new(stored.Series)
	for _, d := range m.Distances {
		if axis := slices.Index([]string{"X", "Y", "Z"}, d.Axis); axis >= 0 {
			metres, _ := strconv.ParseFloat(strings.TrimSpace(d.Value), 64)
			s.Spacing[axis] = 1e6 * metres
		}
	}
	s.Spacing[0], s.Spacing[1] = reduction*s.Spacing[0], reduction*s.Spacing[1]
	for _, c := range m.Channels {
		s.ChannelNames = append(s.ChannelNames, c.Name)
	}
	var parts []string
	for axis, word := range [len(otherAxes)]string{"scene", "block", "view", "illumination", "rotation", "phase"} {
		scene := slices.IndexFunc(m.Scenes, func(n named) bool { return axis == 0 && n.Index == strconv.Itoa(key[0]) && n.Name != "" })
		if scene >= 0 {
			parts = append(parts, m.Scenes[scene].Name)
		} else if key[axis] != 0 || last[axis] != 0 {
			parts = append(parts, fmt.Sprint(word, " ", key[axis]+1))
		}
	}
	s.Name = strings.Join(parts, ", ")
	return s
}
