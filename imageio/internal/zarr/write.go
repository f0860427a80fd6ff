package zarr

import (
	"encoding/binary"
	"encoding/json"
)

// Part is some bytes of a file in a Zarr, whose Name starts with a slash.
type Part struct {
	Name   string
	Offset int64
	Data   []byte
}

type object = map[string]any

// Describe returns all of an OME-Zarr 0.5 image but its samples. Those start the last part's file, in the order (c, z, y, x),
// as one shard of uncompressed planes. They are float32, or without channels the bytes of red, green and blue.
// window is the range to show, and the triples are (z, y, x).
func Describe(size [3]int, channels []string, window [2]float64, spacing, origin [3]float64, micrometres bool) []Part {
	sampleType, sampleBytes, fill := "float32", 4, any("NaN")
	colours := []string{"FF0000", "00FF00", "0000FF"}
	if channels == nil {
		channels, sampleType, sampleBytes, fill, window = []string{"red", "green", "blue"}, "uint8", 1, 0, [2]float64{0, 255}
	}
	if len(channels) == 1 {
		colours = []string{"FFFFFF"}
	}
	axes := []object{{"name": "c", "type": "channel"}}
	for _, name := range []string{"z", "y", "x"} {
		if axes = append(axes, object{"name": name, "type": "space"}); micrometres {
			axes[len(axes)-1]["unit"] = "micrometer"
		}
	}
	var shown []object
	for i, name := range channels {
		shown = append(shown, object{"label": name, "active": true, "color": colours[i%len(colours)], "window": object{"min": window[0], "max": window[1], "start": window[0], "end": window[1]}})
	}
	level := object{"path": "0", "coordinateTransformations": []object{
		{"type": "scale", "scale": append([]float64{1}, spacing[:]...)}, {"type": "translation", "translation": append([]float64{0}, origin[:]...)},
	}}
	group := object{"zarr_format": 3, "node_type": "group", "attributes": object{"ome": object{
		"version": "0.5", "multiscales": []object{{"axes": axes, "datasets": []object{level}}}, "omero": object{"channels": shown},
	}}}
	named := func(name string, configuration object) object {
		return object{"name": name, "configuration": configuration}
	}
	shape, plain := append([]int{len(channels)}, size[:]...), []object{named("bytes", object{"endian": "little"})}
	array := object{
		"zarr_format": 3, "node_type": "array", "shape": shape, "data_type": sampleType, "fill_value": fill, "dimension_names": []string{"c", "z", "y", "x"},
		"chunk_grid": named("regular", object{"chunk_shape": shape}), "chunk_key_encoding": named("default", object{"separator": "/"}),
		"codecs": []object{named("sharding_indexed", object{"chunk_shape": []int{1, 1, size[1], size[2]}, "codecs": plain, "index_codecs": plain, "index_location": "end"})},
	}
	shard, plane := Part{Name: "/0/c/0/0/0/0"}, int64(size[1])*int64(size[2])*int64(sampleBytes)
	for range len(channels) * size[0] {
		shard.Data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(shard.Data, uint64(shard.Offset)), uint64(plane))
		shard.Offset += plane
	}
	text := func(v object) []byte {
		data, _ := json.MarshalIndent(v, "", "  ") // the numbers are finite
		return append(data, '\n')
	}
	return []Part{{Name: "/zarr.json", Data: text(group)}, {Name: "/0/zarr.json", Data: text(array)}, shard}
}
