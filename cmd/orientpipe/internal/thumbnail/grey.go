package thumbnail

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// SampleContrast is AutoContrast on at most 32 rows of a page.
func SampleContrast(src raster.Source) (visualize.Contrast, error) {
	const mostRows, mostColumns = 32, 255
	info := src.Info()
	rows, columns := newTaps(info.Height, min(info.Height, mostRows), 1), newTaps(info.Width, min(info.Width, mostColumns), 1)
	picked, line := raster.NewPlane(len(columns.at), len(rows.at)), make([]float32, info.Width)
	for i, y := range rows.at {
		if err := src.Read(image.Rect(0, y, info.Width, y+1), line, info.Width); err != nil {
			return visualize.Contrast{}, err
		}
		for j, x := range columns.at {
			picked.Pix[i*picked.Width+j] = line[x]
		}
	}
	return visualize.AutoContrast(picked.Pix), nil
}

// ramp is a visualize.Contrast ready for use: grey = (sample - black)·gain + lift.
type ramp struct{ black, gain, lift float32 }

func newRamp(c visualize.Contrast) ramp {
	if c.White <= c.Black {
		return ramp{c.Black, math.MaxFloat32, 128}
	}
	return ramp{c.Black, float32(min(math.MaxFloat32, 255/(float64(c.White)-float64(c.Black)))), 0.5}
}

func (r ramp) grey(sample float32) uint8 {
	grey := (sample-r.black)*r.gain + r.lift
	if grey >= 0 && grey < 256 {
		return uint8(int32(grey))
	}
	if grey > 0 && sample <= math.MaxFloat32 {
		return 255
	}
	return 0
}

// greys is grey for a row. It takes four samples at a time, since few need clipping.
func (r ramp) greys(dst []uint8, samples []float32) {
	unclipped := func(sample float32) uint32 { return uint32(int32((sample-r.black)*r.gain + r.lift)) }
	for ; len(samples) >= 4 && len(dst) >= 4; dst, samples = dst[4:], samples[4:] {
		a, b, c, d := unclipped(samples[0]), unclipped(samples[1]), unclipped(samples[2]), unclipped(samples[3])
		if a|b|c|d > 255 {
			a, b, c, d = uint32(r.grey(samples[0])), uint32(r.grey(samples[1])), uint32(r.grey(samples[2])), uint32(r.grey(samples[3]))
		}
		binary.LittleEndian.PutUint32(dst, a|b<<8|c<<16|d<<24)
	}
	for i, sample := range samples {
		dst[i] = r.grey(sample)
	}
}

// Grey builds an 8-bit copy of a page, at its own size or smaller, from pieces of its rows
// in any order. Different rows may be added at the same time.
type Grey struct {
	sampler
	ramp   ramp
	picked []uint8
}

// mostPicked bounds the bytes that extra taps take.
const mostPicked = 16 << 20

// NewGrey prepares to reduce a page of size full to size reduced, which is no larger.
func NewGrey(full, reduced image.Point, c visualize.Contrast) *Grey {
	// Fine texture needs many taps to keep it from aliasing, but they must stay a small part of a large page.
	most := 2
	if full.X >= 8*reduced.X || full.Y >= 8*reduced.Y {
		most = 4
	}
	for most > 1 && most*most*reduced.X*reduced.Y > mostPicked {
		most /= 2
	}
	g := &Grey{sampler: newSampler(full, reduced, most), ramp: newRamp(c)}
	g.picked = make([]uint8, len(g.columns.at)*len(g.rows.at))
	return g
}

// Add takes the samples from (x, y) rightwards.
func (g *Grey) Add(x, y int, samples []float32) {
	start, columns := g.locate(x, y, len(samples))
	picked, ramp := g.picked[start:][:len(columns)], g.ramp
	if len(columns) == len(samples) {
		ramp.greys(picked, samples)
		return
	}
	for i, column := range columns {
		picked[i] = ramp.grey(samples[column-x])
	}
}

// Image returns the copy. What was never added is black.
func (g *Grey) Image() *image.Gray {
	across, width, count := g.columns.each, len(g.columns.at), uint32(g.columns.each*g.rows.each)
	if count == 1 {
		return &image.Gray{Pix: g.picked, Stride: width, Rect: image.Rectangle{Max: g.size}}
	}
	picture := image.NewGray(image.Rectangle{Max: g.size})
	sums := make([]uint32, g.size.X)
	for y := range g.size.Y {
		clear(sums)
		for row := y * g.rows.each; row < (y+1)*g.rows.each; row++ {
			for tap := range across {
				picked := g.picked[row*width+tap:]
				for x := range sums {
					sums[x] += uint32(picked[x*across])
				}
			}
		}
		out := picture.Pix[y*picture.Stride:][:len(sums)]
		for x, sum := range sums {
			out[x] = uint8((sum + count/2) / count)
		}
	}
	return picture
}

// GreyPage returns a page with that contrast, at a size that is no larger than its own.
func GreyPage(src raster.Source, size image.Point, contrast visualize.Contrast) (*image.Gray, error) {
	full := src.Info().Bounds().Size()
	g := NewGrey(full, size, contrast)
	line := make([]float32, full.X)
	for _, y := range g.rows.at {
		if err := src.Read(image.Rect(0, y, full.X, y+1), line, full.X); err != nil {
			return nil, err
		}
		g.Add(0, y, line)
	}
	return g.Image(), nil
}
