package imageio

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// Series is consecutive pages of one size that were taken together, such as one position of the stage.
type Series struct {
	// Name and ChannelNames are empty where the file gives none.
	Name         string
	ChannelNames []string
	// Type names the samples, as in "uint16" or "uint8 RGB".
	Type string
	// First indexes the dataset's Pages, and Count is how many are this series'.
	First, Count int
	// Channels, Slices and Times are the lengths of the axes. Pages that have no place on them count as slices.
	Channels, Slices, Times int
	Spacing                 Spacing
	// Levels are the sizes of the pyramid, from the full one down.
	Levels []image.Point
}

// Spacing is a pixel's width and height and the distance between slices, in micrometres. Each is 0 if it is not known.
type Spacing struct{ X, Y, Z float64 }

func sameSeries(a, b stored.Picture) bool {
	return a.Series == b.Series && displayedSize(a, a.Orientation) == displayedSize(b, b.Orientation)
}

func newSeries(first stored.Picture, index int) Series {
	s := Series{Type: first.Type, First: index, Channels: 1, Slices: 1, Times: 1, Levels: []image.Point{displayedSize(first, first.Orientation)}}
	if first.Levels != nil {
		for _, level := range first.Levels() {
			s.Levels = append(s.Levels, displayedSize(level, first.Orientation))
		}
	}
	if about := first.Series; about != nil {
		known := func(length float64) float64 {
			if length > 0 && !math.IsInf(length, 0) {
				return length
			}
			return 0
		}
		s.Name, s.ChannelNames = about.Name, about.ChannelNames
		s.Spacing = Spacing{known(about.Spacing[0]), known(about.Spacing[1]), known(about.Spacing[2])}
		if first.Orientation.Transposes() {
			s.Spacing.X, s.Spacing.Y = s.Spacing.Y, s.Spacing.X
		}
	}
	return s
}

func (s *Series) add(p Page) {
	s.Count++
	s.Channels, s.Slices, s.Times = max(s.Channels, p.Channel), max(s.Slices, p.Slice), max(s.Times, p.Time)
	if p.Slice == 0 {
		s.Slices = (s.Count + s.Channels - 1) / s.Channels
	}
}
