package zarr

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// array is a Zarr array of either version.
type array struct {
	fsys   fs.FS
	folder string
	axes   []axis
	// chunk is the shape of what is decoded at once, and shard that of what is in one file. Without shards they are the same.
	shape, chunk, shard []int
	// strides are the bytes between neighbours along each axis of a decoded chunk.
	strides []int
	number  stored.Number
	// fill is one sample of a chunk that was never written.
	fill []byte
	// A chunk's file is named by the prefix and its indices, joined by the separator.
	prefix, separator string
	codecs            codecs
	index             *shardIndex // nil without shards
}

var errNoArray = errors.New("there is no Zarr array there")

func (r *reader) readArray(node string) (*array, error) {
	a := &array{fsys: r.fsys, folder: r.folder(node)}
	var second version2
	var third version3
	var order []int
	found, err := r.readJSON(node, ".zarray", &second)
	if found {
		order, err = second.describe(a)
	} else if err == nil {
		if _, err = r.readJSON(node, "zarr.json", &third); err == nil {
			order, err = third.describe(a)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := a.layOut(order); err != nil {
		return nil, err
	}
	a.fill, err = encodeFill(cmp.Or(string(second.FillValue), string(third.FillValue)), a.number)
	return a, err
}

// layOut checks the shapes, and finds the strides of chunks whose axes lie in that order, the slowest first.
func (a *array) layOut(order []int) error {
	if len(a.shape) == 0 || len(a.chunk) != len(a.shape) || len(a.shard) != len(a.shape) || slices.Min(slices.Concat(a.chunk, a.shard)) < 1 || slices.Min(a.shape) < 0 ||
		!slices.Equal(slices.Sorted(slices.Values(order)), inOrder(len(a.shape))) {
		return damaged("its chunks of %v do not fit its shape of %v", a.chunk, a.shape)
	}
	for i, size := range a.shard {
		if size%a.chunk[i] != 0 {
			return damaged("its chunks of %v do not fit its shards of %v", a.chunk, a.shard)
		}
	}
	a.strides = make([]int, len(order))
	stride := a.number.Bits / 8
	for _, axis := range slices.Backward(order) {
		a.strides[axis], stride = stride, int(stored.Product(stride, a.chunk[axis]))
	}
	return stored.CheckMemory(a.chunkBytes())
}

func inOrder(count int) (order []int) {
	for i := range count {
		order = append(order, i)
	}
	return order
}

func (a *array) chunkBytes() int64 {
	return stored.Product(stored.Product(a.chunk...), int64(a.number.Bits/8))
}

// chunks returns how many there are along an axis.
func (a *array) chunks(axis int) int { return (along(a.shape, axis)-1)/along(a.chunk, axis) + 1 }

var typeName = regexp.MustCompile(`^(?:[<>|=]([uifb])([1248])|(u|i|f|b)(?:int|nt|loat|ool)(8|16|32|64|))$`)

// parseType takes NumPy's names, such as "<u2" and "uint16".
func parseType(name string) (stored.Number, error) {
	var n stored.Number
	if m := typeName.FindStringSubmatch(name); m != nil {
		size, _ := strconv.Atoi(m[2])
		bits, _ := strconv.Atoi(m[4])
		n = stored.Number{Kind: map[string]stored.Kind{"i": stored.Signed, "f": stored.Float}[m[1]+m[3]], Bits: max(8, 8*size, bits), BigEndian: name[0] == '>'}
	}
	if n.Bits == 0 || n.Kind == stored.Float && n.Bits == 8 {
		return n, stored.Unsupported(fmt.Sprintf("a Zarr of type %s", name), "integers or floats")
	}
	return n, nil
}

func encodeFill(text string, n stored.Number) ([]byte, error) {
	text = cmp.Or(map[string]string{"": "0", "null": "0", "false": "0", "true": "1"}[text], strings.Trim(text, `"`))
	value, err := strconv.ParseFloat(text, 64)
	bits := uint64(int64(value))
	switch {
	case strings.HasPrefix(text, "0x"):
		bits, err = strconv.ParseUint(text, 0, 64)
	case n.Kind == stored.Float:
		bits = map[int]uint64{16: uint64(float16.Fromfloat32(float32(value))), 32: uint64(math.Float32bits(float32(value))), 64: math.Float64bits(value)}[n.Bits]
	case value >= 1<<63:
		bits, err = strconv.ParseUint(text, 10, 64)
	}
	if err != nil {
		return nil, damaged("its fill value is %s", text)
	}
	fill := binary.LittleEndian.AppendUint64(nil, bits)[:n.Bits/8]
	if n.BigEndian {
		slices.Reverse(fill)
	}
	return fill, nil
}

type version2 struct {
	Shape, Chunks []int
	Dtype         json.RawMessage
	Order         string
	FillValue     json.RawMessage `json:"fill_value"`
	Separator     string          `json:"dimension_separator"`
	Compressor    *struct{ ID string }
	Filters       []struct{ ID string }
}

func (v *version2) describe(a *array) (order []int, err error) {
	a.shape, a.chunk, a.shard, a.separator = v.Shape, v.Chunks, v.Chunks, separator(v.Separator, ".")
	if order = inOrder(len(v.Shape)); v.Order == "F" {
		slices.Reverse(order)
	}
	if len(v.Filters) > 0 {
		return nil, unsupportedCodec(v.Filters[0].ID)
	}
	if a.number, err = parseType(strings.Trim(string(v.Dtype), `"`)); err == nil && v.Compressor != nil {
		err = a.codecs.add(v.Compressor.ID)
	}
	return order, err
}

// separator is one of the two that Zarr allows, so that a key cannot lead anywhere else.
func separator(given, usual string) string {
	if given == "." || given == "/" {
		return given
	}
	return usual
}

type version3 struct {
	NodeType     string `json:"node_type"`
	Shape        []int
	DataType     json.RawMessage `json:"data_type"`
	Grid         extension       `json:"chunk_grid"`
	Keys         extension       `json:"chunk_key_encoding"`
	FillValue    json.RawMessage `json:"fill_value"`
	Codecs       []extension
	Names        []string    `json:"dimension_names"`
	Transformers []extension `json:"storage_transformers"`
}

// extension has the settings of every kind that is read.
type extension struct {
	Name          string
	Configuration struct {
		ChunkShape        []int `json:"chunk_shape"`
		Separator, Endian string
		Order             []int
		Codecs            []extension
		IndexCodecs       []extension `json:"index_codecs"`
		IndexLocation     string      `json:"index_location"`
	}
}

func (v *version3) describe(a *array) (order []int, err error) {
	switch {
	case v.NodeType != "array":
		return nil, errNoArray
	case len(v.Transformers) > 0:
		return nil, unsupportedCodec(v.Transformers[0].Name)
	case v.Grid.Name != "regular":
		return nil, unsupportedCodec(v.Grid.Name)
	}
	a.shape, a.chunk, a.shard = v.Shape, v.Grid.Configuration.ChunkShape, v.Grid.Configuration.ChunkShape
	if a.separator = separator(v.Keys.Configuration.Separator, "."); v.Keys.Name != "v2" {
		a.prefix, a.separator = "c", separator(v.Keys.Configuration.Separator, "/")
	}
	for _, name := range v.Names {
		a.axes = append(a.axes, axis{Name: name})
	}
	steps := v.Codecs
	if len(steps) == 1 && steps[0].Name == "sharding_indexed" {
		sharding := steps[0].Configuration
		if a.index, err = newShardIndex(sharding.IndexCodecs, sharding.IndexLocation); err != nil {
			return nil, err
		}
		steps, a.chunk = sharding.Codecs, sharding.ChunkShape
	}
	a.number, err = parseType(strings.Trim(string(v.DataType), `"`))
	order = inOrder(len(v.Shape))
	for i, step := range steps {
		switch {
		case step.Name == "transpose" && i == 0:
			order = step.Configuration.Order
		case step.Name == "bytes":
			a.number.BigEndian = step.Configuration.Endian == "big"
		default:
			err = cmp.Or(err, a.codecs.add(step.Name))
		}
	}
	return order, err
}
