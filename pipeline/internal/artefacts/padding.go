package artefacts

import (
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/internal/robust"
	"github.com/orientpipe/orientpipe/raster"
)

const (
	// straightShare of a padding's outline is straight. The rest is its corners, and where the picture happens to have its value.
	straightShare = 0.9
	// leastTile is the least side of a mosaic's tile, and the least thickness of a picture between margins.
	leastTile = 32
	// mostWedges is what a rotation leaves.
	mostWedges = 4
	// mostStray is the share of the picture that may be flat at the padding's value. Fibres on black have far more.
	mostStray = 0.03
	// blended is how far interpolation mixes a wedge into the picture.
	blended = 2
)

// findFlatAreas looks for padding and scale bars, which are both exactly one value.
func (e *examination) findFlatAreas() error {
	runs := slices.DeleteFunc(e.runs, func(r run) bool { return !r.rectangle().In(e.picture) })
	patches := findPatches(runs, leastTile)
	if err := e.findPadding(runs, patches); err != nil {
		return err
	}
	return e.findScaleBars(patches)
}

func (e *examination) findPadding(runs []run, patches []*patch) error {
	var upright, wedges []*patch
	padded := map[float32]int64{}
	var all int64
	for _, p := range patches {
		size := p.bounds.Size()
		isMargin := 4*size.X >= e.picture.Dx() && !p.bounds.In(raster.Grow(e.picture, image.Pt(0, -1))) ||
			4*size.Y >= e.picture.Dy() && !p.bounds.In(raster.Grow(e.picture, image.Pt(-1, 0)))
		if !isMargin && (min(size.X, size.Y) < leastTile || 2*p.area < area(p.bounds)) {
			continue
		}
		if min(size.X, size.Y) <= blended && e.shareElsewhere(p) > mostStray/3 { // the crest of one fibre among many
			continue
		}
		switch straight, level := p.outline(e.info.Width); {
		case level >= straightShare:
			upright = append(upright, p)
		case straight >= straightShare && !p.bounds.In(e.picture.Inset(1)):
			wedges = append(wedges, p)
		default:
			continue
		}
		padded[p.runs[0].value] += p.area
		all += p.area
	}
	rest, stray := area(e.picture)-all, -all
	for _, r := range runs {
		if padded[r.value] > 0 {
			stray += int64(r.to - r.from)
		}
	}
	// A few fibres that cross a black page leave straight outlines too, but little between them.
	thick := 4*rest >= area(e.picture) || wedges == nil && rest >= leastTile*int64(max(e.picture.Dx(), e.picture.Dy()))
	if all == 0 || len(padded) > 2 || len(wedges) > mostWedges || !thick || float64(stray) > mostStray*float64(rest) || !e.isRecording(all) {
		return nil
	}
	for _, p := range slices.Concat(upright, wedges) {
		if abrupt, err := e.endsAbruptly(p); !abrupt {
			return err
		}
	}
	e.padded = all
	for margin, patches := range [...][]*patch{0: upright, blended: wedges} {
		for _, p := range patches {
			for _, r := range p.runs {
				e.found.leaveOut("padding", r.rectangle().Inset(-margin))
			}
		}
	}
	return nil
}

// endsAbruptly reports whether the pixels next to a patch are about as unlike it as the picture is. A black ground fades into its fibres.
func (e *examination) endsAbruptly(p *patch) (bool, error) {
	const places, leastStep = 16, 0.15
	value, top, bottom := p.runs[0].value, p.runs[0], p.runs[len(p.runs)-1]
	var steps, usual []float32
	for i := range places {
		r := p.runs[i*len(p.runs)/places]
		along := func(r run) int { return int(r.from) + i*int(r.to-r.from)/places }
		for _, at := range []image.Point{{int(r.from) - 1, int(r.y)}, {int(r.to), int(r.y)}, {along(top), int(top.y) - 1}, {along(bottom), int(bottom.y) + 1}} {
			var v [1]float32
			if !at.In(e.picture) {
				continue
			}
			if err := e.src.Read(image.Rectangle{at, at.Add(image.Pt(1, 1))}, v[:], 1); err != nil {
				return false, err
			}
			steps = append(steps, v[0]-value)
		}
	}
	for _, q := range e.probes {
		if q.value != value {
			usual = append(usual, q.value-value)
		}
	}
	return robust.Spread(steps) >= leastStep*robust.Spread(usual), nil
}
