package regions

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"sort"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

// Labels is a mask in which each pixel has the number of its region, from 1. Where several overlap, it has one of them.
type Labels struct {
	size   image.Point
	layers []layer
}

// layer has, for each row, the stretches of some regions that do not overlap, in order.
type layer [][]stretch

type stretch struct {
	from, to int32
	label    float32
}

// The limits on what is filled. A layer holds regions that do not overlap.
const (
	MaxLayers    = 256
	maxCrossings = 1 << 27
)

// Fill returns the mask of some regions on a picture of that size. Each one's number is its place in the list.
func Fill(list []Region, size image.Point) (*Labels, error) {
	l, work := &Labels{size: size}, 0
	var crossings []crossing
	// From the top down, the rows that a region needs are still in the cache.
	order, tops := make([]int, len(list)), make([]float64, len(list))
	for i, r := range list {
		if err := checkRings(r.Rings); err != nil {
			return nil, err
		}
		if order[i] = i; len(r.Rings) > 0 && len(r.Rings[0]) > 0 {
			tops[i] = r.Rings[0][0].Y
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(tops[a], tops[b]) })
	for _, i := range order {
		r := &list[i]
		if crossings = r.crossings(crossings[:0], size, maxCrossings-work); work+len(crossings) > maxCrossings {
			return nil, fmt.Errorf("the outlines are longer than the limit of %d pixels", maxCrossings)
		}
		work += len(crossings)
		nth := slices.IndexFunc(l.layers, func(rows layer) bool { return rows.isFree(crossings) })
		if nth < 0 {
			if nth = len(l.layers); nth == MaxLayers {
				return nil, fmt.Errorf("the regions overlap more than the limit of %d deep", MaxLayers)
			}
			l.layers = append(l.layers, make(layer, max(0, size.Y)))
		}
		l.layers[nth].add(crossings, float32(i+1))
	}
	return l, nil
}

// crossing is the first pixel of a row that lies beyond an edge.
// It has the row in its upper half, so that crossings sort as numbers.
type crossing uint64

func (c crossing) y() int32 { return int32(c >> 32) }
func (c crossing) x() int32 { return int32(c) }

// crossings appends those of the region in order, so that each pair bounds a stretch. It stops soon after the most.
// As in ImageJ, a pixel whose centre lies on an edge goes with the side to its left, or above it.
func (r Region) crossings(all []crossing, size image.Point, most int) []crossing {
	const tie = 1e-8
	for _, ring := range r.Rings {
		for i := 0; i < len(ring) && len(all) <= most; i++ {
			top, bottom := ring[i], ring[(i+1)%len(ring)]
			if top.Y > bottom.Y {
				top, bottom = bottom, top
			}
			slope := (bottom.X - top.X) / (bottom.Y - top.Y)
			for y := max(0, math.Floor(top.Y+0.5)); y < min(float64(size.Y), math.Floor(bottom.Y+0.5)); y++ {
				x := math.Floor(top.X + (y+0.5-top.Y)*slope + 0.5 + tie)
				all = append(all, crossing(y)<<32|crossing(uint32(max(0, min(float64(size.X), x)))))
			}
		}
	}
	slices.Sort(all)
	return all
}

// after returns the first of a row's stretches that ends beyond x.
func after(row []stretch, x int32) int {
	return sort.Search(len(row), func(i int) bool { return row[i].to > x })
}

func (l layer) isFree(crossings []crossing) bool {
	for pair := range slices.Chunk(crossings, 2) {
		row := l[pair[0].y()]
		if i := after(row, pair[0].x()); pair[0].x() < pair[1].x() && i < len(row) && row[i].from < pair[1].x() {
			return false
		}
	}
	return true
}

func (l layer) add(crossings []crossing, label float32) {
	for pair := range slices.Chunk(crossings, 2) {
		if row := &l[pair[0].y()]; pair[0].x() < pair[1].x() {
			*row = slices.Insert(*row, after(*row, pair[0].x()), stretch{pair[0].x(), pair[1].x(), label})
		}
	}
}

// Layers returns masks that between them have every region whole, for measure.Options. It is nil if no regions overlap.
func (l *Labels) Layers() (layers []raster.Source) {
	for i := 0; len(l.layers) > 1 && i < len(l.layers); i++ {
		layers = append(layers, &Labels{l.size, l.layers[i : i+1]})
	}
	return layers
}

// Info implements raster.Source.
func (l *Labels) Info() raster.Info {
	return raster.Info{Width: l.size.X, Height: l.size.Y, PixelAspect: 1, Unit: 1, Narrow: true}
}

// Read implements raster.Source.
func (l *Labels) Read(r image.Rectangle, dst []float32, stride int) error {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		pixels := dst[(y-r.Min.Y)*stride:][:r.Dx()]
		clear(pixels)
		for _, rows := range l.layers {
			for _, s := range rows[y][after(rows[y], int32(r.Min.X)):] {
				if int(s.from) >= r.Max.X {
					break
				}
				buffer.Fill(pixels[max(0, int(s.from)-r.Min.X):min(r.Dx(), int(s.to)-r.Min.X)], s.label)
			}
		}
	}
	return nil
}
