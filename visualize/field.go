package visualize

import (
	"context"
	"image"

	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
)

// Hue returns the field's map: hue is orientation, saturation is coherence, and brightness shows where the structure is.
func Hue(field *raster.Field, c Colormap) (*image.RGBA, error) {
	picture, _, err := paintField(field, c, field != nil && field.Provenance.Multiscale && field.Provenance.Picture != nil, Painter.Hue)
	return picture, err
}

// Overlay returns the colours of [Hue] over the brightness of the picture that was measured.
func Overlay(field *raster.Field, c Colormap) (*image.RGBA, error) {
	picture, _, err := paintField(field, c, true, Painter.Overlay)
	return picture, err
}

// Glyphs returns the picture that was measured, dimmed, with a line for each of [measure.Vectors].
func Glyphs(field *raster.Field, c Colormap, options measure.Options) (*image.RGBA, error) {
	vectors, err := measure.Vectors(field, options)
	if err != nil {
		return nil, err
	}
	picture, painter, err := paintField(field, c, true, Painter.Backdrop)
	painter.Glyphs(picture, vectors, measure.Setup{Options: options, Provenance: field.Provenance, Bounds: field.Bounds()})
	return picture, err
}

// paintField paints every run, on all cores. A field that was not estimated from a picture is fully bright.
func paintField(field *raster.Field, c Colormap, samples bool, paint func(Painter, *image.RGBA, raster.Run) error) (*image.RGBA, Painter, error) {
	painter, err := Painter{Colormap: c}, field.Check()
	if err == nil && field.Provenance.Picture != nil {
		painter.Exposure, err = Meter(field.Provenance)
	}
	if err != nil {
		return nil, painter, err
	}
	picture, bands := image.NewRGBA(field.Bounds()), schedule.Bands(field.Bounds(), 0, 1)
	err = schedule.Each(context.Background(), new(schedule.Pool), schedule.Parts{Count: len(bands)}, func(_ context.Context, i int) error {
		// Check has seen that the runs have all their rows.
		return field.EachRun(bands[i], samples, func(run raster.Run) { _ = paint(painter, picture, run) })
	})
	if err != nil {
		return nil, painter, err
	}
	return picture, painter, nil
}
