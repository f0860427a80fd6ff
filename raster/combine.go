package raster

import (
	"errors"
	"image"
	"slices"
)

// Combine returns the stage that makes each pixel of some planes from the same pixel of each source.
// fill gets width pixels of their rows, with the capacity that kernels need.
func Combine(planes int, fill func(dst Rows, sources []Rows, width int), sources ...Stage) Stage {
	if len(sources) == 0 || slices.Contains(sources, nil) || fill == nil {
		return Refuse(errors.New("a combination needs sources, and a function that fills its rows"))
	}
	return &combination{planes: planes, fill: fill, sources: sources, rows: make([]Rows, len(sources))}
}

type combination struct {
	planes, width int
	fill          func(dst Rows, sources []Rows, width int)
	sources       []Stage
	rows          []Rows
	result        Rows
}

func (c *combination) Layout() Layout {
	l := c.sources[0].Layout()
	for _, src := range c.sources[1:] {
		reach := src.Layout().Reach
		l.Reach = image.Pt(max(l.Reach.X, reach.X), max(l.Reach.Y, reach.Y))
	}
	l.Planes = c.planes
	return l
}

func (c *combination) Start(area image.Rectangle) error {
	c.width = area.Dx()
	for _, src := range c.sources {
		if err := src.Start(area); err != nil {
			return err
		}
	}
	return nil
}

func (c *combination) Next(dst Rows) Rows {
	if dst.Data == nil {
		c.result.Resize(c.planes, c.width)
		dst = c.result
	}
	for i, src := range c.sources {
		c.rows[i] = src.Next(Rows{})
	}
	c.fill(dst, c.rows, c.width)
	return dst
}

// Select returns the stage that gives count of src's planes, from the first on.
func Select(src Stage, first, count int) Stage {
	if src == nil || first < 0 || count < 1 || first+count > src.Layout().Planes {
		return Refuse(errors.New("there are no such planes to select"))
	}
	return &selection{Stage: src, first: first, count: count}
}

type selection struct {
	Stage
	first, count, width int
}

func (s *selection) Layout() Layout {
	l := s.Stage.Layout()
	l.Planes = s.count
	return l
}

func (s *selection) Start(area image.Rectangle) error {
	s.width = area.Dx()
	return s.Stage.Start(area)
}

func (s *selection) Next(keep Rows) Rows {
	rows := s.Stage.Next(Rows{})
	rows.Data, rows.Count = rows.Data[s.first*rows.Stride:], s.count
	if keep.Data != nil {
		return keep.CopyFrom(rows, s.width)
	}
	return rows
}
