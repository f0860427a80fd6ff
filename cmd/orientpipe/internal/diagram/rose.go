package diagram

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/orientpipe/orientpipe/internal/lettering"
	"github.com/orientpipe/orientpipe/visualize"
)

// Rose is a Panel that shows a histogram of orientations around a circle. Each bin is two opposite
// petals, whose area goes with its share, so that a peak looks no larger than it is.
type Rose struct {
	Title string
	// Shares are the bins from -90 to 90 degrees, summing to 1. With none, the rose is empty.
	Shares   []float64
	Colormap visualize.Colormap
	// Rim is the least share that the outer ring stands for. Give roses the same one to compare them.
	Rim float64
}

func (r Rose) size() vg.Point {
	if r.Title == "" {
		return vg.Point{X: 180, Y: 180}
	}
	return vg.Point{X: 200, Y: 212}
}

func (r Rose) draw(c draw.Canvas) error {
	if slices.ContainsFunc(r.Shares, func(share float64) bool { return !(share >= 0 && share <= 1.001) }) {
		return fmt.Errorf("rose %q has a share outside 0 to 1", r.Title)
	}
	const labelRoom, captionRoom = 13, 12
	c = drawTitle(c, r.Title)
	centre := c.Center().Add(vg.Point{Y: captionRoom / 2})
	radius := min(c.Size().X, c.Size().Y-captionRoom)/2 - labelRoom
	towards := func(degrees float64, length vg.Length) vg.Point {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		return centre.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(length))
	}

	var frame vg.Path
	for _, ring := range []vg.Length{radius, radius / 2} {
		frame.Move(towards(0, ring))
		frame.Arc(centre, ring, 0, 2*math.Pi)
	}
	labels := textStyle(tickSize, lettering.Ink)
	for degrees := -90; degrees <= 90; degrees += 45 {
		frame.Move(towards(float64(degrees), radius))
		frame.Line(centre)
		if degrees > -90 && degrees < 90 {
			frame.Line(towards(float64(degrees), -radius))
		}
		c.FillText(labels, towards(float64(degrees), radius+labelRoom-vg.Length(degrees*degrees)/1600), lettering.Degrees(degrees))
	}
	c.SetLineStyle(draw.LineStyle{Color: lettering.Faint, Width: 0.7})
	c.Stroke(frame)

	caption := "no votes"
	if len(r.Shares) > 0 && slices.Max(r.Shares) > 0 {
		// Whole percentages up to 10, then multiples of 5.
		percent := math.Ceil(100*max(r.Rim, slices.Max(r.Shares)) - 1e-9)
		if percent > 10 {
			percent = 5 * math.Ceil(percent/5)
		}
		width := 180 / float64(len(r.Shares))
		var outline vg.Path
		for _, side := range []vg.Length{1, -1} {
			for bin, share := range r.Shares {
				from, length := float64(bin)*width-90, side*radius*vg.Length(math.Sqrt(100*share/percent))
				a, b := towards(from, length), towards(from+width, length)
				if len(outline) == 0 {
					outline.Move(a)
				}
				outline.Line(a)
				outline.Line(b)
				if side > 0 && length > 0.5 {
					c.FillPolygon(r.Colormap.Color(from+width/2), []vg.Point{a, b, towards(from+width, -length), towards(from, -length)})
				}
			}
		}
		outline.Close()
		c.SetLineStyle(draw.LineStyle{Color: lettering.Ink, Width: 0.5})
		c.Stroke(outline)
		caption = fmt.Sprintf("rings: %g%% and %g%% of votes per %g°", percent/4, percent, width)
	}
	c.FillText(textStyle(tickSize-1, lettering.Muted), vg.Point{X: centre.X, Y: c.Min.Y + 3}, caption)
	return nil
}
