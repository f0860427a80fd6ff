package bias

import (
	"context"
	"fmt"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// experiment is the sweep of one photo.
type experiment struct {
	*Settings
	pool      *pipeline.Pool
	name      string
	photo     *raster.Plane
	decodings []decoding
	// The disc that every rotation covers, less the filters' reach, and the square around it.
	centreX, centreY, radius float64
	square                   image.Rectangle
	// references are the estimates of the undisturbed photo over the square. Each pixel has one for
	// each decoding and then the unbiased one of each channel count, side by side to share a cache line.
	references []phase
}

// smallestDisc is the least radius, in sigmas, that holds enough independent estimates.
const smallestDisc = 5

func newExperiment(s *Settings, name string, width, height int) (*experiment, error) {
	const lanczosReach = 3
	e := &experiment{Settings: s, name: name, decodings: s.decodings(), centreX: float64(width-1) / 2, centreY: float64(height-1) / 2}
	margin := float64(s.controlRecipe().Reach())
	for _, n := range s.Channels {
		margin = max(margin, float64(s.recipe(n).Fixed().Reach())) // coarse levels reach further, but an edge does not bias them
	}
	margin += lanczosReach
	e.radius = min(e.centreX, e.centreY) - margin
	if least := smallestDisc * max(s.controlRecipe().Sigma, 2); e.radius < least {
		return nil, fmt.Errorf("too small to measure: it is %d x %d, and these settings need %.0f pixels each way", width, height, math.Ceil(2*(least+margin)+1))
	}
	e.square = image.Rect(int(e.centreX-e.radius), int(e.centreY-e.radius), int(e.centreX+e.radius)+2, int(e.centreY+e.radius)+2)
	return e, nil
}

// memory returns the bytes of the references.
func (e *experiment) memory() int64 {
	return 2 * int64(e.square.Dx()) * int64(e.square.Dy()) * int64(len(e.decodings)+len(e.Channels))
}

// decoderCache is the decoders that a worker borrows.
type decoderCache map[decoding]*decoders.Decoder

func (c *decoderCache) get(d decoding) *decoders.Decoder {
	if *c == nil {
		*c = decoderCache{}
	}
	if (*c)[d] == nil {
		(*c)[d], _ = decoders.New(d.Decoder, d.Channels) // the settings have been checked
	}
	return (*c)[d]
}

// visitor takes decoded rows. which indexes the decodings, and beyond them the unbiased estimates.
type visitor struct {
	// wants says whether to decode a row at all.
	wants    func(row *pipeline.Row) bool
	unbiased bool
	take     func(which int, run raster.Run, decoder *decoders.Decoder)
}

// decodeAll encodes an area once for each channel count, and runs every decoder on the same rows.
func (e *experiment) decodeAll(ctx context.Context, page *pipeline.Prepared, area image.Rectangle, v visitor) error {
	// sweep hands each wanted row to the decoders, where nil is the recipe's own, under their numbers.
	sweep := func(recipe pipeline.Recipe, numbers []int, all []*decoders.Decoder) error {
		return e.pool.Sweep(ctx, page, recipe, area, func(row *pipeline.Row) (err error) {
			var run raster.Run
			for i, wanted := 0, v.wants(row); wanted && i < len(all); i++ {
				if i == 0 || all[i] != all[i-1] {
					if run, err = row.Decode(all[i], false); err != nil {
						return err
					}
				}
				v.take(numbers[i], run, all[i])
			}
			return nil
		})
	}
	return schedule.WithScratch(e.scheduler(), func(cache *decoderCache) error {
		var controls []int
		for nth, n := range e.Channels {
			var numbers []int
			var all []*decoders.Decoder
			for which, d := range e.decodings {
				switch {
				case d.Channels != n:
				case d.Decoder == Control:
					controls = append(controls, which)
				default:
					numbers, all = append(numbers, which), append(all, cache.get(d))
				}
			}
			if v.unbiased {
				numbers, all = append(numbers, len(e.decodings)+nth), append(all, nil)
			}
			if err := sweep(e.recipe(n), numbers, all); err != nil {
				return err
			}
		}
		if controls == nil {
			return nil
		}
		return sweep(e.controlRecipe(), controls, make([]*decoders.Decoder, len(controls)))
	})
}

func (e *experiment) scheduler() *schedule.Pool { return (*schedule.Pool)(e.pool) }

func everyRow(*pipeline.Row) bool { return true }

func (e *experiment) bands() []image.Rectangle {
	return schedule.Bands(e.square, e.recipe(e.Channels[0]).Reach(), 1)
}

// parts describes the sweeps of the bands of so many pages, each of which keeps the stages of every channel count.
func (e *experiment) parts(bands []image.Rectangle, pages int) schedule.Parts {
	channels := 0
	for _, n := range e.Channels {
		channels += n
	}
	parts := schedule.Sweeps(bands, e.recipe(e.Channels[0]).Reach(), channels, 0)
	parts.Count *= pages
	return parts
}

// leastTexture is the share of the disc that must have an orientation before any noise is added.
const leastTexture = 0.1

func (e *experiment) makeReferences(ctx context.Context) error {
	page, err := e.pool.Prepare(ctx, e.photo, nil, pipeline.Disturbance{AsIs: true})
	if err != nil {
		return err
	}
	e.references = make([]phase, e.memory()/2)
	bands, textured := e.bands(), 0
	err = schedule.Ordered(ctx, e.scheduler(), e.parts(bands, 1), func(ctx context.Context, band int) (count int, err error) {
		err = e.decodeAll(ctx, page, bands[band], visitor{everyRow, true, func(which int, run raster.Run, _ *decoders.Decoder) {
			from, to := e.chord(run.X, run.Y, len(run.Orientation))
			for i, degrees := range run.Orientation {
				p := toPhase(degrees)
				if e.references[e.index(run.X+i, run.Y)+which] = p; which == len(e.decodings) && from <= i && i < to {
					count += int(p & known)
				}
			}
		}})
		return count, err
	}, func(_, count int) error {
		textured += count
		return nil
	})
	if share := float64(textured) / (math.Pi * e.radius * e.radius); err == nil && share < leastTexture {
		return fmt.Errorf("too flat to measure: only %.0f%% of its middle has any orientation, and %.0f%% is needed", 100*share, 100*leastTexture)
	}
	return err
}

// index returns where a pixel's references start.
func (e *experiment) index(x, y int) int {
	return ((y-e.square.Min.Y)*e.square.Dx() + x - e.square.Min.X) * (len(e.decodings) + len(e.Channels))
}

// chord returns the part of a run that lies in the disc, as indices into it.
func (e *experiment) chord(x, y, width int) (from, to int) {
	dy := float64(y) - e.centreY
	if math.Abs(dy) > e.radius {
		return 0, 0
	}
	half := math.Sqrt(e.radius*e.radius - dy*dy)
	within := func(column float64) int { return max(0, min(width, int(column)-x)) }
	return within(math.Ceil(e.centreX - half)), within(math.Floor(e.centreX+half) + 1)
}

// disturbance is that of one trial. Each trial has noise of its own.
func (e *experiment) disturbance(noise float64, rotation int) pipeline.Disturbance {
	return pipeline.Disturbance{AsIs: true, Rotate: e.angle(rotation), Noise: noise, Seed: e.Seed}.For(e.name, rotation)
}

// sweep returns the outcome of every decoding at one noise level.
func (e *experiment) sweep(ctx context.Context, noise float64, progress func(fraction float64)) ([]outcome, error) {
	pages := make([]*pipeline.Prepared, e.Rotations)
	for r := range pages {
		var err error
		if pages[r], err = e.pool.Prepare(ctx, e.photo, nil, e.disturbance(noise, r)); err != nil {
			return nil, err
		}
	}
	outcomes := make([]outcome, len(e.decodings))
	pulls := make([][]complex128, len(outcomes))
	for i := range outcomes {
		outcomes[i].Decoder, outcomes[i].Channels, outcomes[i].Noise = e.decodings[i].Decoder, e.decodings[i].Channels, noise
		pulls[i] = make([]complex128, e.Rotations)
	}
	bands := e.bands()
	parts := e.parts(bands, len(pages))
	err := schedule.Ordered(ctx, e.scheduler(), parts, func(ctx context.Context, part int) ([]tally, error) {
		return e.trial(ctx, pages[part/len(bands)], e.angle(part/len(bands)), bands[part%len(bands)])
	}, func(part int, tallies []tally) error {
		for i := range tallies {
			outcomes[i].Counts.add(&tallies[i].counts)
			pulls[i][part/len(bands)] += tallies[i].pull()
		}
		progress(float64(part+1) / float64(parts.Count))
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := range outcomes {
		outcomes[i].estimateBias(pulls[i], e.Seed)
	}
	return outcomes, nil
}

// trial tallies one band of one rotation.
func (e *experiment) trial(ctx context.Context, page *pipeline.Prepared, degrees float64, band image.Rectangle) ([]tally, error) {
	// Rows closer than sigma say almost the same, so the decoders skip them.
	rowStep, nodeShift := max(1, int(e.Sigma.Value)), 0
	if e.Sigma == estimator.Auto {
		rowStep, nodeShift = 4, 1
	}
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	tallies := make([]tally, len(e.decodings))
	var from, to int
	var origins []int // where each pixel of the chord lies in the references
	err := e.decodeAll(ctx, page, band, visitor{
		wants: func(row *pipeline.Row) bool {
			if from, to = e.chord(row.X, row.Y, row.Width); from >= to || row.Y%rowStep != 0 {
				return false
			}
			origins = origins[:0]
			dy := float64(row.Y) - e.centreY
			for x := row.X + from; x < row.X+to; x++ {
				dx := float64(x) - e.centreX
				origins = append(origins, e.index(int(e.centreX+cos*dx-sin*dy+0.5), int(e.centreY+sin*dx+cos*dy+0.5)))
			}
			return true
		},
		take: func(which int, run raster.Run, decoder *decoders.Decoder) {
			t, unbiased := &tallies[which], e.references[len(e.decodings)+which/len(e.Decoders):]
			t.add(run.Orientation[from:to], origins, e.references[which:], unbiased, toPhase(float32(degrees))&^known, e.decodings[which].Channels)
			if last, isRecurrent := decoder.Last(); isRecurrent {
				for x := run.X + from; x < run.X+to; x++ {
					if node := x>>nodeShift - run.X>>nodeShift; !math.IsNaN(float64(run.Orientation[x-run.X])) {
						t.Steps, t.Unsettled = t.Steps+int64(last.Steps[node]), t.Unsettled+int64(last.Unsettled[node])
					}
				}
			}
		},
	})
	return tallies, err
}
