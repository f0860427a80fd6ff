package filters

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/mix"
	"github.com/orientpipe/orientpipe/raster"
)

// Average blurs each plane of src with a Gaussian of sigma pixels, which is cut at 4 sigma.
// Samples within the page must be finite, and those outside count as 0.
//
// A wide Gaussian keeps only every step-th row, step = floor(0.75 sigma): it blurs down with
// sigma/√2, across with sigma, and interpolates back with sigma/√2. The cost then does not grow
// with sigma, and the weights differ from the true ones by under 0.1% of the largest.
func Average(src raster.Stage, sigma float64) raster.Stage { return AverageXY(src, sigma, sigma) }

// AverageXY is Average with one sigma along the rows, and another down the columns.
func AverageXY(src raster.Stage, across, down float64) raster.Stage {
	if instead := checkGaussian(src, across, down); instead != nil {
		return instead
	}
	a := &averager{src: src, planes: src.Layout().Planes, downWeights: map[int][]float32{}, upWeights: map[int][]float32{}}
	a.horizontal, a.vertical, a.step = gaussian(across, gaussianRadius(across)), gaussian(down, gaussianRadius(down)), 1
	// Three planes are cheap enough to filter exactly, as a structure tensor does.
	if step := int(0.75 * down); step > 1 && (a.planes > 3 || down > 4) {
		half := down / math.Sqrt2
		a.vertical, a.step = gaussian(half, int(math.Round(4*half))), step
	}
	return a
}

type averager struct {
	src          raster.Stage
	planes, step int
	horizontal   []float32
	vertical     []float32
	// Weights for mix.Args, by the phase of their first row within a step.
	downWeights, upWeights map[int][]float32

	// needed is what is pulled from src, and inside the columns of that which lie on the page.
	needed, inside     image.Rectangle
	width, stride      int
	memory             []float32
	input, sums, kept  ring
	output             ring
	mixing             mix.Args
	next, made, filled int // the next row to return, to make, and to pull
	started, finished  int // the next kept row to begin summing, and to finish
}

// batch is the number of input rows that are added to the kept rows at once.
const batch = 8

// reach returns how many columns and rows of src on each side of a pixel can count in its average.
func (a *averager) reach() image.Point {
	rows := len(a.vertical) / 2
	if a.step > 1 {
		rows *= 2
	}
	return image.Pt(len(a.horizontal)/2, rows)
}

func (a *averager) Layout() raster.Layout {
	l := a.src.Layout()
	l.Reach = l.Reach.Add(a.reach())
	return l
}

func (a *averager) Start(area image.Rectangle) error {
	y, radius := area.Min.Y, len(a.vertical)/2
	a.next, a.made, a.needed = y, y, raster.Grow(area, a.reach())
	a.width, a.stride = area.Dx(), kernel.Pad(a.needed.Dx())
	size := a.planes * a.stride
	if a.step == 1 {
		a.filled = y - radius
		a.input = ring{count: 2*radius + mix.Group, size: size}
		a.output = ring{count: mix.Group, size: size}
		a.kept = ring{count: 1, size: size}
	} else {
		a.started = ceilDiv(y-radius, a.step)
		a.finished, a.filled = a.started, a.started*a.step-radius
		a.input = ring{count: batch, size: size}
		a.sums = ring{count: (2*radius+batch-1)/a.step + mix.Group, size: size}
		a.kept = ring{count: (2*radius+mix.Group+batch-2)/a.step + 1, size: size}
		a.output = ring{count: mix.Group, size: size}
	}
	a.memory = carve(a.memory, &a.input, &a.sums, &a.kept, &a.output)
	page := a.src.Layout().Page
	a.needed.Min.Y = max(a.needed.Min.Y, a.filled, 0)
	a.needed.Max.Y = max(a.needed.Min.Y, min(a.needed.Max.Y, page.Height))
	a.inside = a.needed.Intersect(page.Bounds())
	return a.src.Start(a.needed)
}

func (a *averager) Next(keep raster.Rows) raster.Rows {
	y := a.next
	a.next++
	if y == a.made {
		a.makeGroup()
	}
	result := a.output.row(y)
	if a.step == 1 {
		result = a.kept.row(0)
		a.blurAcross(result, a.output.row(y))
	}
	rows := raster.Rows{Data: result, Count: a.planes, Stride: a.stride}
	if keep.Data != nil {
		return keep.CopyFrom(rows, a.width)
	}
	return rows
}

// makeGroup filters or interpolates the next output rows.
func (a *averager) makeGroup() {
	y, radius := a.made, len(a.vertical)/2
	first, last := ceilDiv(y-radius, a.step), floorDiv(y+mix.Group-1+radius, a.step)
	source := &a.kept
	if a.step == 1 {
		source = &a.input
		a.pull(last + 1)
	}
	for a.step > 1 && a.finished <= last {
		a.addBatch()
	}
	a.mixRows(mix.SetGroup, &a.output, y, source, first, last+1, a.up(y, first, last))
	a.made += mix.Group
}

func (a *averager) pull(end int) {
	for ; a.filled < end; a.filled++ {
		slot := raster.Rows{Data: a.input.row(a.filled), Count: a.planes, Stride: a.stride}
		if a.filled < a.inside.Min.Y || a.filled >= a.inside.Max.Y {
			clear(slot.Data) // it is outside the page, or its weight is 0
			continue
		}
		slot.CopyFrom(a.src.Next(slot), a.needed.Dx())
		for plane := range a.planes {
			clear(slot.Row(plane)[:a.inside.Min.X-a.needed.Min.X])
			clear(slot.Row(plane)[a.inside.Max.X-a.needed.Min.X:])
		}
	}
}

// addBatch pulls some rows and adds them to every kept row that they reach.
// Unlike a ring of all the rows under the filter, this fits the cache at any sigma.
func (a *averager) addBatch() {
	top, radius := a.filled, len(a.vertical)/2
	a.pull(top + batch)
	for first := a.finished; first*a.step-radius < a.filled; first += mix.Group {
		weights := a.down(first*a.step - top)
		if first >= a.started {
			a.mixRows(mix.SetGroup, &a.sums, first, &a.input, top, a.filled, weights)
		} else {
			for ; a.started < first+mix.Group; a.started++ {
				clear(a.sums.row(a.started))
			}
			a.mixRows(mix.AddGroup, &a.sums, first, &a.input, top, a.filled, weights)
		}
		a.started = max(a.started, first+mix.Group)
	}
	for ; a.finished*a.step+radius < a.filled; a.finished++ {
		a.blurAcross(a.kept.row(a.finished), a.sums.row(a.finished))
	}
}

func (a *averager) mixRows(k *kernel.Kernel[mix.Args], dst *ring, at int, src *ring, from, to int, weights []float32) {
	for o := range mix.Group {
		a.mixing.Dst[o] = dst.row(at + o)
	}
	a.mixing.Src = src.appendRows(a.mixing.Src[:0], from, to)
	a.mixing.Weights, a.mixing.Taps = weights, to-from
	k.Run(&a.mixing, src.size)
}

func (a *averager) blurAcross(dst, src []float32) {
	// One call for all planes wastes their margins, but has only one slow, partial end.
	across(dst, src, a.horizontal, len(src)-len(a.horizontal)+1)
}

// tap returns the vertical weight at distance d.
func (a *averager) tap(d int) float32 {
	if i := d + len(a.vertical)/2; i >= 0 && i < len(a.vertical) {
		return a.vertical[i]
	}
	return 0
}

// down returns a batch's weights in a group of kept rows, the first of which lies offset rows below its top.
func (a *averager) down(offset int) []float32 {
	weights := a.downWeights[offset]
	if weights == nil {
		for t := range batch {
			for o := range mix.Group {
				weights = append(weights, a.tap(offset+o*a.step-t))
			}
		}
		a.downWeights[offset] = weights
	}
	return weights
}

// up returns the weights of the kept rows first to last in the group that starts at row y.
func (a *averager) up(y, first, last int) []float32 {
	phase := y - first*a.step
	weights := a.upWeights[phase]
	if weights == nil {
		weights = make([]float32, (last+1-first)*mix.Group)
		for o := range mix.Group {
			total := 0.0
			for t := range last + 1 - first {
				total += float64(a.tap(phase + o - t*a.step))
			}
			for t := range last + 1 - first {
				weights[t*mix.Group+o] = float32(float64(a.tap(phase+o-t*a.step)) / total)
			}
		}
		a.upWeights[phase] = weights
	}
	return weights
}
