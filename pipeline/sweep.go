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
		width := 1024
		if c.nodes != nil { // the coarse levels' rows would be too short to pay for their margins
			width = loadedWidth
		}
		for part := range strips(area, loadedWidth, c.fineReach.X) {
			if err := s.load(c, page, part); err != nil {
				return err
			}
			for strip := range strips(part, width, c.fineReach.X) {
				if err := c.sweep(ctx, strip, visit); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// loadedWidth is how many columns are read at once: many, since files are stored by rows, but not all of a huge page.
const loadedWidth = 4096

// strips cuts an area into columns whose rows fit the cache, but are wide enough for their margins to cost little.
func strips(area image.Rectangle, usualWidth, margin int) iter.Seq[image.Rectangle] {
	const leastMargins = 12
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
	pyramid
	chains map[chainKey]*chain
}

type chainKey struct {
	physicalRecipe
	masked, gaps bool
}

// chain is a recipe's stages, with the row that they fill.
type chain struct {
	*stages
	recipe physicalRecipe
	// halvings is nil unless the recipe has levels.
	halvings []*halving
	border   border
	row      Row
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
	decoder, err := decoders.New(recipe.Decoder, recipe.Channels)
	c := &chain{stages: recipe.compose(&s.pyramid, key.masked, key.gaps), recipe: recipe}
	if c.row = (Row{decoder: decoder, recipe: recipe.Recipe, nodes: c.nodes, crossings: crossings{wide: c.wide}}); c.nodes != nil {
		c.halvings = recipe.halvings(&s.pyramid, key.masked, key.gaps)
	}
	s.chains[key] = c
	return c, err
}

// load reads what the area's estimates depend on. Rotation and noise happen here.
func (s *sweepScratch) load(c *chain, page *Prepared, area image.Rectangle) error {
	c.row.page, c.noiseGain = page, float32(page.gain*c.recipe.noiseGain())
	for _, gradient := range c.gradients {
		gradient.Gain = page.gain
	}
	s.reset(page.picture, page.mask)
	if c.coverage == nil {
		if err := c.border.measure(c.recipe, page.info.Bounds().Size(), c.fineReach); err != nil {
			return err
		}
	}
	needed := raster.Grow(area, c.fineReach)
	if page.mask != nil {
		if err := s.mask.Load(needed); err != nil {
			return err
		}
	}
	if err := s.picture.Load(needed); err != nil || c.halvings == nil {
		return err
	}
	return s.loadCoarser(c.halvings, raster.Grow(area, c.nodes.Layout().Reach))
}

// release lets go of the page, which idle scratch would otherwise keep in memory.
func (s *sweepScratch) release(c *chain) {
	c.row.page = nil
	s.reset(nil, nil)
}

func (c *chain) start(strip image.Rectangle) error {
	for _, stage := range []raster.Stage{c.channels, c.strength, c.coverage, c.samples, c.labels} {
		if stage != nil {
			if err := stage.Start(strip); err != nil {
				return err
			}
		}
	}
	if c.nodes == nil {
		return nil
	}
	if err := c.nodes.Start(strip); err != nil {
		return err
	}
	return c.wide.Start(c.nodes.Nodes)
}

func (c *chain) sweep(ctx context.Context, strip image.Rectangle, visit func(*Row) error) error {
	if err := c.start(strip); err != nil {
		return err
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
		if c.nodes == nil {
			row.channels = c.channels.Next(raster.Rows{})
		} else {
			c.nodes.Advance()
			row.crossings.advanceTo((row.Y + 1) >> 1)
			row.channels, row.strength = raster.Rows{}, c.strength.Next(raster.Rows{}).Data
		}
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
