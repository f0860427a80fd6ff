package filters

import (
	"image"

	"github.com/orientpipe/orientpipe/raster"
)

// SquarePixels returns src with square pixels as large as its pixels' longer side, by Lanczos-3 interpolation.
// It neither adds detail nor blurs what that size can hold. A pixel is missing where its stencil touches one.
func SquarePixels(src raster.Source) raster.Source { return newSquared(src, 3) }

// SquareLabels is SquarePixels for masks: each pixel takes the value of the nearest one in src.
func SquareLabels(src raster.Source) raster.Source { return newSquared(src, 0) }

// squared shrinks a source along one axis.
type squared struct {
	src  raster.Source
	info raster.Info
	// across says that the axis is that of the rows. Along it, src has length pixels, and factor for each of the result's.
	across        bool
	length, lobes int
	factor        float64
}

func newSquared(src raster.Source, lobes int) raster.Source {
	info, err := raster.Describe(src)
	if err != nil || info.PixelAspect == 1 {
		return src
	}
	s := squared{src: src, info: info, across: info.PixelAspect > 1, lobes: lobes, factor: max(info.PixelAspect, 1/info.PixelAspect)}
	side := &s.info.Height
	if s.across {
		side = &s.info.Width
	}
	s.length, *side, s.info.PixelAspect = *side, int(float64(*side)/s.factor), 1
	return s
}

func (s squared) Info() raster.Info { return s.info }

// taps returns the first of src's pixels that count in pixel i, and appends their weights.
func (s squared) taps(i int, weights []float32) (first int, _ []float32) {
	centre, reach := (float64(i)+0.5)*s.factor-0.5, float64(s.lobes)*s.factor
	if s.lobes == 0 {
		return int(centre + 0.5), append(weights, 1)
	}
	first, start, total := max(0, int(centre-reach)+1), len(weights), float32(0)
	for at := first; at < s.length && float64(at) < centre+reach; at++ {
		weight := float32(lanczos((float64(at) - centre) / s.factor))
		weights, total = append(weights, weight), total+weight
	}
	for i := start; i < len(weights); i++ {
		weights[i] /= total
	}
	return first, weights
}

func (s squared) Read(r image.Rectangle, dst []float32, stride int) error {
	if r.Empty() {
		return nil
	}
	needed := r
	from, to := &needed.Min.Y, &needed.Max.Y
	if s.across {
		from, to = &needed.Min.X, &needed.Max.X
	}
	firsts, weights := make([]int, *to-*from), make([][]float32, *to-*from)
	for i := range firsts {
		firsts[i], weights[i] = s.taps(*from+i, nil)
	}
	*from, *to = firsts[0], firsts[len(firsts)-1]+len(weights[len(firsts)-1])
	window := footprints.Get().(*raster.Window)
	defer footprints.Put(window)
	if err := window.Load(s.src, needed); err != nil {
		return err
	}
	for y := range r.Dy() {
		for x := range r.Dx() {
			i, step := y, window.Stride
			var pixels []float32
			if s.across {
				i, step, pixels = x, 1, window.From(firsts[x], r.Min.Y+y)
			} else {
				pixels = window.From(r.Min.X+x, firsts[y])
			}
			// Differences from one pixel keep a flat area exactly flat.
			var sum float32
			for t, weight := range weights[i][1:] {
				sum += float32(weight * (pixels[(t+1)*step] - pixels[0])) // the conversion forbids fusing, for equal bits everywhere
			}
			dst[y*stride+x] = pixels[0] + sum
		}
	}
	return nil
}
