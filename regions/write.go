package regions

import (
	"encoding/json"
	"io"
	"slices"
)

// WriteGeoJSON writes regions that have an area as QuPath's annotations, which [Read] gives back. It cannot hold a Page.
func WriteGeoJSON(w io.Writer, list []Region) error {
	collection := geoObject{Type: "FeatureCollection", Features: []geoObject{}}
	stacked := slices.ContainsFunc(list, func(r Region) bool { return r.Channel+r.Slice+r.Time > 0 })
	for _, r := range list {
		geometry, polygons := &geoObject{Type: "MultiPolygon"}, r.polygons()
		var coordinates any = polygons
		if len(polygons) == 1 {
			geometry.Type, coordinates = "Polygon", polygons[0]
		}
		var err error
		if geometry.Coordinates, err = json.Marshal(coordinates); err != nil {
			return err
		}
		if stacked {
			geometry.Plane = &geoPlane{r.Channel - 1, r.Slice - 1, r.Time - 1}
		}
		properties := &geoProperties{ObjectType: "annotation", Name: r.Name}
		if r.Class != "" {
			properties.Classification = map[string]string{"name": r.Class}
		}
		collection.Features = append(collection.Features, geoObject{Type: "Feature", Geometry: geometry, Properties: properties})
	}
	return json.NewEncoder(w).Encode(collection)
}

// polygons sorts the rings, each closed, into outlines with their holes.
func (r Region) polygons() [][][][2]float64 {
	rings := slices.DeleteFunc(slices.Clone(r.Rings), func(ring []Point) bool { return len(ring) == 0 })
	within := make([][]int, len(rings))
	for i := range rings {
		for j := range rings {
			if i != j && encloses(rings[j], rings[i][0]) {
				within[i] = append(within[i], j)
			}
		}
	}
	polygons := make([][][][2]float64, len(rings))
	for i, ring := range rings {
		var closed [][2]float64
		for _, p := range ring {
			closed = append(closed, [2]float64{p.X, p.Y})
		}
		if closed[0] != closed[len(closed)-1] {
			closed = append(closed, closed[0])
		}
		depth := len(within[i])
		if outer := slices.IndexFunc(within[i], func(j int) bool { return len(within[j]) == depth-1 }); depth%2 == 1 && outer >= 0 {
			polygons[within[i][outer]] = append(polygons[within[i][outer]], closed)
		} else {
			polygons[i] = slices.Insert(polygons[i], 0, closed)
		}
	}
	return slices.DeleteFunc(polygons, func(p [][][2]float64) bool { return p == nil })
}

func encloses(ring []Point, p Point) (inside bool) {
	for i, a := range ring {
		if b := ring[(i+1)%len(ring)]; (a.Y > p.Y) != (b.Y > p.Y) && p.X < a.X+(p.Y-a.Y)*(b.X-a.X)/(b.Y-a.Y) {
			inside = !inside
		}
	}
	return inside
}
