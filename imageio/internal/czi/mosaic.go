package czi

import (
	"cmp"
	"image"
	"io"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

// mosaic is a plane of tiles, of which the later cover the earlier. Pixels in the gaps are missing.
type mosaic struct {
	info    raster.Info
	places  []image.Rectangle
	sources []raster.Source
}

func newMosaic(r *io.SectionReader, blocks []subblock, bounds image.Rectangle, reduction float64) (stored.Picture, error) {
	// Tiles that lie further apart are positions of the stage, and would take hours to measure as one picture.
	const leastCovered, anySize = 1e-3, 1 << 26
	reduced := func(p image.Point) image.Point {
		return image.Pt(int(math.Round(float64(p.X)/reduction)), int(math.Round(float64(p.Y)/reduction)))
	}
	size := reduced(bounds.Size())
	var places []image.Rectangle
	var largest, covered int64
	for _, b := range blocks {
		places = append(places, image.Rectangle{Max: b.size}.Add(reduced(b.place.Min.Sub(bounds.Min))))
		if covered += stored.Product(b.size.X, b.size.Y); b.compression != uncompressed {
			largest = max(largest, b.bytes())
		}
	}
	if err := cmp.Or(stored.CheckSize(size.X, size.Y), stored.CheckMemory(largest)); err != nil {
		return stored.Picture{}, err
	}
	if area := stored.Product(size.X, size.Y); area > anySize && float64(covered) < leastCovered*float64(area) {
		return stored.Picture{}, stored.Unsupported("a CZI scene whose tiles lie far apart", "a scene for each tile")
	}
	capacity := stored.CacheCapacity(len(blocks), mostInARow(places), max(1, largest))
	p := blocks[0].layout(r, 0).Picture()
	p.Width, p.Height, p.Memory = size.X, size.Y, p.Memory+int64(capacity+1)*largest
	p.Open = func(request stored.Request) (raster.Source, error) {
		sources, err := openTiles(r, blocks, capacity, request)
		if err != nil {
			return nil, err
		}
		m := &mosaic{sources[0].Info(), places, sources}
		m.info.Width, m.info.Height = size.X, size.Y
		return m, nil
	}
	return p, nil
}

// mostInARow returns the most tiles that have their middles within half a tile's height of each other.
func mostInARow(places []image.Rectangle) (most int) {
	tops := make([]int, len(places))
	for i, place := range places {
		tops[i] = place.Min.Y
	}
	slices.Sort(tops)
	for i, top := range tops {
		end, _ := slices.BinarySearch(tops, top+places[0].Dy()/2+1)
		most = max(most, end-i)
	}
	return most
}

func (m *mosaic) Info() raster.Info { return m.info }

func (m *mosaic) Read(r image.Rectangle, dst []float32, stride int) error {
	for y := 0; y < r.Dy() && !r.In(m.places[0]); y++ {
		buffer.Fill(dst[y*stride:][:r.Dx()], float32(math.NaN()))
	}
	for i, place := range m.places {
		if part := place.Intersect(r); !part.Empty() {
			if err := m.sources[i].Read(part.Sub(place.Min), dst[(part.Min.Y-r.Min.Y)*stride+part.Min.X-r.Min.X:], stride); err != nil {
				return err
			}
		}
	}
	return nil
}
