package view

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/volumes"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/volume"
)

// volumeLayer shows a slice with the directions that its whole stack gives.
const volumeLayer = "3d"

func (s *Server) volumeSettings() volumes.Settings {
	settings := volumes.Defaults()
	settings.VoxelSize = s.VoxelSize
	return settings
}

// volumeOf returns the volume that a view is a slice of, and which one. Of map's settings it takes the sigma, the plane and the tensor preset.
func (s *Server) volumeOf(r *request, v shown) (live volumes.Live, z int, err error) {
	file, _ := v.file.dataset() // it has been opened
	if r.live.Project != "" || file.Series[v.Series].Slices == 1 {
		return live, 0, errors.New("3-D directions need a stack of slices")
	}
	if r.live.Rotate != 0 || r.live.Noise != 0 {
		return live, 0, errors.New("3-D directions take no rotation or noise")
	}
	settings := s.volumeSettings()
	if settings.Component = r.live.Component; r.live.Preset == "tensor" {
		settings.Preset = r.live.Preset
	}
	if _, given := r.flags["sigma"]; given && r.live.Sigma != estimator.Auto {
		settings.Sigma = r.live.Sigma
	}
	place := pages.PlaceOf(file, v.Number-1)
	place.Slice = 0
	live, err = v.file.volumes.get(fmt.Sprint(place, settings), func() (volumes.Live, error) { return volumes.NewLive(settings, file, v.Number-1) })
	return live, slices.Index(live.Pages, v.Number-1), err
}

// sweepVolume gives the sink the cells of an area of a view, which is in the pixels of the page before it is cropped.
func (s *Server) sweepVolume(r *request, v shown, area image.Rectangle, sink func(f *volume.Field, z int) error) error {
	live, z, err := s.volumeOf(r, v)
	if err != nil {
		return err
	}
	step := live.Step()
	cells := volume.Box{
		Min: volume.Point{area.Min.X / step[volume.X] &^ 1, area.Min.Y / step[volume.Y], z / step[volume.Z]},
		Max: volume.Point{(area.Max.X-1)/step[volume.X] + 1, (area.Max.Y-1)/step[volume.Y] + 1, z/step[volume.Z] + 1},
	}
	return live.Sweep(r.Context(), (*pipeline.Pool)(s.pool), volume.Request{
		Cells: cells, Colours: true, Quantities: []volume.Quantity{volume.Angles}, Sink: func(f *volume.Field) error { return sink(f, z) },
	})
}

// renderVolume writes an area of a level. A reduced one has every so many voxels of the full result.
func (s *Server) renderVolume(r *request, v shown, area image.Rectangle, level int, w io.Writer) error {
	var painter volume.Painter
	picture, side := image.NewRGBA(image.Rectangle{Max: area.Size()}), 1<<level
	full := image.Rectangle{area.Min.Mul(side), area.Max.Mul(side)}.Add(v.Area.Min).Intersect(v.Area)
	err := s.sweepVolume(r, v, full, func(f *volume.Field, z int) error {
		for row := range area.Dy() {
			if y := full.Min.Y + row*side; f.Voxels.Min[volume.Y] <= y && y < f.Voxels.Max[volume.Y] {
				colours := painter.Row(f, y, z)[4*(full.Min.X-f.Voxels.Min[volume.X]):]
				for x := range area.Dx() {
					copy(picture.Pix[picture.PixOffset(x, row):][:4], colours[4*x*side:])
				}
			}
		}
		return nil
	})
	return cmp.Or(err, pngstream.Write(w, picture))
}

// pointInVolume gives the azimuth, the elevation and the coherence at a pixel.
func (s *Server) pointInVolume(r *request, v shown, at image.Point) error {
	var direction []float64
	at = at.Add(v.Area.Min)
	err := s.sweepVolume(r, v, image.Rectangle{at, at.Add(image.Pt(1, 1))}, func(f *volume.Field, z int) error {
		direction = append(f.At(volume.Angles, volume.Point{at.X, at.Y, z}), f.At(volume.Coherence, volume.Point{at.X, at.Y, z})...)
		return nil
	})
	if err != nil {
		return err
	}
	return r.reply(object{"direction": maybes(direction)})
}

// describeVolume says what the 3-D layer does not share with the rest of the page.
func (s *Server) describeVolume(r *request, v shown) error {
	live, _, err := s.volumeOf(r, v)
	if err != nil {
		return err
	}
	note := "regions and their numbers stay 2-D: use 'orientpipe volume' for 3-D ones"
	if live.Note != "" {
		note = live.Note + "; " + note
	}
	return r.reply(note)
}
