package artefacts

import (
	"image"

	"github.com/orientpipe/orientpipe/raster"
)

const (
	// A scale bar is a level rectangle at least this long and thick, and this many times as long as it is thick.
	leastBarLength, leastBarThickness, leastElongation = 20, 2, 4
	// mostScaleBars is one, and a second for an inset. More are the picture's own.
	mostScaleBars = 2
	// leastBarContrast is its share of the page's range, and leastBarLevels the same in the steps of an integer picture.
	leastBarContrast, leastBarLevels = 0.15, 16
	// fringe is how far smoothing may have spread it.
	fringe = 2
)

func (e *examination) findScaleBars(patches []*patch) error {
	var bars []image.Rectangle
	for _, p := range patches {
		size := p.bounds.Size()
		if size.X < max(leastBarLength, leastElongation*size.Y) || size.Y < leastBarThickness || p.area < area(p.bounds)-int64(size.Y) ||
			!p.bounds.In(e.picture.Inset(1)) || e.found.Covers(p.bounds.Min.X, p.bounds.Min.Y) || !e.isForeign(p) {
			continue
		}
		bar, err := e.withLabel(p)
		if err != nil {
			return err
		}
		if !bar.Empty() {
			if bars = append(bars, bar); len(bars) > mostScaleBars {
				return nil
			}
		}
	}
	for _, bar := range bars {
		e.found.leaveOut("a scale bar", bar.Inset(-fringe))
	}
	return nil
}

// isForeign reports whether the picture is mostly made of other values than the patch's, as a binary one is not.
func (e *examination) isForeign(p *patch) bool {
	value := p.runs[0].value
	between := shareOf(e.probes, func(q probe) bool { return q.value != value && q.value > e.low && q.value < e.high })
	const leastBetween = 0.005
	return between > max(e.shareElsewhere(p), leastBetween)
}

// shareElsewhere returns the share of the page that has the patch's value without being the patch.
func (e *examination) shareElsewhere(p *patch) float64 {
	return shareOf(e.probes, func(q probe) bool { return q.value == p.runs[0].value }) - float64(p.area)/float64(area(e.info.Bounds()))
}

// withLabel returns the bar with any writing of its value beside it, or nothing if it does not stand out all round.
func (e *examination) withLabel(p *patch) (image.Rectangle, error) {
	const leastReach, standsOut = 32, 0.8
	value, box := p.runs[0].value, p.bounds
	var around raster.Window
	reach := image.Pt(box.Dx()/4, max(leastReach, 5*box.Dy(), box.Dx()/4))
	if err := around.Load(e.src, raster.Grow(box, reach).Intersect(e.picture)); err != nil {
		return image.Rectangle{}, err
	}
	contrast := leastBarContrast * (e.high - e.low)
	if e.info.Narrow {
		contrast = max(contrast, leastBarLevels)
	}
	ring, unlike, label := 0, 0, box
	for y := around.Rect.Min.Y; y < around.Rect.Max.Y; y++ {
		for x := around.Rect.Min.X; x < around.Rect.Max.X; x++ {
			at, v := image.Pt(x, y), around.From(x, y)[0]
			if at.In(box.Inset(-fringe)) && !at.In(box.Inset(1-fringe)) {
				if ring++; abs(v-value) > contrast {
					unlike++
				}
			}
			if v == value && (value == e.high || value == e.low) {
				label = label.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	if float64(unlike) < standsOut*float64(ring) {
		return image.Rectangle{}, nil
	}
	return label, nil
}
