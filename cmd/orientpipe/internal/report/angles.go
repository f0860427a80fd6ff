package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/raster"
)

// angleGrid holds the field at evenly spaced pixels, for the page's read-out.
// A page opened from a folder can neither read a picture's pixels nor fetch data, but it can load a script.
type angleGrid struct {
	full          image.Point
	columns, rows []int
	// cells has three bytes for each pixel: 1 + tenths of a degree above -90 (little-endian,
	// and 0 where there is no orientation), then coherence in percent.
	cells []byte
}

func newAngleGrid(full, size image.Point) *angleGrid {
	// readout.js places them in the same way.
	return &angleGrid{full, thumbnail.Spread(full.X, size.X), thumbnail.Spread(full.Y, size.Y), make([]byte, 3*size.X*size.Y)}
}

func (g *angleGrid) add(run raster.Run) {
	row, found := slices.BinarySearch(g.rows, run.Y)
	if !found {
		return
	}
	from, _ := slices.BinarySearch(g.columns, run.X)
	to, _ := slices.BinarySearch(g.columns, run.X+len(run.Orientation))
	cells := g.cells[3*(row*len(g.columns)+from):]
	for i, x := range g.columns[from:to] {
		if angle := run.Orientation[x-run.X]; !math.IsNaN(float64(angle)) {
			tenths := 1 + int32(10*angle+900.5)%1800
			cells[3*i], cells[3*i+1], cells[3*i+2] = byte(tenths), byte(tenths>>8), byte(100*run.Coherence[x-run.X]+0.5)
		}
	}
}

func (g *angleGrid) write(w io.Writer) error {
	var packed bytes.Buffer
	zip := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zip)
	zip.Reset(&packed)
	_, _ = zip.Write(g.cells) // memory cannot fail
	_ = zip.Close()
	_, err := fmt.Fprintf(w, `orientpipeAngles({format:2,width:%d,height:%d,columns:%d,rows:%d,cells:"%s"});`+"\n",
		g.full.X, g.full.Y, len(g.columns), len(g.rows), base64.StdEncoding.AppendEncode(nil, packed.Bytes()))
	return err
}

// Measured angles seldom repeat, so looking for matches would gain little.
var zippers = sync.Pool{New: func() any {
	zip, _ := gzip.NewWriterLevel(nil, gzip.HuffmanOnly) // the level exists
	return zip
}}
