package pipeline

import (
	"cmp"
	"context"
	"errors"
	"image"
	"iter"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
)

// Sweep estimates an area of the page without holding it, on the caller's goroutine, and calls visit for every
// stretch of every row. It goes down one column strip after another, so that the stages' rows stay in the cache.
// It holds the area's samples, so sweep a huge page band by band. A pixel's result does not depend on the area.
func (p *Pool) Sweep(ctx context.Context, page *Prepared, recipe Recipe, area image.Rectangle, visit func(*Row) error) error {
	if err := cmp.Or(page.check(), p.scheduler().Check()); err != nil {
		return err
	}
	if visit == nil {
		return errors.New("a sweep needs a function to visit the rows")
	}
	return schedule.WithScratch(p.scheduler(), func(s *sweepScratch) error {
		c, err := s.chain(chainKey{physicalRecipe{recipe, page.info.PixelAspect}, page.mask != nil, page.mask != nil || page.gaps})
		if area = area.Intersect(page.info.Bounds()); err != nil || area.Empty() {
			return err
		}
		defer s.release(c)
		if err := s.load(c, page, area); err != nil {
			return err
		}
		for strip := range strips(area, c.channels.Layout().Reach.X) {
			if err := c.sweep(ctx, strip, visit); err != nil {
				return err
			}
		}
		return nil
	})
}

// strips cuts an area into columns whose rows fit the cache, but are wide enough for their margins to cost little.
func strips(area image.Rectangle, margin int) iter.Seq[image.Rectangle] {
	const usualWidth, leastMargins = 1024, 12
	// Most kernels do four blocks in one round.
	wholeRounds := func(width int) int { return 4 * kernel.Pad((width+3)/4) }
	widest := wholeRounds(max(usualWidth, leastMargins*margin))
	count := (area.Dx() + widest - 1) / widest
	width := wholeRounds((area.Dx() + count - 1) / count)
	return func(yield func(image.Rectangle) bool) {
		for left := area.Min.X; left < area.Max.X; left += width {
			if !yield(image.Rect(left, area.Min.Y, min(left+width, area.Max.X), area.Max.Y)) {
				return
			}
		}
	}
}

// sweepScratch is what lasts from one sweep to the next: the latest recipes' chains, and the readers that they share.
type sweepScratch struct {
	picture, mask raster.Reader
	chains        map[chainKey]*chain
}

type chainKey struct {
	physicalRecipe
	masked, gaps bool
}

// chain is a recipe's stages, with the row that they fill.
type chain struct {
	stages
	recipe physicalRecipe
	border border
	row    Row
}

func (s *sweepScratch) chain(key chainKey) (*chain, error) {
	const mostKept = 8
	recipe := key.physicalRecipe
	if c := s.chains[key]; c != nil {
		return c, nil
	}
	if err := recipe.Validate(); err != nil {
		return nil, err
	}
	if len(s.chains)%mostKept == 0 {
		s.chains = map[chainKey]*chain{}
	}
	var mask raster.Stage
	if key.masked {
		mask = &s.mask
	}
	decoder, err := decoders.New(recipe.Decoder, recipe.Channels)
	s.chains[key] = &chain{stages: recipe.compose(&s.picture, mask, key.gaps), recipe: recipe, row: Row{decoder: decoder, weight: recipe.Weight}}
	return s.chains[key], err
}

// load reads what the area's estimates depend on, at once, since files are stored by rows.
// Rotation and noise happen here.
func (s *sweepScratch) load(c *chain, page *Prepared, area image.Rectangle) error {
	c.row.page, c.gradient.Gain = page, page.gain
	s.picture.Reset(page.picture)
	s.mask.Reset(page.mask)
	reach := c.channels.Layout().Reach
	if c.coverage == nil {
		if err := c.border.measure(c.recipe, page.info.Bounds().Size(), reach); err != nil {
			return err
		}
	}
	needed := raster.Grow(area, reach)
	if page.mask != nil {
		if err := s.mask.Load(needed); err != nil {
			return err
		}
	}
	return s.picture.Load(needed)
}

// release lets go of the page, which idle scratch would otherwise keep in memory.
func (s *sweepScratch) release(c *chain) {
	c.row.page = nil
	s.picture.Reset(nil)
	s.mask.Reset(nil)
}

func (c *chain) sweep(ctx context.Context, strip image.Rectangle, visit func(*Row) error) error {
	// The first two share inner forks, which must have their whole area before the outer ones are given theirs.
	for _, stage := range []raster.Stage{c.channels, c.coverage, c.samples, c.labels} {
		if stage != nil {
			if err := stage.Start(strip); err != nil {
				return err
			}
		}
	}
	row := &c.row
	row.start(strip.Min.X, strip.Dx())
	row.coverage, row.rowCoverage = row.scratch.Row(coverageRow), 1
	for x := 0; c.coverage == nil && x < strip.Dx(); x++ {
		row.coverage[x] = c.border.column(strip.Min.X + x)
	}
	for row.Y = strip.Min.Y; row.Y < strip.Max.Y; row.Y++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		row.Channels = c.channels.Next(raster.Rows{})
		row.samples = c.samples.Next(raster.Rows{}).Data[:strip.Dx()]
		if c.labels != nil {
			row.labels = c.labels.Next(raster.Rows{}).Data[:strip.Dx()]
		}
		if c.coverage != nil {
			row.coverage = c.coverage.Next(raster.Rows{}).Data
		} else {
			row.rowCoverage = c.border.row(row.Y)
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}
