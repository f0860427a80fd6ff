package diagram_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/visualize"
)

// render draws a figure both ways. It returns the PNG, and the texts of the SVG, which must be well formed.
func render(t *testing.T, figure diagram.Figure) (picture image.Image, texts []string) {
	t.Helper()
	var raster, vector bytes.Buffer
	if err := errors.Join(figure.WritePNG(&raster), figure.WriteSVG(&vector)); err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(vector.Bytes(), []byte("NaN,")) || bytes.Contains(vector.Bytes(), []byte("Inf,")) {
		t.Error("the SVG has coordinates that are not numbers")
	}
	for decoder := xml.NewDecoder(&vector); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			texts = append(texts, string(text))
		}
	}
	picture, err := png.Decode(&raster)
	if err != nil {
		t.Fatal(err)
	}
	return picture, texts
}

// extent returns the bounds of the pixels of exactly that colour.
func extent(picture image.Image, c color.RGBA) (r image.Rectangle) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if picture.At(x, y) == c {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

var firstColour, secondColour = color.RGBA{0x00, 0x72, 0xb2, 255}, color.RGBA{0xd5, 0x5e, 0x00, 255}

func TestEveryPanelKeepsItsLabelsAsText(t *testing.T) {
	_, texts := render(t, diagram.Figure{Title: "<script>&", Columns: 2, Panels: []diagram.Panel{
		diagram.Chart{
			X: diagram.Axis{Label: "Noise (sd)", Log: true}, Y: diagram.Axis{Label: "Bias (°)"},
			Series: []diagram.Series{{Name: "bell\a\xff", X: []float64{0.01, 1}, Y: []float64{-0.3, 0.3}}},
		},
		nil,
		diagram.HeatMap{X: diagram.Axis{Names: []string{"ml", "flow"}}, Z: diagram.Axis{Label: "Error"}, Values: [][]float64{{1, math.NaN()}}},
		diagram.Rose{Shares: []float64{0.6, 0.4}},
		diagram.Picture{Title: "input", Image: image.NewGray(image.Rect(0, 0, 3, 2))},
	}})
	for _, want := range []string{"<script>&", "Noise (sd)", "Bias (°)", "0.05", "−0.2", "bell\ufffd\ufffd", "flow", "Error", "rings: 15% and 60% of votes per 90°", "input"} {
		if !slices.Contains(texts, want) {
			t.Errorf("%q is not among %q", want, texts)
		}
	}
}

func TestAwkwardDataStillGivesAChart(t *testing.T) {
	for _, values := range [][]float64{nil, {0}, {5, 5}, {math.NaN(), math.Inf(1)}, {-1, 0, 2}, {1e-300, 1e300}} {
		for _, log := range []bool{false, true} {
			chart := diagram.Chart{X: diagram.Axis{Log: log}, Y: diagram.Axis{Log: log}}
			for style := diagram.Line; style <= diagram.Dots; style++ {
				chart.Series = append(chart.Series, diagram.Series{Style: style, X: values, Y: values, Low: values, High: values})
			}
			if _, texts := render(t, diagram.Figure{Panels: []diagram.Panel{chart}, PanelWidth: 150, PanelHeight: 100}); len(texts) < 2 {
				t.Errorf("%v, log %t: the only ticks are %q", values, log, texts)
			}
		}
	}
}

func TestMalformedPanelsAreErrors(t *testing.T) {
	for _, panel := range []diagram.Panel{
		diagram.Chart{Series: []diagram.Series{{X: []float64{1}, Y: []float64{1, 2}}}},
		diagram.HeatMap{Values: [][]float64{{1}, {1, 2}}},
		diagram.HeatMap{},
		diagram.Picture{},
		diagram.Rose{Shares: []float64{math.NaN()}},
	} {
		if diagram.NewFigure(panel).WriteSVG(io.Discard) == nil {
			t.Errorf("%+v was drawn", panel)
		}
	}
}

func TestChartsInAColumnLineUp(t *testing.T) {
	mark := func(colour int, y float64) diagram.Series {
		return diagram.Series{Style: diagram.Stems, X: []float64{2, 8}, Y: []float64{y, y}, Color: colour}
	}
	x := diagram.Axis{Max: 10}
	picture, _ := render(t, diagram.Figure{Columns: 1, Panels: []diagram.Panel{
		diagram.Chart{X: x, Series: []diagram.Series{mark(1, 1), {Name: "a long name in the key", Color: diagram.Gray}}},
		diagram.Chart{X: x, Y: diagram.Axis{Label: "label"}, Series: []diagram.Series{mark(2, 1e6)}},
	}})
	above, below := extent(picture, firstColour), extent(picture, secondColour)
	if above.Empty() || math.Abs(float64(above.Min.X-below.Min.X)) > 2 || math.Abs(float64(above.Max.X-below.Max.X)) > 2 {
		t.Errorf("the stems span %v and %v", above, below)
	}
}

func TestARosePointsAlongItsOrientation(t *testing.T) {
	shares := make([]float64, 9)
	shares[6] = 1 // 30 to 50 degrees
	picture, _ := render(t, diagram.NewFigure(diagram.Rose{Shares: shares}))
	petal := visualize.OrientationJ.Color(40)
	box := extent(picture, petal)
	centre := box.Min.Add(box.Size().Div(2))
	for offset, want := range map[image.Point]bool{{50, -42}: true, {-50, 42}: true, {50, 42}: false, {60, -10}: false} {
		if got := picture.At(centre.X+offset.X, centre.Y+offset.Y) == petal; got != want {
			t.Errorf("at %v from the centre, petal is %t", offset, got)
		}
	}
}

func TestAPictureInAnSVGHasItsOwnType(t *testing.T) {
	var svg strings.Builder
	err := diagram.NewFigure(diagram.Picture{Image: image.NewGray(image.Rect(0, 0, 3, 2))}).WriteSVG(&svg)
	if pngStart := "data:image/png;base64,iVBORw0KGgo"; err != nil || !strings.Contains(svg.String(), pngStart) {
		t.Errorf("%v: %s", err, svg.String())
	}
}
