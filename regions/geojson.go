package regions

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// geoObject is a collection, a feature or a geometry, with what QuPath adds to them.
type geoObject struct {
	Type        string          `json:"type"`
	Features    []geoObject     `json:"features,omitzero"`
	Geometry    *geoObject      `json:"geometry,omitempty"`
	Geometries  []geoObject     `json:"geometries,omitempty"`
	Coordinates json.RawMessage `json:"coordinates,omitempty"`
	Plane       *geoPlane       `json:"plane,omitempty"`
	Properties  *geoProperties  `json:"properties,omitempty"`
}

// geoPlane counts from 0, and -1 means all.
type geoPlane struct {
	C int `json:"c"`
	Z int `json:"z"`
	T int `json:"t"`
}

type geoProperties struct {
	ObjectType     string `json:"objectType,omitempty"`
	Name           any    `json:"name,omitempty"`
	Classification any    `json:"classification,omitempty"`
}

func parseGeoJSON(data []byte) (all []Region, err error) {
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	objects := make([]geoObject, 1)
	if err == nil && bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		objects = nil
		err = json.Unmarshal(data, &objects)
	} else if err == nil {
		err = json.Unmarshal(data, &objects[0])
	}
	if err != nil {
		return nil, fmt.Errorf("not GeoJSON, or an ImageJ ROI: %w", err)
	}
	if len(objects) == 1 && objects[0].Type == "FeatureCollection" {
		objects = objects[0].Features
	}
	if len(objects) > MaxRegions {
		return nil, errTooLarge
	}
	// QuPath leaves out the plane of what lies on the first. A file that names none is taken for all.
	stacked := slices.ContainsFunc(objects, func(o geoObject) bool { return o.shape().Plane != nil })
	for i, o := range objects {
		var r Region
		if r.Rings, err = o.shape().rings(); cmp.Or(err, checkRings(r.Rings)) != nil {
			return nil, fmt.Errorf("object %d: %w", i+1, cmp.Or(err, checkRings(r.Rings)))
		}
		if plane := cmp.Or(o.shape().Plane, &geoPlane{C: -1}); stacked {
			r.Channel, r.Slice, r.Time = max(0, plane.C+1), max(0, plane.Z+1), max(0, plane.T+1)
		}
		if o.Properties != nil {
			r.Name, r.Class = spelt(o.Properties.Name), spelt(o.Properties.Classification)
		}
		all = append(all, r)
	}
	return all, nil
}

func (o *geoObject) shape() *geoObject { return cmp.Or(o.Geometry, o) }

func (o *geoObject) rings() (rings [][]Point, err error) {
	var polygons [][][][]float64
	switch o.Type {
	case "Polygon":
		polygons = make([][][][]float64, 1)
		err = json.Unmarshal(o.Coordinates, &polygons[0])
	case "MultiPolygon":
		err = json.Unmarshal(o.Coordinates, &polygons)
	case "GeometryCollection":
		for i := 0; i < len(o.Geometries) && err == nil; i++ {
			var part [][]Point
			part, err = o.Geometries[i].rings()
			rings = append(rings, part...)
		}
	case "Point", "MultiPoint", "LineString", "MultiLineString", "Feature":
	default:
		err = fmt.Errorf("its type is %q, which is no geometry of GeoJSON", o.Type)
	}
	for _, positions := range slices.Concat(polygons...) {
		ring := make([]Point, len(positions))
		for i, position := range positions {
			if len(position) < 2 {
				return nil, errors.New("a point lacks its x or its y")
			}
			ring[i] = Point{position[0], position[1]}
		}
		rings = append(rings, ring)
	}
	return rings, err
}

// spelt returns a name that is a text, a number, a list of names, or an object that has either.
func spelt(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case map[string]any:
		return cmp.Or(spelt(v["name"]), spelt(v["names"]))
	case []any:
		names := make([]string, len(v))
		for i, name := range v {
			names[i] = spelt(name)
		}
		return strings.Join(names, ": ")
	}
	return ""
}
