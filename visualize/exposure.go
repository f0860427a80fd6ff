package visualize

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/raster"
)

// Exposure scales a page's pictures, so that dim and bright pages look alike.
type Exposure struct {
	// Evidence is the level from which a hue map is fully bright.
	Evidence float32
	Contrast
	// Figure, if not nil, sharpens the maps with the picture's own samples. [Meter] sets it where the scale varies.
	Figure *Figure
}

const (
	patchSide   = 12
	patchesEach = 16 // along each side of the page
	// brightShare of the patches that hold any structure are to be fully bright.
	brightShare = 0.08
)

// Meter chooses an exposure from small patches spread over a page, so that painting need not wait for
// the whole field.
func Meter(of raster.Provenance) (Exposure, error) {
	page, mask, weight := of.Picture, of.Mask, cmp.Or(of.Weight, 1)
	info, err := raster.Describe(page)
	if err := cmp.Or(err, channels.Check(channels.Min, weight)); err != nil {
		return Exposure{}, err
	}
	bounds := info.Bounds()
	if small := patchesEach * patchSide; info.Width <= small && info.Height <= small { // the patches will cover it
		if page, err = raster.Load(page); err != nil {
			return Exposure{}, err
		}
	}
	var strengths []float64
	var seen []float32
	var patch, labels raster.Window
	fine := newFineMeter(of.Gain, weight, info.PixelAspect)
	look := func(r image.Rectangle) error {
		if err := patch.Load(page, r); err != nil {
			return err
		}
		if mask != nil {
			if err := labels.Load(mask, r); err != nil {
				return err
			}
		}
		for y := range patch.Count {
			seen = append(seen, patch.Row(y)[:r.Dx()]...)
		}
		s := patchStrength(&patch, &labels, weight, info.PixelAspect)
		if s > 0 && of.Multiscale {
			s = fine.strength(&patch)
		}
		if s > 0 {
			strengths = append(strengths, s)
		}
		return nil
	}
	// A sparse picture or a small mask can slip between the patches, so look closer until some are hit.
	for each := patchesEach; ; each *= 4 {
		columns, rows := min(each, (bounds.Dx()+patchSide-1)/patchSide), min(each, (bounds.Dy()+patchSide-1)/patchSide)
		for i := range columns * rows {
			x, y := (2*(i%columns)+1)*bounds.Dx()/(2*columns), (2*(i/columns)+1)*bounds.Dy()/(2*rows)
			if err := look(image.Rect(0, 0, patchSide, patchSide).Add(image.Pt(x-patchSide/2, y-patchSide/2)).Intersect(bounds)); err != nil {
				return Exposure{}, err
			}
		}
		if len(strengths) >= 8 || max(columns, rows) < each || each > patchesEach {
			break
		}
	}
	e := Exposure{Contrast: AutoContrast(seen)}
	if of.Multiscale {
		e.Figure = findFigure(seen)
	}
	if len(strengths) > 0 { // otherwise 0, and any evidence is fully bright
		slices.Sort(strengths)
		e.Evidence = float32(strengths[int((1-brightShare)*float64(len(strengths)))])
	}
	return e, nil
}

// patchStrength is a rough evidence: the power mean of the gradient's length.
func patchStrength(patch, labels *raster.Window, weight, aspect float64) float64 {
	sum, count := 0.0, 0
	for y := 1; y < patch.Count-1; y++ {
		above, row, below := patch.Row(y-1), patch.Row(y), patch.Row(y+1)
		for x := 1; x < patch.Rect.Dx()-1; x++ {
			gx, gy := float64(row[x+1])-float64(row[x-1]), (float64(below[x])-float64(above[x]))/aspect
			term := (gx*gx + gy*gy) / 4
			if !(term <= math.MaxFloat64) || labels.Count > 0 && !(math.Abs(float64(labels.Row(y)[x])) > 0) {
				continue
			}
			for power := weight; power < 2; power *= 2 {
				term = math.Sqrt(term)
			}
			sum += term
			count++
		}
	}
	return math.Pow(sum/float64(max(1, count)), 1/weight)
}

// fineMeter takes a patch's evidence as the estimator does. The rough one overrates noise,
// and would leave dark the broad structures that the coarse levels find in it.
type fineMeter struct {
	reader               raster.Reader
	channels             raster.Stage
	gain, weight, aspect float64
}

func newFineMeter(gain, weight, aspect float64) *fineMeter {
	m := &fineMeter{gain: cmp.Or(gain, 1), weight: weight, aspect: aspect}
	gradient := filters.Scharr5.Squared(&m.reader, nil)
	gradient.Gain = m.gain
	m.channels = channels.Encode(filters.Bell{Across: 0.5, Down: 0.5}.Halve(gradient), channels.Min, weight)
	return m
}

func (m *fineMeter) strength(patch *raster.Window) float64 {
	m.reader.Reset(raster.WithPixelAspect(&raster.Plane{Width: patch.Stride, Height: patch.Count, Pix: patch.Data}, m.aspect))
	nodes := image.Rect(1, 1, patchSide/2-1, patchSide/2-1)
	if m.channels.Start(nodes) != nil {
		return 0
	}
	sum := 0.0
	for range nodes.Dy() {
		row := m.channels.Next(raster.Rows{})
		for i := range row.Count * nodes.Dx() {
			sum += float64(row.Row(i / nodes.Dx())[i%nodes.Dx()])
		}
	}
	return math.Pow(sum/float64(nodes.Dx()*nodes.Dy()), 1/m.weight) / m.gain
}
