package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/disintegration/imaging"

	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/samples/solids"
)

const exampleWidth, exampleHeight = 480, 320

// drawExamples draws the inputs of docs/regions.md.
func drawExamples(folder string) error {
	save := func(name string, field func(x, y float64) float64, brightness func(x, y float64) float64) error {
		picture := samples.Flow(exampleWidth, exampleHeight, field, 1).WithNoise(0.3, 2).Image
		for i, v := range picture.Pix {
			picture.Pix[i] = float32(brightness(float64(i%exampleWidth), float64(i/exampleWidth))) * max(0, min(4, v+1.5))
		}
		return imaging.Save(grey(picture), filepath.Join(folder, name))
	}
	round := func(x, y, x0, y0 float64) float64 { return math.Atan2(y0-y, x-x0) * 180 / math.Pi }

	tumour := ellipse{name: "tumour", x: 170, y: 165, long: 75, short: 55, degrees: 20}
	// The collagen wraps the tumour, and further out turns to lead away from it.
	collagen := func(x, y float64) float64 {
		return round(x, y, tumour.x, tumour.y) + 90*max(0, min(1, (190-math.Hypot(x-tumour.x, y-tumour.y))/60))
	}
	layer := func(x, y float64) float64 {
		return (round(x, y, 90, 90) + round(x, y, 250, 230) + round(x, y, 400, 100) - round(x, y, 230, 80) - round(x, y, 110, 240) - round(x, y, 390, 240)) / 2
	}
	var cells []ellipse
	random := rand.New(rand.NewPCG(3, 1))
	for i := range 12 {
		cells = append(cells, ellipse{fmt.Sprint("cell ", i+1), 60 + 120*float64(i%4), 54 + 106*float64(i/4), 52, 28 + 18*random.Float64(), 180 * random.Float64()})
	}
	cellAt := func(x, y float64) ellipse { return cells[int(x/120)+4*min(2, int(y/106))] }
	// The rounder a cell, the more its fibres wander.
	fibres := func(x, y float64) float64 {
		c := cellAt(x, y)
		return c.degrees + 3*(c.short-26)*(math.Sin(x/11+y/23)+math.Sin(y/12-x/19))
	}
	return cmp.Or(
		save("collagen.png", collagen, func(x, y float64) float64 { return 1 - 0.95*tumour.covers(x, y) }), writeEllipses(filepath.Join(folder, "tumour.geojson"), tumour),
		save("cells.png", fibres, func(x, y float64) float64 { return 0.05 + cellAt(x, y).covers(x, y) }), writeEllipses(filepath.Join(folder, "cells.geojson"), cells...),
		save("layer.png", layer, func(_, _ float64) float64 { return 1 }), drawLaminate(filepath.Join(folder, "laminate")))
}

type ellipse struct {
	name                       string
	x, y, long, short, degrees float64
}

// covers is 1 inside, and 0 outside.
func (e ellipse) covers(x, y float64) float64 {
	sin, cos := math.Sincos(e.degrees * math.Pi / 180)
	x, y = x+0.5-e.x, e.y-y-0.5
	return max(0, min(1, 0.5+e.short*(1-math.Hypot((x*cos+y*sin)/e.long, (y*cos-x*sin)/e.short))))
}

func writeEllipses(path string, all ...ellipse) error {
	type object = map[string]any
	var features []object
	for _, e := range all {
		const corners = 32
		var ring [][2]float64
		sin, cos := math.Sincos(e.degrees * math.Pi / 180)
		for i := range corners + 1 {
			across, along := math.Sincos(2 * math.Pi * float64(i%corners) / corners)
			along, across = along*e.long, across*e.short
			ring = append(ring, [2]float64{math.Round(10*(e.x+along*cos-across*sin)) / 10, math.Round(10*(e.y-along*sin-across*cos)) / 10})
		}
		features = append(features, object{"type": "Feature", "properties": object{"name": e.name}, "geometry": object{"type": "Polygon", "coordinates": []any{ring}}})
	}
	text, err := json.Marshal(object{"type": "FeatureCollection", "features": features})
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// drawLaminate draws the slices of docs/volumes.md: three plies with a little noise.
func drawLaminate(folder string) error {
	const side, first, slices = 96, 16, 48
	solid := solids.Laminate{Angles: []float64{60, -45, 0}, Thickness: 16, Fraction: 0.35, Flat: true}.Draw(1, side).AddNoise(1, 0.03)
	err := os.MkdirAll(folder, 0o755)
	for z := 0; z < slices && err == nil; z++ {
		picture := image.NewGray(image.Rect(0, 0, side, side))
		for i, v := range solid.Samples[(first+z)*side*side:][:side*side] {
			picture.Pix[i] = uint8(max(0, min(255, 30+200*v)))
		}
		err = imaging.Save(picture, filepath.Join(folder, fmt.Sprintf("slice%02d.png", z+1)))
	}
	return err
}
