package zarr

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/units"
)

type multiscale struct {
	Name     string
	Axes     []axis
	Datasets []struct {
		Path                      string
		CoordinateTransformations transformations
	}
	CoordinateTransformations transformations
}

type transformations []struct{ Scale []float64 }

// scale returns the step along an axis.
func (all transformations) scale(axis int) float64 {
	product := 1.0
	for _, t := range all {
		if axis < len(t.Scale) {
			product *= t.Scale[axis]
		}
	}
	return product
}

type axis struct{ Name, Type, Unit string }

// UnmarshalJSON also takes a bare name, as in version 0.3.
func (a *axis) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &a.Name)
	}
	type plain axis
	return json.Unmarshal(data, (*plain)(a))
}

// roles gives the index of each of an image's axes in its array, or -1.
type roles struct{ x, y, slice, channel, time int }

// findRoles goes by the axes' names and types, and gives the others the free roles from the last axis back.
func findRoles(axes []axis, shape []int) (roles, error) {
	r := roles{-1, -1, -1, -1, -1}
	var unnamed []int
	for i := range slices.Backward(shape) {
		var role *int
		if len(axes) == len(shape) {
			role = cmp.Or(
				map[string]*int{"x": &r.x, "y": &r.y, "z": &r.slice, "c": &r.channel, "t": &r.time}[strings.ToLower(axes[i].Name)],
				map[string]*int{"channel": &r.channel, "time": &r.time}[axes[i].Type])
		}
		if role == nil || *role >= 0 {
			unnamed = append(unnamed, i)
		} else {
			*role = i
		}
	}
	for _, role := range []*int{&r.x, &r.y, &r.slice, &r.channel, &r.time} {
		if *role < 0 && len(unnamed) > 0 {
			*role, unnamed = unnamed[0], unnamed[1:]
		}
	}
	if r.y < 0 || r.x < 0 || len(unnamed) > 0 {
		return r, stored.Unsupported(fmt.Sprintf("a Zarr array of shape %v", shape), "one with 2 to 5 axes")
	}
	return r, nil
}

func (r *reader) addImage(node string, about *attributes) error {
	const mostLevels = 32
	m := about.Multiscales[0]
	var levels []*array
	for _, d := range m.Datasets[:min(len(m.Datasets), mostLevels)] {
		a, err := r.readArray(stored.Within(node, d.Path))
		switch {
		case err == nil && (levels == nil || len(a.shape) == len(levels[0].shape)):
			levels = append(levels, a)
		case levels == nil:
			return fmt.Errorf("%s: %w", stored.Within(node, d.Path), err)
		}
	}
	if levels == nil {
		return damaged("an image has no levels")
	}
	return r.addPlanes(node, about, m, levels)
}

func (r *reader) addPlanes(node string, about *attributes, m multiscale, levels []*array) error {
	full := levels[0]
	if m.Axes == nil {
		m.Axes = full.axes
	}
	roles, err := findRoles(m.Axes, full.shape)
	if err != nil {
		return err
	}
	if err := stored.CheckSize(full.shape[roles.x], full.shape[roles.y]); err != nil {
		return err
	}
	series := &stored.Series{Name: cmp.Or(node, m.Name)}
	if _, err := strconv.Atoi(node); err == nil { // the number of a series in a collection
		series.Name = cmp.Or(m.Name, node)
	}
	for _, c := range about.Omero.Channels {
		series.ChannelNames = append(series.ChannelNames, c.Label)
	}
	var steps [3]float64
	for i, axis := range []int{roles.x, roles.y, roles.slice} {
		if axis >= 0 && axis < len(m.Axes) && len(m.Datasets) > 0 {
			steps[i] = m.Datasets[0].CoordinateTransformations.scale(axis) * m.CoordinateTransformations.scale(axis)
			series.Spacing[i] = steps[i] * units.Micrometres(m.Axes[axis].Unit)
		}
	}
	grid := stored.Position{Channel: along(full.shape, roles.channel), Slice: along(full.shape, roles.slice), Time: along(full.shape, roles.time)}
	// Only the levels that keep every plane are a plane's.
	reduced := slices.DeleteFunc(slices.Clone(levels[1:]), func(a *array) bool {
		return stored.CheckSize(a.shape[roles.x], a.shape[roles.y]) != nil ||
			grid != stored.Position{Channel: along(a.shape, roles.channel), Slice: along(a.shape, roles.slice), Time: along(a.shape, roles.time)}
	})
	if err := full.checkPlane(roles); err != nil {
		return err
	}
	r.pictures, err = stored.AppendGrid(r.pictures, series, grid, func(at stored.Position) stored.Picture {
		p := plane{full, roles, at, &r.caches}.picture()
		if math.IsNaN(series.Spacing[0] + series.Spacing[1]) { // no unit
			p.PixelAspect = steps[1] / steps[0]
		}
		p.Levels = func() (pictures []stored.Picture) {
			for _, a := range reduced {
				if a.checkPlane(roles) == nil {
					pictures = append(pictures, plane{a, roles, at, &r.caches}.picture())
				}
			}
			return pictures
		}
		return p
	})
	return err
}

// along returns one of some sizes, or 1 for an axis that is absent.
func along(sizes []int, axis int) int {
	if axis < 0 {
		return 1
	}
	return sizes[axis]
}
