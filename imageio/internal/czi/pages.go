package czi

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// Pages returns a file's planes.
func Pages(r *io.SectionReader) ([]stored.Picture, error) {
	header, err := stored.Bytes(r, 0, 100)
	if err != nil {
		return nil, err
	}
	directory := int64(le.Uint64(header[84:]))
	if directory == 0 {
		return nil, fmt.Errorf("%w: its directory was never written", stored.ErrTruncated)
	}
	blocks, err := readDirectory(r, directory)
	if err != nil || len(blocks) == 0 {
		return nil, err
	}
	about, err := readMetadata(r, int64(le.Uint64(header[92:])))
	if err != nil {
		return nil, err
	}
	planes, scenes, finest := arrange(blocks)
	keys := slices.SortedFunc(maps.Keys(planes), func(a, b seriesKey) int { return slices.Compare(a[:], b[:]) })
	var pictures []stored.Picture
	for _, key := range keys {
		series := about.series(key, keys[len(keys)-1], finest)
		for at, tiles := range planes[key] {
			p, err := pyramid(r, tiles, scenes[key[0]], finest)
			if err != nil {
				return nil, err
			}
			if p.Series, p.Position = series, at; p.Open != nil {
				pictures = append(pictures, p)
			}
		}
	}
	if len(pictures) > stored.MaxPages {
		return nil, stored.ErrTooManyPages
	}
	stored.Sort(pictures)
	return pictures, nil
}

// arrange returns each plane's tiles in the order that they are drawn, each scene's bounds, and the least reduction.
func arrange(blocks []subblock) (planes map[seriesKey]map[stored.Position][]subblock, scenes map[int]image.Rectangle, finest float64) {
	slices.SortStableFunc(blocks, func(a, b subblock) int { return cmp.Compare(a.mosaic, b.mosaic) })
	finest, first := math.Inf(1), blocks[0].Position
	for _, b := range blocks {
		finest = min(finest, b.reduction())
		first = stored.Position{Channel: min(0, first.Channel, b.Channel), Slice: min(first.Slice, b.Slice), Time: min(first.Time, b.Time)}
	}
	planes, scenes = map[seriesKey]map[stored.Position][]subblock{}, map[int]image.Rectangle{}
	for _, b := range blocks {
		if planes[b.others] == nil {
			planes[b.others] = map[stored.Position][]subblock{}
		}
		at := stored.Position{Channel: b.Channel - first.Channel + 1, Slice: b.Slice - first.Slice + 1, Time: b.Time - first.Time + 1}
		if planes[b.others][at] = append(planes[b.others][at], b); b.reduction() == finest {
			scenes[b.others[0]] = scenes[b.others[0]].Union(b.place)
		}
	}
	return planes, scenes, finest
}

// reduction returns how many full-resolution pixels make one that is stored. A pyramid's are whole, but for rounding.
func (b *subblock) reduction() float64 {
	ratio := float64(b.place.Dx()+b.place.Dy()) / float64(b.size.X+b.size.Y)
	if ratio <= 1 {
		return ratio
	}
	return max(2, math.Round(ratio))
}

// pyramid returns a plane's picture with its levels. It has no Open if there are only reduced tiles.
func pyramid(r *io.SectionReader, blocks []subblock, bounds image.Rectangle, finest float64) (full stored.Picture, err error) {
	byReduction := map[float64][]subblock{}
	for _, b := range blocks {
		byReduction[b.reduction()] = append(byReduction[b.reduction()], b)
	}
	if byReduction[finest] == nil {
		return full, nil
	}
	if full, err = newMosaic(r, byReduction[finest], bounds, finest); err == nil && len(byReduction) > 1 {
		full.Levels = func() (levels []stored.Picture) {
			for _, reduction := range slices.Sorted(maps.Keys(byReduction))[1:] {
				if level, err := newMosaic(r, byReduction[reduction], bounds, reduction); err == nil {
					levels = append(levels, level)
				}
			}
			return levels
		}
	}
	return full, err
}
