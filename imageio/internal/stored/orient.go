package stored

import (
	"image"
	"slices"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

// Orientation is the value of a TIFF or EXIF orientation tag. Anything but 2 to 8 means as stored.
type Orientation int

// Transposed is the orientation whose stored rows are the displayed columns.
const Transposed Orientation = 5

// Transposes reports whether o swaps width and height.
func (o Orientation) Transposes() bool { return o >= 5 && o <= 8 }

// Display returns src the way up that o says, with the given displayed pixel aspect.
func (o Orientation) Display(src raster.Source, pixelAspect float64) raster.Source {
	d := &displayed{
		src: src, info: src.Info(), transpose: o.Transposes(),
		mirror: o == 2 || o == 3 || o == 6 || o == 7,
		flip:   o == 3 || o == 4 || o == 7 || o == 8,
	}
	d.info.PixelAspect = pixelAspect
	if d.transpose {
		d.info.Width, d.info.Height = d.info.Height, d.info.Width
	}
	return d
}

// displayed transposes its source, then mirrors it left to right and flips it top to bottom.
type displayed struct {
	src                     raster.Source
	info                    raster.Info
	transpose, mirror, flip bool
}

func (d *displayed) Info() raster.Info { return d.info }

func (d *displayed) Read(r image.Rectangle, dst []float32, stride int) error {
	if r.Empty() {
		return nil
	}
	if d.mirror {
		r.Min.X, r.Max.X = d.info.Width-r.Max.X, d.info.Width-r.Min.X
	}
	if d.flip {
		r.Min.Y, r.Max.Y = d.info.Height-r.Max.Y, d.info.Height-r.Min.Y
	}
	read := d.src.Read
	if d.transpose {
		read = d.readTransposed
	}
	if err := read(r, dst, stride); err != nil {
		return err
	}
	row := func(y int) []float32 { return dst[y*stride:][:r.Dx()] }
	for y := 0; d.mirror && y < r.Dy(); y++ {
		slices.Reverse(row(y))
	}
	for y := 0; d.flip && y < r.Dy()/2; y++ {
		upper, lower := row(y), row(r.Dy()-1-y)
		for x := range upper {
			upper[x], lower[x] = lower[x], upper[x]
		}
	}
	return nil
}

var sparePatches = sync.Pool{New: func() any { return new([]float32) }}

// readTransposed goes a few columns at a time, so that both sides stay in the cache.
func (d *displayed) readTransposed(r image.Rectangle, dst []float32, stride int) error {
	const columns = 32
	spare := sparePatches.Get().(*[]float32)
	defer sparePatches.Put(spare)
	height := r.Dy()
	patch := buffer.Resize(spare, columns*height)
	for left := r.Min.X; left < r.Max.X; left += columns {
		width := min(columns, r.Max.X-left)
		if err := d.src.Read(image.Rect(r.Min.Y, left, r.Max.Y, left+width), patch, height); err != nil {
			return err
		}
		for y := range height {
			row := dst[y*stride+left-r.Min.X:][:width]
			for x := range row {
				row[x] = patch[x*height+y]
			}
		}
	}
	return nil
}
