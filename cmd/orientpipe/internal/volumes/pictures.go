package volumes

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/volume"
)

// pictureSuffix names a picture that only the report shows.
func (v *volumeResult) pictureSuffix(name string) string { return "/" + v.Suffix + "." + name }

func sectionName(section int) string {
	return AxisNames[volume.Z-sectionAxes[section][0]] + AxisNames[volume.Z-sectionAxes[section][1]] + ".png"
}

const polesName, profileName = "poles.svg", "profile.svg"

// extent returns the volume's length along an axis, in its unit.
func (v *volumeResult) extent(axis int) float64 {
	return float64(v.Size[axis]) * v.Geometry.Spacing[axis]
}

func (m *measured) savePictures(task *batch.Task) (err error) {
	const longest = 320 // pixels
	perUnit := longest / max(m.extent(volume.X), m.extent(volume.Y), m.extent(volume.Z))
	for i, axes := range sectionAxes {
		pixels := func(axis int) int { return max(1, int(math.Round(perUnit*m.extent(axis)))) }
		shown := imaging.Resize(&m.Sections[i], pixels(axes[0]), pixels(axes[1]), imaging.Linear)
		err = cmp.Or(err, task.WriteFile(m.pictureSuffix(sectionName(i)), func(w io.Writer) error { return pngstream.Write(w, (*image.RGBA)(shown)) })) // it is opaque
	}
	histogram, profile := pool(m.Regions)
	if histogram == nil {
		return err
	}
	return cmp.Or(err, task.WriteFile(m.pictureSuffix(polesName), diagram.NewFigure(diagram.PoleFigure{Shares: histogram}).WriteSVG),
		task.WriteFile(m.pictureSuffix(profileName), m.profilePlot(profile).WriteSVG))
}

// pool averages the regions that have fibres, with an equal say each.
func pool(regions []volume.Summary) (histogram []float64, profile []volume.Depth) {
	depths := map[float64]volume.Depth{}
	for _, s := range regions {
		if s.Histogram == nil {
			continue
		}
		if histogram == nil {
			histogram = make([]float64, volume.Bins)
		}
		floats.Add(histogram, s.Histogram)
		for _, d := range s.Profile {
			sum := depths[d.At]
			if sum.At, sum.Share = d.At, sum.Share+d.Share; d.Share > 0 {
				floats.AddScaled(sum.Tensor[:], d.Share, d.Tensor[:])
			}
			depths[d.At] = sum
		}
	}
	for _, at := range slices.Sorted(maps.Keys(depths)) {
		d := depths[at]
		floats.Scale(1/d.Share, d.Tensor[:])
		profile = append(profile, d)
	}
	floats.Scale(1/floats.Sum(histogram), histogram)
	return histogram, profile
}

// profilePlot leaves out the layers that have next to no votes, such as the outermost.
func (m *measured) profilePlot(profile []volume.Depth) diagram.Figure {
	const leastShare = 0.05 // of an average layer's
	along := diagram.Axis{Label: fmt.Sprintf("%s (voxels)", m.Along), Max: m.extent(m.along) / m.Spacing[m.along]}
	unit := 1.0
	if m.Calibrated {
		along.Label, along.Max, unit = m.Along+" (µm)", m.extent(m.along), m.Spacing[m.along]
	}
	const vermilion, green, blue = 2, 3, 1
	shares := []diagram.Series{{Name: "along x", Color: vermilion}, {Name: "along y", Color: green}, {Name: "along z", Color: blue}}
	angles := []diagram.Series{{Name: "azimuth", Style: diagram.Points, Color: diagram.Black}, {Name: "elevation", Style: diagram.Points, Color: vermilion}}
	for _, d := range profile {
		if d.Share*float64(len(profile)) < leastShare*float64(max(1, len(m.Regions))) {
			d.Tensor = volume.Tensor{math.NaN(), math.NaN(), math.NaN()}
		}
		_, axis := d.Tensor.Order()
		azimuth, elevation := volume.AnglesOf(axis)
		for i, v := range []float64{d.Tensor[0], d.Tensor[1], d.Tensor[2], azimuth, elevation} {
			series := &shares[min(i, 2)]
			if i >= len(shares) {
				series = &angles[i-len(shares)]
			}
			series.X, series.Y = append(series.X, d.At*unit), append(series.Y, v)
		}
	}
	return diagram.Figure{PanelWidth: 290, PanelHeight: 240, Panels: []diagram.Panel{
		diagram.Chart{X: along, Y: diagram.Axis{Label: "Share of the orientation tensor", Max: 1}, Series: shares},
		diagram.Chart{X: along, Y: diagram.Axis{Label: "Main axis (degrees)", Min: -95, Max: 95, Ticks: []float64{-90, -45, 0, 45, 90}}, Series: angles},
	}}
}
