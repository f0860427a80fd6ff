package volume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/pipeline"
)

// Request says what a sweep is to make.
type Request struct {
	// Cells is a part of [Prepared.Cells], from an even column on. The zero value is all of them.
	Cells      Box
	Quantities []Quantity
	// Colours makes the fields fit for a [Painter].
	Colours bool
	// Tally, unless it is nil, gets the cells' votes.
	Tally *Tally
	// Sink, unless it is nil, gets the results in boxes of the full width: a few slices at a time, and band by band of rows.
	// A field is valid only during the call.
	Sink func(*Field) error
}

// slicesAtOnce is how many slices of cells a tile makes while it has its rings in the cache.
const slicesAtOnce = 8

// Sweep streams the estimates of some cells. They have the same bits for any box, pool and memory budget.
func (p *Prepared) Sweep(ctx context.Context, pool *pipeline.Pool, r Request) error {
	if p == nil || p.stack.Slice == nil {
		return errors.New("a volume must come from Prepare")
	}
	if r.Cells = cmp.Or(r.Cells, p.cells); r.Cells.Empty() || r.Cells.Intersect(p.cells) != r.Cells || r.Cells.Min[X]%2 != 0 {
		return fmt.Errorf("the cells %v must lie within %v, and start at an even column", r.Cells, p.cells)
	}
	if slices.ContainsFunc(r.Quantities, func(q Quantity) bool { return q < 0 || q >= quantities }) {
		return errors.New("there is no such quantity")
	}
	if err := (*schedule.Pool)(pool).Check(); err != nil {
		return err
	}
	if r.Tally != nil {
		if r.Tally.Along < X || r.Tally.Along > Z {
			return errors.New("a profile runs along X, Y or Z")
		}
		var err error
		if r.Tally.Noise, err = p.noiseSupport(ctx, pool); err != nil {
			return err
		}
	}
	return p.sweep(ctx, pool, r)
}

func (p *Prepared) sweep(ctx context.Context, pool *pipeline.Pool, r Request) error {
	workers := (*schedule.Pool)(pool)
	if r.Colours {
		r.Quantities = append(slices.Clip(r.Quantities), Axis, Coherence)
	}
	s := &sweep{Prepared: p, Request: r, wanted: r.Cells, pool: workers, input: window{stack: p.stack, scale: p.scale}}
	if p.mask != nil {
		s.labels = &window{stack: *p.mask, scale: scale{unit: 1}}
	}
	bands := s.bands()
	release, err := workers.Reserve(ctx, s.bytes(bands[len(bands)-1]))
	if err != nil {
		return err
	}
	defer release()
	for _, band := range slices.Backward(bands) { // the last is the highest, so the others fit in its memory
		if err := s.run(ctx, band); err != nil {
			return err
		}
	}
	return nil
}

// sweep takes the tiles of a band through the slices in step, so that they can share each slice of the input.
type sweep struct {
	*Prepared
	Request
	wanted Box
	pool   *schedule.Pool
	input  window
	labels *window
	tiles  []*tile
	field  Field
	memory arena
}

func (s *sweep) run(ctx context.Context, band Box) error {
	area := s.voxelsOf(band).Intersect(s.voxels)
	if s.input.start(area, s.slicesKept()); s.labels != nil {
		s.labels.start(area, s.slicesKept())
	}
	part, parts := band, s.tilesOf(band)
	for len(s.tiles) < len(parts) {
		s.tiles = append(s.tiles, new(tile))
	}
	each := func(work func(t *tile, i int)) error {
		return schedule.Each(ctx, s.pool, schedule.Parts{Count: len(parts)}, func(_ context.Context, i int) error {
			work(s.tiles[i], i)
			return nil
		})
	}
	err := each(func(t *tile, i int) {
		t.start(s.Prepared, parts[i], &s.input, s.labels)
		t.counter = s.Tally.counter(&t.memory, &s.lattices)
	})
	part.Max[Z] = min(band.Max[Z], band.Min[Z]+slicesAtOnce)
	s.memory.reset(0)
	s.field.allocate(&s.memory, part, s.Quantities)
	s.field.input = &s.input
	lead := ceilDiv(s.voxelsOf(band).Len(Z)-band.Len(Z)*s.step()[Z], s.step()[Z]*slicesAtOnce) * slicesAtOnce
	for z := band.Min[Z] - lead; z < band.Max[Z] && err == nil; z += slicesAtOnce {
		part.Min[Z], part.Max[Z] = z, min(band.Max[Z], z+slicesAtOnce)
		if err := s.load(ctx, s.voxelsOf(part).Max[Z]); err != nil {
			return err
		}
		s.field.place(s.Prepared, part)
		err = each(func(t *tile, _ int) { t.advance(part.Min[Z], part.Max[Z], &s.field) })
		for _, t := range s.tiles[:len(parts)] {
			err = cmp.Or(err, t.counter.check())
		}
		if err == nil && s.Sink != nil && z >= band.Min[Z] {
			err = s.Sink(&s.field)
		}
	}
	for _, t := range s.tiles[:len(parts)] {
		if err == nil {
			err = s.Tally.collect(t.counter)
		}
	}
	return err
}

func (s *sweep) load(ctx context.Context, end int) error {
	if err := s.input.load(ctx, s.pool, end); err != nil || s.labels == nil {
		return err
	}
	if err := s.labels.load(ctx, s.pool, end); err != nil {
		return fmt.Errorf("the mask's %w", err)
	}
	return nil
}

// slicesKept returns how many a window holds: those that one round adds, and those before that the gradient, or else the results, look back to.
func (s *sweep) slicesKept() int {
	step := s.step()[Z]
	back := 2 * s.radius()[Z]
	if s.Colours || s.mask != nil {
		back = max(back, s.voxelsOf(Box{Point{1, 1, 1}, Point{2, 2, 2}}).Max[Z]-2*step)
	}
	return slicesAtOnce*step + back
}

// tilesOf cuts a band so that each worker has as many tiles, and a tile's rings stay near the size of a cache.
func (s *sweep) tilesOf(band Box) (tiles []Box) {
	const mostRows, leastRows = 128, 16
	columns := band.split(X, ceilDiv(band.Len(X), tileWidth), kernel.Block)
	count, workers := ceilDiv(band.Len(Y), mostRows), s.pool.Workers()
	for count*len(columns)%workers != 0 && count*len(columns) < 4*workers && band.Len(Y) >= (count+1)*leastRows {
		count++
	}
	for _, column := range columns {
		tiles = append(tiles, column.split(Y, count, 1)...)
	}
	return tiles
}

// bytes returns about what a band holds.
func (s *sweep) bytes(band Box) int64 {
	samples := paddedArea(s.voxelsOf(band).Intersect(s.voxels)) * s.slicesKept()
	if s.mask != nil {
		samples *= 2
	}
	for _, q := range slices.Compact(slices.Sorted(slices.Values(s.Quantities))) {
		samples += paddedArea(band) * q.Components() * slicesAtOnce
	}
	for _, tile := range s.tilesOf(band) {
		samples += s.samplesOfTile(tile)
	}
	return 4 * int64(samples)
}

// bands cuts the rows so that a band fits the budget. It takes less, unless the bands would then be mostly margin.
func (s *sweep) bands() []Box {
	const ample, leastRows = 300 << 20, 8
	margin := s.voxelsOf(s.wanted).Len(Y)/s.step()[Y] - s.wanted.Len(Y)
	for count := 1; ; count += 1 + count/16 {
		bands := s.wanted.split(Y, count, 1)
		highest := bands[len(bands)-1]
		bytes := s.bytes(highest)
		if highest.Len(Y) <= leastRows || bytes <= s.pool.Budget()/2 && (bytes <= ample || highest.Len(Y) <= 3*margin) {
			return bands
		}
	}
}
