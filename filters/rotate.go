package filters

import (
	"errors"
	"image"
	"math"
	"sync"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// Rotate returns src turned counter-clockwise about its centre, at the same size, by Lanczos-3
// interpolation. The turn is physical where pixels are not square. A constant stays exactly constant.
//
// A pixel is NaN if the nearest one in src is missing or outside. It is +Inf if only its
// stencil touches such a pixel: it lies in the picture, but has no trustworthy value.
func Rotate(src raster.Source, degrees float64) raster.Source {
	if _, err := raster.Describe(src); err != nil {
		return src // whoever reads it is told why
	}
	r := newRotated(src, degrees)
	if x, y := r.origin(0, 0); whole(x) && whole(y) && whole(r.cos) && whole(r.sinX) && whole(r.sinY) {
		return r // a quarter or half turn only moves pixels
	}
	r.sample = sampleLanczos
	return r
}

// RotateLabels is Rotate for masks: each pixel takes the value of the nearest one in src.
func RotateLabels(src raster.Source, degrees float64) raster.Source {
	if _, err := raster.Describe(src); err != nil {
		return src
	}
	return newRotated(src, degrees)
}

// RotationOrigin returns the function that gives the point of a picture which a point of its rotated copy shows.
func RotationOrigin(picture raster.Info, degrees float64) func(x, y float64) (float64, float64) {
	return turning(picture, degrees).originOf
}

func whole(v float64) bool { return math.Abs(v-math.Round(v)) < 1e-9 }

type rotated struct {
	src             raster.Source
	info            raster.Info
	cos, sinX, sinY float64
	sample          *kernel.Kernel[sampleArgs]
}

func newRotated(src raster.Source, degrees float64) rotated {
	info, _ := raster.Describe(src)
	r := turning(info, degrees)
	r.src = src
	return r
}

func turning(info raster.Info, degrees float64) rotated {
	sin, cos := math.Sincos(math.Mod(degrees, 360) * math.Pi / 180)
	return rotated{nil, info, cos, sin * info.PixelAspect, sin / info.PixelAspect, sampleNearest}
}

func (r rotated) Info() raster.Info { return r.info }

// origin returns the point of src that pixel (x, y) shows.
func (r rotated) origin(x, y int) (sx, sy float64) { return r.originOf(float64(x), float64(y)) }

func (r rotated) originOf(x, y float64) (sx, sy float64) {
	cx, cy := float64(r.info.Width-1)/2, float64(r.info.Height-1)/2
	dx, dy := x-cx, y-cy
	return cx + r.cos*dx - r.sinX*dy, cy + r.sinY*dx + r.cos*dy
}

// tileSize keeps a tile's footprint in the cache and its float32 coordinates exact to 1e-5.
// Tiles lie on a fixed grid, so a pixel does not depend on the rectangle that is read.
const tileSize = 128

var footprints = sync.Pool{New: func() any { return new(raster.Window) }}

func (r rotated) Read(area image.Rectangle, dst []float32, stride int) error {
	if math.IsNaN(r.cos) {
		return errors.New("the angle of rotation is not a finite number")
	}
	footprint := footprints.Get().(*raster.Window)
	defer footprints.Put(footprint)
	for top := area.Min.Y; top < area.Max.Y; top += tileSize {
		for left := area.Min.X / tileSize * tileSize; left < area.Max.X; left += tileSize {
			tile := image.Rect(left, top, left+tileSize, top+tileSize).Intersect(area)
			offset := (tile.Min.Y-area.Min.Y)*stride + tile.Min.X - area.Min.X
			if err := r.readTile(tile, left, dst[offset:], stride, footprint); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r rotated) readTile(tile image.Rectangle, gridLeft int, dst []float32, stride int, footprint *raster.Window) error {
	var box image.Rectangle
	for _, x := range [2]int{tile.Min.X, tile.Min.X + kernel.Pad(tile.Dx())} {
		for _, y := range [2]int{tile.Min.Y, tile.Max.Y} {
			sx, sy := r.origin(x, y)
			// Gathers read eight columns for the six taps, and rounding may move a pixel by one.
			box = box.Union(image.Rect(-3, -3, 7, 5).Add(image.Pt(int(math.Floor(sx)), int(math.Floor(sy)))))
		}
	}
	if err := footprint.Load(r.src, box); err != nil {
		return err
	}
	var row [tileSize]float32
	a := sampleArgs{
		dst: row[:], ramp: ramp()[tile.Min.X-gridLeft:], source: footprint.Data, stride: footprint.Stride,
		stepX: float32(r.cos), stepY: float32(r.sinY), rowStep: uint32(footprint.Stride),
	}
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		sx, sy := r.origin(gridLeft, y)
		column, line := math.Floor(sx), math.Floor(sy)
		a.startX, a.startY = float32(sx-column), float32(sy-line)
		a.start = uint32((int(line)-box.Min.Y)*footprint.Stride + int(column) - box.Min.X)
		r.sample.Run(&a, tile.Dx())
		copy(dst[(y-tile.Min.Y)*stride:], row[:tile.Dx()])
	}
	return nil
}

type sampleArgs struct {
	dst, ramp, source            []float32
	stride                       int
	startX, startY, stepX, stepY float32
	start, rowStep               uint32
}

func (a *sampleArgs) position(k *kernel.Builder) (x, y kernel.Value) {
	i := k.Load(&a.ramp)
	return i.MulAdd(k.Param(&a.stepX), k.Param(&a.startX)), i.MulAdd(k.Param(&a.stepY), k.Param(&a.startY))
}

func (a *sampleArgs) index(k *kernel.Builder, column, line kernel.Value) kernel.Value {
	return line.ToInt().IntMul(k.IntParam(&a.rowStep)).IntAdd(column.ToInt()).IntAdd(k.IntParam(&a.start))
}

func (a *sampleArgs) nearest(k *kernel.Builder, x, y kernel.Value) kernel.Value {
	v := k.Table(&a.source).Gather(a.index(k, x.AddConst(0.5).Floor(), y.AddConst(0.5).Floor()), 0)[0]
	return v.Finite().OrNaN(v)
}

var sampleNearest = kernel.Define("sampleNearest", func(k *kernel.Builder, a *sampleArgs) {
	x, y := a.position(k)
	k.Store(&a.dst, a.nearest(k, x, y))
})

var sampleLanczos = kernel.Define("sampleLanczos", func(k *kernel.Builder, a *sampleArgs) {
	x, y := a.position(k)
	column, line := x.Floor(), y.Floor()
	corner := a.index(k, column.AddConst(-2), line.AddConst(-2))
	// Interpolating the differences from one pixel makes an offset cost no precision.
	base := a.nearest(k, x, y)
	acrossWeights, downWeights := lanczosWeights(x.Sub(column)), lanczosWeights(y.Sub(line))
	source := k.Table(&a.source)
	sum := k.Const(0)
	for _, down := range downWeights {
		row := k.Const(0)
		for first := 0; first < len(acrossWeights); first += 4 {
			pixels := source.Gather(corner, first)
			for i, weight := range acrossWeights[first:min(first+4, len(acrossWeights))] {
				row = pixels[i].Sub(base).MulAdd(weight, row)
			}
		}
		sum = row.MulAdd(down, sum)
		source.Skip(&a.stride)
	}
	k.Store(&a.dst, base.Add(sum.Finite().Select(sum, k.Const(math.Inf(1)))))
})

func lanczos(d float64) float64 {
	if d == 0 {
		return 1
	}
	return 3 * math.Sin(math.Pi*d) * math.Sin(math.Pi*d/3) / (math.Pi * d * math.Pi * d)
}

// lanczosWeights returns the weights, divided by their sum, of the pixels at -2 to 3 for a point at fraction.
func lanczosWeights(fraction kernel.Value) (weights [6]kernel.Value) {
	weight := func(tap int, t float64) float64 {
		total := 0.0
		for i := range weights {
			total += lanczos(t + 2.5 - float64(i))
		}
		return lanczos(t+2.5-float64(tap)) / total
	}
	// Mirrored taps share their even and odd parts about the midpoint.
	t := fraction.AddConst(-0.5)
	for tap := range 3 {
		even := t.ApproxEven(func(t float64) float64 { return (weight(tap, t) + weight(tap, -t)) / 2 }, 0.5, 4)
		odd := t.ApproxOdd(func(t float64) float64 { return (weight(tap, t) - weight(tap, -t)) / 2 }, 0.5, 4)
		weights[tap], weights[5-tap] = even.Add(odd), even.Sub(odd)
	}
	return weights
}
