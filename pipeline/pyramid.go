package pipeline

import (
	"image"

	"github.com/orientpipe/orientpipe/raster"
)

// pyramid holds the parts of a page, and of its coarser levels, that one sweep reads.
// The coarse levels reach much further than the picture itself, so each has its own margin.
type pyramid struct {
	picture, mask raster.Reader
	coarser       [levelCount - 1]raster.Reader
	// These borrow from the level that is being halved, and read a few rows at a time of what it lacks.
	finer, finerMask raster.Reader
}

// reset turns the pyramid to a page, or lets go of it.
func (p *pyramid) reset(picture, mask raster.Source) {
	p.picture.Reset(picture)
	p.mask.Reset(mask)
	p.finer.Reset(nil)
	p.finerMask.Reset(nil)
}

// halvingReach is how many pixels on each side count in one of the next level.
func (r physicalRecipe) halvingReach() image.Point { return r.bell(1).Radius() }

// halving is the source of the level above a pyramid's finer one. It serves one goroutine.
type halving struct {
	finer *raster.Reader
	reach image.Point
	// present leaves out what is missing or masked, so that nothing far outside a mask affects what is in it.
	// plain is faster, and nil unless nothing is missing but the outside.
	present, plain raster.Stage
}

// halvings returns the source of each coarse level.
func (r physicalRecipe) halvings(p *pyramid, masked, gaps bool) (all []*halving) {
	for level := range p.coarser {
		var mask raster.Stage
		if masked && level == 0 {
			mask = &p.finerMask
		}
		h := &halving{finer: &p.finer, reach: r.halvingReach(), present: r.bell(1).HalvePresent(&p.finer, mask)}
		if !gaps && r.aspect == 1 { // a longer blur can leave a corner missing
			h.plain = r.bell(1).Halve(&p.finer)
		}
		all = append(all, h)
	}
	return all
}

// loadCoarser makes the levels for stages that read an area of the picture's pixels.
func (p *pyramid) loadCoarser(halvings []*halving, area image.Rectangle) error {
	const top = levelCount - 1
	var needed [levelCount]image.Rectangle
	needed[top] = image.Rect(area.Min.X>>top, area.Min.Y>>top, area.Max.X>>top+1, area.Max.Y>>top+1)
	for level := top; level > 1; level-- {
		needed[level-1] = halvings[level-1].footprint(needed[level])
	}
	p.finer.Borrow(&p.picture)
	p.finerMask.Borrow(&p.mask)
	for i, h := range halvings {
		p.coarser[i].Reset(h)
		if err := p.coarser[i].Load(needed[i+1]); err != nil {
			return err
		}
		p.finer.Borrow(&p.coarser[i])
	}
	return nil
}

func (h *halving) footprint(r image.Rectangle) image.Rectangle {
	return raster.Grow(image.Rectangle{r.Min.Mul(2), r.Max.Mul(2)}, h.reach)
}

func (h *halving) Info() raster.Info { return h.present.Layout().Page }

func (h *halving) Read(r image.Rectangle, dst []float32, stride int) error {
	var inside image.Rectangle
	if page := h.finer.Layout().Page.Bounds(); h.plain != nil {
		inside = image.Rectangle{h.reach.Add(image.Pt(1, 1)).Div(2), page.Max.Sub(h.reach).Div(2)}
	}
	fill := func(stage raster.Stage, part image.Rectangle) error {
		if part.Empty() {
			return nil
		}
		err := stage.Start(part)
		for y := part.Min.Y; y < part.Max.Y && err == nil; y++ {
			copy(dst[(y-r.Min.Y)*stride+part.Min.X-r.Min.X:][:part.Dx()], stage.Next(raster.Rows{}).Data)
		}
		return err
	}
	for top, rows := r.Min.Y, 8*h.reach.Y; top < r.Max.Y; top += rows {
		part := image.Rect(r.Min.X, top, r.Max.X, min(top+rows, r.Max.Y))
		if err := h.finer.Load(h.footprint(part)); err != nil {
			return err
		}
		in := inside.Intersect(part)
		if err := fill(h.plain, in); err != nil {
			return err
		}
		for _, side := range frame(part, in) {
			if err := fill(h.present, side); err != nil {
				return err
			}
		}
	}
	return nil
}

// frame returns the parts of outer that lie around inner.
func frame(outer, inner image.Rectangle) [4]image.Rectangle {
	if inner.Empty() {
		return [4]image.Rectangle{outer}
	}
	return [...]image.Rectangle{
		image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y), image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y),
		image.Rect(outer.Min.X, inner.Min.Y, inner.Min.X, inner.Max.Y), image.Rect(inner.Max.X, inner.Min.Y, outer.Max.X, inner.Max.Y),
	}
}
