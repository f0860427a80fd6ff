package filters

import (
	"fmt"
	"image"

	"github.com/orientpipe/orientpipe/raster"
)

// stencil holds the rows of a picture that lie around the row being made.
type stencil struct {
	src    raster.Stage
	radius image.Point
	// ahead is how many further rows are pulled, for a kernel to prefetch.
	ahead int

	rows         [][]float32
	ring         raster.Rows
	pulled, left int
}

func (s *stencil) layout(planes int) raster.Layout {
	l := s.src.Layout()
	l.Planes, l.Reach = planes, l.Reach.Add(s.radius)
	return l
}

func (s *stencil) start(area image.Rectangle) error {
	area = raster.Grow(area, s.radius)
	if err := s.src.Start(area); err != nil {
		return err
	}
	if planes := s.src.Layout().Planes; planes != 1 {
		return fmt.Errorf("this filter takes a picture of one plane, not %d", planes)
	}
	s.ring.Resize(2*s.radius.Y+1+s.ahead, area.Dx())
	s.rows, s.pulled, s.left = s.rows[:0], 0, area.Dy()
	return nil
}

// next returns the 2*radius.Y+1 rows around the next one, and those ahead that exist. They start radius.X pixels further left.
func (s *stencil) next() [][]float32 {
	if s.pulled > 0 {
		s.rows = s.rows[:copy(s.rows, s.rows[1:])]
	}
	for ; len(s.rows) < s.ring.Count && s.left > 0; s.left-- {
		slot := raster.Rows{Data: s.ring.Row(s.pulled % s.ring.Count), Count: 1, Stride: s.ring.Stride}
		s.rows = append(s.rows, s.src.Next(slot).Data)
		s.pulled++
	}
	return s.rows
}
