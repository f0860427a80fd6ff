package view

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
)

const tileSide = 384

// tile gives a PNG, which is smaller than tileSide at the right and the bottom of the page.
func (s *Server) tile(r *request) error {
	v, err := s.show(r)
	if err != nil {
		return err
	}
	key, layer := fmt.Sprint(v.file.key, r.query.Encode()), r.query.Get("layer")
	t, found := s.tiles.Get(key)
	if !found {
		if t, err = s.renderTile(r, v, layer); err != nil {
			return err
		}
		if layer != "relative" { // which depends on the drawing too
			s.tiles.Add(key, t)
		}
	}
	r.send("image/png", t)
	return nil
}

func (s *Server) renderTile(r *request, v shown, layer string) (t []byte, err error) {
	level, err := r.index("level", levels(v.Width, v.Height))
	x, errX := r.index("x", v.Width>>level/tileSide+1)
	y, errY := r.index("y", v.Height>>level/tileSide+1)
	if err = cmp.Or(err, errX, errY); err != nil {
		return t, err
	}
	if err = s.queue.enter(r.Context()); err != nil {
		return t, err
	}
	defer s.queue.leave()
	var encoded bytes.Buffer
	area := image.Rect(0, 0, tileSide, tileSide).Add(image.Pt(x, y).Mul(tileSide))
	if within := area.Intersect(image.Rect(0, 0, v.Width>>level, v.Height>>level)); layer == volumeLayer && !within.Empty() {
		err = s.renderVolume(r, v, within, level, &encoded)
		return encoded.Bytes(), err
	}
	c, err := s.scene(r, v, level, layer == "relative")
	if err == nil {
		err = c.expose(r, v, level)
	}
	if err != nil {
		return t, err
	}
	switch area = area.Intersect(c.Setup.Bounds); {
	case area.Empty() || layer == volumeLayer:
		err = png.Encode(&encoded, image.NewAlpha(image.Rect(0, 0, 1, 1)))
	case layer == "left-out":
		err = png.Encode(&encoded, c.leftOut(area))
	case layer == "input":
		var window raster.Window
		if err = window.Load(c.Setup.Picture, area); err == nil {
			err = pngstream.WriteGrey(&encoded, grey(area, window.Row, c.Painter.Exposure.Black, c.Painter.Exposure.White))
		}
	default:
		err = s.renderOutput(r.Context(), c, area, layer, &encoded)
	}
	return encoded.Bytes(), err
}

// renderOutput writes one of map's pictures, or the coherence in grey.
func (s *Server) renderOutput(ctx context.Context, c scene, area image.Rectangle, name string, w *bytes.Buffer) error {
	all := outputs.All()
	i := slices.IndexFunc(all, func(o *outputs.Output) bool {
		return o.Name == name && o.Marks == nil && (o.IsPicture() || name == "coherence")
	})
	if i < 0 {
		return errors.New("there is no such layer")
	}
	return c.Render(ctx, outputs.Request{Area: area, Outputs: all[i : i+1]}, func(r outputs.Result) error {
		picture := r.Outputs[0].Picture
		if picture == nil {
			return pngstream.WriteGrey(w, grey(area, r.Outputs[0].Planes[0].Row, 0, 1))
		}
		out, err := pngstream.NewWriter(w, area.Dx(), area.Dy())
		if err != nil {
			return err
		}
		return schedule.WithScratch(s.pool, func(encoder *pngstream.Encoder) error {
			return cmp.Or(out.Append(encoder.Encode(picture.Pix, picture.Stride, area.Dx(), area.Dy())), out.Close())
		})
	})
}

// grey leaves NaN black.
func grey(area image.Rectangle, row func(y int) []float32, black, white float32) *image.Gray {
	picture, gain := image.NewGray(area), 255/(white-black)
	for y := range area.Dy() {
		for x, v := range row(y)[:area.Dx()] {
			if level := (v-black)*gain + 0.5; level > 0 {
				picture.Pix[y*picture.Stride+x] = uint8(min(255, level))
			}
		}
	}
	return picture
}

// leftOut is pink where the page is not the sample, and clear elsewhere.
func (c scene) leftOut(area image.Rectangle) image.Image {
	picture := image.NewPaletted(area, color.Palette{color.Transparent, color.NRGBA{255, 80, 160, 140}})
	origin := filters.RotationOrigin(c.Setup.Picture.Info(), c.rotate)
	for i := range picture.Pix {
		x, y := origin(float64(area.Min.X+i%area.Dx()), float64(area.Min.Y+i/area.Dx()))
		if at := image.Pt(int(math.Round(x)), int(math.Round(y))); at.In(c.Setup.Bounds) && c.page.LeavesOut(at.X, at.Y) {
			picture.Pix[i] = 1
		}
	}
	return picture
}

// describeLeftOut says in words what the left-out layer shows at a level, or what to know about the 3-D layer.
func (s *Server) describeLeftOut(r *request) error {
	v, err := s.show(r)
	level, errLevel := r.index("level", levels(v.Width, v.Height))
	if err = cmp.Or(err, errLevel); err != nil {
		return err
	}
	if r.query.Get("layer") == volumeLayer {
		return s.describeVolume(r, v)
	}
	c, err := s.scene(r, v, level, false)
	if err != nil {
		return err
	}
	return r.reply(c.Setup.LeftOut)
}
